package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pinbot/internal/base/hint"
)

// Apply makes all the changes or none.
//
// Whatever needs room on the disk comes first: each new file is written beside the old one.
// Only renames follow, and a failure among them is undone. The files named last are renamed
// last: if those are the pins, then after a kill the next run sees that the job is not done.
func (p *Plan) Apply(last ...string) (err error) {
	var created []string // folders and staged files
	defer func() {
		if err != nil {
			for _, path := range slices.Backward(created) {
				_ = os.Remove(path) // already gone if it was renamed
			}
		}
	}()
	var early, late []Change
	for _, c := range p.Changes {
		now, _, err := Folder(p.Root).read(c.Path)
		if err != nil {
			return err
		}
		if !same(now, c.Before) {
			return hint.Add(fmt.Errorf("%s changed while pinbot was working", c.Path), "run it again")
		}
		path := filepath.Join(p.Root, c.Path)
		created = append(created, missingFolders(path)...)
		created = append(created, staged(path))
		if err := stage(path, c.After, c.Mode); err != nil {
			return fmt.Errorf("cannot write %s: %w", c.Path, err)
		}
		if slices.Contains(last, c.Path) {
			late = append(late, c)
		} else {
			early = append(early, c)
		}
	}
	changes := slices.Concat(early, late)
	for i, c := range changes {
		if err := swap(filepath.Join(p.Root, c.Path), c.After); err != nil {
			for _, done := range changes[:i] {
				err = errors.Join(err, restore(filepath.Join(p.Root, done.Path), done))
			}
			return fmt.Errorf("cannot write %s: %w", c.Path, err)
		}
	}
	return nil
}

// staged is a fixed name, so that the next run takes over what a killed one left.
func staged(path string) string { return path + ".pinbot-new" }

func stage(path string, data []byte, mode fs.FileMode) error {
	if data == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	_ = os.Remove(staged(path)) // O_EXCL reports one that stays, and follows no link
	f, err := os.OpenFile(staged(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Chmod(mode), f.Sync(), f.Close())
}

// swap puts the staged file in the place of the one at path, which keeps its owner.
func swap(path string, data []byte) error {
	if data == nil {
		return os.Remove(path)
	}
	if copyOwner(path, staged(path)) == nil {
		return os.Rename(staged(path), path)
	}
	// Only root may give a file away. Anyone else keeps its owner by writing into it.
	if err := os.Remove(staged(path)); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0)
}

func restore(path string, c Change) error {
	if err := stage(path, c.Before, c.Mode); err != nil {
		return err
	}
	return swap(path, c.Before)
}

// missingFolders lists the folders above path that do not exist, outermost first.
func missingFolders(path string) []string {
	dir := filepath.Dir(path)
	if !isMissing(dir) {
		return nil
	}
	return append(missingFolders(dir), dir)
}
