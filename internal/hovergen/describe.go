package hovergen

import (
	"slices"
	"strings"

	"pinbot/internal/plugin/hover"
)

// A requirement says that a mapping needs a key.
type requirement struct {
	by     *subschema
	always bool // and not just in some branches
}

// describe gathers what the subschemas that apply at p say about it.
func (g *graph) describe(p *place, all []*subschema) {
	p.text, p.textFrom = g.nearestText(p.schemas, possible)
	p.required = g.requirements(p, all)
	switch p.kind {
	case namedKey:
		p.entry = g.facts(p, all)
		p.entry.Doc = p.text
	case patternKey, otherKey:
		// The user chose this name. A branch's text is about one form of its value, not about it.
		if doc, _ := g.nearestText(p.schemas, certain); doc != "" {
			p.entry = g.facts(p, all)
			p.entry.Doc = doc
		}
	case tupleItem, otherItem:
		p.entry.Type = g.facts(p, all).Type
	}
}

// nearestText joins the descriptions that no nearer one hides, and says where the first is.
func (g *graph) nearestText(from []*subschema, next func(*subschema) []*subschema) (text string, first *subschema) {
	var texts []string
	g.reach(from, func(s *subschema) []*subschema {
		text := g.text(s)
		if text == "" {
			return next(s)
		}
		if values := g.values(s); len(values) == 1 && !slices.Contains(from, s) {
			text = hover.Code(values[0]) + ": " + text
		}
		texts = append(texts, text)
		if first == nil {
			first = s
		}
		g.spend(text)
		return nil
	})
	return strings.Join(distinct(texts), "\n\n"), first
}

// facts returns the type, the default and the allowed values.
func (g *graph) facts(p *place, all []*subschema) (e hover.Entry) {
	var types, defaults []string
	for _, s := range all {
		types = append(types, s.Types...)
		if len(s.Types) == 0 {
			for _, v := range g.allowed(s) {
				types = append(types, v.typeName())
			}
		}
		if v := g.source(s).get("default"); v != nil {
			defaults = append(defaults, literal(v))
			g.spend(defaults[len(defaults)-1])
		}
		e.Values = append(e.Values, g.values(s)...)
	}
	e.Type, e.Values = strings.Join(distinct(types), " or "), distinct(e.Values)
	// A default beside a $ref overrides the one behind it. Branches that disagree give none.
	hasOwn := len(p.schemas) == 1 && g.source(p.schemas[0]).get("default") != nil
	if hasOwn || len(distinct(slices.Clone(defaults))) == 1 {
		e.Default = defaults[0]
	}
	e.Open = len(e.Values) > 0 && slices.ContainsFunc(p.schemas, func(s *subschema) bool {
		return !g.holds(s, func(s *subschema) bool { return s.Enum != nil || s.Constant != nil })
	})
	return e
}

func (g *graph) requirements(p *place, all []*subschema) map[string]requirement {
	var required map[string]requirement
	for _, by := range all {
		for _, name := range by.Required {
			if _, ok := required[name]; ok {
				continue
			}
			if required == nil {
				required = map[string]requirement{}
			}
			needs := func(s *subschema) bool {
				isNoMapping := len(s.Types) > 0 && !slices.Contains(s.Types, "object")
				return s == by || slices.Contains(s.Required, name) || isNoMapping
			}
			optional := slices.ContainsFunc(p.schemas, func(s *subschema) bool { return !g.holds(s, needs) })
			required[name] = requirement{by, !optional}
		}
	}
	return required
}
