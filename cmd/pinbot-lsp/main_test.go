package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pinbot/internal/base/testenv"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/plugintest"
)

func TestMain(m *testing.M) { plugintest.Main(m) }

// built is the real program, in a fixture's project.
type built struct {
	t    *testing.T
	f    *plugintest.Fixture
	argv []string
}

func build(t *testing.T, f *plugintest.Fixture, args ...string) built {
	return built{t, f, append([]string{testenv.Build(t, "./cmd/pinbot-lsp")}, args...)}
}

func (b built) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.t.Context(), b.argv[0], slices.Concat(b.argv[1:], args)...)
	cmd.Dir, cmd.Env = b.f.Project, b.f.Env
	return cmd
}

func (b built) expect(status int, output string, args ...string) {
	b.t.Helper()
	cmd := b.command(args...)
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != status || !strings.Contains(string(out), output) {
		b.t.Errorf("%q: want status %d and %q, got %v and:\n%s", args, status, output, cmd.ProcessState, out)
	}
}

func TestProgram(t *testing.T) {
	f := plugintest.New(t)
	f.Env = append(f.Env, "PINBOT_LSP=not-installed")
	program := build(t, f)
	program.expect(1, "cannot find not-installed", "doctor", f.Dir)
	program.expect(1, "no enabled plugin", "doctor")
	f.Env = append(f.Env, "PINBOT_LSP="+program.argv[0])
	command, expect := program.command, program.expect
	expect(2, `"plugin" not set`, "serve")
	expect(2, "unknown command", "surf")
	expect(1, "is not a plugin", "serve", "--plugin", f.Home)
	expect(1, "is not a plugin", "doctor", "--plugin", f.Home)
	expect(0, "", "serve", "--plugin", f.Dir)
	expect(0, `"verdict": "ok"`, "doctor", "--plugin", f.Dir, "--json")
	expect(0, "config.yml:1:1: error", "doctor", "--plugin", f.Dir, f.Write(".circleci/config.yml", "bad"))

	// Other editors may be given a link to the launcher.
	link := filepath.Join(t.TempDir(), "server")
	os.Symlink(f.Launch(), link)
	built{t, f, []string{"env", "PINBOT_LSP=" + program.argv[0], link}}.expect(0, "")

	// A signal ends the server too.
	cmd := command("serve", "--plugin", f.Dir)
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	cmd.Start()
	lsp.NewWriter(stdin).Write([]byte(`{"id":1,"method":"test/inside"}`))
	body, _ := lsp.NewReader(stdout).Read()
	var reply struct{ Result plugintest.Inside }
	if err := json.Unmarshal(body, &reply); err != nil {
		t.Fatal(err)
	}
	server, _ := os.FindProcess(reply.Result.PID)
	cmd.Process.Signal(syscall.SIGTERM)
	if err := cmd.Wait(); err != nil || server.Signal(syscall.Signal(0)) == nil {
		t.Errorf("after SIGTERM: %v, or the server still runs", err)
	}

	f.Replace(".claude-plugin/plugin.json", `"command"`, `"diagnostics": false, "command"`)
	expect(1, `"verdict": "suppressed"`, "doctor", "--plugin", f.Dir, "--json")
}
