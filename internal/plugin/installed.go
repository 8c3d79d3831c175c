package plugin

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Installed is a plugin that Claude Code has installed for a project.
type Installed struct {
	ID      string // NAME@MARKETPLACE
	Dir     string
	DataDir string // what Claude Code exports as CLAUDE_PLUGIN_DATA
	Enabled bool
	Manifest
}

// Claim is another enabled plugin's claim on an extension of ours.
type Claim struct {
	Extension string `json:"extension"`
	Plugin    string `json:"plugin"`
}

// Standing says whether Claude Code has installed a plugin, and which others claim its extensions.
type Standing struct {
	Self   *Installed // nil if it is not installed
	Rivals []Claim
}

// Standing reads Claude Code's state as it applies in the project folder.
// The error names the files that could not be read; the result holds what the others say.
func (p *Plugin) Standing(env Env, project string) (Standing, error) {
	all, err := Installations(env, project)
	self := slices.IndexFunc(all, func(i Installed) bool { return sameDir(i.Dir, p.Dir) })
	for _, enabled := range []bool{true, false} {
		if self < 0 {
			self = slices.IndexFunc(all, func(i Installed) bool { return i.Enabled == enabled && p.hasCopy(i) })
		}
	}
	var s Standing
	for n, other := range all {
		if n == self {
			s.Self = &other
			continue
		}
		for _, ext := range p.Extensions() {
			if other.Enabled && slices.Contains(other.Extensions(), ext) {
				s.Rivals = append(s.Rivals, Claim{ext, other.ID})
			}
		}
	}
	return s, err
}

// Installations lists the plugins that Claude Code has installed for a project. The error is as in [Plugin.Standing].
func Installations(env Env, project string) ([]Installed, error) {
	c := newClaudeCode(env, project)
	all := c.installed()
	return all, c.err
}

// EditorEnv returns env with the variables that Claude Code's settings add for a project.
func EditorEnv(env Env, project string) Env { return newClaudeCode(env, project).env }

// hasCopy tells a copy of this plugin from another plugin of the same name, which is a rival.
func (p *Plugin) hasCopy(i Installed) bool {
	_, err := os.Stat(filepath.Join(i.Dir, "pins.json"))
	return i.Name == p.Name && err == nil
}

// claudeCode reads the files in which Claude Code keeps its plugins.
type claudeCode struct {
	plugins, project string // folders
	env              Env
	settings         struct {
		EnabledPlugins map[string]json.RawMessage
		Env            map[string]json.RawMessage
	}
	err error
}

func newClaudeCode(env Env, project string) *claudeCode {
	c := &claudeCode{project: project, env: slices.Clone(env)}
	user := cmp.Or(env.Get("HOME"), env.Get("USERPROFILE"), project)
	home := cmp.Or(env.Get("CLAUDE_CONFIG_DIR"), filepath.Join(user, ".claude"))
	// Each file overrides the entries of those before it.
	c.read(&c.settings, home, "settings.json")
	c.read(&c.settings, project, ".claude", "settings.json")
	c.read(&c.settings, project, ".claude", "settings.local.json")
	for name, raw := range c.settings.Env {
		value := string(raw) // a number counts as its text
		_ = json.Unmarshal(raw, &value)
		c.env = append(c.env, name+"="+value)
	}
	c.plugins = cmp.Or(c.env.Get("CLAUDE_CODE_PLUGIN_CACHE_DIR"), filepath.Join(home, "plugins"))
	return c
}

type installation struct {
	InstallPath       string
	ProjectPath       string // empty if it is installed for the user
	EntryDeclarations struct{ LSPServers json.RawMessage }
}

type marketplace struct {
	Source          struct{ Source string }
	InstallLocation string
}

func (c *claudeCode) read(v any, path ...string) {
	if err := readJSON(filepath.Join(path...), v); !errors.Is(err, fs.ErrNotExist) {
		c.err = errors.Join(c.err, err)
	}
}

func (c *claudeCode) installed() []Installed {
	var state struct{ Plugins map[string][]installation }
	var markets map[string]marketplace
	c.read(&state, c.plugins, "installed_plugins.json")
	c.read(&markets, c.plugins, "known_marketplaces.json")

	var all []Installed
	for _, id := range slices.Sorted(maps.Keys(state.Plugins)) {
		places := state.Plugins[id]
		setting := cmp.Or(string(c.settings.EnabledPlugins[id]), "false")
		enabled := setting != "false" && setting != "null"
		n := slices.IndexFunc(places, func(i installation) bool { return sameDir(i.ProjectPath, c.project) })
		if n < 0 {
			n = slices.IndexFunc(places, func(i installation) bool { return i.ProjectPath == "" || enabled })
		}
		if n >= 0 {
			name, market, _ := strings.Cut(id, "@")
			i := c.describe(name, places[n], markets[market])
			i.ID, i.Enabled = id, enabled
			i.DataDir = filepath.Join(c.plugins, "data", regexp.MustCompile(`[^\w-]`).ReplaceAllString(id, "-"))
			all = append(all, i)
		}
	}
	return all
}

// describe finds a plugin's folder and servers. Its marketplace entry may declare them too.
func (c *claudeCode) describe(name string, place installation, market marketplace) Installed {
	var catalogue struct {
		Plugins []struct {
			Name               string
			Source, LSPServers json.RawMessage
		}
	}
	if market.InstallLocation != "" {
		c.read(&catalogue, market.InstallLocation, ".claude-plugin", "marketplace.json")
	}
	dir, declared := place.InstallPath, place.EntryDeclarations.LSPServers
	for _, entry := range catalogue.Plugins {
		if entry.Name != name {
			continue
		}
		var folder string
		if market.Source.Source == "directory" && json.Unmarshal(entry.Source, &folder) == nil {
			dir, declared = filepath.Join(market.InstallLocation, folder), nil // it is read in place
		}
		if declared == nil {
			declared = entry.LSPServers
		}
	}
	m, err := ReadManifest(dir)
	c.err = errors.Join(c.err, err, m.declare(dir, declared))
	m.Name = cmp.Or(m.Name, name)
	return Installed{Dir: dir, Manifest: m}
}

func sameDir(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}
