package proxy_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pinbot/internal/lsp"
	"pinbot/internal/plugin"
	"pinbot/internal/plugin/plugintest"
	"pinbot/internal/plugin/provenance"
	"pinbot/internal/testenv"
)

const token = "CCIPAT_s3cret"

func TestRestart(t *testing.T) {
	f := plugintest.New(t)
	f.Set("TOKEN", token)
	f.Set("SELF_HOSTED_URL", "https://circleci.example")
	e := start(t, f)
	e.notify("workspace/didChangeConfiguration", `{"settings":{}}`)
	e.open(config, "old")
	e.change(config, lsp.Change{Text: "bad"})
	e.serverSends(`{"id":7,"method":"workspace/configuration"}`)

	lost := e.request("test/ignore", "{}")
	e.notify("test/crash", "{}")
	contains(t, e.answer(lost).Error, "the server crashed (exit status 0)")
	e.send(`{"id":7,"result":"meant for the dead server"}`)
	equal(t, "findings", len(e.published().Diagnostics), 1)
	got := e.received()
	equal(t, "received", methods(got), []string{
		"initialize", "initialized", "workspace/executeCommand", "workspace/executeCommand",
		"workspace/didChangeConfiguration", "textDocument/didOpen",
	})
	equal(t, "first", string(got[2].Params), `{"command":"setSelfHostedUrl","arguments":["https://circleci.example"]}`)
	equal(t, "second", string(got[3].Params), `{"command":"setToken","arguments":["`+token+`"]}`)
	if slices.ContainsFunc(e.skipped, lsp.Message.IsResponse) {
		t.Errorf("the client saw answers to our own requests: %s", e.skipped)
	}
	equal(t, "warnings", e.leave().Warnings, []provenance.Warning{
		{Kind: provenance.Crash, Message: "the server crashed (exit status 0)"},
		{Kind: provenance.Restart, Message: "the server was restarted (1 of 5)"},
	})
}

func TestRestartVerifiesAgain(t *testing.T) {
	f := plugintest.New(t)
	e := start(t, f)
	cached, _ := filepath.Glob(filepath.Join(f.DataDir, "servers", "*", "*", "server"))
	f.Write(cached[0], "#!/bin/sh\nexit 1\n")
	e.call("test/crash", "{}")
	e.inside()
	equal(t, "downloads", f.Downloads.Load(), 2)
}

func TestEditEndsACrashLoop(t *testing.T) {
	e := start(t, plugintest.New(t))
	e.open(config, "CRASH")
	for range 2 {
		contains(t, e.call("test/ignore", "{}").Error, "crashed")
	}
	e.change(config, lsp.Change{Text: "bad"})
	equal(t, "findings", len(e.published().Diagnostics), 1)
}

func TestRestartsAreBounded(t *testing.T) {
	t.Parallel()
	e := start(t, plugintest.New(t))
	e.open(config, "CRASH")
	contains(t, e.wait(), "again after 5 restarts")
	record := e.leave()
	equal(t, "crashes", len(record.Crashes()), 6)
	contains(t, record.Failure, "exit status 2")
}

func TestFailedStarts(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*plugintest.Fixture){
		"cannot download":   func(f *plugintest.Fixture) { f.Upstream.Close() },
		"not a pinbot lock": func(f *plugintest.Fixture) { f.Write(filepath.Join(f.Dir, "pins.json"), "{") },
		"cannot start":      func(f *plugintest.Fixture) { f.Pin("1.0.0", "server", []byte("no program")) },
		"exit status 3":     func(f *plugintest.Fixture) { f.Pin("1.0.0", "server", []byte("#!/bin/sh\nexit 3")) },
		"unreadable output": func(f *plugintest.Fixture) {
			f.Pin("1.0.0", "server", []byte("#!/bin/sh\nprintf 'Content-Length: x\\r\\n'; sleep 60"))
		},
		"_BINARY": func(f *plugintest.Fixture) { f.Set("BINARY", filepath.Join(f.Home, "missing")) },
	} {
		t.Run(want, func(t *testing.T) {
			f := plugintest.New(t)
			spoil(f)
			e := connect(t, f)
			contains(t, e.call("initialize", "{}").Error, want)
			contains(t, e.leave().Failure, want)
			contains(t, e.wait(), want)
		})
	}
}

func TestCrashBeforeInitializeIsAnswered(t *testing.T) {
	f := plugintest.New(t)
	once := `[ -e "$HOME/ran" ] || { : >"$HOME/ran"; read -r line; exit 1; }; echo a banner; exec`
	f.Pin("1.0.0", "server", []byte(strings.Replace(string(f.StandIn()), "exec", once, 1)))
	e := start(t, f)
	e.open(config, "bad")
	equal(t, "findings", len(e.published().Diagnostics), 1)
}

func TestCrashAtTheLastMomentIsRecorded(t *testing.T) {
	e := start(t, plugintest.New(t))
	e.open(config, "CRASH")
	if len(e.leave().Crashes()) == 0 {
		t.Error("no crash is on record")
	}
}

func TestNoServerIsLeft(t *testing.T) {
	for name, end := range map[string]func(*editor){
		"end of input": func(e *editor) { e.stdin.Close() },
		"exit":         func(e *editor) { e.call("shutdown", "null"); e.notify("exit", "null") },
		"exit at once": func(e *editor) { e.request("shutdown", "null"); e.notify("exit", "null") },
		"a hung server": func(e *editor) {
			id := e.request("test/hang", "{}")
			e.open(config, strings.Repeat("more than a pipe holds\n", 1<<14))
			e.stdin.Close()
			contains(e.t, e.answer(id).Error, "has ended")
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := start(t, plugintest.New(t))
			server, _ := os.FindProcess(e.inside().PID)
			end(e)
			if err := e.wait(); err != nil {
				t.Error(err)
			}
			if server.Signal(syscall.Signal(0)) == nil {
				t.Error("the server still runs")
			}
			equal(t, "warnings", e.leave().Warnings, nil)
		})
	}
}

func TestTokenIsInNoLog(t *testing.T) {
	f := plugintest.New(t)
	f.Set("TOKEN", token)
	f.Set("DEBUG", filepath.Join(f.Home, "debug.log"))
	f.Env = append(f.Env, "CIRCLE_TOKEN="+token)
	e := start(t, f)
	e.open(config, "the document's own words")
	passed := e.serverSends(
		`{"method":"window/logMessage","params":{"message":"using `+token+`"}}`,
		`{"method":"textDocument/publishDiagnostics","params":{"uri":"`+config+`","diagnostics":[{"message":"`+token+` is wrong"}]}}`)
	equal(t, "passed", methods(passed), []string{"textDocument/publishDiagnostics"})
	env := e.inside().Env
	e.leave()

	debug, _ := os.ReadFile(filepath.Join(f.Home, "debug.log"))
	record, _ := os.ReadFile(filepath.Join(f.DataDir, provenance.File))
	contains(t, debug, "from client: textDocument/didOpen")
	contains(t, record, "[redacted] is wrong")
	contains(t, e.stderr.String(), `"setToken","arguments":["[redacted]"]`)
	if all := fmt.Sprint(env, string(debug), string(record), e.stderr.String()); strings.Contains(all, token) {
		t.Errorf("the token is in:\n%s", all)
	}
	if strings.Contains(string(debug)+string(record), "own words") {
		t.Error("a document's text was stored")
	}
}

func TestRecord(t *testing.T) {
	f := plugintest.New(t)
	git := func(args ...string) string {
		cmd := exec.Command(testenv.Program(t, "git"), append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
		cmd.Dir, cmd.Env = f.Project, f.Env
		out, _ := cmd.Output()
		return strings.TrimSpace(string(out))
	}
	git("init")
	git("commit", "--allow-empty", "-m", "start")
	session := func() provenance.Session {
		e := start(t, f)
		e.open(config, "é bad")
		e.published()
		return e.leave()
	}

	got, pin := session(), f.Load().Pins.Assets["server"].SHA256
	equal(t, "declared", []any{got.Declared.Plugin, got.Declared.Version, got.Declared.SHA256, got.Declared.Diagnostics}, []any{"circleci-yaml-lsp", "1.0.0", pin, true})
	equal(t, "program", []any{got.Program.SHA256, got.Program.Pinned, got.Ended}, []any{pin, true, true})
	equal(t, "server", got.Server, &lsp.ServerInfo{Name: "stand-in", Version: "1.0.0"})
	equal(t, "workspace", got.Workspace, provenance.Workspace{Root: f.Project, Commit: git("rev-parse", "HEAD"), Dirty: new(false)})
	equal(t, "results", got.Results, []provenance.Result{{
		Time: got.Results[0].Time, URI: config, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("é bad"))),
		Findings: []lsp.Diagnostic{{Range: span(0, 2, 5), Severity: lsp.SeverityError, Message: "not good"}},
	}})

	f.Write("new", "")
	f.Write(filepath.Join(f.Home, ".claude", "settings.json"), `{"enabledPlugins":{"yaml@other":true}}`)
	f.Write(filepath.Join(f.Home, ".claude", "plugins", "installed_plugins.json"),
		`{"plugins":{"yaml@other":[{"entryDeclarations":{"lspServers":{"y":{"extensionToLanguage":{".yml":"yaml"}}}}}]}}`)
	again := session()
	equal(t, "config", again.Config, got.Config)
	equal(t, "dirty", again.Workspace.Dirty, new(true))
	equal(t, "rivals", again.Rivals, []plugin.Claim{{Extension: ".yml", Plugin: "yaml@other"}})
	equal(t, "warning", again.Warnings[0].Kind, provenance.Arbitration)

	f.Set("SCOPE", "off")
	if changed := session().Config; changed.SHA256 == got.Config.SHA256 || !slices.Equal(changed.Variables, []string{plugintest.Prefix + "SCOPE"}) {
		t.Errorf("a new variable gave %v", changed)
	}
}

func TestUnwritableRecordBreaksNothing(t *testing.T) {
	f := plugintest.New(t)
	os.MkdirAll(filepath.Join(f.DataDir, provenance.File), 0o755)
	e := start(t, f)
	e.open(config, "bad")
	e.published()
	e.stdin.Close()
	equal(t, "error", e.wait(), nil)
	contains(t, e.stderr.String(), "record is incomplete")
}
