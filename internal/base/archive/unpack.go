package archive

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
)

// Unpack writes what [Walk] finds into dir, which it creates. No name or link may lead outside
// dir. Of a file's mode only the right to execute is kept. After an error, discard dir.
func Unpack(path, name, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	var links []string
	err = Walk(path, name, func(e Entry, content io.Reader) error {
		if e.Link != "" {
			links = append(links, e.Name)
		}
		if err := create(root, e, content); err != nil {
			return fmt.Errorf("cannot unpack %q: %w", e.Name, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	// Where a link leads depends on the other links, so it is known only now.
	for _, link := range links {
		if _, err := root.Stat(link); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot unpack the link %q: %w", link, err)
		}
	}
	return nil
}

func create(root *os.Root, e Entry, content io.Reader) error {
	if e.Mode.IsDir() {
		return root.MkdirAll(e.Name, 0o755)
	}
	if err := root.MkdirAll(path.Dir(e.Name), 0o755); err != nil {
		return err
	}
	_ = root.Remove(e.Name) // of two entries with one name, the last counts
	switch e.Mode.Type() {
	case fs.ModeSymlink:
		return root.Symlink(e.Link, e.Name)
	case fs.ModeIrregular:
		return root.Link(e.Link, e.Name)
	case 0:
		out, err := root.OpenFile(e.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644|e.Mode&0o111)
		if err != nil {
			return err
		}
		_, err = io.Copy(out, content)
		return errors.Join(err, out.Close())
	}
	return errors.New("it is neither a file, a folder nor a link")
}
