package launch

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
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
	"pinbot/internal/base/hint"
	"pinbot/internal/pins/lock"
	"pinbot/internal/plugin"
)

// The cache's own files start with a dot, which no [plugin.FileName] does.
const (
	installLock = ".install" // held to change anything
	inUseLock   = ".in-use"  // shared by those who run a version
	runningLock = ".running" // the same, but only once they have verified it
	partial     = ".partial"
)

// lockLimit is how long a start waits for another. Claude Code gives up after three minutes.
const lockLimit = 2 * time.Minute

var errDiffers = errors.New("differs from the pinned archive")

// cache is root/VERSION/ASSET. An archive stays beside its unpacked files, as only it has a pin.
type cache struct {
	root, dir string
	name      string
	pin       lock.Asset
	program   string // as in server.json
	inUse     *flock.Flock
	running   *flock.Flock
}

func (l *Launcher) newCache() *cache {
	name, pin, _ := l.Plugin.Asset(Platform) // no file matches an empty pin
	root := filepath.Join(l.DataDir, "servers", plugin.FileName(l.Plugin.Name))
	dir := filepath.Join(root, plugin.FileName(l.Plugin.Pins.Version))
	return &cache{
		root:    root,
		dir:     dir,
		name:    name,
		pin:     pin,
		program: l.Plugin.Server.Program,
		inUse:   flock.New(filepath.Join(dir, inUseLock)),
		running: flock.New(filepath.Join(dir, runningLock)),
	}
}

func (c *cache) asset() string    { return filepath.Join(c.dir, plugin.FileName(c.name)) }
func (c *cache) unpacked() string { return c.asset() + ".d" }

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// othersRun reports whether another process runs this version.
func (c *cache) othersRun() bool {
	_ = c.running.Unlock()
	defer c.running.Close()
	alone, err := c.running.TryLock()
	return err == nil && !alone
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
		// A server may write beside itself, and needs those files while it runs.
		whole, added := archive.Compare(c.unpacked(), files)
		if !whole || added && !c.othersRun() {
			return Program{}, fmt.Errorf("%s %w", c.unpacked(), errDiffers)
		}
		name, err := choose(files, c.program)
		if err != nil {
			return Program{}, fmt.Errorf("%s: %w", c.name, err)
		}
		program.Path = filepath.Join(c.unpacked(), name)
		sum := files[name]
		program.SHA256 = hex.EncodeToString(sum.SHA256[:])
		if sum.Link != "" {
			program.SHA256, err = hashFile(program.Path)
			if err != nil {
				return Program{}, err
			}
		}
	}
	_ = os.Chmod(program.Path, 0o755) // a zip may have no modes; if this matters, the start fails
	return program, nil
}

func (c *cache) checkAsset() error {
	info, err := os.Lstat(c.asset())
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Size() != c.pin.Size {
		return fmt.Errorf("%s is not a file of the pinned %d bytes", c.asset(), c.pin.Size)
	}
	sum, err := hashFile(c.asset())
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
	}
	if len(found) == 0 {
		found = names
	}
	err := fmt.Errorf("cannot tell which file is the server: %q", found[:min(len(found), 20)])
	return "", hint.Add(err, `set "program" in server.json`)
}

// lock takes the right to change the cache.
func (c *cache) lock(ctx context.Context, log func(string)) (unlock func(), err error) {
	if err := os.MkdirAll(c.root, 0o700); err != nil {
		return nil, unwritable(err)
	}
	install := flock.New(filepath.Join(c.root, installLock))
	locked, err := install.TryLock()
	if err != nil {
		return nil, unwritable(err)
	}
	if !locked {
		log("waiting for another start that is installing the server and holds " + install.Path())
		ctx, cancel := context.WithTimeout(ctx, lockLimit)
		defer cancel()
		if _, err := install.TryLockContext(ctx, 20*time.Millisecond); err != nil {
			err = fmt.Errorf("another start still holds %s: %w", install.Path(), err)
			return nil, hint.Add(err, "resume or end the other editor")
		}
	}
	_ = c.inUse.Close() // its file may have been pruned; verified takes it anew
	return func() { _ = install.Close() }, nil
}

func unwritable(err error) error {
	return hint.Add(fmt.Errorf("cannot write to the cache: %w", err), "name a writable folder in CLAUDE_PLUGIN_DATA")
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
