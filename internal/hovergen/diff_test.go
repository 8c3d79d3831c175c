package hovergen

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDiff(t *testing.T) {
	schema := func(step, top string) *Schema {
		return mustCompile(t, `{
			"definitions": {"step": {"oneOf": [{"type": "string"}, {`+step+`}]}},
			"properties": {
				"far": {"properties": {"away": {"items": {"$ref": "#/definitions/step"}}}},
				"jobs": {"additionalProperties": {"$ref": "#/definitions/step"}},
				"again": {"$ref": "#"}, `+top+`}}`)
	}
	before := schema(`"properties": {"gone": {"properties": {"x": {}}}, "shell": {"description": "old"}, "if": {}}`,
		`"a": {}, "b": {}`)
	after := schema(`"required": ["shell"], "anyOf": [{"required": ["if"]}, {}],
		"properties": {"shell": {"description": "new"}, "if": {},
			"a.b": {"description": "tree", "properties": {"x": {}}}}`,
		`"a": {"properties": {"name": {}}}, "b": {"properties": {"name": {}}}`)
	want := []Change{
		{"a.name", Added, "", ""},
		{"b.name", Added, "", ""},
		{`jobs.*."a.b"`, Added, "tree", ""},
		{"jobs.*.gone", Removed, "", ""},
		{"jobs.*.if", Required, "in some cases", ""},
		{"jobs.*.shell", Required, "", ""},
		{"jobs.*.shell", Described, "new", "old"},
	}
	if diff := cmp.Diff(want, Diff(before, after)); diff != "" {
		t.Error(diff)
	}
	if got := Diff(after, after); got != nil {
		t.Errorf("a schema differs from itself: %v", got)
	}
}

func TestDiffOfReleases(t *testing.T) {
	got := Diff(mustCompile(t, circleci(t, "0.36.0")), mustCompile(t, circleci(t, "0.37.0")))
	if len(got) != 1 || got[0].Path != "orbs.*" || got[0].Kind != Described ||
		!strings.Contains(got[0].Text, "URL orb") {
		t.Errorf("got %v", got)
	}
}
