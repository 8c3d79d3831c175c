package archive

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Sum is what identifies an unpacked file: its content, or a symbolic link's target.
type Sum struct {
	SHA256     [sha256.Size]byte
	Executable bool
	Link       string
}

// Sums returns the files that [Unpack] would write, by name.
func Sums(path, name string) (map[string]Sum, error) {
	sums := map[string]Sum{}
	err := Walk(path, name, func(e Entry, content io.Reader) (err error) {
		switch e.Mode.Type() {
		case fs.ModeSymlink:
			sums[e.Name] = Sum{Link: e.Link}
		case fs.ModeIrregular:
			sums[e.Name] = sums[filepath.ToSlash(filepath.Clean(e.Link))]
		case 0:
			sums[e.Name], err = sum(content, e.Mode)
		}
		return err
	})
	return sums, err
}

// Compare reports whether dir holds each file that [Sums] listed, unchanged, and whether it holds others.
func Compare(dir string, want map[string]Sum) (whole, added bool) {
	same := 0
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		listed, ok := want[name]
		if !ok {
			added = true
			return nil
		}
		got, err := sumFile(filepath.Join(dir, name), d.Type())
		if got.SHA256 == listed.SHA256 && filepath.ToSlash(got.Link) == listed.Link {
			same++
		}
		return err
	})
	return err == nil && same == len(want), added
}

func sumFile(path string, kind fs.FileMode) (Sum, error) {
	if kind == fs.ModeSymlink {
		target, err := os.Readlink(path)
		return Sum{Link: target}, err
	}
	if !kind.IsRegular() {
		return Sum{}, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return Sum{}, err
	}
	defer file.Close()
	return sum(file, 0)
}

func sum(content io.Reader, mode fs.FileMode) (Sum, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	return Sum{SHA256: [sha256.Size]byte(hash.Sum(nil)), Executable: mode&0o111 != 0}, err
}
