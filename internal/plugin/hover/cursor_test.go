package hover

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"
)

// agree checks, at every byte of a valid ASCII text, that the cursor finds the keys that a real
// parser finds, at the same paths, and no others.
func agree(t rapid.TB, text string) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil {
		t.Skip(err)
	}
	lines := strings.SplitAfter(text, "\n")
	want := map[int]string{}
	var walk func(n *yaml.Node, path string)
	walk = func(n *yaml.Node, path string) {
		for i, child := range n.Content {
			switch {
			case n.Kind == yaml.SequenceNode:
				walk(child, fmt.Sprintf("%s[%d]", path, i))
			case n.Kind == yaml.DocumentNode:
				walk(child, path)
			case i%2 == 0:
				want[len(strings.Join(lines[:child.Line-1], ""))+child.Column-1] = path + "." + child.Value
				walk(n.Content[i+1], path+"."+child.Value)
			}
		}
	}
	walk(&doc, "")
	for offset := range len(text) {
		var got string
		if key := keyAt(text, offset); key != nil && key.start == offset && !key.bare {
			got = pathOf(key)
		}
		if got != want[offset] {
			t.Fatalf("at byte %d of\n%s\ngot %q, want %q", offset, text, got, want[offset])
		}
	}
}

func pathOf(m *member) string {
	switch {
	case m.parent == nil:
		return ""
	case m.item:
		return fmt.Sprintf("%s[%d]", pathOf(m.parent), m.index)
	}
	return pathOf(m.parent) + "." + m.name
}

func TestCursorAgreesWithParser(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		seed.Set("1")
	}
	pieces := []string{"a", "b c", ": ", " #", "- ", "'", `"`, `\`, "[", "}", ",", "&", "*", "|", "<< x >>", "---", " "}
	rapid.Check(t, func(t *rapid.T) {
		scalar := func(pieces []string, styles ...yaml.Style) *yaml.Node {
			styles = append(styles, 0, yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle)
			return &yaml.Node{
				Kind:  yaml.ScalarNode,
				Value: strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "text"), ""),
				Style: rapid.SampledFrom(styles).Draw(t, "style"),
			}
		}
		var draw func(depth int) *yaml.Node
		draw = func(depth int) *yaml.Node {
			kind := rapid.SampledFrom([]yaml.Kind{yaml.MappingNode, yaml.SequenceNode, yaml.ScalarNode}).Draw(t, "kind")
			if kind == yaml.ScalarNode || depth == 4 {
				return scalar(append(pieces, "\n", "\nk: v\n"), yaml.LiteralStyle, yaml.FoldedStyle)
			}
			n := &yaml.Node{Kind: kind, Style: rapid.SampledFrom([]yaml.Style{0, 0, yaml.FlowStyle}).Draw(t, "style")}
			n.Anchor = rapid.SampledFrom([]string{"", "", "x"}).Draw(t, "anchor")
			for range rapid.IntRange(0, 3).Draw(t, "members") {
				if kind == yaml.MappingNode {
					n.Content = append(n.Content, scalar(pieces))
				}
				n.Content = append(n.Content, draw(depth+1))
			}
			return n
		}
		text, err := yaml.Dump(draw(0),
			yaml.WithIndent(rapid.IntRange(2, 5).Draw(t, "indent")),
			yaml.WithCompactSeqIndent(rapid.Bool().Draw(t, "compact")),
			yaml.WithLineWidth(rapid.IntRange(10, 80).Draw(t, "width")))
		if err != nil {
			t.Fatal(err)
		}
		agree(t, string(text))
	})
}
