package hovergen

import (
	"fmt"
	"strings"
	"testing"
)

func TestValidate(t *testing.T) {
	s := mustCompile(t, `{"required": ["version"], "properties": {
		"version": {"description": "v", "enum": [2.1]},
		"name": {"type": "string", "pattern": "^(?!x)"},
		"jobs": {"additionalProperties": {"oneOf": [
			{"type": "string"},
			{"type": "object", "properties": {"n": {"type": "integer"}}, "additionalProperties": false}
		]}}}}`)
	for text, want := range map[string]string{
		"\uFEFFversion: 2.1\r\nname: 2024-01-02\r\n":             "",
		"version: 2.1\nd: &d {n: 1}\njobs: {1: {<<: *d}}":        "",
		"version: 2.1\nname: .inf":                               "",
		"name: a":                                                "at /: missing properties: 'version'",
		"version: 2.1\njobs: {b: {n: x}, a: {n: x}}":             "at /jobs/a/n: expected integer, but got string",
		"version: 2.1\njobs: {a: {z: 1, \"y\\e\\n\": 1, zz: 1}}": `at /jobs/a: unknown key 'y\x1b\n'`,
		"":           "",
		"version: [": "did not find expected",
		"a: &a [*a]": "contains itself",
	} {
		err := s.Validate([]byte(text))
		if (err == nil) != (want == "") ||
			err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n")) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// chain defines d0 to dn, each by format with the next one's number.
func chain(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `"d%d": %s,`, i,
			strings.ReplaceAll(format, "NEXT", fmt.Sprintf(`{"$ref": "#/definitions/d%d"}`, i+1)))
	}
	return fmt.Sprintf(`"definitions": {%s "d%d": {"description": "end"}}`, &b, n)
}

func TestDoublingReferences(t *testing.T) {
	s := mustCompile(t, `{`+chain(60, `{"allOf": [NEXT, NEXT]}`)+`, "properties": {"a": {"$ref": "#/definitions/d0"}}}`)
	if got := hoverAt(load(t, s), "^a:"); got != "end" {
		t.Errorf("hover: %q", got)
	}
	if err := s.Validate([]byte("a: 1")); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("Validate: %v", err)
	}
}

// A schema that remembers which of the last 40 keys were "a" has 2^40 places.
func TestMultiplyingPlaces(t *testing.T) {
	_, err := Compile([]byte(`{` + chain(40, `{"properties": {"a": NEXT, "b": NEXT}}`) +
		`, "properties": {"a": {"anyOf": [{"$ref": "#"}, {"$ref": "#/definitions/d0"}]}, "b": {"$ref": "#"}}}`))
	if err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}
