package provenance

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"pinbot/internal/base/plain"
	"pinbot/internal/base/proc"
	"pinbot/internal/plugin"
	"pinbot/internal/plugin/launch"
)

// Declare returns what a plugin promises for this platform.
func Declare(p *plugin.Plugin) Declared {
	asset, pin, _ := p.Asset(launch.Platform) // with no pin there is no promise
	d := Declared{
		Plugin:        p.Name,
		PluginVersion: p.Version,
		Dir:           p.Dir,
		Extensions:    p.Extensions(),
		Diagnostics:   p.Diagnostics(),
		Upstream:      p.Pins.Upstream,
		Version:       p.Pins.Version,
		Asset:         asset,
		SHA256:        pin.SHA256,
	}
	for _, name := range slices.Sorted(maps.Keys(p.Servers)) {
		d.Commands = append(d.Commands, p.Servers[name].Command)
	}
	return d
}

// Begin records the session's first line.
func (r *Recorder) Begin(p *plugin.Plugin) {
	r.Add(Session{PID: os.Getpid(), Declared: Declare(p)})
}

// Survey records the configuration, the rivals and the state of the workspace at root.
// options are the initialisation options that the client sent.
func (r *Recorder) Survey(p *plugin.Plugin, env plugin.Env, root string, options json.RawMessage) {
	r.surveys.Go(func() {
		standing, err := p.Standing(env, cmp.Or(env.Get("CLAUDE_PROJECT_DIR"), root))
		if err != nil {
			r.Warn(Arbitration, fmt.Sprintf("some of Claude Code's plugins are unknown: %v", err))
		}
		for _, claim := range standing.Rivals {
			r.Warn(Arbitration, fmt.Sprintf("%s also claims %s", claim.Plugin, claim.Extension))
		}
		r.Add(Session{
			Config:    r.digest(p, env, root, options),
			Rivals:    append([]plugin.Claim{}, standing.Rivals...),
			Workspace: r.workspace(env, root),
		})
	})
}

// digest hashes all that shapes the analysis. Of a secret, only that it is set counts.
func (r *Recorder) digest(p *plugin.Plugin, env plugin.Env, root string, options json.RawMessage) Config {
	declared := map[string]string{}
	for _, server := range p.Servers {
		maps.Copy(declared, server.Env)
	}
	variables := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if _, ok := declared[name]; ok || strings.HasPrefix(name, p.Variable("")) {
			variables[name] = plain.Redact(value, r.secrets...)
		}
	}
	// Raw JSON was parsed before, and is compacted here, so line ends and indentation do not count.
	data, _ := json.Marshal([]any{p.Servers, p.Server, variables, options, root})
	return Config{
		SHA256:    fmt.Sprintf("%x", sha256.Sum256([]byte(plain.Redact(string(data), r.secrets...)))),
		Variables: append([]string{}, slices.Sorted(maps.Keys(variables))...),
	}
}

func (r *Recorder) workspace(env plugin.Env, root string) Workspace {
	git := func(args ...string) (string, error) {
		args = append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)
		cmd := proc.Command(r.ctx, "git", args...)
		var out proc.Tail
		cmd.Dir, cmd.Env, cmd.Stdout = root, proc.Without(env, r.secrets...), &out
		err := proc.Run(cmd)
		return out.String(), err
	}
	w := Workspace{Root: root}
	if commit, err := git("rev-parse", "--verify", "--quiet", "HEAD"); err == nil {
		w.Commit = commit
	}
	if changes, err := git("status", "--porcelain", "--untracked-files=normal"); err == nil {
		w.Dirty = new(changes != "")
	}
	return w
}
