package hovergen

import (
	"regexp"
	"strings"
	"testing"
)

const described = `"properties": {"a": {"description": "text"}}`

func TestCompileRefuses(t *testing.T) {
	for schema, want := range map[string]string{
		``:                                       "not JSON",
		`<html>`:                                 "not JSON",
		`{} // comment`:                          "not JSON",
		`{"message": "Not Found"}`:               "no descriptions",
		`[]`:                                     "does not compile",
		`{"type": "text", ` + described + `}`:    "at /type",
		`{"pattern": "(?=a", ` + described + `}`: "at /pattern",
		`{"$ref": "#", ` + described + `}`:       "does not compile",
		`{"$ref": "#/nowhere", ` + described + `}`:                       "#/nowhere not found",
		`{"$ref": "other.json", ` + described + `}`:                      "another document",
		`{"$ref": "file:///no/such.json", ` + described + `}`:            "another document",
		strings.Repeat(`{"not":`, 300) + "{}" + strings.Repeat("}", 300): "nests deeper",
		"[" + strings.Repeat("1,", maxValues) + "1]":                     "more JSON values",
		strings.Repeat(" ", MaxSize+1):                                   "larger than",
	} {
		if _, err := Compile([]byte(schema)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Compile(%.60q): %v; want %q", schema, err, want)
		}
	}
}

func TestCompileAccepts(t *testing.T) {
	mustCompile(t, "\uFEFF{\r\n"+described+"}\r\n")
	mustCompile(t, `{"pattern": "^(?!x)", "patternProperties": {"(?=a)": {}, "(?!a)": {}}, `+described+`}`)
}

func TestGoPattern(t *testing.T) {
	for _, c := range []struct{ pattern, match, miss string }{
		{`^(?!(no|never)$)[a-z(]+$`, "yes(", "1"},
		{`(?<=\$)\d(?<!0)`, "$1", "$"},
		{`^(a)\1$`, "aa", "b"},
		{`^[\u0041-\u0043]\u00e9\\u0041$`, `Bé\u0041`, `Dé\u0041`},
		{`^a[^]$`, "a\n", "a"},
	} {
		re := regexp.MustCompile(goPattern(c.pattern))
		if !re.MatchString(c.match) || re.MatchString(c.miss) {
			t.Errorf("%s became %s", c.pattern, re)
		}
	}
	for _, p := range []string{`a{1,2000}`, `\cA`, `\p{Script=Han}`} {
		if got := goPattern(p); got != inexact {
			t.Errorf("%s became %s", p, got)
		}
	}
}
