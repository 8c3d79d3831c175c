package proxy_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/plugintest"
)

func TestEditsAreReplayedAsOpens(t *testing.T) {
	e := start(t, plugintest.New(t))
	e.open(config, "é: bad")
	equal(t, "findings", len(e.published().Diagnostics), 1)
	e.change(config, lsp.Change{Range: new(span(0, 3, 6)), Text: "good"})
	equal(t, "findings", e.published().Diagnostics, []lsp.Diagnostic{})
	e.change(config, lsp.Change{Text: "bad"})
	e.published()
	e.notify("textDocument/didClose", `{"textDocument":{"uri":%q}}`, config)
	equal(t, "after closing", e.published(), lsp.PublishDiagnostics{URI: config, Diagnostics: []lsp.Diagnostic{}})
	e.open(config, "again")
	equal(t, "opens", opens(e.received()),
		[]item{{config, "é: bad", 1}, {config, "é: good", 2}, {config, "bad", 3}, {config, "again", 4}})
}

func TestOldFindingsAreDropped(t *testing.T) {
	const publish = `{"method":"textDocument/publishDiagnostics","params":{"uri":"` + config +
		`","version":%d,"diagnostics":[]}}`
	e := start(t, plugintest.New(t))
	e.open(config, "SILENT")
	e.change(config, lsp.Change{Text: "SILENT 2"})
	got := e.serverSends(fmt.Sprintf(publish, 2), fmt.Sprintf(publish, 1))
	if len(got) != 1 {
		t.Fatalf("got %d results, want the newer one", len(got))
	}
	contains(t, got[0].Params, `"version":1`) // the client's own number

	e.notify("textDocument/didClose", `{"textDocument":{"uri":%q}}`, config)
	equal(t, "after closing", e.serverSends(fmt.Sprintf(publish, 2)), nil)
}

func TestBurstIsCoalesced(t *testing.T) {
	e := start(t, plugintest.New(t))
	e.open(config, "SILENT")
	for i := range 200 {
		e.change(config, lsp.Change{Text: fmt.Sprint("SILENT ", i)})
	}
	e.change(config, lsp.Change{Text: "bad"})
	equal(t, "findings", len(e.published().Diagnostics), 1) // with no request to hurry it
	got := opens(e.received())
	if len(got) > 50 || got[1].Text != "SILENT 0" {
		t.Errorf("want the first edit and few others, got %v", got)
	}
}

func TestChangeToAnUnopenedDocument(t *testing.T) {
	e := start(t, plugintest.New(t))
	e.change(config, lsp.Change{Range: new(span(0, 0, 0)), Text: "x"})
	equal(t, "request", string(e.call("textDocument/definition", `{"textDocument":{"uri":%q}}`, config).Result), "null")
	e.change(config, lsp.Change{Text: "whole"})
	got := e.received()[2:]
	equal(t, "received", methods(got), []string{"textDocument/didOpen"})
	equal(t, "opens", opens(got), []item{{config, "whole", 1}})
}

// The editor here keeps UTF-16 and knows nothing of our Mapper.
func TestMirrorEqualsTheEditor(t *testing.T) {
	flag.Set("rapid.seed", "1")
	e := start(t, plugintest.New(t))
	texts := rapid.StringOfN(rapid.SampledFrom([]rune("a\"\\é€😀\n\r")), 0, 8, -1)
	rapid.Check(t, func(t *rapid.T) {
		text := []rune(texts.Draw(t, "text"))
		e.open(config, string(text))
		for range rapid.IntRange(1, 4).Draw(t, "messages") {
			var changes []lsp.Change
			for range rapid.IntRange(1, 3).Draw(t, "changes") {
				offsets, positions := places(text)
				from := rapid.IntRange(0, len(offsets)-1).Draw(t, "from")
				to := rapid.IntRange(from, len(offsets)-1).Draw(t, "to")
				change := lsp.Change{
					Range: &lsp.Range{Start: positions[from], End: positions[to]}, Text: texts.Draw(t, "new"),
				}
				text = slices.Replace(text, offsets[from], offsets[to], []rune(change.Text)...)
				changes = append(changes, change)
			}
			e.change(config, changes...)
		}
		if got := opens(e.received()); got[len(got)-1].Text != string(text) {
			t.Fatalf("the server has %q, the editor %q", got[len(got)-1].Text, string(text))
		}
	})
}

// places lists where a cursor can stand.
func places(text []rune) (offsets []int, positions []lsp.Position) {
	var at lsp.Position
	for i, r := range text {
		if r == '\n' && i > 0 && text[i-1] == '\r' {
			continue
		}
		offsets, positions = append(offsets, i), append(positions, at)
		at.Character += utf16.RuneLen(r)
		if r == '\n' || r == '\r' {
			at = lsp.Position{Line: at.Line + 1}
		}
	}
	return append(offsets, len(text)), append(positions, at)
}
