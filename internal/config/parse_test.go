package config

import (
	"errors"
	"strings"
	"testing"
	"time"

	"pinbot/internal/base/hint"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const minimal = `targets:
  tool: &tool
    upstream: acme/tool
    assets: [tool]
    pins:
      - file: install.sh
        patterns: ['VERSION="{version}"']
`

func TestDefaultsAndMerges(t *testing.T) {
	c, err := Parse([]byte(minimal + "  other:\n    <<: *tool\n    upstream: acme/other\n    min_age: 72h\n"))
	if err != nil {
		t.Fatal(err)
	}
	want := Target{
		Name: "other", Upstream: Upstream{Repo: "acme/other"}, Assets: []string{"tool"},
		MinAge: 72 * time.Hour, Patience: 24 * time.Hour, Timeout: 30 * time.Minute,
		Pins: []Pin{{File: Text{"install.sh", 6}, Patterns: []Text{{`VERSION="{version}"`, 7}}}},
		Line: 8, AssetsLine: 4,
	}
	if diff := cmp.Diff(want, c.Targets[1]); diff != "" {
		t.Error(diff)
	}
}

func TestAsEditorsSaveIt(t *testing.T) {
	want, _ := Parse([]byte(minimal))
	crlf := strings.ReplaceAll(minimal, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for _, text := range []string{
		"\uFEFF" + crlf, wide, minimal + "---\n", strings.Replace(minimal, "install", `.\install`, 1),
	} {
		got, err := Parse([]byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestMistakesHaveALineAndAHint(t *testing.T) {
	replace := func(old, with string) string { return strings.Replace(minimal, old, with, 1) }
	for text, want := range map[string]string{
		"":                                     "1: no targets",
		replace("upstream", "Upstream"):        `3: unknown key "Upstream"`,
		replace("[tool]", "tool"):              "4: wrong type",
		replace("[tool]", "[{version}]"):       "4: wrong type",
		replace("[tool]", "[../tool]"):         `4: "../tool" is not an asset`,
		replace("[tool]", "[a, a]"):            "4: an asset is listed twice",
		replace("acme/", "http://x/acme/"):     "3: \"http://x/acme/tool\" is not a repository",
		replace("acme/tool", "acme/.."):        "3: \"acme/..\" is not a repository",
		replace("    assets", "\tassets"):      "4: ",
		replace("install", "../install"):       "6: ../install.sh leaves",
		replace("install", "/install"):         "6: /install.sh leaves",
		replace("file:", "lock:"):              "6: not a whole pin",
		replace("  tool:", "  a/../b:"):        `2: "a/../b" cannot name`,
		minimal + "      - lock: install.sh\n": "8: install.sh is used twice",
		minimal + "        asset: other\n":     "6: other is not one of the assets",
		minimal + "    assets: [b]\n":          `8: "assets" is given twice`,
		minimal + "    min_age: 3\n":           `8: "3" is not a duration`,
		minimal + "    versions: newest\n":     `8: "newest" is not a version constraint`,
		minimal + "    tag: v1\n":              "8: tag must hold",
		minimal + "    test:\n":                "8: wrong type",
		minimal + "    hover: {schema: a}\n":   "8: hover is incomplete",
		minimal + "---\n" + minimal:            "9: a second YAML document",
	} {
		_, err := Parse([]byte(text))
		_, ok := errors.AsType[*Error](err)
		if !ok || !strings.HasPrefix(err.Error(), "pinbot.yml:"+want) || !strings.Contains(hint.Text(err), "\nhint: ") {
			t.Errorf("got %v\nwant %s\nfor\n%s", err, want, text)
		}
	}
}

func TestUpstream(t *testing.T) {
	for text, want := range map[string]Upstream{
		"acme/tool":                             {Site: "", Repo: "acme/tool"},
		"https://github.com/acme/tool.git":      {Site: "https://github.com", Repo: "acme/tool"},
		"https://git.example/gitea/acme/tool/":  {Site: "https://git.example/gitea", Repo: "acme/tool"},
		"http://127.0.0.1:3000/acme/tool":       {Site: "http://127.0.0.1:3000", Repo: "acme/tool"},
		"https://github.com/acme/tool/releases": {},
		"https://secret@git.example/acme/tool":  {},
		"github.com/acme/tool":                  {},
	} {
		if got, ok := ParseUpstream(text); ok != (want != Upstream{}) || ok && got != want {
			t.Errorf("%s: got %v, %t", text, got, ok)
		}
	}
}

func TestAMergeOfItselfEnds(t *testing.T) {
	if _, err := Parse([]byte("targets: &a {<<: [*a, *a]}")); err == nil {
		t.Error("no error")
	}
}
