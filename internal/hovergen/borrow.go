package hovergen

import (
	"slices"
	"strings"
)

// A name that more mappings than this describe is too common to mean the same elsewhere.
const maxLenders = 50

// borrow finds text for the keys that have none. Schemas repeat a mapping in several places and
// describe one copy, so a key takes the text of its namesake in such a copy, if all copies agree.
// Failing that, a list takes the first paragraph about its items.
func borrow(places []*place) {
	type loan struct{ name, text, tail, keys string }
	lenders, seen := map[string][]*place{}, map[loan]bool{}
	for _, p := range places {
		var names strings.Builder
		for _, key := range p.keys() {
			names.WriteString(key.spell())
		}
		keys := digest(names.String())
		for _, key := range p.keys() {
			l := loan{key.name, key.to.text, p.tail, keys}
			if l.text != "" && !seen[l] && p.kind != switchCase {
				seen[l] = true
				lenders[key.name] = append(lenders[key.name], p)
			}
		}
	}
	for _, p := range places {
		copies := map[*place]bool{}
		for _, key := range p.keys() {
			if key.to.entry.Doc != "" {
				continue
			}
			candidates := lenders[key.name]
			if len(candidates) > maxLenders {
				candidates = nil
			}
			var texts []string
			for _, lender := range candidates {
				if _, ok := copies[lender]; !ok {
					copies[lender] = p.repeats(lender)
				}
				namesake := lender.next[key.label]
				if copies[lender] && key.to.agrees(namesake) {
					texts = append(texts, namesake.text)
				}
			}
			texts = distinct(texts)
			if len(texts) == 1 {
				key.to.entry.Doc = texts[0]
			} else if items := key.to.next[label{kind: otherItem}]; items != nil && key.to.entry.Type == "array" {
				key.to.entry.Doc, _, _ = strings.Cut(items.text, "\n\n")
			}
		}
	}
}

// repeats reports whether the mapping p is a copy of q: it has nearly the same keys under the
// same name, or it extends a large q. Equal keys alone prove nothing, as with "from" and "to".
func (p *place) repeats(q *place) bool {
	ours, theirs, shared := len(p.keys()), len(q.keys()), 0
	if ours > 3*theirs || theirs > 2*ours {
		return false
	}
	for _, key := range q.keys() {
		if p.next[key.label] != nil {
			shared++
		}
	}
	if p.tail == q.tail {
		return shared >= 3 && 4*shared >= 3*max(ours, theirs)
	}
	return shared >= 6 && 5*shared >= 4*theirs && 2*ours >= 3*theirs
}

// agrees reports whether two keys take the same kind of value.
func (p *place) agrees(q *place) bool {
	a, b := p.entry, q.entry
	sameValues := a.Values == nil || b.Values == nil || slices.Equal(a.Values, b.Values)
	sameDefault := a.Default == "" || b.Default == "" || a.Default == b.Default
	return a.Type == b.Type && sameValues && sameDefault
}
