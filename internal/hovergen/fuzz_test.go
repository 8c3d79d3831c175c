package hovergen

import (
	"bytes"
	"fmt"
	"path"
	"strings"
	"testing"
)

func FuzzSchema(f *testing.F) {
	for _, schema := range []string{
		`{"properties": {"a": {"description": "\ud800é", "$ref": "#", "default": {"x": [1]}}}}`,
		`{"properties": {"a": {"description": "d", "enum": [1, null]}},` +
			` "patternProperties": {"^(?!a)b": {"items": [{"$ref": "#"}]}}}`,
		`{"if": {"properties": {"t": {"const": "x"}}}, "then": {"properties": {"a": {"description": "1"}}},` +
			` "else": {"properties": {"a": true}, "required": ["a"]}}`,
		`{"$schema": "https://json-schema.org/draft/2020-12/schema", "prefixItems": [{"$ref": "#/$defs/a"}],` +
			` "$defs": {"a": {"properties": {"a": {"description": "d"}}}}}`,
	} {
		f.Add(schema, "t: x\na: [1, {b: 2}]")
	}
	f.Fuzz(func(t *testing.T, schema, text string) {
		s, err := Compile([]byte(schema))
		if err != nil {
			return
		}
		again := mustCompile(t, schema)
		if !bytes.Equal(s.Table(), again.Table()) || Diff(s, again) != nil {
			t.Error("the same schema gave two results")
		}
		load(t, s).At(text, len(text)/2)
		if err := s.Validate([]byte(text)); err != nil && strings.Contains(err.Error(), "\n") {
			t.Errorf("more than a line: %v", err)
		}
	})
}

// sampleSchema has about 2 KB for each section.
func sampleSchema(draft string, sections int) []byte {
	b := fmt.Appendf(nil, `{"$schema": %q, "properties": {"again": {"$ref": "#"}`, draft)
	for i := range sections {
		b = fmt.Appendf(b, `, "section%d": {"additionalProperties": {"oneOf": [{"type": "string"},`+
			` {"properties": {"nested": {"$ref": "#/properties/section%d"}`, i, i/2)
		for j := range 8 {
			b = fmt.Appendf(b, `, "key%d": {"type": "string", "markdownDescription": "%d.%d %s"}`, j, i, j,
				strings.Repeat("text ", 34))
		}
		b = append(b, "}}]}}"...)
	}
	return append(b, "}}"...)
}

func BenchmarkTable(b *testing.B) {
	for _, draft := range []string{
		"http://json-schema.org/draft-07/schema", "https://json-schema.org/draft/2020-12/schema",
	} {
		for _, sections := range []int{100, 1000} {
			schema := sampleSchema(draft, sections)
			b.Run(fmt.Sprintf("%s/%dKB", path.Base(path.Dir(draft)), len(schema)/1000), func(b *testing.B) {
				for b.Loop() {
					mustCompile(b, string(schema)).Table()
				}
			})
		}
	}
}
