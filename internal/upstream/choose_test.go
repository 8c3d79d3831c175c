package upstream

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/upstream/version"
)

var now = time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)

// listing reads a history, oldest first, in which the last release is the latest unless another is marked.
// A word is a tag with marks: =pinned, :pre, :latest, :incomplete, :other for another product's assets, and :DAYS old.
func listing(t *testing.T, keys, history string) *Listing {
	c, err := config.Parse([]byte("targets: {tool: {upstream: a/b, assets: ['tool-{version}.tgz'], " +
		"pins: [{lock: l}], " + keys + "}}"))
	if err != nil {
		t.Fatal(err)
	}
	l := &Listing{Target: c.Targets[0]}
	words := strings.Fields(history)
	var releases []Release
	marked := ""
	for i, word := range words {
		marks := strings.Split(word, ":")
		r := Release{Tag: strings.TrimPrefix(marks[0], "="), Published: now.AddDate(0, 0, 3*(i-len(words)))}
		_, v := version.Split(r.Tag)
		r.Assets = []Asset{{Name: fmt.Sprintf("tool-%s.tgz", v)}}
		if v.IsZero() {
			r.Assets[0].Name = "tool-0.tgz"
		}
		if r.Tag != marks[0] {
			l.Pin = v
		}
		for _, mark := range marks[1:] {
			switch days, err := strconv.Atoi(mark); {
			case err == nil:
				r.Published = now.AddDate(0, 0, -days)
			case mark == "pre":
				r.Prerelease = true
			case mark == "latest":
				marked = r.Tag
			case mark == "incomplete":
				r.Assets = nil
			case mark == "other":
				r.Assets[0].Name = "tool-api-1.0.tgz"
			}
		}
		if !r.Prerelease {
			l.Latest = r.Tag
		}
		releases = append(releases, r)
	}
	if marked != "" {
		l.Latest = marked
	}
	l.Add(releases...)
	return l
}

func nobody(*Release) bool { return false }

func TestChoose(t *testing.T) {
	for _, c := range []struct{ keys, history, want string }{
		// Order.
		{"", "=v1.9.0 v1.10.0 v1.9.1", "take v1.10.0"},
		{"", "=3.5 3.5a", "take 3.5a"},
		{"tag: 'r{version}'", "=r13 r13b r14", "take r14"},
		{"", "=1.0 1.0.post1", "take 1.0.post1"},
		{"", "=0.24.1 0.24.1-1", "take 0.24.1-1"},
		{"", "=v4.1.0 v4.1.1-0:pre", ""},
		{"", "=v4.1.1-0:pre v4.1.1-1:pre v4.1.1", "take v4.1.1"},
		{"", "=v4.1.0 v4.1.1-0 v4.1.1", "take v4.1.1, skip v4.1.1-0"},
		{"", "=1.0 1.1 v1.1:incomplete", "take 1.1"},

		// Prereleases.
		{"", "=v1.0 v1.1-rc1 v1.2:pre", "skip v1.1-rc1"},
		{"", "=v0.1-beta.5:pre v0.2-beta.1:pre v0.3-nightly.1:pre", "take v0.2-beta.1"},
		{"", "=v1.0-rc1:pre v1.0 v1.1-rc1:pre", "take v1.0"},
		{"", "v0.1:pre =v0.2:pre v0.3:pre", "take v0.3"},

		// Majors.
		{"", "=1.2.0 3.0.0 2.0.0 1.2.1", "take 1.2.1, then 2.0.0"},
		{"", "3.0.0 =1.2.1", "take 3.0.0"},
		{"", "=0.9 0.10 0.11", "take 0.11"},
		{"", "=2026.11.1 2026.12.1 2027.1.0", "take 2027.1.0"},
		{"", "=24.04 24.10.1 25.04", "take 24.10.1, then 25.04"},
		{"", "=26.3 27.0:1", "take 27.0"},
		{"tag: 'b{version}'", "=b98 b99 b100", "take b100"},
		{"", "=1.0 2.0 1.1:incomplete:0", "await 1.1, then 2.0"},
		{"", "=1.0 2.0 1.1:incomplete", "take 2.0, await 1.1, overdue"},

		// Good reasons to pass a release over.
		{"versions: '<2'", "=1.0 2.0", "skip 2.0"},
		{"ignore: ['*-hotfix.*', '1.1']", "=v1.0 v1.0-hotfix.1 v1.1", "skip v1.1, skip v1.0-hotfix.1"},
		{"", "=v1.0 nightly latest build-2027-nightly", "skip build-2027-nightly, skip latest, skip nightly"},
		{"", "=v1.2.0 v1", "skip v1"},
		{"", "=2.1.0 1.9.1", "skip 1.9.1"},
		{"", "18.19.0 =22.1.0 18.20.0", "skip 18.20.0"},
		{"", "=1.3.0:latest 1.2.0", "skip 1.2.0"},
		{"", "13.0.2 =0.36.0", "skip 13.0.2"},
		{"", "1.0.0:400 =0.36.0", "skip 1.0.0"},
		{"", "1.0.0:400:latest =0.36.0", "take 1.0.0"},
		{"", "2023.11.2 2.0.1 =2.1.0", "skip 2023.11.2"},
		{"tag: 'cli/v{version}'", "=cli/v5.0 api/v9.0:other", "skip api/v9.0"},
		{"", "=v1.0 v1.0-hotfix.1 v1.1", "take v1.1, skip v1.0-hotfix.1"},

		// No good reason.
		{"tag: 'tool-v{version}'", "=tool-v0.2 v0.3", "skip v0.3, unexplained"},
		{"tag: 'tool-v{version}'", "v0.3 =tool-v0.2.1", "skip v0.3, unexplained"},
		{"", "=v1.0 tool-v1.1", "skip tool-v1.1, unexplained"},
		{"", "=v1.0 tool-v1.1:0", "skip tool-v1.1"},
		{"", "=v1.0 tool-v1.1 tool-v1.2:0", "skip tool-v1.2, skip tool-v1.1, unexplained"},
		{"", "=v2023.11.2 v2.0.1", "skip v2.0.1, unexplained"},
		{"", "1.4.0:900 =5.3.0 1.0.0 1.0.1", "skip 1.0.1, skip 1.0.0, unexplained"},
		{"", "=1.50 1.6", "skip 1.6, unexplained"},
		{"", "=v9.3.4 v9.3.4-hotfix.1 nightly:pre", "skip v9.3.4-hotfix.1, unexplained"},
		{"", "=v1.0 bookworm", "skip bookworm, unexplained"},

		// No wait is endless.
		{"", "=1.0 1.1:incomplete:0", "await 1.1"},
		{"", "=1.0 1.1:incomplete 1.2:incomplete:0", "await 1.2, overdue"},
		{"", "=1.0 1.1:incomplete 1.2 1.3:incomplete:0", "take 1.2, await 1.3"},
		{"min_age: 72h", "=1.0 1.1:4 1.2:1", "take 1.1, await 1.2"},
		{"min_age: 72h", "=1.0 1.1:incomplete:3 1.2:1", "await 1.2"},
		{"min_age: 72h", "=1.0:9 1.1:incomplete:5 1.2:1", "await 1.2, overdue"},
	} {
		choice := listing(t, c.keys, c.history).Choose(now, nobody)
		var got []string
		for _, named := range []struct {
			verb string
			r    *Release
		}{{"take", choice.Take}, {"await", choice.Await}, {"then", choice.NextMajor}} {
			if named.r != nil {
				got = append(got, named.verb+" "+named.r.Tag)
			}
		}
		for _, skip := range choice.PassedOver {
			got = append(got, "skip "+skip.Tag)
		}
		if choice.Overdue != nil {
			got = append(got, "overdue")
		}
		if choice.Unexplained != nil {
			got = append(got, "unexplained")
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s %s\ngot  %s\nwant %s", c.keys, c.history, strings.Join(got, ", "), c.want)
		}
	}
}

// The lines that a failure prints must do what it says.
func TestTheHintsWork(t *testing.T) {
	for _, c := range []struct{ keys, history, follow string }{
		{"tag: 'tool-v{version}'", "=tool-v0.2 v0.3 v0.4", "v0.4"},
		{"", "=v1.0 tool/v1.1", "tool/v1.1"},
		{"", "=v9.3.4 v9.3.4-hotfix.1 v9.3.4-hotfix.2", "v9.3.4-hotfix.2"},
		{"", "=v2023.11.2 v2.0.1 v2.1.0", ""},
	} {
		text := hint.Text(listing(t, c.keys, c.history).Choose(now, nobody).Unexplained)
		line := func(key string) string {
			_, rest, _ := strings.Cut(text, "\n    "+key)
			value, _, _ := strings.Cut(rest, "\n")
			return key + value
		}
		ignoring := listing(t, strings.TrimPrefix(c.keys+", "+line("ignore:"), ", "), c.history+" ").Choose(now, nobody)
		if ignoring.Unexplained != nil || ignoring.Take != nil {
			t.Errorf("%s\ngives %+v", text, ignoring)
		}
		if c.follow == "" {
			continue
		}
		l := listing(t, line("tag:"), c.history)
		following := l.Choose(now, nobody)
		if following.Take == nil || following.Take.Tag != c.follow || l.Pinned() == nil {
			t.Errorf("%s\ngives %+v", text, following)
		}
	}
}
