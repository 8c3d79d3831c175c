package hover

import (
	"regexp"
	"slices"
	"strings"
)

// maxSteps bounds the search through aliases, which can form cycles and multiply.
const maxSteps = 2000

// At explains the key at a byte offset of a YAML text, and gives the key's byte range.
// The text need not be valid.
func (t *Table) At(text string, offset int) (markdown string, start, end int, ok bool) {
	key := keyAt(text, offset)
	if key == nil || key.merge {
		return "", 0, 0, false
	}
	s := search{table: t}
	e, _ := s.find(key.parent, []*member{key})
	markdown = e.markdown(key.name)
	if markdown == "" {
		return "", 0, 0, false
	}
	return markdown, key.start, key.end, true
}

type search struct {
	table *Table
	steps int
}

// find looks up the path that leads down from m, given from its lower end. What means nothing
// where it is written, such as a block of defaults, takes its meaning from where an alias puts it.
func (s *search) find(m *member, path []*member) (e Entry, ok bool) {
	s.steps++
	if s.steps > maxSteps {
		return Entry{}, false
	}
	if m.parent == nil {
		return s.table.follow(path)
	}
	e, ok = s.find(m.parent, append(path, m))
	for i := 0; !ok && i < len(m.aliases); i++ {
		e, ok = s.find(m.aliases[i], path)
	}
	return e, ok
}

// follow walks a path from the top of the document.
func (t *Table) follow(path []*member) (e Entry, ok bool) {
	e, above := Entry{Node: Top}, &member{}
	for _, m := range slices.Backward(path) {
		if m.merge || m.item && m.parent.merge {
			continue
		}
		node := t.node(e.Node, m.parent)
		switch {
		case m.item && m.index < len(node.Tuple):
			e, ok = node.Tuple[m.index], true
		case m.item:
			e, ok = node.Items, node.Items.Node != ""
		case m.bare && above.item && (strings.Contains(e.Type, "number") || strings.Contains(e.Type, "boolean")):
			ok = false // a list that takes any scalar holds data, not short forms of keys
		case m.bare && m == path[0]:
			e, ok = node.Keys[m.name]
		default:
			e, ok = node.key(m.name)
		}
		if !ok {
			return Entry{}, false
		}
		above = m
	}
	return e, true
}

// node returns the node of that name, or its case for what the mapping holds.
func (t *Table) node(name string, mapping *member) Node {
	node := t.Nodes[name]
	if node.Switch == "" {
		return node
	}
	for m := mapping.last; m != nil; m = m.previous {
		if m.name == node.Switch && m.value != "" {
			if name, ok := node.Cases[m.value]; ok {
				return t.Nodes[name]
			}
			if name, ok := node.Cases[""]; ok {
				return t.Nodes[name]
			}
		}
	}
	return node
}

func (n Node) key(name string) (Entry, bool) {
	if e, ok := n.Keys[name]; ok {
		return e, true
	}
	matches := func(pattern string) bool {
		ok, _ := regexp.MatchString(pattern, name) // a wrong pattern matches nothing
		return ok
	}
	for _, p := range n.Patterns {
		if matches(p.Match) && (p.Unless == "" || !matches(p.Unless)) {
			return p.Entry, true
		}
	}
	return n.Other, n.Other.Doc != "" || n.Other.Node != ""
}
