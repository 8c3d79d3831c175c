// Package launch gets a plugin's pinned server into the cache and verifies it there.
package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"pinbot/internal/base/hint"
	"pinbot/internal/plugin"
)

// Platform is this machine, as server.json names it.
const Platform = runtime.GOOS + "/" + runtime.GOARCH

// Program is a server that is ready to run.
type Program struct {
	Path     string `json:"path"`
	SHA256   string `json:"sha256"`
	Pinned   bool   `json:"pinned"`             // its bytes are those of the pin
	Override string `json:"override,omitempty"` // the variable that named it
}

// Launcher finds the server of one plugin. Call Close when that server has ended.
type Launcher struct {
	Plugin  *plugin.Plugin
	Env     plugin.Env
	DataDir string
	Log     func(string) // hears of downloads
	Warn    func(string) // hears of a cache that was damaged

	cache *cache
}

// Program returns the pinned server, verified just now, or the one that the user's _BINARY names.
func (l *Launcher) Program(ctx context.Context) (Program, error) {
	if l.cache == nil {
		l.cache = l.newCache()
	}
	variable := l.Plugin.Variable("BINARY")
	_, pin, err := l.Plugin.Asset(Platform)
	if path := l.Plugin.Value(l.Env, "BINARY"); path != "" {
		program, err := identify(path)
		if err != nil {
			return Program{}, hint.Add(fmt.Errorf("%s: %w", variable, err), "unset it to run the pinned server")
		}
		program.Override = variable
		program.Pinned = program.SHA256 == pin.SHA256
		return program, nil
	}
	if err != nil {
		return Program{}, hint.Add(err, "update the plugin, or name a server that you trust in %s", variable)
	}
	program, err := l.cache.verified()
	if err != nil {
		program, err = l.install(ctx)
	}
	if err == nil {
		_, _ = l.cache.running.TryRLock() // a read-only cache gets no files either
		l.cache.prune()
	}
	return program, err
}

// install fills the cache. Of several first starts, one downloads and the rest wait for it.
func (l *Launcher) install(ctx context.Context) (Program, error) {
	c := l.cache
	unlock, err := c.lock(ctx, l.Log)
	if err != nil {
		return Program{}, err
	}
	defer unlock()
	program, flaw := c.verified()
	if flaw == nil {
		return program, nil
	}
	if err := c.checkAsset(); err != nil {
		if !os.IsNotExist(err) {
			l.Warn(fmt.Sprintf("the cached server is fetched again: %v", err))
		}
		l.Log(fmt.Sprintf("downloading %s %s", c.name, l.Plugin.Pins.Version))
		if err := c.download(ctx); err != nil {
			err = fmt.Errorf("cannot download %s %s: %w", c.name, l.Plugin.Pins.Version, err)
			return Program{}, hint.Add(err, "check the network and start again; "+
				"if the bytes differ from the pin, tell the plugin's maintainer; "+
				"or name a server that you trust in %s", l.Plugin.Variable("BINARY"))
		}
	} else if errors.Is(flaw, errDiffers) {
		l.Warn(fmt.Sprintf("the cached server is unpacked again: %v", flaw))
	}
	if err := c.unpack(); err != nil {
		return Program{}, fmt.Errorf("%s: %w", c.name, err)
	}
	return c.verified()
}

// Close lets other starts prune this version.
func (l *Launcher) Close() {
	if l.cache != nil {
		// If these fail, the end of the process releases the locks.
		_ = l.cache.inUse.Close()
		_ = l.cache.running.Close()
	}
}

// identify describes a program that has no pin.
func identify(name string) (Program, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return Program{}, err
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return Program{}, err
	}
	sum, err := hashFile(path)
	return Program{Path: path, SHA256: sum}, err
}
