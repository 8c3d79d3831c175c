package hovergen

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"pinbot/internal/plugin/hover"
)

// Table returns the bytes of hover.json.
func (s *Schema) Table() []byte {
	names := nodeNames(s.places)
	table := hover.Table{Format: hover.Format, Nodes: map[string]hover.Node{}}
	for _, p := range s.places {
		if _, done := table.Nodes[names[p]]; done || names[p] == "" {
			continue
		}
		node := hover.Node{Keys: map[string]hover.Entry{}, Cases: map[string]string{}}
		for _, step := range p.shown() {
			e := step.to.entry
			e.Node = names[step.to]
			switch step.kind {
			case namedKey:
				node.Keys[step.name] = e
			case patternKey:
				match, unless, exact := splitPattern(step.name)
				if !exact {
					e = hover.Entry{} // no text is better than text for keys that do not match
				}
				node.Patterns = append(node.Patterns, hover.Pattern{Match: match, Unless: unless, Entry: e})
			case otherKey:
				node.Other = e
			case tupleItem:
				node.Tuple = append(node.Tuple, e)
			case otherItem:
				node.Items = e
			case switchCase:
				node.Switch, node.Cases[step.name] = step.to.choice.key, e.Node
			}
		}
		table.Nodes[names[p]] = node
	}
	return table.Marshal()
}

// shown returns p's steps without those to names and items of which there is nothing to say.
func (p *place) shown() []step {
	return slices.DeleteFunc(slices.Clone(p.steps), func(s step) bool {
		return (s.kind == otherKey || s.kind == otherItem) && s.to.entry.Doc == "" && len(s.to.steps) == 0
	})
}

// maxRounds is how deep [nodeNames] compares places before it leaves them all apart.
const maxRounds = 50

// nodeNames names each place that has members by its shortest path, which a change elsewhere in
// the schema leaves alone. Places that read the same all the way down share the first one's name.
func nodeNames(places []*place) map[*place]string {
	entries := map[*place]string{}
	for _, p := range places {
		entries[p] = digest(fmt.Sprintf("%#v%q", p.entry, p.choice))
	}
	// Start from one class, and split classes until their members' steps agree.
	class := map[*place]int{}
	for round, count := 0, 0; ; round++ {
		next, first := make(map[*place]int, len(places)), map[string]int{}
		for i, p := range places {
			var b []byte
			for _, s := range p.shown() {
				b = append(append(b, s.spell()...), entries[s.to]...)
				b = binary.AppendUvarint(b, uint64(class[s.to]))
			}
			if _, ok := first[string(b)]; !ok || round >= maxRounds {
				first[string(b)] = i
			}
			next[p] = first[string(b)]
		}
		class = next
		if len(first) == count || round >= maxRounds {
			break
		}
		count = len(first)
	}
	names := map[*place]string{}
	for i, p := range places {
		if i == 0 || len(p.shown()) > 0 {
			names[p] = cmp.Or(strings.TrimPrefix(places[class[p]].path, "."), hover.Top)
		}
	}
	return names
}

// digest stands for a long text in a map's key.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return string(sum[:])
}
