package lock

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// format1 is what users have stored: it must open in every release.
var format1 = `{
  "format": 1,
  "upstream": "acme/tool",
  "version": "1.2.0",
  "tag": "v1.2.0",
  "assets": {
    "tool": {
      "url": "http://127.0.0.1/tool",
      "size": 3,
      "sha256": "` + strings.Repeat("ab", 32) + `"
    }
  }
}
`

func TestEverySpellingGivesTheSameLock(t *testing.T) {
	for _, text := range []string{
		format1,
		"\uFEFF" + strings.ReplaceAll(format1, "\n", "\r\n"),
		strings.ReplaceAll(format1, "abab", "ABAB"),
	} {
		l, err := Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(format1, string(l.Marshal())); diff != "" {
			t.Error(diff)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		`{"format": 2, "new": 1}`:             "newer pinbot",
		`{"name": "pkg", "version": "1.0.0"}`: "not a pinbot lock",
		format1 + "{}":                        "one object",
		strings.Replace(format1, "ab", "", 1): "64 hex digits",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) = %v, want %q", text, err, want)
		}
	}
}
