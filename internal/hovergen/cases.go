package hovergen

import "slices"

// A choice supposes that a mapping's key has a value, as in "type: lock". The empty value is
// one that the schema does not list. The zero choice supposes nothing.
type choice struct {
	key, value string
}

// cases returns a step for each value of the key that tells p's branches apart, if there is
// such a key and the branches give another key more than one meaning.
func (g *graph) cases(p *place, all []*subschema, members []step) (steps []step) {
	if !slices.ContainsFunc(members, func(s step) bool { return len(s.to.schemas) > 1 }) {
		return nil
	}
	var conditions []*subschema
	for _, s := range all {
		conditions = append(conditions, s.If)
	}
	votes, values := map[string]int{}, map[string][]string{}
	vote := func(list []*subschema, weight int) {
		for _, s := range list {
			for _, name := range sorted(s.Properties) {
				if listed := g.listed(s, name); listed != nil {
					votes[name] += weight
					values[name] = append(values[name], listed...)
				}
			}
		}
	}
	vote(all, 1)
	vote(g.reach(conditions, certain), 2)
	var key string
	for _, name := range sorted(votes) {
		if votes[name] > max(1, votes[key]) {
			key = name
		}
	}
	if key == "" || !slices.ContainsFunc(members, func(s step) bool { return len(s.to.schemas) > 1 && s.name != key }) {
		return nil
	}
	for _, value := range distinct(append(values[key], "")) {
		steps = append(steps, step{label{switchCase, value}, &place{schemas: p.schemas, choice: choice{key, value}}})
	}
	return steps
}

// listed returns the values to which s limits a key, or nil.
func (g *graph) listed(s *subschema, key string) (values []string) {
	for _, sub := range g.reach([]*subschema{s.Properties[key]}, certain) {
		for _, v := range g.allowed(sub) {
			g.work++
			values = append(values, v.text)
		}
	}
	return values
}

// open is [possible] without the branches that c rules out.
func (g *graph) open(s *subschema, c choice) []*subschema {
	if c.key == "" {
		return possible(s)
	}
	refuses := func(s *subschema) bool {
		return g.holds(s, func(s *subschema) bool {
			listed := g.listed(s, c.key)
			return listed != nil && !slices.Contains(listed, c.value)
		})
	}
	narrow := *s
	narrow.OneOf = slices.DeleteFunc(slices.Clone(s.OneOf), refuses)
	narrow.AnyOf = slices.DeleteFunc(slices.Clone(s.AnyOf), refuses)
	if refuses(s.If) {
		narrow.Then = nil
	} else if s.If != nil && g.testsOnly(s.If, c.key) {
		narrow.Else = nil
	}
	return possible(&narrow)
}

// testsOnly reports whether a condition is about the value of key and nothing else.
func (g *graph) testsOnly(condition *subschema, key string) bool {
	harmless := []string{"properties", "required", "type", "description", "markdownDescription", "$comment"}
	for keyword := range g.source(condition).all {
		if !slices.Contains(harmless, keyword) {
			return false
		}
	}
	requiresOther := slices.ContainsFunc(condition.Required, func(name string) bool { return name != key })
	return len(condition.Properties) == 1 && g.listed(condition, key) != nil && !requiresOther
}
