package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pinbot/internal/base/testenv"
	"pinbot/internal/github/sandbox"
)

// The Go tests cover what a script cannot: loops over faults, other programs, and real binaries.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// assets returns the two files of a release of the usual upstream.
func assets(version string) map[string][]byte {
	return map[string][]byte{"linux": []byte("linux " + version), "darwin": []byte("darwin " + version)}
}

// installer returns the usual pinned file at a version.
func installer(version string) string {
	files := assets(version)
	return fmt.Sprintf("#!/bin/sh\nVERSION=%s\nlinux=%s\ndarwin=%s\n",
		version, sum(files["linux"]), sum(files["darwin"]))
}

// usualFiles pin version 1.0.0 of the usual upstream.
func usualFiles() map[string]string {
	return map[string]string{
		"install.sh":  installer("1.0.0"),
		"plugin.json": `{"version": "0.1.0"}`,
		"pinbot.yml": `targets:
  tool:
    upstream: acme/tool
    assets: [linux, darwin]
    pins: [{file: install.sh, patterns: ["VERSION={version}", "{asset}={sha256}"]}]
    bump: [plugin.json]
    test: grep -q sh install.sh
    pr: {labels: [automated], reviewers: [reviewer]}
`,
	}
}

// checkout is a clone in which a test runs pinbot.
type checkout struct {
	t        testing.TB
	dir, tmp string
	api      string
	token    string
	env      []string // more variables
}

// newSandbox hosts files as our repository.
func newSandbox(t testing.TB, files map[string]string) (*sandbox.Forge, checkout) {
	forge := sandbox.Start(t.TempDir())
	t.Cleanup(forge.Close)
	return forge, checkout{
		t: t, dir: must(forge.Host(ourRepo, files)), tmp: t.TempDir(), api: forge.URL, token: sandbox.Token,
	}
}

// newUsualSandbox has 1.0.0 pinned and 1.1.0 ready.
func newUsualSandbox(t testing.TB) (*sandbox.Forge, checkout) {
	return newReleasedSandbox(t, usualFiles())
}

// newReleasedSandbox hosts files, and publishes 1.0.0 and 1.1.0 of the usual upstream.
func newReleasedSandbox(t testing.TB, files map[string]string) (*sandbox.Forge, checkout) {
	forge, c := newSandbox(t, files)
	forge.Publish(upstreamRepo, "v1.0.0", 500*time.Hour, assets("1.0.0"))
	forge.Publish(upstreamRepo, "v1.1.0", time.Hour, assets("1.1.0"))
	return forge, c
}

func (c checkout) command(args ...string) *exec.Cmd {
	cmd := exec.Command("pinbot", args...) // TestMain puts it on PATH
	cmd.Dir = c.dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + c.tmp, "TMPDIR=" + c.tmp, "GORACE=atexit_sleep_ms=0",
		"GITHUB_API_URL=" + c.api, "GITHUB_TOKEN=" + c.token, "HTTPS_PROXY=" + nowhere,
	}
	cmd.Env = append(cmd.Env, c.env...)
	return cmd
}

func (c checkout) shell(script string) *exec.Cmd {
	cmd := c.command()
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-ec", script}
	return cmd
}

// want runs pinbot on one target, and checks its status and that the exit status fits it.
func (c checkout) want(status string, args ...string) jsonTarget {
	c.t.Helper()
	var stderr bytes.Buffer
	cmd := c.command(append(args, "--json")...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	var result struct{ Targets []jsonTarget }
	hasOne := json.Unmarshal(out, &result) == nil && len(result.Targets) == 1
	exitFits := (err != nil) == (status == "failed")
	if !hasOne || !exitFits || string(result.Targets[0].Status) != status {
		c.t.Fatalf("pinbot %v: %v, want %s\n%s%s", args, err, status, out, &stderr)
	}
	return result.Targets[0]
}

func (c checkout) git(args ...string) string {
	c.t.Helper()
	out, err := sandbox.Git(c.dir, args...)
	if err != nil {
		c.t.Fatal(err)
	}
	return out
}

// proposed returns a file on the target's branch.
func (c checkout) proposed(name string) string {
	c.t.Helper()
	c.git("fetch", "--quiet", "origin", "pinbot/tool")
	return c.git("show", "FETCH_HEAD:"+name) + "\n"
}

// wantClean checks that a run left the checkout as it was, and no temporary file.
func (c checkout) wantClean() {
	c.t.Helper()
	left, _ := filepath.Glob(filepath.Join(c.tmp, "*"))
	if status := c.git("status", "--porcelain", "--ignored"); status != "" || len(left) > 0 {
		c.t.Errorf("left behind: %q %q", status, left)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in\n%s", part, text)
		}
	}
}

func readProject(name string) []byte { return must(os.ReadFile(filepath.Join(testenv.Root(), name))) }
