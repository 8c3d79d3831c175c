//go:build unix

package scaffold

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"pinbot/internal/base/testenv"
	"pinbot/internal/github/sandbox"
)

const (
	launcher   = "plugins/ls/libexec/launch"
	ownRuntime = "pinbot-lsp-" + runtime.GOOS + "-" + runtime.GOARCH
)

// user is someone with a plugin whose launcher has a pin, and with few programs on PATH.
type user struct {
	*fixture
	release *sandbox.Release
	data    string
	env     []string
}

func newUser(t *testing.T, programs ...string) *user {
	u := &user{fixture: newFixture(t), data: filepath.Join(t.TempDir(), `my \data`)}
	bin := t.TempDir()
	for _, name := range append(programs, "uname", "mkdir", "rm", "wc", "find", "chmod", "mv") {
		u.check(os.Symlink(testenv.Program(t, name), filepath.Join(bin, name)))
	}
	u.release = u.publishPinbot("1.0.0")
	u.env = []string{
		"PATH=" + bin, "HOME=" + t.TempDir(), "CLAUDE_PLUGIN_DATA=" + u.data,
	}
	return u
}

func (u *user) install() {
	spec := u.spec("acme/server")
	spec.Pinbot = new(u.find("acme/pinbot"))
	u.check(u.Plugin(u.Context(), spec))
	u.apply()
}

func withScript(t *testing.T, programs ...string) *user {
	u := newUser(t, programs...)
	u.publish("acme/server", "v1.0", "ls-linux-amd64")
	u.install()
	return u
}

// launch returns all that the launcher prints.
func (u *user) launch(env ...string) string {
	cmd := exec.CommandContext(u.Context(), u.path(launcher))
	cmd.Env = slices.Concat(u.env, env)
	out, _ := cmd.CombinedOutput()
	return string(out)
}

func (u *user) starts(version string) {
	u.Helper()
	got := u.launch()
	want := ownRuntime + " v" + version + " serve --plugin " + u.path("plugins/ls/libexec") + "/..\n"
	if got != want {
		u.Errorf("got %q, want %q", got, want)
	}
}

func (u *user) cached() []string {
	entries, _ := os.ReadDir(filepath.Join(u.data, ".runtime"))
	var paths []string
	for _, e := range entries {
		paths = append(paths, filepath.Join(u.data, ".runtime", e.Name()))
	}
	return paths
}

func TestLauncherDownloadsOnce(t *testing.T) {
	for _, programs := range []string{"curl sha256sum", "wget shasum"} {
		t.Run(programs, func(t *testing.T) {
			u := withScript(t, strings.Fields(programs)...)
			var group sync.WaitGroup
			for range 4 {
				group.Go(func() { u.starts("1.0.0") })
			}
			group.Wait()
			u.forge.Requests()
			u.starts("1.0.0")
			if len(u.forge.Requests()) > 0 || len(u.cached()) != 1 {
				t.Fatalf("it downloaded again, or left more than the program: %v", u.cached())
			}
			u.check(os.WriteFile(u.cached()[0], []byte("#!/bin/sh\necho changed"), 0o755))
			u.starts("1.0.0")
		})
	}
}

func TestRuntimeIsAddedToAPlugin(t *testing.T) {
	const dir = "plugins/ours"
	f := newFixture(t)
	release := f.publishPinbot("1.0.0")
	f.check(f.create(dir+"/.claude-plugin/plugin.json", "plugin.json.tmpl", &Plugin{Name: "ours"}))
	f.check(f.create(dir+"/libexec/launch", "launch.tmpl", launch{}))
	f.apply()
	f.check(f.Runtime(t.Context(), dir+"/", f.find("acme/pinbot")))
	f.apply()
	text := f.read(dir + "/libexec/launch")
	if !strings.Contains(text, release.Tag) || strings.Contains(text, "size=0 ") {
		t.Errorf("the launcher has no pin:\n%s", text)
	}
	if err := f.Runtime(t.Context(), dir, f.find("acme/pinbot")); err == nil {
		t.Error("a launcher that is not the plain one was overwritten")
	}
}

func TestLauncherRefusesOtherBytes(t *testing.T) {
	u := withScript(t, "curl", "sha256sum")
	good := string(u.release.Asset(ownRuntime).Data)
	for _, bad := range []string{
		strings.Replace(good, "1.0.0", "6.6.6", 1), good[:20], good + strings.Repeat("\n", 1<<20),
	} {
		u.swapped.Store(new([]byte(bad)))
		got := u.launch()
		if !strings.Contains(got, "name it in PINBOT_LSP") || strings.Contains(got, "serve") || len(u.cached()) > 0 {
			t.Errorf("got %q, and the files %v", got, u.cached())
		}
	}
	if got := u.launch("PINBOT_LSP=" + testenv.Program(t, "echo")); !strings.HasPrefix(got, "serve --plugin") {
		t.Errorf("got %q with PINBOT_LSP", got)
	}
	u.swapped.Store(nil)
	u.starts("1.0.0")
}

func TestLauncherPinIsATarget(t *testing.T) {
	u := withScript(t, "curl", "sha256sum")
	u.publishPinbot("1.10.0")
	u.update()
	u.starts("1.10.0")
	if !strings.Contains(u.read("plugins/ls/.claude-plugin/plugin.json"), `"0.1.1"`) {
		t.Error("the plugin's version did not move")
	}
	u.run("shellcheck", launcher)
}

const editorScript = `
vim.cmd.edit(arg[2])
vim.lsp.start({ cmd = { arg[1] }, root_dir = vim.fn.getcwd() })
vim.wait(30000, function() return #vim.diagnostic.get(0) > 0 end, 20)
for _, d in ipairs(vim.diagnostic.get(0)) do print(d.message) end
`

// A plugin for a real server gives diagnostics in a real editor, with nothing of ours on PATH.
func TestNeovimWithGopls(t *testing.T) {
	nvim := testenv.Program(t, "nvim")
	u := newUser(t, "curl", "sha256sum", "go")
	gopls, err := os.ReadFile(testenv.Program(t, "gopls"))
	u.check(err)
	u.publish("acme/server", "gopls/v0.20.0").Upload("gopls_0.20.0_"+runtime.GOOS+"_"+runtime.GOARCH+".tar",
		tarOf(map[string]string{"gopls": string(gopls)}))
	program, err := os.ReadFile(testenv.Build(t, "./cmd/pinbot-lsp"))
	u.check(err)
	u.release.Upload(ownRuntime, program)
	u.install()

	for name, text := range map[string]string{
		"go.mod": "module m\n", "m.go": "package m\n\nvar _ = nowhere\n", "edit.lua": editorScript,
	} {
		u.check(sandbox.WriteFile(u.path(name), text))
	}
	cmd := exec.CommandContext(t.Context(), nvim, "--clean", "--headless", "-n", "-l", "edit.lua", u.path(launcher),
		"m.go")
	// With these, gopls starts no telemetry process that would outlive the test, and fetches nothing.
	cmd.Dir = u.Files.Root
	cmd.Env = slices.Concat(u.env,
		[]string{"GO_TELEMETRY_CHILD=2", "GOPROXY=off", "GOTOOLCHAIN=local"})
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "undefined: nowhere") {
		t.Errorf("%v\n%s", err, out)
	}
}
