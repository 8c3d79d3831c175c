package pins

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"pinbot/internal/config"
)

func TestOtherSpellingsAndHashes(t *testing.T) {
	for _, c := range []struct {
		target         config.Target
		text, from, to string
	}{
		{target("a", "V={version}", "S={sha512}", "I={sri}"), "V=<v> S=<0.512> I=<0.sri512>", "1.0", "1.1"},
		{target("a", "V={version}", "/{version:1.2}/b_{version:1_2_3}."), "V=<v> /<1.2>/b_<1_2_3>.zip", "1.9.3",
			"1.10.0"},
		{target("a", "b_{version:1_2_3}.zip", "lua{version:12}"), "b_<1_2_3>.zip lua<12>", "5.4.6", "5.5.0-rc1"},
		{target("a_{version:1.2.3_4}.tgz", "/{tag}/{asset}"), "/v<1.2.3%2B4>/a_<1.2.3_4>.tgz", "21.0.4+7", "21.0.5+11"},
		{target("a-{version}-*.bin", "{asset} {sha256}"), "a-<v>-<stamp>.bin <0.hex>", "1.9", "1.10"},
		{target("a-* b-*", "V={version} B={stamp}"), "V=<v> B=<stamp>", "1.9", "1.10"},
		{
			target("https://h/{version}/a.zip https://h/{version}/b.zip", "{sha256} {asset}", "V={version}"),
			"V=<v>\n<0.hex>  a.zip\n<1.hex> https://h/<v>/b.zip", "1.9", "1.10",
		},
	} {
		moves(t, c.target, c.text, c.from, c.to)
	}
}

func TestSpellingsMustAgree(t *testing.T) {
	_, err := Read(target("a", "V={version}", "S={version:1.2}"), memory{"file": "V=1.2.3 S=1.3"})
	if err == nil || !strings.Contains(err.Error(), "disagree") {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatIsNamedAfterTheVersionIsRenamed(t *testing.T) {
	c := target("a", "V={version}")
	const name = "sums/a-{version}.txt"
	c.Pins = append(c.Pins,
		config.Pin{File: config.Text{Value: name}, Template: name, Patterns: []config.Text{{Value: "{sha256}"}}})
	_, old := release(c, "1.0")
	next, want := release(c, "1.1")
	files := memory{"file": "V=1.0", "sums/a-1.0.txt": old("<0.hex>")}
	err := Write(c, files, next)
	if err != nil || !maps.Equal(files, memory{"file": "V=1.1", "sums/a-1.1.txt": want("<0.hex>")}) {
		t.Errorf("got %v, %v", files, err)
	}
	c.Pins = c.Pins[1:]
	if _, err := Read(c, files); err == nil || !strings.Contains(err.Error(), "named after") {
		t.Errorf("with no other pin: %v", err)
	}
}

// Searching only around a literal finds what searching the whole file does.
func TestSearchMissesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "b=", " ", "\n\t", "1.2", "v3", "c d", "a b=1.2 c", strings.Repeat("x", 5000)}
	for _, text := range []string{"a b={version}", "{version} c d", "b={version} {asset} a", "{asset}{version}"} {
		p, _ := compile(text, config.Target{Assets: []string{"c d"}})
		for range 200 {
			var data []byte
			for range random.IntN(40) {
				data = fmt.Append(data, pieces[random.IntN(len(pieces))])
			}
			if got, want := p.search(data), p.re.FindAllSubmatchIndex(data, -1); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s in %q: got %v, want %v", text, data, got, want)
			}
		}
	}
}
