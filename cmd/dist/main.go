// Dist builds a release into dist/: `go run ./cmd/dist VERSION [OS/ARCH...]`, from the project's top folder.
// The same commit and Go version give the same bytes.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"pinbot/internal/upstream/version"
)

func main() {
	flag.Parse()
	v, ok := version.Parse(flag.Arg(0))
	if !ok {
		fmt.Fprintln(os.Stderr, "usage: go run ./cmd/dist VERSION [OS/ARCH...]")
		os.Exit(2)
	}
	platforms := flag.Args()[1:]
	if len(platforms) == 0 {
		platforms = []string{
			"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64", "windows/amd64", "windows/arm64",
		}
	}
	if err := release(".", "dist", v.String(), platforms); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// release builds the source in root, and replaces the folder out with the assets once all are made.
func release(root, out, version string, platforms []string) error {
	assets := fstest.MapFS{}
	for _, platform := range platforms {
		if err := addPlatform(assets, root, version, platform); err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
	}
	var sums []byte
	for _, name := range slices.Sorted(maps.Keys(assets)) {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(assets[name].Data), name)
	}
	assets["SHA256SUMS"] = &fstest.MapFile{Data: sums}
	if err := os.RemoveAll(out); err != nil {
		return err
	}
	return os.CopyFS(out, assets)
}

// addPlatform adds an archive of both programs, and pinbot-lsp by itself for a plugin's launcher.
func addPlatform(assets fstest.MapFS, root, version, platform string) error {
	goos, goarch, _ := strings.Cut(platform, "/")
	dir, err := os.MkdirTemp("", "pinbot-dist-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	link := "-ldflags=-s -w -X main.version=" + version
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", link, "-o", dir,
		"./cmd/pinbot", "./cmd/pinbot-lsp")
	build.Dir, build.Stderr = root, os.Stderr
	build.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0")
	if err := build.Run(); err != nil {
		return err
	}

	exe, extension, pack := "", ".tar.gz", packTar
	if goos == "windows" {
		exe, extension, pack = ".exe", ".zip", packZip
	}
	files := fstest.MapFS{}
	for path, mode := range map[string]fs.FileMode{
		filepath.Join(dir, "pinbot"+exe):          0o755,
		filepath.Join(dir, "pinbot-lsp"+exe):      0o755,
		filepath.Join(root, "LICENSE"):            0o644,
		filepath.Join(root, "pinbot.schema.json"): 0o644,
	} {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		// A fixed time keeps the archive the same. A zip file can hold none before 1980.
		fixed := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
		files[filepath.Base(path)] = &fstest.MapFile{Data: data, Mode: mode, ModTime: fixed}
	}
	var packed bytes.Buffer
	err = pack(&packed, files)
	assets["pinbot-"+version+"-"+goos+"-"+goarch+extension] = &fstest.MapFile{Data: packed.Bytes()}
	assets["pinbot-lsp-"+goos+"-"+goarch+exe] = files["pinbot-lsp"+exe]
	return err
}

func packTar(out *bytes.Buffer, files fs.FS) error {
	compressed := gzip.NewWriter(out)
	w := tar.NewWriter(compressed)
	return errors.Join(w.AddFS(files), w.Close(), compressed.Close())
}

func packZip(out *bytes.Buffer, files fs.FS) error {
	w := zip.NewWriter(out)
	return errors.Join(w.AddFS(files), w.Close())
}
