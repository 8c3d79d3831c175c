// Package archive reads a release asset as the files that it holds.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// The limits of one archive. A whole compiler toolchain stays well below them.
const (
	MaxEntries = 200_000
	MaxBytes   = 8 << 30 // unpacked
	maxWindow  = 256 << 20
	maxLink    = 4096
)

// ErrLimit reports an archive past [MaxEntries] or [MaxBytes].
var ErrLimit = errors.New("the archive is over the limit of 200,000 entries or 8 GiB unpacked")

// Entry is a file, folder or link. Only one whose Mode is regular has content.
type Entry struct {
	Name string      // cleaned, with slashes; upstream's text, so it may point outside
	Mode fs.FileMode // a hard link is [fs.ModeIrregular]
	Link string      // a link's target
	Size int64       // as the archive declares it; 0 for a single compressed file
}

// format is how an asset is packed.
type format struct {
	container   string // ".tar", ".zip", or empty for a single file
	compression string // ".gz", ".xz", ".bz2", ".zst" or empty
}

func formatOf(name string) (f format) {
	name = strings.ToLower(name)
	switch ext := path.Ext(name); ext {
	case ".tar", ".zip":
		f.container = ext
	case ".tgz", ".txz":
		f = format{".tar", "." + ext[2:]}
	case ".tbz", ".tbz2":
		f = format{".tar", ".bz2"}
	case ".gz", ".xz", ".bz2", ".zst":
		f.compression = ext
		if strings.HasSuffix(name, ".tar"+ext) {
			f.container = ".tar"
		}
	}
	return f
}

// Packed reports whether an asset of this name is an archive or a compressed file.
func Packed(name string) bool { return formatOf(name) != format{} }

// Walk streams each entry of the file at path to visit, which may return [fs.SkipAll].
// The asset's name tells the format: zip, or tar or a single file under gzip, xz, bzip2 or zstd.
// Any other file is one entry, itself. A single file has no mode of its own and counts as executable.
func Walk(path, name string, visit func(Entry, io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	w := walker{visit: visit, entries: MaxEntries, bytes: MaxBytes}
	if err := w.walk(file, name); !errors.Is(err, fs.SkipAll) {
		return err
	}
	return nil
}

// walker holds what is left of the limits.
type walker struct {
	visit   func(Entry, io.Reader) error
	entries int
	bytes   int64
}

func (w *walker) walk(file *os.File, name string) error {
	f := formatOf(name)
	if f.container == ".zip" {
		return w.zip(file)
	}
	stream, err := decompress(bufio.NewReaderSize(file, 64<<10), f.compression)
	if err != nil {
		return fmt.Errorf("not a %s file: %w", f.compression, err)
	}
	defer stream.Close()
	// A stream does not declare its size, and one of headers alone would never reach an entry.
	limited := &limitedReader{stream, w.bytes}
	if f.container == ".tar" {
		return w.tar(tar.NewReader(limited))
	}
	return w.entry(Entry{Name: name[:len(name)-len(f.compression)], Mode: 0o755}, 0, limited)
}

func decompress(r io.Reader, compression string) (io.ReadCloser, error) {
	switch compression {
	case ".gz":
		return gzip.NewReader(r)
	case ".bz2":
		return io.NopCloser(bzip2.NewReader(r)), nil
	case ".xz":
		stream, err := xz.NewReader(r)
		return io.NopCloser(stream), err
	case ".zst":
		stream, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return stream.IOReadCloser(), nil
	}
	return io.NopCloser(r), nil
}

func (w *walker) tar(r *tar.Reader) error {
	for {
		h, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("cannot read the tar archive: %w", err)
		}
		e := Entry{Name: h.Name, Mode: h.FileInfo().Mode(), Link: h.Linkname}
		switch h.Typeflag {
		case tar.TypeXGlobalHeader:
			continue
		case tar.TypeLink:
			e.Mode = e.Mode.Perm() | fs.ModeIrregular
		}
		if err := w.entry(e, uint64(h.Size), r); err != nil {
			return err
		}
	}
}

func (w *walker) zip(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	r, err := zip.NewReader(file, info.Size())
	if err != nil {
		return fmt.Errorf("cannot read the zip archive: %w", err)
	}
	if len(r.File) > w.entries {
		return ErrLimit
	}
	for _, f := range r.File {
		if err := w.zipEntry(f); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) zipEntry(f *zip.File) error {
	content, err := f.Open()
	if err != nil {
		return fmt.Errorf("cannot read %q: %w", f.Name, err)
	}
	defer content.Close()
	e := Entry{Name: strings.ReplaceAll(f.Name, `\`, "/"), Mode: f.Mode()} // old PowerShell writes backslashes
	if strings.HasSuffix(e.Name, "/") {
		e.Mode |= fs.ModeDir
	} else if e.Mode&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(content, maxLink))
		if err != nil {
			return fmt.Errorf("cannot read %q: %w", f.Name, err)
		}
		e.Link = string(target)
	}
	return w.entry(e, f.UncompressedSize64, content)
}

// entry counts an entry against the limits before it is unpacked. The tar and zip readers enforce its declared size.
func (w *walker) entry(e Entry, size uint64, content io.Reader) error {
	w.entries--
	if w.entries < 0 || size > uint64(w.bytes) {
		return ErrLimit
	}
	w.bytes -= int64(size)
	e.Name, e.Size = path.Clean(e.Name), int64(size)
	return w.visit(e, content)
}

type limitedReader struct {
	io.Reader
	left int64
}

func (l *limitedReader) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	l.left -= int64(n)
	if l.left < 0 {
		return 0, ErrLimit
	}
	return n, err
}
