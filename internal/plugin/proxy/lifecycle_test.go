package proxy_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/plugintest"
	"pinbot/internal/plugin/provenance"
)

const token = "CCIPAT_s3cret"

func TestRestart(t *testing.T) {
	f := plugintest.New(t)
	f.Set("TOKEN", token)
	f.Set("SELF_HOSTED_URL", "http://127.0.0.1:0/self-hosted")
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
	equal(t, "first", string(got[2].Params),
		`{"command":"setSelfHostedUrl","arguments":["http://127.0.0.1:0/self-hosted"]}`)
	equal(t, "second", string(got[3].Params), `{"command":"setToken","arguments":["`+token+`"]}`)
	if slices.ContainsFunc(e.skipped, lsp.Message.IsResponse) {
		t.Errorf("the client saw answers to our own requests: %s", e.skipped)
	}
	equal(t, "warnings", e.leave().Warnings, []provenance.Warning{
		{Kind: provenance.Crash, Message: "the server crashed (exit status 0)"},
		{Kind: provenance.Restart, Message: "the server was restarted"},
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

func TestFatalTextIsSetAside(t *testing.T) {
	const other = "file:///other/.circleci/config.yml"
	e := start(t, plugintest.New(t))
	e.open(other, "bad")
	e.published()
	e.open(config, "CRASH")
	got := e.published()
	for got.URI != config {
		equal(t, "the other's findings", got.Diagnostics[0].Message, "not good")
		got = e.published()
	}
	contains(t, got.Diagnostics[0].Message, "not analysed")
	contains(t, e.call("textDocument/definition", `{"textDocument":{"uri":%q}}`, config).Error, "crashes on this text")
	e.inside() // by now the other's findings have come
	e.change(config, lsp.Change{Text: "good"})
	equal(t, "findings", e.published().Diagnostics, []lsp.Diagnostic{})
	equal(t, "crashes", len(e.leave().Crashes()), 2)
}

func TestOnlyTheFatalOneOfTwoTextsIsSetAside(t *testing.T) {
	for _, healthy := range []string{"file:///a/.circleci/config.yml", "file:///z/.circleci/config.yml"} {
		e := start(t, plugintest.New(t))
		e.notify("test/ignore", "{}") // so that the first crash is charged to neither
		e.open(config, "CRASH")
		e.open(healthy, "bad")
		last := map[string]string{}
		for last[config] == "" || last[healthy] == "" {
			got := e.published()
			last[got.URI] = got.Diagnostics[0].Message
		}
		contains(t, last[config], "not analysed")
		equal(t, "the healthy one's finding", last[healthy], "not good")
	}
}

func TestAnOpenLastLineIsEndedAfterACrash(t *testing.T) {
	e := start(t, plugintest.New(t))
	for i := range 30 {
		e.open(config, strings.Repeat(" ", i)+`bad: "open`)
		equal(t, "finding", e.published().Diagnostics[0].Message, "not good")
	}
	equal(t, "crashes", len(e.leave().Crashes()), 1)
}

func TestTextIsNotBlamedForOtherCrashes(t *testing.T) {
	e := start(t, plugintest.New(t))
	e.open(config, "SILENT")
	for range 3 {
		e.call("test/crash", "{}")
	}
	equal(t, "restored", len(opens(e.received())), 1)
}

func TestRestartsAreBounded(t *testing.T) {
	e := start(t, plugintest.New(t))
	for range 6 {
		contains(t, e.call("test/crash", "{}").Error, "crashed")
	}
	contains(t, e.call("test/echo", "{}").Error, "too often")
	contains(t, e.leave().Failure, "too often")
	contains(t, e.wait(), "too often")
}

func TestCrashesOnNewTextsAreBounded(t *testing.T) {
	t.Parallel()
	e := start(t, plugintest.New(t))
	for range 10 {
		e.open(config, "CRASH")
		e.published()
	}
	e.open(config, "CRASH")
	contains(t, e.published().Diagnostics[0].Message, "too often")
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
			equal(t, "initialize failed", e.call("initialize", "{}").Error != nil, false)
			e.open(compose, "text")
			e.open(config, "text")
			told := e.published()
			equal(t, "document", told.URI, config)
			equal(t, "findings", len(told.Diagnostics), 1)
			contains(t, told.Diagnostics[0].Message, want)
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
