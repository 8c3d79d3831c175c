// Package plan holds changes to a set of files until all of them can be made.
package plan

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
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
	Path   string // from the top of the repository, with slashes and no links
	Before []byte `json:"-"` // whoever takes a saved change has the file itself
	After  []byte
	Mode   fs.FileMode
}

// Tree is a set of files: a folder, or a commit.
type Tree interface {
	// Load follows the links in name, and returns a change that leaves that file as it is.
	Load(name string) (Change, error)
	// Glob returns the names that fit a pattern of [path.Match].
	Glob(pattern string) ([]string, error)
}

// Plan reads as its files will once the changes are applied.
type Plan struct {
	Root    string // the folder that [Plan.Apply] writes to
	Tree    Tree   // the files before the changes; nil means those in Root
	Changes []Change
}

func (p *Plan) tree() Tree {
	if p.Tree == nil {
		return Folder(p.Root)
	}
	return p.Tree
}

// Clone returns a plan that can change without changing p.
func (p *Plan) Clone() *Plan {
	return &Plan{Root: p.Root, Tree: p.Tree, Changes: slices.Clone(p.Changes)}
}

// Load returns the planned change of a file, or else one that leaves it as it is.
func (p *Plan) Load(name string) (Change, error) {
	c, err := p.tree().Load(name)
	if i, planned := p.index(c.Path); planned && err == nil {
		return p.Changes[i], nil
	}
	return c, err
}

func (p *Plan) index(path string) (int, bool) {
	return slices.BinarySearchFunc(p.Changes, path, func(c Change, path string) int {
		return strings.Compare(c.Path, path)
	})
}

// Glob returns the names that fit a pattern once the changes are applied.
func (p *Plan) Glob(pattern string) ([]string, error) {
	names, err := p.tree().Glob(pattern)
	for _, c := range p.Changes {
		names = slices.DeleteFunc(names, func(name string) bool { return name == c.Path })
		if fits, _ := path.Match(pattern, c.Path); fits && c.After != nil {
			names = append(names, c.Path)
		}
	}
	slices.Sort(names)
	return names, err
}

// ReadFile returns a file's planned bytes.
func (p *Plan) ReadFile(name string) ([]byte, error) {
	c, err := p.Load(name)
	if err == nil && c.After == nil {
		err = &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return c.After, err
}

// WriteFile plans a file's bytes, or with nil its removal.
func (p *Plan) WriteFile(name string, data []byte) error { return p.Put(name, data, 0o644) }

// Put is [Plan.WriteFile] with the mode for a new file. An existing file keeps its own.
func (p *Plan) Put(name string, data []byte, mode fs.FileMode) error {
	c, err := p.Load(name)
	if err != nil {
		return err
	}
	if c.Before == nil && c.After == nil {
		c.Mode = mode
	}
	c.After = data
	p.Add(c)
	return nil
}

// Add plans a change whose earlier bytes the caller has read itself.
func (p *Plan) Add(c Change) {
	i, planned := p.index(c.Path)
	if planned {
		c.Before = p.Changes[i].Before
		p.Changes = slices.Delete(p.Changes, i, i+1)
	}
	if c.IsChange() {
		p.Changes = slices.Insert(p.Changes, i, c)
	}
}

// Take plans the outcome of changes that were made for another copy of the files.
func (p *Plan) Take(changes []Change) error {
	for _, c := range changes {
		if err := p.Put(c.Path, c.After, c.Mode); err != nil {
			return err
		}
	}
	return nil
}

// Replace plans a file that pinbot writes whole, with the line ends and byte order mark that it has now.
func (p *Plan) Replace(name string, data []byte) error {
	c, err := p.Load(name)
	if err != nil {
		return err
	}
	if bytes.Contains(c.Before, []byte("\r\n")) {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	mark := c.Before[:len(c.Before)-len(plain.TrimBOM(c.Before))]
	return p.WriteFile(name, slices.Concat(mark, data))
}

// Rename plans a file's move. A file that is already at the new name stays as
// it is, and one that is missing is no error.
func (p *Plan) Rename(from, to string) error {
	if from == to {
		return nil
	}
	old, err := p.Load(from)
	if err != nil || old.After == nil {
		return err
	}
	target, err := p.Load(to)
	if err == nil && target.After == nil {
		err = p.Put(to, old.After, old.Mode)
	}
	if err != nil {
		return err
	}
	return p.WriteFile(from, nil)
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

// Under reports whether a path is dir itself or lies in it.
func Under(path, dir string) bool {
	return dir == "." || path == dir || strings.HasPrefix(path, dir+"/")
}

func same(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }

// IsChange reports whether c leaves its file other than it was.
func (c Change) IsChange() bool { return !same(c.Before, c.After) }
