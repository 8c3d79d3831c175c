package proxy_test

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"pinbot/internal/plugin"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/plugintest"
)

func TestOtherDocumentsStayAway(t *testing.T) {
	e := start(t, plugintest.New(t))
	for _, uri := range []string{
		compose, "untitled:/.circleci/config.yml", "file:///%zz/.circleci/config.yml",
		"file:///w/.circleci/test-suites.yml",
	} {
		e.open(uri, "bad")
		e.change(uri, lsp.Change{Text: "bad"})
		for _, method := range []string{"didSave", "willSave", "didClose"} {
			e.notify("textDocument/"+method, `{"textDocument":{"uri":%q}}`, uri)
		}
		e.notify("workspace/didChangeWatchedFiles", `{"changes":[{"uri":%q,"type":2}]}`, uri)
		for method, want := range map[string]string{
			"hover": "null", "definition": "null", "documentSymbol": "null", "documentColor": "[]",
		} {
			equal(t, method, string(e.call("textDocument/"+method, `{"textDocument":{"uri":%q}}`, uri).Result), want)
		}
		equal(t, "hierarchy", string(e.call("callHierarchy/incomingCalls", `{"item":{"uri":%q}}`, uri).Result), "null")
		rename := e.call("workspace/willRenameFiles", `{"files":[{"oldUri":%q,"newUri":%[1]q}]}`, uri)
		equal(t, "rename", string(rename.Result), "null")
	}
	equal(t, "received", methods(e.received()), []string{"initialize", "initialized"})
	equal(t, "unasked", e.skipped, nil)
	equal(t, "published", e.serverSends(`{"method":"textDocument/publishDiagnostics","params":{"uri":"`+compose+
		`","diagnostics":[]}}`), nil)

	e.notify("workspace/didChangeWatchedFiles", `{"changes":[{"uri":%q},{"uri":%q}]}`, compose, config)
	equal(t, "files", string(e.received()[2].Params), `{"changes":[{"uri":"`+config+`"}]}`)
}

func TestScopeOffKeepsTheOtherWorkarounds(t *testing.T) {
	f := plugintest.New(t)
	f.Set("SCOPE", "off")
	e := start(t, f)
	e.open("untitled:1", "bad")
	e.open(compose, "é bad")
	equal(t, "range", e.published().Diagnostics[0].Range, span(0, 2, 5))
	equal(t, "crashes", e.leave().Crashes(), nil)
}

func TestPullDiagnosticsNeverSayNoErrors(t *testing.T) {
	e := start(t, plugintest.New(t))
	e.open(config, "bad")
	for _, uri := range []string{config, compose, "file:///closed/.circleci/config.yml"} {
		m := e.call("textDocument/diagnostic", `{"textDocument":{"uri":%q}}`, uri)
		if m.Error == nil || m.Error.Code != lsp.CodeMethodNotFound {
			t.Errorf("%s: got %s", uri, m.Encode())
		}
	}
}

func TestMessagesPassAsTheyCame(t *testing.T) {
	e := start(t, plugintest.New(t))
	e.open(config, "ascii")
	e.published()
	request := `{ "params": {"textDocument": {"uri": "` + config +
		`"}, "position": {"character": 2, "line": 0}, "n": 1.0e400, "s": "\u003c"},` +
		` "method": "textDocument/definition", "id": "\u0061", "jsonrpc": "2.0" }`
	e.send(request)
	e.next()
	equal(t, "to the server", e.inside().Received[3], request)

	notification := `{ "params": {"range": {"line": 0, "character": 1}, "big": 12345678901234567890}, "method": "x" }`
	e.request("test/send", "%s", lsp.Raw([]string{notification}))
	equal(t, "to the client", string(e.next()), notification)
}

func TestWithoutQuirksNothingIsChanged(t *testing.T) {
	f := plugintest.New(t)
	f.Configure(func(s *plugin.Server) { s.Quirks, s.Scope = plugin.Quirks{}, "" })
	e := start(t, f)
	e.open(compose, "é bad")
	equal(t, "range", e.published().Diagnostics[0].Range, span(0, 3, 6))
	e.change(compose, lsp.Change{Range: new(span(0, 0, 1)), Text: "e"})
	equal(t, "received", methods(e.received())[2:], []string{"textDocument/didOpen", "textDocument/didChange"})
	e.call("test/crash", "{}")
	equal(t, "restored", opens(e.received()), []item{{compose, "e bad", 1}})
}

func TestByteColumnsAlone(t *testing.T) {
	f := plugintest.New(t)
	f.Configure(func(s *plugin.Server) { s.Quirks = plugin.Quirks{ByteColumns: true} })
	e := start(t, f)
	e.open(config, "é a")
	e.change(config, lsp.Change{Range: new(span(0, 2, 3)), Text: "b"})
	equal(t, "change", string(e.received()[3].Params),
		`{"contentChanges":[{"text":"é b"}],"textDocument":{"uri":"`+config+`","version":1}}`)
}

func TestBadMessages(t *testing.T) {
	e := start(t, plugintest.New(t))
	for _, body := range []string{
		`{"id":`, `[]`, `null`, ``, `{"method":7}`, `{"method":"x","params":` + strings.Repeat("[", 1<<20),
	} {
		e.send(body)
		equal(t, "code", e.answer("null").Error.Code, lsp.CodeParseError)
	}
	for _, params := range []string{
		`null`, `[]`, `{"textDocument":{"uri":7}}`, `{"textDocument":{"uri":"` + config + `"},"position":"x"}`,
	} {
		e.notify("textDocument/didChange", "%s", params)
		equal(t, params, e.call("textDocument/definition", "%s", params).Error.Code, lsp.CodeInvalidParams)
	}
	equal(t, "received", methods(e.received()), []string{"initialize", "initialized"})

	io.WriteString(e.stdin, "content-length: 99999999999\r\n\r\n")
	contains(t, e.wait(), "over the limit of 32 MiB")
}

func TestColumns(t *testing.T) {
	f := plugintest.New(t)
	other := lsp.URI(f.Write("orb.yml", "ééé x"))
	e := start(t, f)
	e.open(config, "é: 😀 bad\r\né x\n")
	equal(t, "diagnostic", e.published().Diagnostics[0].Range, span(0, 6, 9))

	const params = `{"textDocument":{"uri":"` + config + `"},"position":{"line":%d,"character":%d}}`
	for _, c := range []struct{ client, server, back [2]int }{
		{[2]int{0, 6}, [2]int{0, 9}, [2]int{0, 6}},
		{[2]int{0, 4}, [2]int{0, 4}, [2]int{0, 3}}, // inside the emoji
		{[2]int{0, 999}, [2]int{0, 12}, [2]int{0, 9}},
		{[2]int{99, 1}, [2]int{2, 0}, [2]int{2, 0}},
		{[2]int{-1, -1}, [2]int{0, 0}, [2]int{0, 0}},
	} {
		back := e.call("textDocument/echo", params, c.client[0], c.client[1])
		got := e.received()
		equal(t, "to the server", string(got[len(got)-1].Params), fmt.Sprintf(params, c.server[0], c.server[1]))
		equal(t, "back", string(back.Result), fmt.Sprintf(params, c.back[0], c.back[1]))
	}

	const edit = `{"changes":{%q:[{"line":0,"character":%d}]},"to":{"targetUri":%[1]q,"targetRange":{"line":0,` +
		`"character":%[2]d}},"data":{"line":0,"character":99}}`
	got := e.serverSends(`{"id":1,"method":"workspace/applyEdit","params":` + fmt.Sprintf(edit, other, 7) + `}`)
	equal(t, "a file on disk", string(got[0].Params), fmt.Sprintf(edit, other, 4))

	tokens := e.call("textDocument/semanticTokens/full", `{"textDocument":{"uri":%q}}`, config)
	equal(t, "tokens", string(tokens.Result), `{"data":[0,0,1,1,0,0,3,2,1,0,1,2,1,1,0]}`)
}

func TestHover(t *testing.T) {
	const at = `{"textDocument":{"uri":%q},"position":{"line":%d,"character":%d}}`
	f := plugintest.New(t)
	e := start(t, f)
	e.open(config, "version: 2.1")
	contains(t, e.call("textDocument/hover", at, config, 0, 1).Result, "from the server")

	addHover(f)
	e = connect(t, f)
	contains(t, e.call("initialize", "{}").Result, `"hoverProvider":true`)
	e.open(config, "# version\r\n{é😀: 1, version: 2}")
	got := e.call("textDocument/hover", at, config, 1, 9).Result
	contains(t, got, "The format's version.")
	contains(t, got, string(lsp.Raw(span(1, 9, 16))))
	equal(t, "a comment", string(e.call("textDocument/hover", at, config, 0, 4).Result), "null")
	unopened := lsp.URI(f.Write(".circleci/config.yml", "\uFEFFversion: 2.1"))
	contains(t, e.call("textDocument/hover", at, unopened, 0, 0).Result, "The format's version.")

	f.Write(filepath.Join(f.Dir, "hover.json"), "{")
	e = start(t, f)
	e.open(config, "version: 2.1")
	contains(t, e.call("textDocument/hover", at, config, 0, 1).Result, "from the server")
	contains(t, e.leave().Warnings, "hover.json cannot be read")
}
