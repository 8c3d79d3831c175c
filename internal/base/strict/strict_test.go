package strict

import (
	"strings"
	"testing"
)

func TestAnErrorNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "the file is empty",
		"\uFEFF\r\n":                     "the file is empty",
		`{"size": 1`:                     "the file is cut short",
		"{\n<<<<<<< HEAD\n\"size\": 1}":  "line 2: invalid character '<'",
		"{\r\n\r\n\"size\": \"1\"\r\n}":  `line 3: "size" cannot be this string`,
		`{"sise": 1}`:                    `unknown field "sise"`,
		"{\n\"size\": 1\n}}":             "line 3: want one object",
		`{"size": 1} {"size": 2}` + "\n": "line 1: want one object",
	} {
		var file struct {
			Size int `json:"size"`
		}
		if err := Unmarshal([]byte(text), &file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Unmarshal(%q) = %v, want %q", text, err, want)
		}
	}
}
