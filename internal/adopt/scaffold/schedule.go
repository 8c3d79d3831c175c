package scaffold

import (
	"context"
	"path"
	"regexp"
	"strings"

	"pinbot/internal/base/git"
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
	circleConfig  = ".circleci/config.yml"
	circleOwn     = ".circleci/pinbot.yml" // beside a configuration that is there
	workflow      = ".github/workflows/pinbot.yml"
	giteaWorkflow = ".gitea/workflows/pinbot.yml" // Gitea reads .github only if it has no .gitea
)

// UsualCI returns the service that the repository seems to use.
func (p Project) UsualCI() CI {
	if !p.has(circleConfig) && (p.has(path.Dir(workflow)) || p.isOnGitea()) {
		return Actions
	}
	return CircleCI
}

// Scheduled reports whether one of the files that a schedule would be in runs pinbot already.
func (p Project) Scheduled() bool {
	data, _ := p.Files.ReadFile(circleConfig)
	return strings.Contains(string(data), "pinbot run") || p.has(circleOwn) || p.has(workflow) || p.has(giteaWorkflow)
}

func (p Project) isOnGitea() bool { return strings.HasSuffix(p.Downloads.Hosts.HomeAPI(), "/api/v1") }

// Pinbot is where a schedule gets pinbot: a release of it, or else a commit to build.
type Pinbot struct {
	Release     *Release
	URL, Commit string
}

var gitURL = regexp.MustCompile(`^(?:(?:https?|file)://[\w.:~%+/-]+|(?:ssh://)?\w[\w.-]*@[\w.-]+[:/][\w.:~/-]+|` +
	`/[\w.~/-]+)$`)

// FindPinbot reads the value of --from. The URL of a repository with no @VERSION means its source.
func (p Project) FindPinbot(ctx context.Context, from string, env []string) (Pinbot, error) {
	if !gitURL.MatchString(from) {
		r, err := p.Find(ctx, from)
		return Pinbot{Release: &r}, err
	}
	commit, err := git.RemoteHead(ctx, env, from)
	return Pinbot{URL: from, Commit: commit}, err
}

// jobs is a schedule as its template sees it.
type jobs struct {
	Script string // that puts pinbot into a folder
	Builds bool   // it needs Go
	API    string // empty on github.com
	// SelfHosted means Gitea or Enterprise Server, which lack what the newest actions need.
	SelfHosted bool
}

// Schedule plans the three jobs. It returns what is left for a person to do.
func (p Project) Schedule(ctx context.Context, ci CI, pinbot Pinbot) (steps []string, err error) {
	name, steps := p.scheduleFile(ci)
	// On Actions the script is outside workflows/, so that the job's own token may change its pin.
	folder, _, _ := strings.Cut(name, "/")
	j := jobs{Script: folder + "/install-pinbot.sh", Builds: pinbot.Release == nil}
	if p.Downloads.Hosts.HomeSite() != "https://github.com" {
		j.API = p.Downloads.Hosts.HomeAPI()
		j.SelfHosted = strings.Contains(j.API, "/api/v")
		token := "the secret PINBOT_COM_TOKEN"
		if ci == CircleCI {
			token = "GITHUB_COM_TOKEN in that context"
		}
		steps = append(steps, "For upstreams on github.com, also set "+token+".")
	}
	if err := p.create(name, string(ci)+".yml.tmpl", j); err != nil {
		return nil, err
	}
	if !j.Builds {
		return steps, p.pinRelease(ctx, j.Script, *pinbot.Release)
	}
	if !strings.HasPrefix(pinbot.URL, "https://") {
		steps = append(steps, "Make sure that the jobs can clone "+pinbot.URL+", or change it in "+j.Script+".")
	}
	return steps, p.create(j.Script, "build-pinbot.sh.tmpl", pinbot)
}

func (p Project) scheduleFile(ci CI) (name string, steps []string) {
	switch {
	case ci == Actions && p.isOnGitea():
		name = workflow
		if p.has(path.Dir(giteaWorkflow)) || !p.has(path.Dir(workflow)) {
			name = giteaWorkflow
		}
		return name, []string{
			"Add a secret PINBOT_TOKEN that may write to the repository and its issues, and read its user.",
		}
	case ci == Actions:
		return workflow, []string{"Let Actions create pull requests in the repository's settings, or add a secret " +
			"PINBOT_TOKEN. Only with that do your checks run on them."}
	}
	steps = []string{
		"In CircleCI, make the context gh-bot, with a GITHUB_TOKEN that may write Contents and Pull requests.",
		"Add a schedule there that sets the parameter run-maintenance to true.",
	}
	if !p.has(circleConfig) {
		return circleConfig, steps
	}
	return circleOwn, append(steps, "Give that schedule a pipeline of its own with "+circleOwn+
		". Or move that file's sections into "+circleConfig+
		", and add `unless: << pipeline.parameters.run-maintenance >>` to your other workflows.")
}

// pinRelease plans the script that downloads pinbot, and the target that keeps it current.
func (p Project) pinRelease(ctx context.Context, installer string, pinbot Release) error {
	t := config.Target{Name: "pinbot", Probe: config.Probe{Run: "pinbot --version"}}
	t.Pins = []config.Pin{{File: config.Text{Value: installer}, Patterns: texts("version={version}")}}
	for _, platform := range []string{"linux-amd64", "linux-arm64"} {
		asset := "pinbot-{version}-" + platform + ".tar.gz"
		t.Assets = append(t.Assets, asset)
		patterns := texts(platform + " sha256={sha256}")
		t.Pins = append(t.Pins, config.Pin{File: config.Text{Value: installer}, Asset: asset, Patterns: patterns})
	}
	s, err := newScript(pinbot, t.Assets)
	if err != nil {
		return err
	}
	if err := p.create(installer, "install-pinbot.sh.tmpl", s); err != nil {
		return err
	}
	_, err = p.add(ctx, t, pinbot)
	return err
}
