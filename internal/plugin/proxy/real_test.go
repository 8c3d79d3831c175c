package proxy_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"pinbot/internal/base/testenv"
	"pinbot/internal/plugin"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/plugintest"
)

func neovim(t *testing.T, f *plugintest.Fixture, text, mended string) string {
	addHover(f)
	script, _ := filepath.Abs("testdata/session.lua")
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "nvim"), "--clean", "--headless", "-n",
		"-l", script, f.Launch(), f.Write(".circleci/config.yml", text), mended)
	cmd.Dir, cmd.Env = f.Project, f.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	contains(t, out, "The format's version.")
	contains(t, out, "cleared")
	return string(out)
}

func TestNeovim(t *testing.T) {
	contains(t, neovim(t, plugintest.New(t), "version: 2.1\r\né😀: bad\r\n", "good"), "marked: bad\n")
}

// The real server calls circleci.com and Docker Hub, so run this where only loopback is up.
func TestNeovimWithCircleCI(t *testing.T) {
	path := os.Getenv("PINBOT_TEST_CIRCLECI_LSP")
	if path == "" {
		t.Skip("PINBOT_TEST_CIRCLECI_LSP is not set")
	}
	f := plugintest.New(t)
	f.Pin("1.0.0", "server", plugintest.Script(path))
	const text = `version: 2.1
jobs:
  build:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
workflows:
  main:
    jobs:
      - build
      - build:
          name: é😀
      - build:
          name: last
          requires: ["é😀", biuld]
`
	contains(t, neovim(t, f, text, "build"), "marked: biuld\n")
}

func TestGopls(t *testing.T) {
	f := plugintest.New(t)
	var packed bytes.Buffer
	script := plugintest.Script(testenv.Program(t, "gopls"))
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	archive.WriteHeader(&tar.Header{Name: "gopls-2.0/gopls", Mode: 0o755, Size: int64(len(script))})
	archive.Write(script)
	archive.Close()
	zipped.Close()
	f.Configure(func(s *plugin.Server) { *s = plugin.Server{Assets: s.Assets} })
	f.Pin("2.0", "gopls-{version}.tar.gz", packed.Bytes())
	f.Write("go.mod", "module m\n")
	const broken = "package m\n\nvar _, _ = \"é😀\", missing\n"
	path := f.Write("m.go", broken)
	// Telemetry would start a daemon that outlives the test.
	for _, config := range []string{".config", "Library/Application Support"} {
		f.Write(filepath.Join(f.Home, config, "go", "telemetry", "mode"), "off")
	}

	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	defer cancel()
	client, err := lsp.Start(ctx,
		lsp.Command{Args: []string{f.Launch()}, Dir: f.Project, Env: append(f.Env, "GOPROXY=off")})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	report, err := client.Diagnostics(ctx, path, broken)
	if err != nil || len(report.Diagnostics) != 1 {
		t.Fatal(report, err)
	}
	equal(t, "range", report.Diagnostics[0].Range, span(2, 18, 25))
	report, err = client.Diagnostics(ctx, path, "package m\n")
	if err != nil || len(report.Diagnostics) != 0 {
		t.Error(report, err)
	}
}
