package doctor_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pinbot/internal/base/testenv"
	"pinbot/internal/plugin/doctor"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/plugintest"
	"pinbot/internal/plugin/provenance"
)

func TestMain(m *testing.M) { plugintest.Main(m) }

const manifest = ".claude-plugin/plugin.json"

func examine(t *testing.T, f *plugintest.Fixture, file string, want doctor.Verdict, says ...string) *doctor.Report {
	t.Helper()
	r, err := doctor.Examine(t.Context(),
		doctor.Options{Dir: f.Dir, File: file, Project: f.Project, Env: f.Env, Wait: 30 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	isMissing := func(text string) bool { return !strings.Contains(r.String(), text) }
	if r.Verdict != want || slices.ContainsFunc(says, isMissing) {
		t.Errorf("want %s and %q, got:\n%s", want, says, r)
	}
	return r
}

func another(f *plugintest.Fixture) string {
	return f.Write("another", string(f.StandIn())+"# another")
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		want  doctor.Verdict
		says  string
		setUp func(*plugintest.Fixture)
	}{
		{doctor.OK, "stand-in 1.0.0", func(*plugintest.Fixture) {}},
		{doctor.OK, "same bytes", func(f *plugintest.Fixture) {
			f.Set("BINARY", f.Write("same bytes", string(f.StandIn())))
		}},
		{doctor.Suppressed, "turns diagnostics off", func(f *plugintest.Fixture) {
			f.Replace(manifest, `"command"`, `"diagnostics": false, "command"`)
		}},
		{doctor.Absent, "wrong SHA-256", func(f *plugintest.Fixture) {
			f.Replace("pins.json", f.Load().Pins.Assets["server"].SHA256, strings.Repeat("0", 64))
		}},
		{doctor.Absent, "exit status 3", func(f *plugintest.Fixture) {
			f.Pin("1", "server", []byte("#!/bin/sh\nexit 3"))
		}},
		{doctor.Absent, "permission denied", func(f *plugintest.Fixture) { os.Chmod(f.Launch(), 0o644) }},
		{doctor.Absent, "pins.json", func(f *plugintest.Fixture) { os.Remove(filepath.Join(f.Dir, "pins.json")) }},
		{doctor.Absent, "declares no server", func(f *plugintest.Fixture) {
			f.Replace(manifest, "lspServers", "lspServer")
		}},
		{doctor.Substituted, "unset CIRCLECI_YAML_LSP_BINARY", func(f *plugintest.Fixture) {
			f.Set("BINARY", another(f))
		}},
		{doctor.Substituted, "named by CIRCLECI_YAML_LSP_BINARY", func(f *plugintest.Fixture) {
			another(f)
			f.Replace(manifest, `"command"`,
				`"env": {"CIRCLECI_YAML_LSP_BINARY": "${CLAUDE_PROJECT_DIR}/another"}, "command"`)
		}},
		{doctor.Substituted, "left no record", func(f *plugintest.Fixture) {
			f.Replace(manifest, `"${CLAUDE_PLUGIN_ROOT}/libexec/launch"`, `"`+another(f)+`", "args": ["-stdio"]`)
		}},
	} {
		t.Run(c.says, func(t *testing.T) {
			f := plugintest.New(t)
			c.setUp(f)
			examine(t, f, "", c.want, c.says)
		})
	}
}

func TestSwappedCacheIsMendedAndMentioned(t *testing.T) {
	f := plugintest.New(t)
	f.Write(examine(t, f, "", doctor.OK).Trial.Program.Path, "swapped")
	examine(t, f, "", doctor.OK, "fetched again")
}

func TestSubstituteInAnEditor(t *testing.T) {
	f := plugintest.New(t)
	env := append(slices.Clone(f.Env), plugintest.Prefix+"BINARY="+another(f))
	editor, err := lsp.Start(t.Context(), lsp.Command{Args: []string{f.Launch()}, Dir: f.Project, Env: env})
	if err != nil {
		t.Fatal(err)
	}
	editor.Diagnostics(t.Context(), filepath.Join(f.Project, ".circleci", "config.yml"), "bad")
	examine(t, f, "", doctor.Substituted, "restart it")
	editor.Close()
	examine(t, f, "", doctor.OK, "the latest session ran")
}

func TestServerThatStayedDeadInAnEditor(t *testing.T) {
	f := plugintest.New(t)
	editor, err := lsp.Start(t.Context(), lsp.Command{Args: []string{f.Launch()}, Dir: f.Project, Env: f.Env})
	if err != nil {
		t.Fatal(err)
	}
	for range 6 {
		editor.Call(t.Context(), "test/crash", struct{}{}, nil)
	}
	editor.Close()
	examine(t, f, "", doctor.Absent, "stayed dead after 6 crashes")
}

func TestUnwritableRecordIsNoSubstitution(t *testing.T) {
	f := plugintest.New(t)
	os.MkdirAll(filepath.Join(f.DataDir, "provenance.jsonl"), 0o755)
	examine(t, f, "", doctor.OK, "nothing can be recorded")
	f.Set("BINARY", another(f))
	examine(t, f, "", doctor.Substituted)
}

func TestFile(t *testing.T) {
	f := plugintest.New(t)
	examine(t, f, f.Write(".circleci/config.yml", "a: 1\r\né: bad"), doctor.OK, "config.yml:2:4: error: not good")
	examine(t, f, f.Write("compose\x1b[2J.yml", "bad"), doctor.OK, `compose\x1b[2J.yml is out of scope`)
	examine(t, f, f.Write(".circleci/config.yml", "CRASH"), doctor.Absent, "crashed", "it is not analysed")

	options := doctor.Options{
		Dir: f.Dir, File: f.Write(".circleci/config.yml", "SILENT"), Project: f.Project, Env: f.Env, Wait: time.Second,
	}
	if r, err := doctor.Examine(t.Context(), options); err != nil || r.Verdict != doctor.Absent {
		t.Errorf("a silent server gave %v, %v", r, err)
	}
}

// A marketplace of our plugin, a rival that declares itself in its entry, and one of our own name.
func market(f *plugintest.Fixture) (ours, theirs string) {
	top := filepath.Dir(f.Dir)
	f.Write(filepath.Join(top, ".claude-plugin/marketplace.json"),
		`{"name":"ours","owner":{"name":"t"},"plugins":[{"name":"circleci-yaml-lsp","source":"./the plugin"}]}`)
	theirs = filepath.Join(top, "theirs")
	const server = `{"y":{"command":"y","extensionToLanguage":{".yml":"yaml"}}}`
	f.Write(theirs+"/.claude-plugin/marketplace.json", `{"name":"theirs","owner":{"name":"t"},"plugins":[
		{"name":"yaml","source":"./yaml","strict":false,"lspServers":`+server+`},
		{"name":"circleci-yaml-lsp","source":"./old"}]}`)
	f.Write(theirs+"/yaml/README.md", "")
	f.Write(theirs+"/old/"+manifest, `{"name":"circleci-yaml-lsp","lspServers":"./.lsp.json"}`)
	f.Write(theirs+"/old/.lsp.json", server)
	return top, theirs
}

func TestContestedByHand(t *testing.T) {
	f := plugintest.New(t)
	_, theirs := market(f)
	f.Write(f.Home+"/.claude/plugins/installed_plugins.json",
		`{"version":2,"plugins":{"circleci-yaml-lsp@theirs":[{"scope":"user","installPath":"`+theirs+`/old"}]}}`)
	examine(t, f, "", doctor.OK)
	f.Write(f.Home+"/.claude/settings.json", "\uFEFF"+`{"enabledPlugins":{"circleci-yaml-lsp@theirs":true}}`)
	examine(t, f, "", doctor.Contested, "circleci-yaml-lsp@theirs also claims .yml", "does not show which")
	f.Write(".claude/settings.local.json", `{"enabledPlugins":{"circleci-yaml-lsp@theirs":false}}`)
	examine(t, f, "", doctor.OK)
}

func TestOfficialFormInAMovedCache(t *testing.T) {
	f := plugintest.New(t)
	cache := filepath.Join(f.Home, "moved")
	f.Write(cache+"/yaml/README.md", "")
	f.Write(cache+"/installed_plugins.json", fmt.Sprintf(`{"plugins":{"yaml@theirs":[{"installPath":%q,
		"entryDeclarations":{"lspServers":
		{"y":{"command":"not-installed","extensionToLanguage":{".yml":"yaml"}}}}}]}}`, cache+"/yaml"))
	f.Write(f.Home+"/.claude/settings.json",
		fmt.Sprintf(`{"enabledPlugins":{"yaml@theirs":true},"env":{"CLAUDE_CODE_PLUGIN_CACHE_DIR":%q}}`, cache))
	examine(t, f, "", doctor.Contested, "yaml@theirs also claims .yml")

	for _, name := range []string{"", "yaml", "yaml@theirs"} {
		dirs, err := doctor.Find(name, f.Env, f.Project)
		if err != nil || !slices.Equal(dirs, []string{cache + "/yaml"}) {
			t.Fatalf("%q gave %q, %v", name, dirs, err)
		}
	}
	f.Dir = cache + "/yaml"
	examine(t, f, "", doctor.Absent, "install not-installed")
}

func TestNotesAndAMissingRuntime(t *testing.T) {
	f := plugintest.New(t)
	f.HostsDown.Store(true)
	examine(t, f, "", doctor.OK, "no hover table", "so orbs are not checked")
	f.Env = append(f.Env, "PINBOT_LSP=", "PATH="+f.Home)
	examine(t, f, "", doctor.Absent, "cannot find pinbot-lsp")
}

// The variable names the program, so that no test picks up the developer's own Claude Code.
func TestWithClaudeCode(t *testing.T) {
	path := os.Getenv("PINBOT_TEST_CLAUDE")
	if path == "" {
		t.Skip("PINBOT_TEST_CLAUDE is not set")
	}
	f := plugintest.New(t)
	claude := func(args ...string) {
		cmd := exec.CommandContext(t.Context(), path, append([]string{"plugin"}, args...)...)
		cmd.Dir = f.Project
		cmd.Env = []string{
			"HOME=" + f.Home, "PATH=" + f.Env.Get("PATH"), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("claude plugin %q: %v\n%s", args, err, out)
		}
	}
	claude("validate", "--strict", testenv.Root())
	claude("validate", "--strict", f.Dir)
	ours, theirs := market(f)
	claude("marketplace", "add", ours)
	claude("marketplace", "add", theirs)
	claude("install", "circleci-yaml-lsp@ours")
	if r := examine(t, f, "", doctor.OK); strings.Contains(r.String(), "not installed") {
		t.Errorf("got:\n%s", r)
	}
	for _, rival := range []string{"yaml@theirs", "circleci-yaml-lsp@theirs"} {
		claude("install", rival, "--scope", "project")
		examine(t, f, "", doctor.Contested, rival+" also claims .yml")
		claude("disable", rival, "--scope", "project")
		examine(t, f, "", doctor.OK)
	}
	claude("disable", "circleci-yaml-lsp@ours")
	examine(t, f, "", doctor.Absent, "not enabled")
}

// BenchmarkExamine has a server of 20 MB, the size of CircleCI's, and an empty or a full record.
func BenchmarkExamine(b *testing.B) {
	for _, size := range []int{0, provenance.MaxSize * 3 / 4} {
		b.Run(fmt.Sprint(size>>20, "MiB"), func(b *testing.B) {
			f := plugintest.New(b)
			f.Pin("1.0.0", "server", append(f.StandIn(), strings.Repeat("\n", 20e6)...))
			const line = `{"format":1,"session":"old","results":[{"uri":"file:///a",` +
				`"findings":[{"message":"not good"}]}]}` + "\n"
			f.Write(filepath.Join(f.DataDir, provenance.File), strings.Repeat(line, size/len(line)))
			examine := func() {
				options := doctor.Options{Dir: f.Dir, Project: f.Project, Env: f.Env, Wait: time.Minute}
				if r, err := doctor.Examine(b.Context(), options); err != nil || r.Verdict != doctor.OK {
					b.Fatal(r, err)
				}
			}
			examine() // the first one downloads
			for b.Loop() {
				examine()
			}
		})
	}
}
