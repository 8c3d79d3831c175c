package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinbot/internal/base/hint"
)

// Folder is the [Tree] of the files on disk under a path.
type Folder string

// Load implements [Tree].
func (f Folder) Load(name string) (Change, error) {
	path, err := Resolve(string(f), name)
	if err != nil {
		return Change{}, err
	}
	data, mode, err := f.read(path)
	return Change{Path: path, Before: data, After: data, Mode: mode}, err
}

// Glob implements [Tree].
func (f Folder) Glob(pattern string) ([]string, error) { return fs.Glob(os.DirFS(string(f)), pattern) }

func (f Folder) read(path string) ([]byte, fs.FileMode, error) {
	full := filepath.Join(string(f), path)
	info, err := os.Stat(full)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, 0, nil
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular():
		return nil, 0, fmt.Errorf("%s %w", path, ErrNotFile)
	case info.Size() > MaxFile:
		return nil, 0, TooLarge(path)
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
	for isMissing(existing) {
		existing, rest = filepath.Dir(existing), filepath.Join(filepath.Base(existing), rest)
	}
	existing, err = filepath.EvalSymlinks(existing)
	if errors.Is(err, fs.ErrNotExist) {
		return "", hint.Add(fmt.Errorf("%s is a link to nothing", name), "name the file itself")
	}
	if err != nil {
		return "", err
	}
	path, err := filepath.Rel(root, filepath.Join(existing, rest))
	path = filepath.ToSlash(path)
	if err != nil || !Inside(path) {
		return "", Outside(name)
	}
	return path, nil
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// Inside reports whether a path with no links is one of the repository's files, and not one of git's own.
func Inside(path string) bool {
	return filepath.IsLocal(path) && !slices.Contains(strings.Split(strings.ToLower(path), "/"), ".git")
}

// Outside is the error for a path that is not the repository's to change.
func Outside(name string) error {
	return hint.Add(fmt.Errorf("%s leads outside the repository's files", name),
		"name a file inside it, not a link that leaves it")
}

// TooLarge is the error for a file over [MaxFile].
func TooLarge(name string) error { return fmt.Errorf("%s is over the limit of 64 MiB", name) }
