package version

import (
	"cmp"
	"testing"

	"github.com/Masterminds/semver/v3"
)

func TestOrder(t *testing.T) {
	ascending := []string{
		"", "0.1.6", "0.1.6.1", "0.9", "0.10.0-alpha", "0.10.0-pre.2", "0.10.0-pre.10", "0.10.0-RC1", "0.10.0",
		"0.10.0+k3s2", "0.10.0+k3s10", "0.24.1", "0.24.1-1", "0.24.1.post2", "0.24.1.1",
		"3.5", "3.5a", "3.5b", "3.5za", "3.6", "7.1.1-9", "7.1.1-47", "8_5_0", "9.9p1", "9.9p2", "13", "13b", "14",
		"2025.08.07", "2025.10.01", "2026-01-05",
		"2026-01-05T09-00-00Z", "2026-01-05T21-44-30Z",
		"99999999999999999999999",
	}
	for i, a := range ascending {
		v, _ := Parse(a)
		if v.String() != a {
			t.Errorf("Parse(%q) is spelled %q", a, v)
		}
		for j, b := range ascending {
			if w, _ := Parse(b); v.Compare(w) != cmp.Compare(i, j) {
				t.Errorf("%q.Compare(%q) = %d", a, b, v.Compare(w))
			}
		}
	}
}

func TestRead(t *testing.T) {
	for _, c := range []struct{ form, tag, want string }{
		{"", "v1.2.3", "1.2.3"},
		{"", "jq-1.7.1", ""},
		{"", `1.2.3";$(id)`, ""},
		{"", "1.2.3\n", ""},
		{"jq-{version}", "jq-1.7.1", "1.7.1"},
		{"tool/v{version}", "other/v1.0", ""},
		{"{version}-lts", "4.2-lts", "4.2"},
		{"r{version}", "r13b", "13b"},
		{"", "v1.9.1-fork3", ""},
		{"v{version}-fork{n}", "v1.9.1-fork3", "1.9.1-fork3"},
		{"v{version}-fork{n}", "v1.9.1", ""},
	} {
		if got, _ := Only(c.form).Read(c.tag); got.String() != c.want {
			t.Errorf("Read(%q, %q) = %q, want %q", c.form, c.tag, got, c.want)
		}
	}
}

func TestSplit(t *testing.T) {
	for tag, want := range map[string]string{
		"v1.2.3":                       "v{version}",
		"k3s/v1.30.2+k3s1":             "k3s/v{version}",
		"v9.3.4-hotfix.1":              "v{version}-hotfix.{n}",
		"RELEASE.2023-05-04T21-44-30Z": "RELEASE.{version}",
		"4.2-lts":                      "{version}-lts",
		"nightly":                      "",
	} {
		form, v := Split(tag)
		if read, _ := (Forms{form}).Read(tag); form != want || read != v {
			t.Errorf("%s: got %q and %s, which reads back as %s", tag, form, v, read)
		}
	}
}

func TestFits(t *testing.T) {
	c, _ := semver.NewConstraint(">=0.1.6, <2025.9")
	for text, want := range map[string]bool{"0.1.6.1": true, "0.1": false, "2025.08.07": true, "2025-09-01": false} {
		if v, _ := Parse(text); v.Fits(c) != want {
			t.Errorf("%s fits: %t", text, !want)
		}
	}
}

func TestIn(t *testing.T) {
	v, _ := Parse("1.2.3")
	for output, want := range map[string]bool{
		"tool v1.2.3\n": true, "1.2.3": true, "it is 1.2.3.": true, "1.2.3-linux": true, "1.2.3+a1b2": true,
		"11.2.3": false, "1.2.30": false, "1.2.3.4": false, "0.1.2.3": false, "1.2.3-pre.1": false,
	} {
		if v.In(output) != want {
			t.Errorf("In(%q) = %t", output, !want)
		}
	}
}
