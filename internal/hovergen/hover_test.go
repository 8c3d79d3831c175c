package hovergen

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/aymanbagabas/go-udiff"

	"pinbot/internal/base/testenv"
	"pinbot/internal/plugin/hover"
)

func load(t testing.TB, s *Schema) *hover.Table {
	t.Helper()
	table, err := hover.Load(s.Table())
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func circleci(t testing.TB, version string) string {
	t.Helper()
	return string(testenv.Data(t, "circleci-schema/"+version+".json"))
}

// hoverAt returns the hover where the text has a ^.
func hoverAt(table *hover.Table, text string) string {
	markdown, _, _, _ := table.At(strings.Replace(text, "^", "", 1), strings.Index(text, "^"))
	return markdown
}

func TestTable(t *testing.T) {
	table := load(t, mustCompile(t, `{
		"definitions": {
			"a/b c": {"description": "escaped", "default": 1},
			"tree": {"properties": {"leaf": {"description": "leaf"}, "sub": {"$ref": "#/definitions/tree"}}},
			"anchored": {"$id": "#here", "description": "anchored"}
		},
		"properties": {
			"escaped": {"$ref": "#/definitions/a~1b%20c"},
			"beside": {"$ref": "#/definitions/a~1b%20c", "description": "beside", "default": 2},
			"anchored": {"$ref": "#here"},
			"tree": {"$ref": "#/definitions/tree"},
			"closed": {"description": "d", "enum": ["a", "1", 1, "x\u0060y"], "default": "a"},
			"open": {"anyOf": [{"const": "a", "description": "first"}, {"type": "string"}]},
			"both": {"allOf": [{"properties": {"a": {"description": "a"}}},
				{"properties": {"b": {"description": "b"}}}]},
			"tuple": {"items": [{"properties": {"k": {"description": "head"}}}],
				"additionalItems": {"properties": {"k": {"description": "rest"}}}},
			"names": {
				"properties": {"x-known": {"description": "known"}},
				"patternProperties": {"^x-": {"description": "extension"}, "^(?!no)n": {"description": "n"},
					"(?<=q)r": {"description": "unsure"}},
				"additionalProperties": {"description": "other"}
			},
			"chosen": {"additionalProperties": {"oneOf": [{"type": "string", "description": "a branch"}]}},
			"if": {
				"if": {"properties": {"kind": {"const": "file"}}},
				"then": {"properties": {"at": {"description": "a path"}}},
				"else": {"properties": {"at": {"description": "a URL"}}}
			},
			"union": {"oneOf": [
				{"properties": {"v": {"const": 1}, "o": {"properties": {"k": {"description": "one"}}}}},
				{"properties": {"v": {"enum": [2, 3]}, "o": {"properties": {"k": {"description": "more"}}}}}
			]},
			"from": {"properties": {"a": {"description": "source"}, "b": {}, "c": {}, "d": {}, "e": {}, "f": {}}},
			"to": {"properties": {"a": {}, "b": {}, "c": {}, "d": {}, "e": {}, "f": {}}},
			"wider": {"properties": {"a": {}, "b": {}, "c": {}, "d": {}, "e": {}, "f": {}, "g": {}, "h": {}, "i": {}}},
			"copy": {"properties": {"from": {"properties": {"a": {}, "b": {}, "c": {}, "d": {}, "e": {}}}}},
			"list": {"type": "array", "items": {"description": "an item\n\nmore"}}
		}}`))
	for text, want := range map[string]string{
		"^escaped:":                      "escaped\n\n- Default: `1`",
		"^beside:":                       "beside\n\n- Default: `2`",
		"^anchored:":                     "anchored",
		"tree: {sub: {sub: {^leaf: 1}}}": "leaf",
		"^closed:": "d\n\n- Type: string or number\n- Default: `a`\n" +
			"- Allowed values: `a`, `\"1\"`, `1`, `` x`y ``",
		"^open:":                       "`a`: first\n\n- Type: string\n- Allowed values include: `a`",
		"both: {a: 1, ^b: 2}":          "b",
		"tuple: [{^k: 1}]":             "head",
		"tuple: [{k: 1}, {^k: 1}]":     "rest",
		"names: {^x-known: 1}":         "known",
		"names: {^x-y: 1}":             "extension",
		"names: {^nu: 1}":              "n",
		"names: {^no: 1}":              "other",
		"names: {^r: 1}":               "",
		"chosen: {^mine: 1}":           "",
		"if: {^at: x, kind: file}":     "a path",
		"if:\n  kind: 'web'\n  ^at: x": "a URL",
		"if: {^at: x}":                 "a path\n\na URL",
		"union: {v: 1, o: {^k: x}}":    "one",
		"union: {v: 3, o: {^k: x}}":    "more",
		"to: {^a: 1}":                  "",
		"wider: {^a: 1}":               "source",
		"copy: {from: {^a: 1}}":        "source",
		"^list:":                       "an item\n\n- Type: array",
	} {
		if got := hoverAt(table, text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestLabelledCases(t *testing.T) {
	var cases []struct {
		YAML, Doc       string
		Line, Character int
	}
	if err := json.Unmarshal(testenv.Data(t, "hover-cases.json"), &cases); err != nil {
		t.Fatal(err)
	}
	schema := circleci(t, "0.37.0")
	table := load(t, mustCompile(t, schema))
	root, _ := parse([]byte(schema))
	for _, c := range cases {
		lines := strings.SplitAfter(c.YAML, "\n")
		before := string(utf16.Decode(utf16.Encode([]rune(lines[c.Line]))[:c.Character]))
		got, _, _, ok := table.At(c.YAML, len(strings.Join(lines[:c.Line], "")+before))
		want := trim(describer{root: root}.follow("#" + c.Doc).str())
		if text, _, _ := strings.Cut(got, "\n\n- Type"); text != want || ok != (c.Doc != "") {
			t.Errorf("%s\nat %d:%d: got %q, want %q", c.YAML, c.Line, c.Character, got, want)
		}
	}
}

func TestCircleCI(t *testing.T) {
	table := load(t, mustCompile(t, circleci(t, "0.37.0")))
	const job = "jobs:\n  build:\n    "
	for text, want := range map[string]string{
		job + "^docker:":                                                  "docker executor",
		job + "docker:\n    - ^image: x":                                  "custom docker image",
		job + "machine: {^image: x}":                                      "VM image",
		job + "^resource_class: large":                                    "Resource class for the job",
		job + "dock\n    docker\n    ^steps:":                             "built-in step",
		job + "^steps:":                                                   "built-in step",
		job + "^description: x":                                           "",
		job + "steps:\n    - ^run":                                        "command-line programs",
		job + "steps: [run: {^background: }]":                             "Default: `false`",
		job + "parameters: {p: {^default: 1}}":                            "",
		job + "environment: {^docker: x}":                                 "",
		job + "steps: [^mine]":                                            "",
		job + "steps: [mine: {^name: x}]":                                 "",
		"jobs: {^docker: {}, run: {}}":                                    "",
		"commands: {^steps: {}}":                                          "",
		"executors: {^machine: {}}":                                       "",
		"parameters: {p: {^type: string}}":                                "- Type: string\n- Allowed values: `boolean`",
		"orbs: {^docker: circleci/docker@2}":                              "An orb reference",
		"orbs: {o: {orbs: {o: {executors: {e: {docker: [^image: x]}}}}}}": "custom docker image",
		"workflows: {w: {^jobs: []}}":                                     "",
		"workflows: {w: {jobs: [^run: {}]}}":                              "",
		"workflows: {w: {when: {equal: [^not, x]}}}":                      "",
		"workflows: {w: {when: {and: [^not: x]}}}":                        "Logical not",
		"workflows: {w: {jobs: [j: {filters: {tags: {^only: x}}}]}}":      "single tag",
	} {
		got := hoverAt(table, text)
		if !strings.Contains(got, want) || (want == "" || want[0] == '-') && !strings.HasPrefix(got, want) ||
			want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// TestEveryDescribedKey walks the raw schemas by itself and asks for each key that has a text.
func TestEveryDescribedKey(t *testing.T) {
	for _, version := range []string{"0.20.0", "0.30.0", "0.37.0"} {
		schema := circleci(t, version)
		table := load(t, mustCompile(t, schema))
		root, _ := parse([]byte(schema))
		asked := 0
		var walk func(v *value, text string, depth int)
		walk = func(v *value, text string, depth int) {
			if !v.is('{') || depth > 8 {
				return
			}
			walk(describer{root: root}.follow(v.get("$ref").str()), text, depth)
			for _, keyword := range []string{"oneOf", "anyOf", "allOf"} {
				for _, branch := range v.get(keyword).all {
					walk(branch, text, depth)
				}
			}
			walk(v.get("then"), text, depth)
			walk(v.get("else"), text, depth)
			line := text + "\n" + strings.Repeat("  ", depth)
			walk(v.get("items"), line+"-", depth+1)
			walk(v.get("additionalProperties"), line+"mine:", depth+1)
			for name, def := range v.get("properties").all {
				want := trim(cmp.Or(def.get("markdownDescription").str(), def.get("description").str()))
				if want != "" {
					asked++
					if got := hoverAt(table, line+"^"+name+":"); !strings.Contains(got, want) {
						t.Errorf("%s: %s%s: got %q, want %q", version, line, name, got, want)
					}
				}
				walk(def, line+name+":", depth+1)
			}
		}
		walk(root, "", 0)
		if asked < 20 {
			t.Errorf("%s: asked for only %d keys", version, asked)
		}
	}
}

func TestTableIsStable(t *testing.T) {
	before := mustCompile(t, circleci(t, "0.36.0")).Table()
	after := mustCompile(t, circleci(t, "0.37.0")).Table()
	if diff := udiff.Unified("", "", string(before), string(after)); strings.Count(diff, "\n+\t") != 1 {
		t.Errorf("one new text gave this diff:\n%s", diff)
	}
	if again := mustCompile(t, circleci(t, "0.37.0")).Table(); string(again) != string(after) {
		t.Error("the same schema gave two tables")
	}
}

func TestDraft2020(t *testing.T) {
	for _, extra := range []string{"", `"$dynamicAnchor": "top",`} {
		s := mustCompile(t, `{"$schema": "https://json-schema.org/draft/2020-12/schema", `+extra+`
			"prefixItems": [{"properties": {"k": {"description": "head"}}}],
			"items": {"$ref": "#rest", "required": ["k"]},
			"$defs": {"rest": {"$anchor": "rest", "properties": {"k": {"description": "rest"}}}}}`)
		table := load(t, s)
		if got := hoverAt(table, "[^k: 1]") + hoverAt(table, "[1, ^k: 1]"); got != "headrest" {
			t.Errorf("got %q", got)
		}
		if s.Validate([]byte("[{}, {k: 1}]")) != nil || s.Validate([]byte("[{}, {}]")) == nil {
			t.Error("items does not apply to just the rest")
		}
	}
}
