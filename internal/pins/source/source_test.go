package source

import (
	"slices"
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		": ${V:=1.2}\n/$V/b-$(uname)-$ARCH":                     "/1.2/b-*-*",
		"A=x\nA=y\nV := v1.2\n/$(V)/b_$(V:v%=%)_$(A)":           "/v1.2/b_1.2_*",
		"variable \"v\" {\n  default = \"1.2\"\n}\n/${var.v}/b": "/1.2/b",
		"V=1.2\nV=${V:-9}\n/$V/b":                               "/1.2/b",
		"version: 1.2\n/${{ steps.a.outputs.version }}/b":       "/*/b",
		"tools += a-b=v1.2\ntools += a=v3\n/$(A-B_VERSION)/b":   "/v1.2/b",
		"pip install a=1.2\n/$(A_VERSION)/b":                    "/*/b",
	} {
		words := Parse("f", []byte(text)).Words(nil)
		w := words[len(words)-1]
		if got := w.Shape(func(i int) bool { return w.Reference(i) != "" }); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

// Whatever a file holds, each offset is true of its bytes, and the quick search misses no hash.
func FuzzParse(f *testing.F) {
	f.Add("\uFEFFV=1.2 # c\r\nurl: \"https://github.com/a/b/releases/download/v$V/b-\" + V + \".zip\"\n  - sha: " +
		strings.Repeat("ab", 32))
	f.Add("a=$b$b$b\nb=${c:-$c}$c\nc=$a$a$a\nurl=https://github.com/$a/$b/releases/download/$c/$a")
	f.Add("/* x */ <# y #> sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU= github.com/a/b/archive/{{ v | " +
		"default('1') }}.zip")
	f.Fuzz(func(t *testing.T, text string) {
		file := Parse("f", []byte(text))
		if len(file.Code) != len(text) {
			t.Fatalf("the code has %d bytes of %d", len(file.Code), len(text))
		}
		for _, w := range file.Words(nil) {
			for i := range len(w.Text) {
				if at := w.Origin(i); w.Text[i] != Gap[0] && text[at.At] != w.Text[i] || at.Line() < 1 {
					t.Errorf("%c is not at %d", w.Text[i], at.At)
				}
			}
		}
		sums := slices.Collect(Sums(text))
		for _, h := range file.Hashes {
			if h.Hex != "" && !slices.Contains(sums, h.Hex) {
				t.Errorf("Sums misses %s", h.Text)
			}
		}
	})
}
