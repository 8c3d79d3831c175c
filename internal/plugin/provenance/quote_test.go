package provenance

import (
	"testing"

	"pinbot/internal/plugin/lsp"
)

func TestFindingsDoNotStoreTheDocument(t *testing.T) {
	const text = "machine: true\r\n- curl -u me:hunter2 example.com\r\n  PASSWORD: \"pässwörd\"\r\n" +
		"image: a-rather-long-name"
	for _, c := range []struct {
		from, to      int
		message, want string
	}{
		{1, 1, "No step curl -u me:hunter2 example.com", "No step …"},
		{1, 1, `"curl -u me:hunter2 exam..." is no step`, `"…..." is no step`},
		{0, 2, "Bad indent:\n> 3 |   PASSWORD: \"pässwörd\"\n", "Bad indent:\n> 3 |   …\"\n"},
		{0, 0, `Avoid "machine: true"`, `Avoid "machine: true"`},
		{3, 3, "Unknown image a-rather-long-name", "Unknown image a-rather-long-name"},
		{9, -1, "Past the end", "Past the end"},
	} {
		dir := t.TempDir()
		r := NewRecorder(dir, "", nil)
		at := lsp.Range{Start: lsp.Position{Line: c.from}, End: lsp.Position{Line: c.to}}
		r.Published("uri", Text{Get: func() string { return text }},
			lsp.Raw([]lsp.Diagnostic{{Range: at, Message: c.message}}))
		r.Close(nil)
		sessions, _ := Read(dir)
		if got := sessions[0].Results[0].Findings[0].Message; got != c.want {
			t.Errorf("%q was stored as %q, want %q", c.message, got, c.want)
		}
	}
}
