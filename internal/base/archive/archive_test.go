package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// tarOf gives each regular file its own name as content.
func tarOf(headers ...tar.Header) []byte {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for _, h := range headers {
		if h.Typeflag == 0 && h.Size == 0 {
			h.Size = int64(len(h.Name))
		}
		w.WriteHeader(&h)
		io.WriteString(w, h.Name)
	}
	w.Close()
	return b.Bytes()
}

func symlink(name, target string) tar.Header {
	return tar.Header{Name: name, Linkname: target, Typeflag: tar.TypeSymlink}
}

func compress(data []byte, with string) []byte {
	var b bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&b)
	switch with {
	case "xz":
		w, _ = xz.NewWriter(&b)
	case "zst":
		w, _ = zstd.NewWriter(&b)
	}
	w.Write(data)
	w.Close()
	return b.Bytes()
}

func save(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "download")
	os.WriteFile(path, data, 0o644)
	return path
}

func TestWalkReadsEachFormat(t *testing.T) {
	tarred := tarOf(tar.Header{Name: "./bin/tool"})
	var zipped bytes.Buffer
	w := zip.NewWriter(&zipped)
	entry, _ := w.Create(`bin\tool`)
	io.WriteString(entry, "zipped")
	w.Close()
	bz2, _ := hex.DecodeString("425a6839314159265359bb701b1000000101000201a000219819816177245385090bb701b100")

	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"a.tar":     {tarred, "bin/tool=./bin/tool"},
		"a.TAR.GZ":  {compress(tarred, "gz"), "bin/tool=./bin/tool"},
		"a.tgz":     {compress(tarred, "gz"), "bin/tool=./bin/tool"},
		"a.tar.xz":  {compress(tarred, "xz"), "bin/tool=./bin/tool"},
		"a.tar.zst": {compress(tarred, "zst"), "bin/tool=./bin/tool"},
		"a.zip":     {zipped.Bytes(), "bin/tool=zipped"},
		"a-1.2.gz":  {compress([]byte("one"), "gz"), "a-1.2=one"},
		"a.bz2":     {bz2, "a=one"},
		"a.exe":     {[]byte("itself"), "a.exe=itself"},
	} {
		walk := func(data []byte) (got string, err error) {
			err = Walk(save(t, data), name, func(e Entry, content io.Reader) error {
				data, err := io.ReadAll(content)
				got += e.Name + "=" + string(data)
				return err
			})
			return got, err
		}
		if got, err := walk(c.data); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
		for _, damaged := range [][]byte{c.data[:min(len(c.data)-1, 28)], []byte("<html>Not Found</html>")} {
			if _, err := walk(damaged); (err != nil) != Packed(name) {
				t.Errorf("%s as %q: got %v", name, damaged, err)
			}
		}
	}
}

func TestUnpackAndCompare(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs modes and links")
	}
	path := save(t, tarOf(
		tar.Header{Name: "./", Typeflag: tar.TypeDir}, tar.Header{Name: "lib/data", Mode: 0o400},
		tar.Header{Name: "./lib/data"},
		tar.Header{Name: "lib/tool", Mode: 0o4777}, symlink("bin/tool", "../lib/tool"),
		tar.Header{Name: "copy", Linkname: "./lib/tool", Typeflag: tar.TypeLink},
	))
	sums, err := Sums(path, "a.tar")
	if err != nil {
		t.Fatal(err)
	}
	holds := func(dir string) bool {
		whole, added := Compare(dir, sums)
		return whole && !added
	}
	for name, spoil := range map[string]func(dir string){
		"changed":  func(dir string) { os.WriteFile(dir+"/lib/data", []byte("./lib/dat!"), 0o644) },
		"removed":  func(dir string) { os.Remove(dir + "/copy") },
		"added":    func(dir string) { os.WriteFile(dir+"/lib/libc.so", nil, 0o644) },
		"relinked": func(dir string) { os.Remove(dir + "/bin/tool"); os.Symlink("../lib/data", dir+"/bin/tool") },
	} {
		dir := t.TempDir()
		if err := Unpack(path, "a.tar", dir); err != nil || !holds(dir) {
			t.Fatalf("the unpacked files differ: %v", err)
		}
		if info, _ := os.Stat(dir + "/bin/tool"); info.Mode()&(fs.ModeSetuid|0o122) != 0o100 {
			t.Errorf("the program's mode is %v", info.Mode())
		}
		spoil(dir)
		if holds(dir) {
			t.Errorf("a file was %s unnoticed", name)
		}
	}
}

func TestUnpackStaysInside(t *testing.T) {
	top := t.TempDir()
	for name, headers := range map[string][]tar.Header{
		"dots":           {{Name: "a/../../outside"}},
		"absolute":       {{Name: filepath.Join(top, "outside")}},
		"a link":         {symlink("a", "../outside")},
		"through a link": {symlink("a", top), {Name: "a/outside"}},
		"two links":      {symlink("b", "a/../outside"), symlink("a", ".")},
		"a hard link":    {{Name: "a", Linkname: "../outside", Typeflag: tar.TypeLink}},
		"a pipe":         {{Name: "a", Typeflag: tar.TypeFifo}},
	} {
		if err := Unpack(save(t, tarOf(headers...)), "a.tar", filepath.Join(top, name)); err == nil {
			t.Errorf("%s: no error", name)
		}
		if _, err := os.Lstat(filepath.Join(top, "outside")); err == nil {
			t.Fatalf("%s: a file was written outside", name)
		}
	}
}

func TestLimits(t *testing.T) {
	drain := func(_ Entry, content io.Reader) error { _, err := io.Copy(io.Discard, content); return err }
	err := Walk(save(t, tarOf(tar.Header{Name: "a", Size: MaxBytes + 1})), "a.tar", drain)
	if !errors.Is(err, ErrLimit) {
		t.Errorf("a huge entry: got %v", err)
	}
	for name, data := range map[string][]byte{
		"entries.tar": tarOf(tar.Header{Name: "a"}, tar.Header{Name: "b"}, tar.Header{Name: "c"}),
		"bytes.gz":    compress([]byte(strings.Repeat("x", 1<<20)), "gz"),
	} {
		file, _ := os.Open(save(t, data))
		if err := (&walker{drain, 2, 1 << 16}).walk(file, name); !errors.Is(err, ErrLimit) {
			t.Errorf("%s: got %v", name, err)
		}
		file.Close()
	}
}
