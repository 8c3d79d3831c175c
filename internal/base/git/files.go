package git

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"pinbot/internal/base/plan"
)

// The modes of a tree's entries.
const (
	modeFolder     = "40000"
	modeLink       = "120000"
	modeExecutable = "100755"
	modeSubmodule  = "160000"
)

const maxLinks = 40

// Files is the [plan.Tree] of one commit. It needs no checkout.
type Files struct {
	objects *objectReader
	root    string
}

// At returns a commit's files.
func (s *Store) At(commit string) Files { return Files{s.objects, commit} }

// Load implements [plan.Tree].
func (f Files) Load(name string) (plan.Change, error) {
	resolved, e, err := f.resolve(name)
	if err != nil || e.id == "" {
		return plan.Change{Path: resolved}, err
	}
	if e.mode == modeFolder {
		return plan.Change{Path: resolved}, fmt.Errorf("%s %w", resolved, plan.ErrNotFile)
	}
	blob, err := f.objects.content(e.id)
	if err != nil {
		return plan.Change{}, fmt.Errorf("%s: %w", resolved, err)
	}
	mode := fs.FileMode(0o644)
	if e.mode == modeExecutable {
		mode = 0o755
	}
	return plan.Change{Path: resolved, Before: blob.data, After: blob.data, Mode: mode}, nil
}

// resolve follows the links in a path, and returns where it leads. The entry is zero if nothing is there.
func (f Files) resolve(name string) (string, entry, error) {
	current := path.Clean(name)
	for range maxLinks {
		if !plan.Inside(current) {
			return "", entry{}, plan.Outside(name)
		}
		reached, e, err := f.descend(current)
		if err != nil || e.mode != modeLink {
			return current, e, err
		}
		link, err := f.objects.content(e.id)
		if err != nil {
			return "", entry{}, err
		}
		if path.IsAbs(string(link.data)) {
			return "", entry{}, plan.Outside(name)
		}
		current = path.Join(path.Dir(reached), string(link.data), strings.TrimPrefix(current, reached))
	}
	return "", entry{}, fmt.Errorf("%s is a loop of links", name)
}

// descend goes down a path as far as its first link.
func (f Files) descend(name string) (reached string, e entry, err error) {
	e = entry{modeFolder, f.root}
	if name == "." {
		return name, e, nil
	}
	for part := range strings.SplitSeq(name, "/") {
		if e.mode != modeFolder {
			return "", entry{}, fmt.Errorf("%s is not a folder", reached)
		}
		entries, err := f.objects.tree(e.id)
		if err != nil {
			return "", entry{}, err
		}
		reached, e = path.Join(reached, part), entries[part]
		if e.mode == modeSubmodule {
			return "", entry{}, fmt.Errorf("%s is a submodule", reached)
		}
		if e.mode == modeLink || e.id == "" {
			break
		}
	}
	return reached, e, nil
}

// Glob implements [plan.Tree].
func (f Files) Glob(pattern string) ([]string, error) {
	found := []string{"."}
	for part := range strings.SplitSeq(pattern, "/") {
		var deeper []string
		for _, dir := range found {
			_, e, err := f.resolve(dir)
			if err != nil || e.mode != modeFolder {
				continue
			}
			entries, err := f.objects.tree(e.id)
			if err != nil {
				return nil, err
			}
			for name := range entries {
				if fits, _ := path.Match(part, name); fits {
					deeper = append(deeper, path.Join(dir, name))
				}
			}
		}
		found = deeper
	}
	slices.Sort(found)
	return found, nil
}
