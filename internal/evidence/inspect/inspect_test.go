package inspect

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pinbot/internal/base/testenv"
	"pinbot/internal/evidence"
)

func build(t testing.TB, platform string) []byte {
	t.Helper()
	goos, goarch, _ := strings.Cut(platform, "/")
	data, err := os.ReadFile(testenv.Build(t, "./internal/evidence/inspect/testdata/hello", "CGO_ENABLED=0",
		"GOOS="+goos, "GOARCH="+goarch))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func asset(t testing.TB, name string, data []byte) ([]Program, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "asset")
	os.WriteFile(path, data, 0o600)
	contents, err := Asset(path, name)
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
	return contents.Programs, err
}

func only(t *testing.T, name string, data []byte) Program {
	t.Helper()
	programs, err := asset(t, name, data)
	if err != nil || len(programs) != 1 {
		t.Fatalf("%s: got %v, %v; want one program", name, programs, err)
	}
	return programs[0]
}

type file struct {
	name string
	data []byte
}

func tarGz(files ...file) []byte {
	var b bytes.Buffer
	z, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	w := tar.NewWriter(z)
	for _, f := range files {
		w.WriteHeader(&tar.Header{Name: f.name, Size: int64(len(f.data)), Mode: 0o755})
		w.Write(f.data)
	}
	w.Close()
	z.Close()
	return b.Bytes()
}

func zipped(f file) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	content, _ := w.CreateHeader(&zip.FileHeader{Name: f.name})
	content.Write(f.data)
	w.Close()
	return b.Bytes()
}

func universal(programs ...[]byte) []byte {
	header := []uint32{0xcafebabe, uint32(len(programs))}
	data := make([]byte, 4096)
	for _, p := range programs {
		header = append(header, binary.LittleEndian.Uint32(p[4:]), 0, uint32(len(data)), uint32(len(p)), 0)
		data = append(data, p...)
	}
	binary.Encode(data, binary.BigEndian, header)
	return data
}

func TestPrograms(t *testing.T) {
	built := map[string][]byte{}
	for platform, library := range map[string]string{
		"linux/amd64": "", "linux/arm64": "", "darwin/amd64": "/usr/lib/libSystem.B.dylib",
		"darwin/arm64": "/usr/lib/libSystem.B.dylib", "windows/amd64": "kernel32.dll",
	} {
		data := build(t, platform)
		built[platform] = data
		p := only(t, "tool", data)
		if p.Platform() != platform || p.Size != int64(len(data)) || p.Damaged || p.Library ||
			p.Floors["glibc"] != "" ||
			!strings.HasPrefix(p.GoVersion, "go") || p.GoModules["golang.org/x/sync"] == "" ||
			library != "" && !slices.Contains(p.Libraries, library) {
			t.Errorf("%s: got %+v", platform, p)
		}
		if cut := only(t, "tool", data[:len(data)/2]); !cut.Damaged || !slices.Equal(cut.Archs, p.Archs) {
			t.Errorf("half of %s: got %+v", platform, cut)
		}
	}

	fat := only(t, "tool", universal(built["darwin/arm64"], built["darwin/amd64"]))
	if fat.Platform() != "darwin/amd64+arm64" || fat.GoVersion == "" || fat.Damaged {
		t.Errorf("universal: got %+v", fat)
	}
	p := only(t, "tool.vsix", zipped(file{"bin/tool.exe", built["windows/amd64"]}))
	if p.Path != "bin/tool.exe" || p.OS != "windows" {
		t.Errorf("zip: got %+v", p)
	}

	if programs, _ := asset(t, "tool", append([]byte("MZqFpD"), built["windows/amd64"][6:]...)); programs != nil {
		t.Errorf("a portable program: got %+v", programs)
	}

	const name = "tool_1.0_linux_arm64.tar.gz"
	packed := tarGz(file{"README", []byte("MZ")}, file{"./tool-1.0/tool", built["linux/amd64"]},
		file{"tool-1.0/aid", built["linux/arm64"]})
	programs, err := asset(t, name, packed)
	if err != nil || len(programs) != 2 || programs[1].Size != int64(len(built["linux/arm64"])) {
		t.Fatalf("got %+v, %v", programs, err)
	}
	want := name + " is named for linux/arm64, but tool-1.0/tool is a program for linux/amd64"
	if err := Contradiction(name, programs); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	if _, err := asset(t, name, packed[:len(packed)/2]); err == nil {
		t.Error("half an archive gave no error")
	}
}

func TestFloors(t *testing.T) {
	if got := only(t, "tool", build(t, "darwin/arm64")).Floors["macOS on arm64"]; !newer(got, "10.15") {
		t.Errorf("a Go program needs macOS %q", got)
	}
	if runtime.GOOS != "linux" {
		t.Skip("needs a compiler for Linux")
	}
	out := filepath.Join(t.TempDir(), "out")
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "g++"), "-x", "c++", "-", "-o", out)
	cmd.Stdin = strings.NewReader("#include <string>\nint main(int, char** a) { return std::string(a[0]).find('x'); }")
	if text, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	data, _ := os.ReadFile(out)
	if got := only(t, "tool", data).Floors["libstdc++"]; !newer(got, "3.4.20") {
		t.Errorf("std::string needs libstdc++ %q", got)
	}
}

func TestGlibc(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs a compiler for Linux")
	}
	gcc := testenv.Program(t, "gcc")
	compile := func(source string, flags ...string) Program {
		out := filepath.Join(t.TempDir(), "out")
		cmd := exec.CommandContext(t.Context(), gcc,
			append([]string{"-x", "c", "-", "-shared", "-fPIC", "-o", out}, flags...)...)
		cmd.Stdin = strings.NewReader(source)
		if text, err := cmd.CombinedOutput(); err != nil {
			t.Skipf("%v: %s", err, text)
		}
		data, _ := os.ReadFile(out)
		return only(t, "libf.so", data)
	}
	before := compile("int getpid(); int f() { return getpid(); }")
	after := compile("int gettid(); double cos(double); double f() { return cos(gettid()); }", "-lm")
	if before.Floors["glibc"] == "" {
		t.Skip("the C library is not glibc")
	}
	want := evidence.Findings{
		{Kind: evidence.Look, Text: "needs glibc 2.30, was " + before.Floors["glibc"]},
		{Kind: evidence.Look, Text: "needs new shared libraries: libm.so.6"},
	}
	if got := Compare([]Program{before}, []Program{after}); !cmp.Equal(got, want) || !after.Library {
		t.Errorf("got %v from %+v", got, after)
	}
}

func TestNoProgram(t *testing.T) {
	noise := make([]byte, 4096)
	rand.NewChaCha8([32]byte{}).Read(noise)
	for _, data := range []string{
		"", "\x7fELF", "#!/bin/sh\n", "{}", "MZ is a text", "\xca\xfe\xba\xbe\x00\x00\x00\x41", "\x1f\x8b",
		"PK\x03\x04",
	} {
		for _, name := range []string{"tool", "tool.tar.gz", "tool.zip", "tool.gz", "tool.tar.xz"} {
			for _, data := range []string{data, data + string(noise)} {
				if programs, err := asset(t, name, []byte(data)); programs != nil || err != nil {
					t.Errorf("%s with %.8q: got %v, %v", name, data, programs, err)
				}
			}
		}
	}
}

func TestCutZip(t *testing.T) {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	w.Create("tool")
	w.Close()
	if _, err := asset(t, "tool.zip", data.Bytes()[:data.Len()-30]); err == nil {
		t.Error("no error")
	}
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// TestCorruptHeaders overwrites the headers of large programs, a word at a time, with a large size.
func TestCorruptHeaders(t *testing.T) {
	for _, platform := range []string{"linux/amd64", "darwin/arm64", "windows/amd64"} {
		data := build(t, platform)
		f, _ := os.Create(filepath.Join(t.TempDir(), "asset"))
		defer f.Close()
		f.Write(data)
		if runtime.GOOS != "windows" { // where the file would not be sparse
			f.Truncate(1 << 30)
		}
		for offset := 4; offset < 512; offset += 4 {
			f.WriteAt([]byte{0xf0, 0xff, 0xff, 0x1f}, int64(offset))
			var err error
			if n := allocated(func() { _, err = Asset(f.Name(), "tool") }); err != nil || n > 200<<20 {
				t.Errorf("%s at %d: %v, %d MiB allocated", platform, offset, err, n>>20)
			}
			f.WriteAt(data[offset:offset+4], int64(offset))
		}
	}
}

func FuzzHeaders(f *testing.F) {
	for _, platform := range []string{"linux/amd64", "darwin/arm64", "windows/amd64"} {
		f.Add(build(f, platform)[:4096])
	}
	f.Add(universal(build(f, "darwin/arm64")[:4096]))
	f.Fuzz(func(t *testing.T, data []byte) {
		programs, err := asset(t, "tool", data)
		if err == nil && len(programs) > 0 && len(programs[0].Archs) == 0 {
			t.Errorf("no architecture: %+v", programs)
		}
	})
}

func BenchmarkAsset(b *testing.B) {
	program := build(b, "linux/amd64")
	for name, data := range map[string][]byte{
		"program":     program,
		"64MB.tar.gz": tarGz(file{"tool", append(program, make([]byte, 64e6)...)}),
	} {
		path := filepath.Join(b.TempDir(), name)
		os.WriteFile(path, data, 0o600)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if contents, err := Asset(path, name); len(contents.Programs) != 1 {
					b.Fatal(contents, err)
				}
			}
		})
	}
}
