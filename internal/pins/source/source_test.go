package source

import (
	"slices"
	"strings"
	"testing"
)

func TestLinks(t *testing.T) {
	const site = "https://github.com/a/b/releases/download/"
	for text, want := range map[string]string{
		"curl " + site + "v1.2/b.zip?raw=1":                                "1.2  b.zip",
		site + "b-1.2/b.zip":                                               "1.2 b-{version} b.zip",
		site + "cli/v1.2/b.zip":                                            "1.2 cli/v{version} b.zip",
		site + "v1.2%2Bk3s1/b":                                             "1.2+k3s1  b",
		": ${V:=1.2}\n" + site + "$V/b-$(uname)-$ARCH":                     "1.2  b-*-*",
		"A=x\nA=y\nV := v1.2\n" + site + "$(V)/b_$(V:v%=%)_$(A)":           "1.2  b_1.2_*",
		"variable \"v\" {\n  default = \"1.2\"\n}\n" + site + "${var.v}/b": "1.2  b",
		"V=1.2\nV=${V:-9}\n" + site + "$V/b":                               "1.2  b",
		"version: 1.2\n" + site + "${{ steps.a.outputs.version }}/b":       "  b",
	} {
		links := Parse("f", []byte(text)).Links("", nil)
		if len(links) != 1 || links[0].Repo != "a/b" || links[0].Version+" "+links[0].Tag+" "+links[0].Asset != want {
			t.Errorf("%s: got %+v, want %s", text, links, want)
		}
	}
}

// Whatever a file holds, each offset is true of its bytes, and the quick search misses no hash.
func FuzzParse(f *testing.F) {
	f.Add("\uFEFFV=1.2 # c\r\nurl: \"https://github.com/a/b/releases/download/v$V/b-\" + V + \".zip\"\n  - sha: " + strings.Repeat("ab", 32))
	f.Add("a=$b$b$b\nb=${c:-$c}$c\nc=$a$a$a\nurl=https://github.com/$a/$b/releases/download/$c/$a")
	f.Add("/* x */ <# y #> sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU= github.com/a/b/archive/{{ v | default('1') }}.zip")
	f.Fuzz(func(t *testing.T, text string) {
		file := Parse("f", []byte(text))
		if len(file.Code) != len(text) {
			t.Fatalf("the code has %d bytes of %d", len(file.Code), len(text))
		}
		for _, l := range file.Links("", nil) {
			origins, _ := l.Origins(l.Version)
			for _, s := range origins {
				if !strings.HasPrefix(text[s.At:], l.Version) || s.Line() < 1 {
					t.Errorf("%s is not at %d", l.Version, s.At)
				}
			}
		}
		sums := slices.Collect(Sums(text))
		for _, h := range file.Hashes {
			if h.SHA256 != "" && !slices.Contains(sums, h.SHA256) {
				t.Errorf("Sums misses %s", h.Text)
			}
		}
	})
}
