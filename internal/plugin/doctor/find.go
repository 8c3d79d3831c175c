package doctor

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pinbot/internal/base/hint"
	"pinbot/internal/plugin"
)

// Find returns the folders of the plugins that a user means: those installed under a name, else
// the folder of that name. No name means each enabled plugin that has a server.
func Find(name string, env plugin.Env, project string) ([]string, error) {
	installed, readErr := plugin.Installations(env, project)
	var dirs []string
	for _, i := range installed {
		short, _, _ := strings.Cut(i.ID, "@")
		isActive := i.Enabled && len(i.Servers) > 0
		if name == i.ID || name == short || name == "" && isActive {
			dirs = append(dirs, i.Dir)
		}
	}
	_, err := os.Stat(name)
	switch {
	case len(dirs) > 0:
		return dirs, nil
	case err == nil:
		return []string{name}, nil
	case name == "":
		err = errors.New("there is no enabled plugin with a language server here")
		err = hint.Add(err, "name a plugin or its folder")
	default:
		err = fmt.Errorf("%s is not a plugin that is installed, nor a folder or a file", name)
		err = hint.Add(err, "see claude plugin list")
	}
	return nil, errors.Join(readErr, err)
}

// load reads the plugin in o.Dir. One that pinbot did not make has a manifest and nothing else,
// and that may stand in its marketplace's entry alone.
func load(o Options) (p *plugin.Plugin, ours bool, err error) {
	for _, name := range []string{"server.json", "pins.json"} {
		if _, err := os.Stat(filepath.Join(o.Dir, name)); err == nil {
			p, err = plugin.Load(o.Dir)
			return p, true, err
		}
	}
	p = &plugin.Plugin{}
	p.Dir, _ = filepath.Abs(o.Dir)
	p.Manifest, err = plugin.ReadManifest(o.Dir)
	return p, false, err
}
