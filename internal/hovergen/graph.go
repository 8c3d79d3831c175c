package hovergen

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// A subschema comes from jsonschema, which has resolved the references.
type subschema = jsonschema.Schema

// maxWork bounds the work on one schema, counted in subschemas visited and text produced.
// References let a small schema describe more places than there is memory for.
const maxWork = 5_000_000

// A graph answers questions about the subschemas that apply to one value.
type graph struct {
	root     *value
	sources  map[*subschema]*value
	patterns map[string]string // the originals of rewritten patterns
	work     int
}

func (g *graph) spend(text string) { g.work += 1 + len(text)/16 }

// source returns s as it was written: the compiled form drops what stands beside a $ref.
func (g *graph) source(s *subschema) *value {
	v, ok := g.sources[s]
	if ok {
		return v
	}
	if !strings.Contains(s.Location, "//json-schema.org/") { // a metaschema is not in our document
		_, pointer, _ := strings.Cut(s.Location, "#")
		v = g.root
		for _, step := range strings.Split(pointer, "/")[1:] {
			step, _ = url.PathUnescape(step) // jsonschema escaped it
			v = v.get(strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
		}
	}
	g.sources[s] = v
	return v
}

// text returns the description that s itself has.
func (g *graph) text(s *subschema) string {
	v := g.source(s)
	if text := trim(v.get("markdownDescription").str()); text != "" {
		return text
	}
	return trim(v.get("description").str())
}

// reach lists the given subschemas and all that next leads to, each once, depth first.
func (g *graph) reach(from []*subschema, next func(*subschema) []*subschema) (all []*subschema) {
	seen := map[*subschema]bool{}
	var visit func([]*subschema)
	visit = func(list []*subschema) {
		for _, s := range list {
			g.work++
			if s != nil && !seen[s] && g.work <= maxWork {
				seen[s] = true
				all = append(all, s)
				visit(next(s))
			}
		}
	}
	visit(from)
	return all
}

// certain lists the subschemas that apply wherever s does. Some are nil.
func certain(s *subschema) []*subschema {
	return append([]*subschema{s.Ref, s.RecursiveRef, s.DynamicRef}, s.AllOf...)
}

// possible lists the subschemas that may apply where s does. Some are nil.
func possible(s *subschema) []*subschema {
	all := slices.Concat(certain(s), s.OneOf, s.AnyOf, []*subschema{s.Then, s.Else})
	for _, name := range sorted(s.DependentSchemas) {
		all = append(all, s.DependentSchemas[name])
	}
	for _, name := range sorted(s.Dependencies) {
		all = append(all, asSchema(s.Dependencies[name]))
	}
	return all
}

// holds reports whether test is true of a subschema that is certain to apply, or of every
// alternative on offer.
func (g *graph) holds(s *subschema, test func(*subschema) bool) bool {
	known := map[*subschema]bool{nil: false}
	var holds func(*subschema) bool
	all := func(list ...*subschema) bool {
		return len(list) > 0 && !slices.ContainsFunc(list, func(s *subschema) bool { return !holds(s) })
	}
	holds = func(s *subschema) bool {
		g.work++
		if _, ok := known[s]; !ok && g.work <= maxWork {
			known[s] = false // ends a cycle
			known[s] = forbidden(s) || test(s) || slices.ContainsFunc(certain(s), holds) ||
				all(s.OneOf...) || all(s.AnyOf...) || all(s.Then, s.Else)
		}
		return known[s]
	}
	return holds(s)
}

func forbidden(s *subschema) bool { return s.Always != nil && !*s.Always }

// asSchema unwraps a keyword that may also be a boolean or a list.
func asSchema(keyword any) *subschema {
	s, _ := keyword.(*subschema)
	return s
}

// values returns what enum or const allows, as one would write it.
func (g *graph) values(s *subschema) (values []string) {
	for _, v := range g.allowed(s) {
		values = append(values, literal(v))
		g.spend(values[len(values)-1])
	}
	return values
}

func (g *graph) allowed(s *subschema) []*value {
	switch v := g.source(s); {
	case s.Constant != nil && v != nil:
		return []*value{v.get("const")}
	case s.Enum != nil:
		return v.get("enum").list()
	}
	return nil
}

// literal writes v on one line, with quotes only where they tell something.
func literal(v *value) string {
	s := v.str()
	isOneLine := s != "" && s == strings.TrimSpace(s) && !strings.ContainsAny(s, "\r\n")
	if isOneLine && !json.Valid([]byte(s)) {
		return s
	}
	return string(v.appendTo(nil))
}

// identity is the same for equal lists of subschemas.
func identity(list []*subschema) string {
	var b []byte
	for _, s := range list {
		b = fmt.Appendf(b, "%p", s)
	}
	return string(b)
}

func sorted[V any](m map[string]V) []string {
	if len(m) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(m))
}

// distinct drops repeats and keeps the order.
func distinct[T comparable](list []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(list, func(e T) bool {
		repeat := seen[e]
		seen[e] = true
		return repeat
	})
}
