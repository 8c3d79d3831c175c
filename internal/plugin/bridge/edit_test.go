package bridge

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pinbot/internal/base/testenv"
	"pinbot/internal/plugin/lsp"
)

func replace(line, from, to int, text string) textEdit {
	return textEdit{
		lsp.Range{Start: lsp.Position{Line: line, Character: from}, End: lsp.Position{Line: line, Character: to}}, text,
	}
}

func TestApplyEdits(t *testing.T) {
	whole := func(text string) []textEdit { return []textEdit{{lsp.Range{End: lsp.Position{Line: 99}}, text}} }
	for _, tt := range []struct {
		text  string
		edits []textEdit
		want  string // or the error
	}{
		{"a\r\nb\r\n", whole("c\nd\r\n"), "c\r\nd\r\n"},
		{"a\nb\n", whole("c\r\nd\n"), "c\nd\n"},
		{"a\r\nb\n", whole("c\r\nd\n"), "c\r\nd\n"},
		{"ab", []textEdit{replace(0, 1, 1, "1"), replace(0, 1, 1, "2"), replace(0, 0, 1, "A"), replace(0, 0, 1, "A")},
			"A12b"},
		{"abc", []textEdit{replace(0, 0, 2, "x"), replace(0, 1, 3, "y")}, "the server's edits overlap"},
		{"abc", []textEdit{replace(4, 0, 2, "x")}, "the server's edit does not fit the text"},
		{"abc", []textEdit{replace(0, 2, 1, "x")}, "the server's edit does not fit the text"},
		{"😀", []textEdit{replace(0, 1, 2, "x")}, "the server's edit does not fit the text"},
	} {
		got, err := applyEdits(tt.text, tt.edits)
		if err != nil {
			got = err.Error()
		}
		if got != tt.want {
			t.Errorf("%q with %v gave %q, want %q", tt.text, tt.edits, got, tt.want)
		}
	}
}

// Whatever lies around a name, and in whatever order the edits come, only the name changes.
func TestOnlyTheSpansChange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	widths := map[string]int{"OLD": 3, "é": 1, "😀": 2, "\xff": 1, "\t": 1}
	pieces := []string{"OLD", "OLD", "é", "😀", "\xff", "\t", " \n", "\r\n", "\r"}
	for range 500 {
		var text string
		var edits []textEdit
		for line, column := 0, 0; random.IntN(30) > 0; {
			piece := pieces[random.IntN(len(pieces))]
			if piece == "OLD" {
				edits = append(edits, replace(line, column, column+3, "newer"))
			}
			text, column = text+piece, column+widths[piece]
			if widths[piece] == 0 {
				line, column = line+1, 0
			}
		}
		random.Shuffle(len(edits), func(i, j int) { edits[i], edits[j] = edits[j], edits[i] })
		if got, err := applyEdits(text, edits); err != nil || got != strings.ReplaceAll(text, "OLD", "newer") {
			t.Fatalf("%q gave %q, %v", text, got, err)
		}
	}
}

func TestEditsThatAreRefused(t *testing.T) {
	s := project(t, files{"a.txt": "old", ".git/config": "old", "../out.txt": "old", "odd.txt": "\xff\xfeo"})
	edit := `[{"range":{"start":{},"end":{"character":3}},"newText":"new"}]`
	changes := func(uri string) string {
		return `{"changes":{"` + lsp.URI(s.path("a.txt")) + `":` + edit + `,"` + uri + `":` + edit + `}}`
	}
	for answer, want := range map[string]string{
		changes(lsp.URI(s.dir) + "/../out.txt"):   "outside the workspace",
		changes(lsp.URI(s.path(".git/config"))):   "outside the workspace",
		changes(lsp.URI(s.path("gone.txt"))):      "gone.txt",
		changes(lsp.URI(s.path("odd.txt"))):       "not valid UTF-16",
		changes("untitled:1"):                     "not the URI of a file",
		`{"documentChanges":[{"kind":"rename"}]}`: "would also rename a file",
	} {
		var w workspaceEdit
		json.Unmarshal([]byte(answer), &w)
		edits, err := w.byFile()
		if err == nil {
			_, _, err = planEdits(s.dir, edits)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", answer, err, want)
		}
	}
}

func TestOverwriteIsAllOrNothing(t *testing.T) {
	// No one, not even root, may write to a program while it runs.
	sleep, _ := os.ReadFile(testenv.Program(t, "sleep"))
	old := files{"a.txt": "old and long", "b.txt": "\xfe\xff\x00o\x00l\x00d", "sleep": string(sleep)}
	s := project(t, old)
	os.Chmod(s.path("sleep"), 0o755)
	running := exec.CommandContext(t.Context(), s.path("sleep"), "600")
	if err := running.Start(); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { running.Wait() })
	if f, err := os.OpenFile(s.path("sleep"), os.O_WRONLY, 0); err == nil {
		f.Close()
		t.Skip("this system lets a running program be written")
	}
	edits := map[string][]textEdit{}
	for name := range old {
		edits[s.path(name)] = []textEdit{replace(0, 0, 3, "x")}
	}
	p, _, err := planEdits(s.dir, edits)
	if err != nil {
		t.Fatal(err)
	}
	if err := overwrite(p); err == nil || !strings.HasPrefix(err.Error(), "nothing was renamed") {
		t.Errorf("got %v", err)
	}
	s.holds(old)

	p.Changes = p.Changes[:2]
	s.write("b.txt", "edited meanwhile")
	err = overwrite(p)
	if err == nil || !strings.Contains(err.Error(), filepath.FromSlash("/b.txt has just changed")) {
		t.Errorf("got %v", err)
	}
	s.write("b.txt", old["b.txt"])
	if err := overwrite(p); err != nil {
		t.Error(err)
	}
	s.holds(files{"a.txt": "x and long", "b.txt": "\xfe\xff\x00x"})
}
