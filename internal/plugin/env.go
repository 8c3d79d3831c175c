package plugin

import (
	"slices"
	"strings"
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
