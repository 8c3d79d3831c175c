package plugin

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinbot/internal/base/hint"
)

// Env is an environment, as "NAME=value" entries of which the last counts.
type Env []string

// Get returns the value of a variable, or "".
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Variable returns the full name of one of the plugin's variables, such as "BINARY".
func (p *Plugin) Variable(suffix string) string {
	prefix := p.Server.VariablePrefix
	if prefix == "" {
		prefix = strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(p.Name))
	}
	return prefix + "_" + suffix
}

// Secrets returns the values that must reach the server through its set-up commands alone.
func (p *Plugin) Secrets(env Env) []string {
	var secrets []string
	for _, setup := range p.Server.Setup {
		value := p.Value(env, setup.Variable)
		if setup.Secret && value != "" {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// Value returns what one of the plugin's variables is set to, without stray white space.
func (p *Plugin) Value(env Env, suffix string) string {
	return strings.TrimSpace(env.Get(p.Variable(suffix)))
}

// DataDir returns the folder for the cache and the provenance record of the named plugin.
func DataDir(name string, env Env) (string, error) {
	if dir := env.Get("CLAUDE_PLUGIN_DATA"); dir != "" {
		return filepath.Abs(dir)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", hint.Add(fmt.Errorf("no folder for the cache: %w", err), "name one in CLAUDE_PLUGIN_DATA")
	}
	return filepath.Join(cache, "pinbot-lsp", FileName(name)), nil
}

// FileName turns outside text into one harmless path element, a different one for each text.
func FileName(text string) string {
	name := url.QueryEscape(text)
	if rest, hidden := strings.CutPrefix(name, "."); hidden {
		return "%2E" + rest
	}
	return name
}
