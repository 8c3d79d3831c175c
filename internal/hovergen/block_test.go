package hovergen

import (
	"strings"
	"testing"
)

const jsTemplate = "const HOVER_DOCS = {\n{{- range .Keys}}\n  {{json .Name}}: {{json .Doc}},\n{{- end}}\n};\n"

func mustCompile(t testing.TB, schema string) *Schema {
	t.Helper()
	s, err := Compile([]byte(schema))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func block(t testing.TB, s *Schema, file, text string) (string, error) {
	t.Helper()
	tmpl, err := ParseTemplate(text)
	if err != nil {
		t.Fatal(err)
	}
	out, err := s.Block([]byte(file), "gen", tmpl)
	return string(out), err
}

func TestBlock(t *testing.T) {
	s := mustCompile(t, `{"properties": {"a": {"description": "x\n</gen> <gen> </script>\u2028."}}}`)
	const doc = `"x\n\u003c/gen> \u003cgen> </script>` + "\u2028.\""
	for _, c := range []struct{ file, template, want string }{
		{"a\n// <gen> v1\nold\n// </gen>\nz", "{{range .Keys}}{{json .Doc}}{{end}}",
			"a\n// <gen> v1\n" + doc + "\n// </gen>\nz"},
		{"\uFEFF<gen>\r\n</gen>\n", "1\n2\r\n", "\uFEFF<gen>\r\n1\r\n2\r\n</gen>\n"},
		{"<gen>\nold\n</gen>", "", "<gen>\n</gen>"},
	} {
		for _, file := range []string{c.file, c.want} {
			if got, err := block(t, s, file, c.template); err != nil || got != c.want {
				t.Errorf("Block(%q) = %q, %v; want %q", file, got, err, c.want)
			}
		}
	}
	for file, want := range map[string]string{
		"</gen>\n":                "no line holds <gen>",
		"<gen>\n":                 "no line holds </gen>",
		"<gen>\n<gen>\n</gen>\n":  "lines 1 and 2 both hold <gen>",
		"<gen>\n</gen>\n\n</gen>": "lines 2 and 4 both hold </gen>",
		"</gen>\n<gen>\n":         "later line",
		"<gen></gen>\n":           "later line",
		"<gen>\nfine\n</gen>\n":   "Missing",
	} {
		if _, err := block(t, s, file, "{{.Missing}}"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Block(%q): %v; want %q", file, err, want)
		}
	}
}

func TestKeys(t *testing.T) {
	s := mustCompile(t, `{
		"definitions": {
			"z": {"properties": {"first": {"description": "late"}}},
			"7": {"properties": {"first": {"description": "indexes come first"}}},
			"text": {"description": "by reference"}
		},
		"properties": {
			"outer": {"properties": {"b": {"description": "nested"}}},
			"b": {"description": "own", "$ref": "#/definitions/text"},
			"B": {"description": "plain", "markdownDescription": "\ufeff rich\u0085 "},
			"a-b": {"description": "gone"},
			"a-b": {"description": "\ud800 \ud83d\ude00 \u0001\u007f\b\/<&"},
			"a_b": {"items": {"items": {"items": {"description": "three down"}}}},
			"ab": {"items": {"items": {"items": {"items": {"description": "four down"}}}}}
		}}`)
	want := `<gen>
const HOVER_DOCS = {
  "a_b": "three down",
  "a-b": "\ud800 😀 \u0001` + "\x7f" + `\b/<&",
  "b": "by reference",
  "B": "rich` + "\u0085" + `",
  "first": "indexes come first",
};
</gen>`
	if got, err := block(t, s, "<gen>\n</gen>", jsTemplate); err != nil || got != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}
