// Package inspect reads what a release's programs say about themselves. It runs none of them.
package inspect

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/hex"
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

	SHA256 string `json:"-"` // only of a program in an archive

	Floors    map[string]string `json:"floors,omitempty"` // the oldest glibc, libstdc++ and macOS that it runs on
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

// Contents is what an asset holds.
type Contents struct {
	Programs []Program
	Entries  []Entry // nil unless it is the archive that its name says
}

// Entry is a file or a link in an archive.
type Entry struct {
	Path       string
	Size       int64
	Executable bool // or a link
	Script     bool // it starts with #!
}

// Asset reads the file at path, which was published as name. Anything that is
// neither a program nor an archive holds nothing. An archive that breaks off is an error.
func Asset(path, name string) (Contents, error) {
	file, err := os.Open(path)
	if err != nil {
		return Contents{}, err
	}
	defer file.Close()
	head := make([]byte, headSize)
	n, err := io.ReadFull(file, head)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return Contents{}, err
	}
	switch {
	case n == headSize && readerFor(head) != nil:
		programs, err := read(file, head, name)
		return Contents{Programs: programs}, err
	case bytes.HasPrefix(head, []byte("PK\x03\x04")): // also .vsix, .whl and the like
		contents, err := inArchive(path, name+".zip")
		if archive.Packed(name) && !strings.EqualFold(filepath.Ext(name), ".zip") {
			contents.Entries = nil
		}
		return contents, err
	case archive.Packed(name):
		return inArchive(path, name)
	}
	return Contents{}, nil
}

func inArchive(path, name string) (Contents, error) {
	u := unpacker{dir: filepath.Dir(path)}
	defer u.close()
	err := archive.Walk(path, name, u.visit)
	switch {
	case err == nil:
		return u.contents, nil
	case errors.Is(err, zip.ErrAlgorithm):
		return Contents{Entries: []Entry{}}, nil // an archive, but not one that we can read
	case len(u.contents.Entries) == 0 && !startsAsZip(path) && !errors.Is(err, archive.ErrLimit):
		return Contents{}, nil
	}
	return Contents{}, err
}

// unpacker reads an archive's entries.
type unpacker struct {
	dir      string
	scratch  *os.File // headers point all over a program, and an archive only streams
	contents Contents
}

func (u *unpacker) close() {
	if u.scratch != nil {
		u.scratch.Close()
		os.Remove(u.scratch.Name())
	}
}

func (u *unpacker) visit(e archive.Entry, content io.Reader) (err error) {
	if e.Mode.IsDir() {
		return nil
	}
	entry := Entry{Path: e.Name, Size: e.Size, Executable: e.Mode&0o111 != 0 || e.Link != ""}
	head := make([]byte, headSize)
	n := 0
	if e.Mode.IsRegular() {
		n, _ = io.ReadFull(content, head) // the walk itself reports an archive that is cut
	}
	entry.Script = bytes.HasPrefix(head, []byte("#!"))
	u.contents.Entries = append(u.contents.Entries, entry)
	if n < headSize || readerFor(head) == nil {
		return nil
	}

	if u.scratch == nil {
		u.scratch, err = os.CreateTemp(u.dir, "inspect-")
		if err != nil {
			return err
		}
	}
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(io.NewOffsetWriter(u.scratch, 0), hash),
		io.MultiReader(bytes.NewReader(head), content))
	if err != nil {
		return fmt.Errorf("cannot unpack %q: %w", e.Name, err)
	}
	if err := u.scratch.Truncate(size); err != nil {
		return err
	}
	found, err := read(u.scratch, head, e.Name)
	for _, p := range found {
		p.SHA256 = hex.EncodeToString(hash.Sum(nil))
		u.contents.Programs = append(u.contents.Programs, p)
	}
	return err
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

// read returns the file as a program, if it is one.
func read(file *os.File, head []byte, path string) ([]Program, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	p := Program{Path: path, Size: info.Size()}
	func() {
		p.Damaged = true
		defer func() { _ = recover() }() // the debug packages say that they may panic on a corrupt file
		err := readerFor(head)(&p, &limitedReaderAt{file, maxRead}, head)
		p.Damaged = err != nil && !errors.Is(err, errReadLimit)
	}()
	if p.Format == "" {
		return nil, nil
	}
	slices.Sort(p.Libraries)
	p.Libraries = slices.Compact(p.Libraries)
	return []Program{p}, nil
}

// needs records that p cannot run on less than a version of something.
func (p *Program) needs(what, version string) {
	if !newer(version, p.Floors[what]) {
		return
	}
	if p.Floors == nil {
		p.Floors = map[string]string{}
	}
	p.Floors[what] = version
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

var errReadLimit = errors.New("too much to read")

type limitedReaderAt struct {
	io.ReaderAt
	left int
}

func (r *limitedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	r.left -= len(p)
	if r.left < 0 {
		return 0, errReadLimit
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
