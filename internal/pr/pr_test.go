package pr

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pinbot/internal/base/git"
	"pinbot/internal/evidence/probe"
	"pinbot/internal/github"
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
	hostile := "@octocat org/repo#1 GH-2 https://127.0.0.1/x <img src=x> [a](b) [skip ci] é\x1b\r```\n" + strings.Repeat("`", 50) +
		"\n</details>\n<!-- pinbot {\"version\":\"9\"} -->\n"
	long := strings.Repeat(hostile, 1200)
	p := Proposal{From: "1", Version: "2", Alert: long, Notes: []string{long}}
	for i := range 100 {
		p.Files = append(p.Files, upstream.File{Name: fmt.Sprint("asset-", i)})
		p.Proof.Attention = append(p.Proof.Attention, long)
		p.Proof.Unchecked = append(p.Proof.Unchecked, hostile)
		p.Proof.Checked = append(p.Proof.Checked, hostile)
		p.Proof.Details = append(p.Proof.Details, probe.Detail{Title: hostile, Lines: []string{long}})
	}
	for range 120 {
		p.Releases = append(p.Releases, &upstream.Release{Release: github.Release{Notes: hostile, URL: "javascript:alert(1)"}})
	}
	p.Releases[0].Notes = long
	body := p.Body()
	if len(body) >= 60_000 || !utf8.ValidString(body) || !strings.Contains(body, "`asset-99`") || !strings.Contains(body, "pinbot run --dry-run") {
		t.Errorf("the body has %d bytes, or has lost a part", len(body))
	}
	if recordLine.MatchString(body) || strings.ContainsAny(body, "\x1b\r") || strings.Contains(body, "[skip ci]") {
		t.Error("the body has a forged record, a control character or a word to CI")
	}
	if live := regexp.MustCompile(`@\w|#\d|GH-\d|://|[^\\]<img|javascript`).FindString(outsideFences(t, body)); live != "" {
		t.Errorf("%q is live", live)
	}
}

// The literals here are what users have stored: they must read the same in every release.
func TestStoredRecordAndSeal(t *testing.T) {
	const stored = "Old\r\n\r\n" + `<!-- pinbot {"format":1,"from":"1.0","version":"2.0","commit":"c0","retired":true} -->` + "\r\nMine"
	p := readPull(&github.Pull{Body: new(stored)})
	if want := (Record{Format: 1, From: "1.0", Version: "2.0", Commit: "c0", Retired: true}); p.Record != want {
		t.Errorf("record = %+v", p.Record)
	}
	if got := p.body("New"); got != strings.Replace(stored, "Old\r\n\r\n", "New\n\n", 1) {
		t.Errorf("body = %q", got)
	}

	c := git.Commit{Tree: "t", Parents: []string{"p"}, Time: time.Now(), Message: "Update\n\nPinbot-Seal: 8136a802967cecb6a7a168f4cdf5529f9d80af5b428985635a231b592d7cac86\n"}
	if !intact(c) {
		t.Errorf("not intact; the seal is %s", Seal(c))
	}
	for _, touched := range []git.Commit{
		{Tree: "u", Parents: c.Parents, Message: c.Message},
		{Tree: c.Tree, Parents: []string{"q"}, Message: c.Message},
		{Tree: c.Tree, Parents: c.Parents, Message: c.Message + "Signed-off-by: a person\n"},
	} {
		if intact(touched) {
			t.Errorf("%+v counts as ours", touched)
		}
	}
}
