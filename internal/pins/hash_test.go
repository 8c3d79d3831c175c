package pins

import (
	"strings"
	"testing"
)

func TestSpellings(t *testing.T) {
	const empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855" // of no bytes
	for _, text := range []string{
		empty, strings.ToUpper(empty), "sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=",
		"0mdqa9w1p6cmli6976v4wi0sw9r4p5prkj7lzfd1877wk11c9c73",
	} {
		if Hex(text) != empty || spellLike(text, empty) != text {
			t.Errorf("%s reads as %s, and is written as %s", text, Hex(text), spellLike(text, empty))
		}
	}
	for _, text := range []string{
		"", empty[1:], "sha256-AAAA", strings.Repeat("z", 52), "0" + strings.Repeat("e", 51),
	} {
		if Hex(text) != "" {
			t.Errorf("%s reads as %s", text, Hex(text))
		}
	}
}
