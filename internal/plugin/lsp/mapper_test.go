package lsp

import (
	"path/filepath"
	"testing"
)

func TestMapper(t *testing.T) {
	m := NewMapper("aé😀b\r\nc\rd\r\r\n\n")
	for _, c := range []struct {
		in       Position
		encoding Encoding
		offset   int
		back     Position
	}{
		{Position{0, 4}, UTF16, 7, Position{0, 4}},
		{Position{0, 3}, UTF16, 3, Position{0, 2}},
		{Position{0, 3}, UTF32, 7, Position{0, 3}},
		{Position{0, 2}, UTF8, 1, Position{0, 1}},
		{Position{0, 99}, UTF16, 8, Position{0, 5}},
		{Position{1, -1}, UTF16, 10, Position{1, 0}},
		{Position{2, 9}, UTF16, 13, Position{2, 1}},
		{Position{3, 9}, UTF16, 14, Position{3, 0}},
		{Position{99, 0}, UTF16, 17, Position{5, 0}},
		{Position{-1, 5}, UTF16, 0, Position{0, 0}},
	} {
		if offset := m.Offset(c.in, c.encoding); offset != c.offset || m.Position(offset, c.encoding) != c.back {
			t.Errorf("%v: got %d and %v", c, offset, m.Position(offset, c.encoding))
		}
	}
	for offset, want := range map[int]Position{-1: {0, 0}, 5: {0, 2}, 9: {0, 5}, 99: {5, 0}} {
		if got := m.Position(offset, UTF16); got != want {
			t.Errorf("offset %d: got %v, want %v", offset, got, want)
		}
	}
}

func TestPathAndURI(t *testing.T) {
	for uri, want := range map[string]string{
		"file:///a%20b/%2Ecircleci/%C3%A9": "/a b/.circleci/é",
		"file:/a":                          "/a",
		"FILE://localhost/a":               "/a",
		"file:///c#/a+b%3F%25":             "/c#/a+b?%",
		"file:///c%3A/a":                   "C:/a",
		"file:///C:%5Ca%5Cb":               "C:/a/b",
		`file://c:\a`:                      "C:/a",
		"file://host/share/a":              "//host/share/a",
		"file:///%zz":                      "",
		"untitled:/a":                      "",
		"file:a":                           "",
	} {
		got, err := Path(uri)
		if filepath.ToSlash(got) != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", uri, got, err, want)
		}
		if again, _ := Path(URI(got)); err == nil && again != got {
			t.Errorf("%s came back from %s as %s", got, URI(got), again)
		}
	}
}
