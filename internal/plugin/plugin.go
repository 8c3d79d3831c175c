// Package plugin loads a plugin folder: its manifest, server.json and pins.json.
// The packages below it run one.
package plugin

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plain"
	"pinbot/internal/pins/lock"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/upstream/version"
)

// Plugin is a loaded plugin folder.
type Plugin struct {
	Dir string // absolute
	Manifest
	Server Server
	Pins   lock.Lock
}

// Load reads the plugin in dir.
func Load(dir string) (*Plugin, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	p := &Plugin{Dir: dir}
	p.Manifest, err = ReadManifest(dir)
	if err != nil {
		return nil, err
	}
	if p.Name == "" {
		return nil, hint.Add(fmt.Errorf("%s is not a plugin", dir),
			"name the folder whose .claude-plugin/plugin.json gives the plugin's name")
	}
	p.Server, err = ReadServer(dir)
	if err != nil {
		return nil, err
	}
	p.Pins, err = parseFile(filepath.Join(dir, "pins.json"), lock.Parse)
	if err != nil {
		return nil, hint.Add(err, "reinstall the plugin; its maintainer writes this file with pinbot update")
	}
	return p, nil
}

// ReadServer reads the server.json in dir.
func ReadServer(dir string) (Server, error) {
	return parseFile(filepath.Join(dir, "server.json"), ParseServer)
}

// Asset returns the name and the pin of the server for a platform such as "linux/amd64".
func (p *Plugin) Asset(platform string) (string, lock.Asset, error) {
	name, ok := p.Server.Assets[platform]
	if !ok {
		return "", lock.Asset{}, fmt.Errorf("%s has no server for %s", p.Name, platform)
	}
	name = version.Expand(name, p.Pins.Version, p.Pins.Tag)
	name = version.Resolve(name, slices.Collect(maps.Keys(p.Pins.Assets)))
	pin, ok := p.Pins.Assets[name]
	if !ok {
		return name, pin, fmt.Errorf("pins.json has no pin for %s, so it will not be run", name)
	}
	return version.FileName(name), pin, nil
}

func parseFile[T any](path string, parse func([]byte) (T, error)) (v T, err error) {
	data, err := ReadFile(path)
	if err != nil {
		return v, err
	}
	v, err = parse(data)
	if err != nil {
		return v, fmt.Errorf("%s: %w", path, err)
	}
	return v, nil
}

// ReadFile reads a manifest, table or document, and refuses one over 32 MiB.
func ReadFile(path string) ([]byte, error) {
	data, err := ReadBytes(path, lsp.MaxFrame)
	return plain.TrimBOM(data), err
}

// ReadBytes reads a regular file of at most limit bytes. A pipe or a device could block for ever.
func ReadBytes(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, limit>>20)
	}
	return os.ReadFile(path)
}
