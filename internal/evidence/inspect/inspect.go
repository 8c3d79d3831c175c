// Package inspect reads what a release's programs say about themselves. It runs none of them.
package inspect

import (
	"archive/zip"
	"bytes"
	"cmp"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinbot/internal/base/archive"
)

// Program is an executable or a shared library. Its strings are upstream's text.
type Program struct {
	Path    string   `json:"path"`   // in the archive, or else the asset's name
	Format  string   `json:"format"` // ELF, Mach-O or PE
	OS      string   `json:"os"`     // as GOOS; empty for an ELF file that does not say
	Archs   []string `json:"archs"`  // as GOARCH; several in a universal program
	Size    int64    `json:"size"`
	Library bool     `json:"library,omitempty"`
	GUI     bool     `json:"gui,omitempty"`     // a Windows program with no console
	Damaged bool     `json:"damaged,omitempty"` // only its first header could be read

	Glibc     string            `json:"glibc,omitempty"` // the oldest version that it runs on
	Libraries []string          `json:"libraries,omitempty"`
	GoVersion string            `json:"go_version,omitempty"`
	GoModules map[string]string `json:"go_modules,omitempty"` // versions by path
}

// Platform returns the system and architectures for people, such as "darwin/amd64+arm64".
func (p Program) Platform() string {
	return cmp.Or(p.OS, p.Format) + "/" + strings.Join(p.Archs, "+")
}

// The formats of programs.
const (
	formatELF   = "ELF"
	formatMachO = "Mach-O"
	formatPE    = "PE"
)

// headSize is how much of a file tells its format and first architecture.
const headSize = 64

// Asset lists the programs in the file at path, which was published as name. Anything that is
// neither a program nor an archive holds none. An archive that breaks off is an error.
func Asset(path, name string) ([]Program, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head := make([]byte, headSize)
	if _, err := io.ReadFull(file, head); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	switch {
	case readerFor(head) != nil:
		return read(nil, file, head, name)
	case bytes.HasPrefix(head, []byte("PK\x03\x04")): // also .vsix, .whl and the like
		return inArchive(path, name+".zip")
	case archive.Packed(name):
		return inArchive(path, name)
	}
	return nil, nil
}

func inArchive(path, name string) (programs []Program, err error) {
	var scratch *os.File // headers point all over a file, and an archive only streams
	defer func() {
		if scratch != nil {
			scratch.Close()
			os.Remove(scratch.Name())
		}
	}()
	entered := false
	head := make([]byte, headSize)
	err = archive.Walk(path, name, func(e archive.Entry, content io.Reader) (err error) {
		if !e.Mode.IsRegular() {
			return nil
		}
		// A short file is no program, and the walk itself reports an archive that is cut.
		_, short := io.ReadFull(content, head)
		if entered = true; short != nil || readerFor(head) == nil {
			return nil
		}
		if scratch == nil {
			if scratch, err = os.CreateTemp(filepath.Dir(path), "inspect-"); err != nil {
				return err
			}
		}
		size, err := io.Copy(io.NewOffsetWriter(scratch, 0), io.MultiReader(bytes.NewReader(head), content))
		if err != nil {
			return fmt.Errorf("cannot unpack %q: %w", e.Name, err)
		}
		if err := scratch.Truncate(size); err != nil {
			return err
		}
		programs, err = read(programs, scratch, head, e.Name)
		return err
	})
	switch {
	case err == nil:
		return programs, nil
	case errors.Is(err, zip.ErrAlgorithm), !entered && !startsAsZip(path) && !errors.Is(err, archive.ErrLimit):
		return nil, nil // no archive that we can read
	}
	return nil, err
}

// startsAsZip tells a cut zip, which has lost its index, from a file that never was one.
func startsAsZip(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	magic, _ := io.ReadAll(io.LimitReader(file, 6))
	return len(magic) == 6 && string(magic[:4]) == "PK\x03\x04" && magic[5] == 0 // the high byte of the version needed
}

// A reader fills in p. It sets p.Format once it knows that the file is a program, so an error
// after that means a damaged one.
type reader func(p *Program, r io.ReaderAt, head []byte) error

func readerFor(head []byte) reader {
	switch magic := string(head[:4]); {
	case magic == "\x7fELF":
		return readELF
	case magic[:2] == "MZ" && magic != "MZqF": // that is Cosmopolitan, which runs on every system
		return readPE
	case machOOrder(head) != nil:
		return readMachO
	case isUniversal(head):
		return readUniversal
	}
	return nil
}

// read appends the file to programs, if it is one.
func read(programs []Program, file *os.File, head []byte, path string) ([]Program, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	p := Program{Path: path, Size: info.Size()}
	func() {
		p.Damaged = true
		defer func() { _ = recover() }() // the debug packages say that they may panic on a corrupt file
		err := readerFor(head)(&p, &rationed{file, maxRead}, head)
		p.Damaged = err != nil && !errors.Is(err, errRation)
	}()
	if p.Format == "" {
		return programs, nil
	}
	slices.Sort(p.Libraries)
	p.Libraries = slices.Compact(p.Libraries)
	return append(programs, p), nil
}

// readGo adds what the Go linker recorded, if it made the program.
func (p *Program) readGo(r io.ReaderAt) {
	info, err := buildinfo.Read(r)
	if err != nil {
		return
	}
	p.GoVersion, p.GoModules = info.GoVersion, map[string]string{}
	for _, m := range info.Deps {
		p.GoModules[m.Path] = m.Version
		if m.Replace != nil {
			p.GoModules[m.Path] = strings.TrimSpace(m.Replace.Path + " " + m.Replace.Version)
		}
	}
	for _, s := range info.Settings {
		if s.Key == "GOOS" {
			p.OS = s.Value
		}
	}
}

// maxRead bounds the headers and tables read from one program, and so the memory that the debug
// packages take, whatever sizes the program claims.
const maxRead = 24 << 20

var errRation = errors.New("too much to read")

type rationed struct {
	io.ReaderAt
	left int
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= len(p); r.left < 0 {
		return 0, errRation
	}
	return r.ReaderAt.ReadAt(p, offset)
}

// reaches fails if the file ends before that offset.
func reaches(r io.ReaderAt, end uint64) error {
	if end == 0 {
		return nil
	}
	_, err := r.ReadAt(make([]byte, 1), int64(end-1))
	return err
}

// cString returns the text before the first zero byte.
func cString(b []byte) string {
	text, _, _ := bytes.Cut(b, []byte{0})
	return string(text)
}
