package hovergen

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"pinbot/internal/plugin/hover"
)

// A place is where a path through a document leads. Paths at which the same subschemas apply
// lead to the same place, so a recursive schema has only so many.
type place struct {
	schemas []*subschema
	kind    kind   // of the step that leads here
	path    string // the shortest
	tail    string // path from its last named key on
	choice  choice // for a case
	steps   []step
	next    map[label]*place // steps, by label

	entry    hover.Entry
	text     string // all that the schema says here, with nothing borrowed or held back
	textFrom *subschema
	required map[string]requirement
}

type kind int

const (
	namedKey kind = iota
	patternKey
	otherKey
	tupleItem
	otherItem
	switchCase
)

// A step leads from a mapping or a sequence to a member, or to one of its own cases.
type step struct {
	label
	to *place
}

type label struct {
	kind kind
	name string // the key, the pattern, the index or the case's value
}

// spell returns the step as it is written in a path.
func (s label) spell() string {
	switch s.kind {
	case namedKey:
		if s.name == "" || strings.ContainsAny(s.name, ".*/[(\" \t\r\n") {
			return "." + quote(s.name)
		}
		return "." + s.name
	case patternKey:
		return "./" + s.name + "/"
	case otherKey:
		return ".*"
	case switchCase:
		return "(" + quote(s.name) + ")"
	}
	return "[" + s.name + "]"
}

// placeWork is what a place costs, counted as for maxWork.
const placeWork = 20

// explore lists every place of the schema, nearest first.
func (g *graph) explore(top *subschema) ([]*place, error) {
	type id struct {
		schemas string
		kind    kind
		choice  choice
	}
	places := []*place{{schemas: []*subschema{top}}}
	known := map[id]*place{}
	for i := 0; i < len(places); i++ {
		p := places[i]
		all := g.reach(p.schemas, func(s *subschema) []*subschema { return g.open(s, p.choice) })
		g.describe(p, all)
		steps := g.members(all)
		if p.kind != switchCase {
			steps = append(steps, g.cases(p, all, steps)...)
		}
		p.next = make(map[label]*place, len(steps))
		for _, s := range steps {
			key := id{identity(s.to.schemas), s.kind, s.to.choice}
			if known[key] == nil {
				s.to.kind, s.to.path, s.to.tail = s.kind, p.path+s.spell(), s.spell()
				if s.kind != namedKey {
					s.to.tail = p.tail + s.to.tail
				}
				known[key] = s.to
				places = append(places, s.to)
				g.spend(s.to.path)
				g.work += placeWork
			}
			s.to = known[key]
			p.steps = append(p.steps, s)
			p.next[s.label] = s.to
		}
		if g.work > maxWork {
			return nil, errors.New("the schema's references multiply past the limit on work")
		}
	}
	return places, nil
}

// members returns a step to each member that one of the subschemas knows of, by kind and then
// in the schema's order.
func (g *graph) members(all []*subschema) []step {
	var steps []step
	index := map[label]*place{}
	add := func(l label, s *subschema) {
		g.work++
		if s == nil || forbidden(s) && l.kind != tupleItem && l.kind != patternKey {
			return
		}
		if index[l] == nil {
			index[l] = &place{}
			steps = append(steps, step{l, index[l]})
		}
		index[l].schemas = append(index[l].schemas, s)
	}
	for _, s := range all {
		for name := range g.source(s).get("properties").all {
			add(label{namedKey, name}, s.Properties[name])
		}
		patterns := map[string]*subschema{}
		for re, sub := range s.PatternProperties {
			patterns[re.String()] = sub
		}
		for pattern := range g.source(s).get("patternProperties").all {
			add(label{patternKey, cmp.Or(g.patterns[pattern], pattern)}, patterns[pattern])
		}
		add(label{kind: otherKey}, cmp.Or(asSchema(s.AdditionalProperties), s.UnevaluatedProperties))
		tuple, _ := s.Items.([]*subschema)
		for i, sub := range slices.Concat(tuple, s.PrefixItems) {
			add(label{tupleItem, strconv.Itoa(i)}, sub)
		}
		items := cmp.Or(asSchema(s.Items), s.Items2020, asSchema(s.AdditionalItems), s.UnevaluatedItems)
		add(label{kind: otherItem}, items)
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.kind, b.kind) })
	return steps
}

// keys returns the steps to named keys, which come first.
func (p *place) keys() []step {
	n, _ := slices.BinarySearchFunc(p.steps, patternKey, func(s step, k kind) int { return cmp.Compare(s.kind, k) })
	return p.steps[:n]
}
