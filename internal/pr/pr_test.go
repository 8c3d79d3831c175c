package pr

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"pinbot/internal/base/git"
	"pinbot/internal/config"
	"pinbot/internal/evidence"
	"pinbot/internal/upstream"
)

// outsideFences returns what a forge would render as Markdown.
func outsideFences(t *testing.T, body string) string {
	var text, fence string
	for line := range strings.Lines(body) {
		run := regexp.MustCompile("^ {0,3}(```+)").FindStringSubmatch(line)
		switch {
		case run != nil && fence == "":
			fence = run[1]
		case run != nil && len(run[1]) >= len(fence):
			fence = ""
		case fence == "":
			text += line
		}
	}
	if fence != "" {
		t.Error("a fence is left open")
	}
	return text
}

func TestBodyKeepsOutsideTextAsTextAndFits(t *testing.T) {
	hostile := "@octocat org/repo#1 GH-2 https://127.0.0.1/x <img src=x> [a](b) [skip ci] é\x1b\r```\n" +
		strings.Repeat("`", 50) +
		"\n</details>\n<!-- pinbot {\"version\":\"9\"} -->\n"
	long := strings.Repeat(hostile, 1200)
	b := Bump{Target: config.Target{Name: "tool"}, From: "1", Version: "2"}
	for i := range 100 {
		b.Files = append(b.Files, upstream.File{Asset: upstream.Asset{Name: fmt.Sprint("asset-", i)}})
		b.Findings = append(b.Findings, evidence.Finding{Kind: evidence.Look, Text: long, Lines: []string{long}})
		b.Findings.Add(evidence.Unchecked, "%s", hostile)
		b.Findings.Add(evidence.Checked, "%s", hostile)
		b.Findings.AddDetail(hostile, []string{long})
	}
	for range 120 {
		b.Releases = append(b.Releases, &upstream.Release{Notes: hostile, URL: "javascript:alert(1)"})
	}
	b.Releases[0].Notes = long
	text := Proposal{Bumps: []Bump{b}, Generated: []string{long}}.Text()
	body := Body{Ours: text}.With(Notice{Cause: Changed, Detail: long, JobURL: "javascript:alert(1)"}).Ours
	if len(body) >= 60_000 || !utf8.ValidString(body) || !strings.Contains(body, "`asset-99`") ||
		!strings.Contains(body, "pinbot run --dry-run") {
		t.Errorf("the body has %d bytes, or has lost a part", len(body))
	}
	if recordLine.MatchString(body) || strings.ContainsAny(body, "\x1b\r") || strings.Contains(body, "[skip ci]") {
		t.Error("the body has a forged record, a control character or a word to CI")
	}
	live := regexp.MustCompile(`@\w|#\d|GH-\d|://|[^\\]<img|javascript`).FindString(outsideFences(t, body))
	if live != "" {
		t.Errorf("%q is live", live)
	}
}

func TestNotesDoNothingInACommitMessage(t *testing.T) {
	for _, active := range []string{
		"Fixes #12", "closes: acme/app#3", "Resolved https://127.0.0.1/acme/app/issues/4", "fix GH-5", "reopens !6",
		"[no ci]", "[skip actions]", "[Actions Skip]", "[ci skip]", "***NO_CI***", "@octocat", "#7",
		"Co-authored-by: A <a@example.com>", "skip-checks: true",
	} {
		if text := block(blockLimit, "markdown", "Notes\n"+active); strings.Contains(text, active) {
			t.Errorf("%q is still there", active)
		}
	}
	if text := block(blockLimit, "markdown", "Fixes [skip-ci]#1"); strings.Contains(text, "[skip-ci]") {
		t.Errorf("one directive hides another in %q", text)
	}
	const harmless = "Fixes a crash on C# files; write to help@example.com. See https://example.com/docs/1"
	if text := block(blockLimit, "markdown", harmless); !strings.Contains(text, harmless) {
		t.Errorf("got %q", text)
	}
}

func TestNotesAreRendered(t *testing.T) {
	const page = "https://github.com/acme/tool/releases/tag/v1"
	for text, want := range map[string]string{
		"# Title\n- **a** `b`": "<h4>Title</h4>\n<ul> <li><strong>a</strong> " +
			"<code>b</code></li>\n</ul>",
		"[a](../../docs?b=1&c)":                     `<p><a href="https://github.com/acme/tool/docs?b=1&amp;c">a</a></p>`,
		"[a](https://github.com/acme/tool/pull/12)": `<p><a href="https://redirect.github.com/acme/tool/pull/%312">a</a></p>`,
		"![a](https://example.com/a.png)":           `<p><a href="https://example.com/a.png">[image: a]</a></p>`,
		"[a](javascript:b) <script>c</script>":      "<p>a </p>",
		"</blockquote></details><details open><i>a": "<i>a</i>",
		"```\na\n\n</details>\n```":                 "<pre><code>a&#x0a;&#x0a;&lt;/details&gt;&#x0a;</code></pre>",
		"@<span>a</span> &#64;b [skip<!-- --> ci]":  "<p>@\u200ba @\u200bb [\u200bskip ci]</p>",
	} {
		if got := notes(1000, text, page); got != "<blockquote>\n"+want+"\n</blockquote>" {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

// Whatever the notes hold, they stay one block of harmless HTML.
func FuzzNotes(f *testing.F) {
	f.Add("# a\n\n- [b](c) ![d](e) @f #1\n\n```\n\n```\n|g|\n|-|\n|<pre>\n\n</details>|\nSigned-off-by: h\n" +
		"<table><td><img src=i>")
	f.Add("<!-- only a comment -->")
	f.Add("a" + strings.Repeat("`", 10))
	f.Add("[skip\nci] fixes\n#1 <a href='https://a/[skip-ci]/@b'>c</a>\n\nCo-authored-by: d")
	f.Fuzz(func(t *testing.T, text string) {
		got := notes(1000, text, "https://example.com/a")
		if strings.HasPrefix(got, "`") { // too deep to render
			return
		}
		live := regexp.MustCompile(`\n\s*\n|</?(details|img|script)|<!--`).FindString(got)
		if live != "" || escapeDirectives(got) != got {
			t.Errorf("%q is live in %q", live, got)
		}
	})
}

func TestANoticeTakesThePlaceOfTheVerdict(t *testing.T) {
	body := SplitBody("**Safe to merge.** All is well.\r\n\r\n### Pins\n\n<!-- pinbot {} -->\nMine", Record{})
	held, unsafe := Notice{Cause: Held}, Notice{Cause: Changed, Detail: "gone"}
	body = body.With(held).With(unsafe)
	text := body.String()
	if !strings.HasPrefix(text, "**Do not merge.**") || !strings.Contains(text, "### Pins") ||
		!strings.HasSuffix(text, "\nMine") {
		t.Errorf("a part is lost:\n%s", text)
	}
	if strings.Contains(text, "Safe to merge") || strings.Contains(text, "A person has changed") {
		t.Errorf("an earlier verdict is left:\n%s", text)
	}
	again := SplitBody(text, ReadRecord("tool", "", text, time.Time{}))
	if !again.Shows(unsafe) || again.Shows(held) {
		t.Errorf("read back as %+v", again.Record)
	}
}

// The literals here are what users have stored: they must read the same in every release.
func TestStoredRecordAndSeal(t *testing.T) {
	created := time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)
	for stored, want := range map[string]Record{
		`{"format":1,"from":"1.0","version":"2.0","commit":"c0","chosen":true,"retired":true}`: {
			Format: 1, Moves: []Move{{"tool", "1.0", "2.0", &Request{Newest: created}}}, Commit: "c0", Retired: true,
		},
		`{"format":2,"moves":[{"target":"a","from":"1","version":"2","request":{"highest":"3"}}],"base":"main",` +
			`"commit":"c0","verdict":"unsafe","notice":"changed"}`: {
			Format: 2, Moves: []Move{{"a", "1", "2", &Request{Highest: "3"}}},
			Base: "main", Commit: "c0", Verdict: evidence.Unsafe, Notice: Changed,
		},
	} {
		got := ReadRecord("tool", "A title", "Old\r\n\r\n<!-- pinbot "+stored+" -->\r\nMine", created)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}

	c := git.Commit{
		Tree: "t", Parents: []string{"p"}, Time: time.Now(),
		Message: "Update\n\nPinbot-Seal: 8136a802967cecb6a7a168f4cdf5529f9d80af5b428985635a231b592d7cac86\n",
	}
	if !Intact(c) {
		t.Errorf("not intact; the seal is %s", seal(c))
	}
	for _, touched := range []git.Commit{
		{Tree: "u", Parents: c.Parents, Message: c.Message},
		{Tree: c.Tree, Parents: []string{"q"}, Message: c.Message},
		{Tree: c.Tree, Parents: c.Parents, Message: c.Message + "Signed-off-by: a person\n"},
	} {
		if Intact(touched) {
			t.Errorf("%+v counts as ours", touched)
		}
	}
}
