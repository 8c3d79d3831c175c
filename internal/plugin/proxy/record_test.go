package proxy_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pinbot/internal/base/testenv"
	"pinbot/internal/plugin"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/plugintest"
	"pinbot/internal/plugin/provenance"
)

func TestTokenIsInNoLog(t *testing.T) {
	f := plugintest.New(t)
	f.Set("TOKEN", token)
	f.Set("DEBUG", filepath.Join(f.Home, "debug.log"))
	f.Env = append(f.Env, "CIRCLE_TOKEN="+token)
	e := start(t, f)
	e.open(config, "the document's own words")
	passed := e.serverSends(
		`{"method":"window/logMessage","params":{"message":"using `+token+`"}}`,
		`{"method":"textDocument/publishDiagnostics","params":{"uri":"`+config+`","diagnostics":[{"message":"`+token+
			` is wrong"}]}}`)
	equal(t, "passed", methods(passed), []string{"window/logMessage", "textDocument/publishDiagnostics"})
	env := e.inside().Env
	e.leave()

	debug, _ := os.ReadFile(filepath.Join(f.Home, "debug.log"))
	record, _ := os.ReadFile(filepath.Join(f.DataDir, provenance.File))
	contains(t, debug, "from client: textDocument/didOpen")
	contains(t, record, "[redacted] is wrong")
	contains(t, e.stderr.String(), `"setToken","arguments":["[redacted]"]`)
	all := fmt.Sprint(env, string(passed[0].Params), string(passed[1].Params), string(debug), string(record),
		e.stderr.String())
	if strings.Contains(all, token) {
		t.Errorf("the token is in:\n%s", all)
	}
	if strings.Contains(string(debug)+string(record), "own words") {
		t.Error("a document's text was stored")
	}
}

func TestRecord(t *testing.T) {
	f := plugintest.New(t)
	git := func(args ...string) string {
		cmd := exec.Command(testenv.Program(t, "git"),
			append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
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
	equal(t, "declared", []any{
		got.Declared.Plugin, got.Declared.Version, got.Declared.SHA256, got.Declared.Diagnostics,
	}, []any{"circleci-yaml-lsp", "1.0.0", pin, true})
	equal(t, "program", []any{got.Program.SHA256, got.Program.Pinned, got.Ended}, []any{pin, true, true})
	equal(t, "server", got.Server, &lsp.ServerInfo{Name: "stand-in", Version: "1.0.0"})
	equal(t, "workspace", got.Workspace,
		provenance.Workspace{Root: f.Project, Commit: git("rev-parse", "HEAD"), Dirty: new(false)})
	equal(t, "results", got.Results, []provenance.Result{{
		Time: got.Results[0].Time, URI: config, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("é bad"))),
		Findings: []lsp.Diagnostic{{Range: span(0, 2, 5), Severity: lsp.SeverityError, Message: "not good"}},
	}})

	f.Write("new", "")
	f.Write(filepath.Join(f.Home, ".claude", "settings.json"), `{"enabledPlugins":{"yaml@other":true}}`)
	f.Write(filepath.Join(f.Home, ".claude", "plugins", "installed_plugins.json"),
		`{"plugins":{"yaml@other":[{"entryDeclarations":
			{"lspServers":{"y":{"extensionToLanguage":{".yml":"yaml"}}}}}]}}`)
	again := session()
	equal(t, "config", again.Config, got.Config)
	equal(t, "dirty", again.Workspace.Dirty, new(true))
	equal(t, "rivals", again.Rivals, []plugin.Claim{{Extension: ".yml", Plugin: "yaml@other"}})
	equal(t, "warning", again.Warnings[0].Kind, provenance.Arbitration)

	f.Set("SCOPE", "off")
	changed := session().Config
	if changed.SHA256 == got.Config.SHA256 || !slices.Equal(changed.Variables, []string{plugintest.Prefix + "SCOPE"}) {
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
