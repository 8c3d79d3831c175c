package scaffold

import (
	"context"
	"os"
	"path"

	"pinbot/internal/base/hint"
	"pinbot/internal/bump"
	"pinbot/internal/config"
)

// launch is what the launcher's template needs. Without a Runtime, users install pinbot-lsp themselves.
type launch struct{ Runtime *script }

// Runtime plans that the launcher of the plugin in dir downloads pinbot-lsp from a release of pinbot.
func (p Project) Runtime(ctx context.Context, dir string, pinbot Release) error {
	launcher := path.Join(dir, "libexec/launch")
	have, err := p.Files.ReadFile(launcher)
	if os.IsNotExist(err) {
		return bump.Usagef("%s is not a plugin that pinbot made: it has no libexec/launch", dir)
	}
	if err != nil {
		return err
	}
	plain, err := render("launch.tmpl", launch{})
	if err != nil {
		return err
	}
	if string(have) != string(plain) {
		return hint.Add(bump.Usagef("%s is not the launcher that init writes, and init overwrites nothing", launcher),
			"if it pins pinbot-lsp already, pinbot update moves that pin")
	}
	return p.pinRuntime(ctx, path.Clean(dir), pinbot)
}

// pinRuntime plans a launcher that downloads pinbot-lsp, and the target that keeps its pin current.
func (p Project) pinRuntime(ctx context.Context, dir string, pinbot Release) error {
	launcher := dir + "/libexec/launch"
	t := config.Target{
		Name:  "pinbot-lsp",
		Bump:  texts(dir + "/.claude-plugin/plugin.json"),
		Probe: config.Probe{Run: `"$PINBOT_PROGRAM" --version`},
		Assets: []string{
			"pinbot-lsp-darwin-amd64", "pinbot-lsp-darwin-arm64", "pinbot-lsp-linux-amd64", "pinbot-lsp-linux-arm64",
		},
	}
	runtime, err := newScript(pinbot, t.Assets)
	if err != nil {
		return err
	}
	t.Pins = []config.Pin{{
		File:     config.Text{Value: launcher},
		Patterns: texts("/"+runtime.TagPrefix+"{version}'", "{asset}) size={size} sha256={sha256}"),
	}}
	text, err := render("launch.tmpl", launch{runtime})
	if err != nil {
		return err
	}
	if err := p.Files.Put(launcher, text, 0o755); err != nil {
		return err
	}
	_, err = p.add(ctx, t, pinbot)
	return err
}
