// Package plan holds changes to a folder's files until all of them can be made.
package plan

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"pinbot/internal/base/plain"
)

// MaxFile is the size of the largest file that pinbot reads or rewrites.
const MaxFile = 64 << 20

// ErrNotFile is the error for reading a folder.
var ErrNotFile = errors.New("is not a file")

// Change is one file's bytes before and after. Nil means that the file does not exist.
type Change struct {
	Path          string // from the top of the repository, with slashes and no links
	Before, After []byte
	Mode          fs.FileMode
}

// Plan reads as the folder Root will once the changes are applied.
type Plan struct {
	Root    string
	Changes []Change
}

// ReadFile returns a file's planned bytes.
func (p *Plan) ReadFile(name string) ([]byte, error) {
	c, err := p.load(name)
	if err == nil && c.After == nil {
		err = &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return c.After, err
}

// WriteFile plans a file's bytes, or with nil its removal.
func (p *Plan) WriteFile(name string, data []byte) error { return p.Put(name, data, 0o644) }

// Take plans the outcome of changes that were made for another copy of the folder.
func (p *Plan) Take(changes []Change) error {
	for _, c := range changes {
		if err := p.Put(c.Path, c.After, c.Mode); err != nil {
			return err
		}
	}
	return nil
}

// Capture returns files under root as they are now, for [Plan.Take].
func Capture(root string, paths []string) (changes []Change, err error) {
	changes = make([]Change, len(paths))
	for i, path := range paths {
		if changes[i], err = (&Plan{Root: root}).load(path); err != nil {
			return nil, err
		} else if changes[i].Path != path {
			return nil, fmt.Errorf("%s is a link, and only files can be generated", path)
		}
	}
	return changes, nil
}

// Put is [Plan.WriteFile] with the mode for a new file. An existing file keeps its own.
func (p *Plan) Put(name string, data []byte, mode fs.FileMode) error {
	c, err := p.load(name)
	if err != nil {
		return err
	}
	if c.Before == nil && c.After == nil {
		c.Mode = mode
	}
	c.After = data
	p.Changes = slices.DeleteFunc(p.Changes, func(old Change) bool { return old.Path == c.Path })
	if !same(c.Before, c.After) {
		p.Changes = append(p.Changes, c)
		slices.SortFunc(p.Changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	}
	return nil
}

// Replace plans a file that pinbot writes whole, with the line ends and byte order mark that it has now.
func (p *Plan) Replace(name string, data []byte) error {
	c, err := p.load(name)
	if err != nil {
		return err
	}
	if bytes.Contains(c.Before, []byte("\r\n")) {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	mark := c.Before[:len(c.Before)-len(plain.TrimBOM(c.Before))]
	return p.WriteFile(name, slices.Concat(mark, data))
}

// Paths lists the changed files.
func (p *Plan) Paths() []string {
	var paths []string
	for _, c := range p.Changes {
		paths = append(paths, c.Path)
	}
	return paths
}

// Diff returns the changes as a unified diff.
func (p *Plan) Diff() string {
	var b strings.Builder
	for _, c := range p.Changes {
		from, to := "a/"+c.Path, "b/"+c.Path
		if c.Before == nil {
			from = "/dev/null"
		} else if c.After == nil {
			to = "/dev/null"
		}
		if slices.Contains(c.Before, 0) || slices.Contains(c.After, 0) {
			fmt.Fprintf(&b, "Binary files %s and %s differ\n", from, to)
		} else {
			b.WriteString(udiff.Unified(from, to, string(c.Before), string(c.After)))
		}
	}
	return b.String()
}

func same(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }

// load returns the planned change of a file, or else one that leaves it as it is.
func (p *Plan) load(name string) (Change, error) {
	path, err := Resolve(p.Root, name)
	if err != nil {
		return Change{}, err
	}
	if i := slices.IndexFunc(p.Changes, func(c Change) bool { return c.Path == path }); i >= 0 {
		return p.Changes[i], nil
	}
	data, mode, err := p.onDisk(path)
	return Change{path, data, data, mode}, err
}

func (p *Plan) onDisk(path string) ([]byte, fs.FileMode, error) {
	full := filepath.Join(p.Root, path)
	info, err := os.Stat(full)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, 0, nil
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular():
		return nil, 0, fmt.Errorf("%s %w", path, ErrNotFile)
	case info.Size() > MaxFile:
		return nil, 0, fmt.Errorf("%s is over the limit of 64 MiB", path)
	}
	data, err := os.ReadFile(full)
	return data, info.Mode(), err
}

// Resolve follows the links in a path, whose end need not exist, and refuses one that leaves root.
func Resolve(root, name string) (string, error) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return "", err
	}
	existing, rest := filepath.Join(root, name), ""
	for _, err := os.Lstat(existing); errors.Is(err, fs.ErrNotExist); _, err = os.Lstat(existing) {
		existing, rest = filepath.Dir(existing), filepath.Join(filepath.Base(existing), rest)
	}
	if existing, err = filepath.EvalSymlinks(existing); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s is a link to nothing\nhint: name the file itself", name)
	} else if err != nil {
		return "", err
	}
	path, err := filepath.Rel(root, filepath.Join(existing, rest))
	path = filepath.ToSlash(path)
	if err != nil || !filepath.IsLocal(path) || slices.Contains(strings.Split(strings.ToLower(path), "/"), ".git") {
		return "", Outside(name)
	}
	return path, nil
}

// Outside is the error for a path that is not the repository's to change.
func Outside(name string) error {
	return fmt.Errorf("%s leads outside the repository's files\nhint: name a file inside it, not a link that leaves it", name)
}
