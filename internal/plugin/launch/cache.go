package launch

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"pinbot/internal/base/archive"
	"pinbot/internal/base/download"
	"pinbot/internal/pins/lock"
	"pinbot/internal/plugin"
)

// The cache's own files start with a dot, which no [plugin.FileName] does.
const (
	installLock = ".install" // held to change anything
	inUseLock   = ".in-use"  // shared by those who run a version
	hashHints   = ".hints"
	partial     = ".partial"
)

var errDiffers = errors.New("differs from the pinned archive")

// cache is root/VERSION/ASSET. An archive stays beside its unpacked files, as only it has a pin.
type cache struct {
	root, dir string
	name      string
	pin       lock.Asset
	program   string // as in server.json
	inUse     *flock.Flock
}

func (l *Launcher) newCache() *cache {
	name, pin, _ := l.Plugin.Asset(Platform) // no file matches an empty pin
	root := filepath.Join(l.DataDir, "servers", plugin.FileName(l.Plugin.Name))
	dir := filepath.Join(root, plugin.FileName(l.Plugin.Pins.Version))
	return &cache{root, dir, name, pin, l.Plugin.Server.Program, flock.New(filepath.Join(dir, inUseLock))}
}

func (c *cache) asset() string    { return filepath.Join(c.dir, plugin.FileName(c.name)) }
func (c *cache) unpacked() string { return c.asset() + ".d" }

func (c *cache) hash(path string) (string, error) {
	return hashFile(path, filepath.Join(c.root, hashHints))
}

// verified returns the cached program if every byte that belongs to it follows from the pin.
func (c *cache) verified() (Program, error) {
	_, _ = c.inUse.TryRLock() // a read-only cache cannot be pruned either
	if err := c.checkAsset(); err != nil {
		return Program{}, err
	}
	program := Program{Path: c.asset(), SHA256: c.pin.SHA256, Pinned: true}
	if archive.Packed(c.name) {
		files, err := archive.Sums(c.asset(), c.name)
		if err != nil {
			return Program{}, err
		}
		if !archive.Holds(c.unpacked(), files) {
			return Program{}, fmt.Errorf("%s %w", c.unpacked(), errDiffers)
		}
		name, err := choose(files, c.program)
		if err != nil {
			return Program{}, fmt.Errorf("%s: %w", c.name, err)
		}
		program.Path = filepath.Join(c.unpacked(), name)
		if sum := files[name]; sum.Link == "" {
			program.SHA256 = hex.EncodeToString(sum.SHA256[:])
		} else if program.SHA256, err = hashFile(program.Path, filepath.Join(c.dir, hashHints)); err != nil {
			return Program{}, err
		}
	}
	_ = os.Chmod(program.Path, 0o755) // a zip may have no modes; if this matters, the start fails
	return program, nil
}

func (c *cache) checkAsset() error {
	info, err := os.Lstat(c.asset())
	if err != nil {
		return err
	} else if !info.Mode().IsRegular() || info.Size() != c.pin.Size {
		return fmt.Errorf("%s is not a file of the pinned %d bytes", c.asset(), c.pin.Size)
	}
	sum, err := c.hash(c.asset())
	if err == nil && sum != c.pin.SHA256 {
		err = fmt.Errorf("%s has the SHA-256 %s, and the pin is %s", c.asset(), sum, c.pin.SHA256)
	}
	return err
}

// choose finds the one file that server.json means by program.
func choose(files map[string]archive.Sum, program string) (string, error) {
	if _, exact := files[program]; exact {
		return program, nil
	}
	names := slices.Sorted(maps.Keys(files))
	keep := func(names []string, wanted func(string) bool) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !wanted(name) })
	}
	suffix := path.Join("/", strings.TrimSuffix(program, ".exe"))
	found := keep(names, func(name string) bool {
		return program == "" || strings.HasSuffix("/"+strings.TrimSuffix(name, ".exe"), suffix)
	})
	if len(found) > 1 {
		found = keep(found, func(name string) bool { return files[name].Executable || path.Ext(name) == ".exe" })
	}
	if len(found) == 1 {
		return found[0], nil
	} else if len(found) == 0 {
		found = names
	}
	return "", fmt.Errorf("cannot tell which file is the server: %q\nhint: set \"program\" in server.json", found[:min(len(found), 20)])
}

// lock takes the right to change the cache.
func (c *cache) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(c.root, 0o700); err != nil {
		return nil, err
	}
	install := flock.New(filepath.Join(c.root, installLock))
	if _, err := install.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	_ = c.inUse.Close() // its file may have been pruned; verified takes it anew
	return func() { _ = install.Close() }, nil
}

func (c *cache) download(ctx context.Context) error {
	transport := download.NewTransport()
	defer transport.CloseIdleConnections()
	return c.replace(c.asset(), func(temp string) error {
		_, err := download.File{URL: c.pin.URL, Size: c.pin.Size, SHA256: c.pin.SHA256}.To(ctx, transport, temp)
		return err
	})
}

func (c *cache) unpack() error {
	if !archive.Packed(c.name) {
		return nil
	}
	return c.replace(c.unpacked(), func(temp string) error { return archive.Unpack(c.asset(), c.name, temp) })
}

// replace puts what write makes at path, if it succeeds. It clears up after a start that was killed.
func (c *cache) replace(path string, write func(temp string) error) error {
	temp := filepath.Join(c.root, partial)
	defer os.RemoveAll(temp)
	if err := errors.Join(os.RemoveAll(temp), os.RemoveAll(path)); err != nil {
		return err
	}
	if err := write(temp); err != nil {
		return err
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

// prune removes the other versions that nobody is running. What it cannot do now, a later start will.
func (c *cache) prune() {
	install := flock.New(filepath.Join(c.root, installLock))
	defer install.Close()
	if locked, _ := install.TryLock(); !locked {
		return
	}
	entries, _ := os.ReadDir(c.root)
	for _, entry := range entries {
		dir := filepath.Join(c.root, entry.Name())
		if !entry.IsDir() || dir == c.dir {
			continue
		}
		inUse := flock.New(filepath.Join(dir, inUseLock))
		if idle, _ := inUse.TryLock(); idle {
			_ = os.RemoveAll(dir)
		}
		_ = inUse.Close()
	}
}
