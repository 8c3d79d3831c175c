package scaffold

import (
	"context"
	"path"
	"strings"

	"pinbot/internal/config"
)

// CI is a service that can run the schedule.
type CI string

// The services, as --schedule spells them.
const (
	CircleCI CI = "circleci"
	Actions  CI = "actions"
)

const (
	circleConfig = ".circleci/config.yml"
	circleOwn    = ".circleci/pinbot.yml" // beside a configuration that is there
	workflow     = ".github/workflows/pinbot.yml"
)

// UsualCI returns the service that the repository seems to use.
func (p Project) UsualCI() CI {
	if !p.has(circleConfig) && p.has(path.Dir(workflow)) {
		return Actions
	}
	return CircleCI
}

// Scheduled reports whether one of the files that a schedule would be in runs pinbot already.
func (p Project) Scheduled() bool {
	data, _ := p.Files.ReadFile(circleConfig)
	return strings.Contains(string(data), "pinbot run") || p.has(circleOwn) || p.has(workflow)
}

// Schedule plans the three jobs, which get pinbot from a release of it. It returns what is left for a person to do.
func (p Project) Schedule(ctx context.Context, ci CI, pinbot Release) (steps []string, err error) {
	name, installer := circleConfig, ".circleci/install-pinbot.sh"
	steps = []string{
		"In CircleCI, make the context gh-bot, with a GITHUB_TOKEN that may write Contents and Pull requests.",
		"Add a schedule there that sets the parameter run-maintenance to true.",
	}
	if ci == Actions {
		// The script is outside workflows/, so that the job's own token may change its pin.
		name, installer = workflow, ".github/install-pinbot.sh"
		steps = []string{"Let Actions create pull requests in the repository's settings, or add a secret PINBOT_TOKEN. Only with that do your checks run on them."}
	} else if p.has(circleConfig) {
		name = circleOwn
		steps = append(steps, "Give that schedule a pipeline of its own with "+circleOwn+". Or move that file's sections into "+circleConfig+
			", and add `unless: << pipeline.parameters.run-maintenance >>` to your other workflows.")
	}

	t := config.Target{Name: "pinbot", Probe: config.Probe{Run: "pinbot --version"}}
	t.Pins = []config.Pin{{File: config.Text{Value: installer}, Patterns: texts("version={version}")}}
	for _, platform := range []string{"linux-amd64", "linux-arm64"} {
		asset := "pinbot-{version}-" + platform + ".tar.gz"
		t.Assets = append(t.Assets, asset)
		t.Pins = append(t.Pins, config.Pin{File: config.Text{Value: installer}, Asset: asset, Patterns: texts(platform + " sha256={sha256}")})
	}
	s, err := newScript(pinbot, t.Assets)
	if err != nil {
		return nil, err
	}
	if err := p.create(installer, "install-pinbot.sh.tmpl", s); err != nil {
		return nil, err
	}
	if err := p.create(name, string(ci)+".yml.tmpl", struct{ Script string }{installer}); err != nil {
		return nil, err
	}
	_, err = p.add(ctx, t, pinbot)
	return steps, err
}
