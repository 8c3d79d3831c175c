package hovergen

import (
	"cmp"
	"slices"
	"strings"
)

// The kinds of [Change].
const (
	Added     = "added"
	Removed   = "removed"
	Required  = "newly required"
	Described = "described anew"
)

// Change is one difference between two schemas. Its strings are upstream's text, unescaped.
type Change struct {
	Path string // such as jobs.*.steps[].run.shell
	Kind string
	Text string // the new description, or a remark on a requirement
	Was  string // the description that Text replaces
}

// Diff lists what changed for someone who writes documents, by path. A change in a shared
// definition is given once, at its shortest path, and an added or removed key stands for all below it.
func Diff(before, after *Schema) []Change {
	type pair struct{ old, new *place }
	type visit struct {
		pair
		path string
	}
	type cause struct {
		kind, name string // name is the key, or the old and the new description
		schema     *subschema
	}
	var changes []Change
	reported := map[cause]bool{}
	report := func(c cause, path, text string) {
		if !reported[c] {
			reported[c] = true
			change := Change{Path: strings.TrimPrefix(path, "."), Kind: c.kind, Text: text}
			if c.kind == Described {
				change.Was = strings.TrimSuffix(c.name, text)
			}
			changes = append(changes, change)
		}
	}
	queue := []visit{{pair: pair{before.places[0], after.places[0]}}}
	seen := map[pair]bool{}
	for work := 0; len(queue) > 0 && work < maxWork; queue = queue[1:] {
		v := queue[0]
		if v.path != "" && v.new.kind < tupleItem && v.old.text != v.new.text {
			from := cmp.Or(v.new.textFrom, v.old.textFrom)
			report(cause{Described, v.old.text + v.new.text, from}, v.path, v.new.text)
		}
		for _, name := range sorted(v.new.required) {
			now := v.new.required[name]
			path := v.path + label{namedKey, name}.spell()
			was, ok := v.old.required[name]
			if now.always && !was.always {
				report(cause{Required, name, now.by}, path, "")
			} else if !ok {
				report(cause{Required, name, now.by}, path, "in some cases")
			}
		}
		for _, s := range v.old.steps {
			if s.notable() && v.new.next[s.label] == nil {
				report(cause{Removed, s.name, s.to.schemas[0]}, v.path+s.userSpelling(), "")
			}
		}
		for _, s := range v.new.steps {
			next := visit{pair{v.old.next[s.label], s.to}, v.path + s.userSpelling()}
			work += 10 + len(next.path)/16
			if next.old == nil && s.notable() {
				report(cause{Added, s.name, s.to.schemas[0]}, next.path, s.to.text)
			} else if next.old != nil && s.kind != switchCase && !seen[next.pair] {
				seen[next.pair] = true
				queue = append(queue, next)
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(changes)
}

// notable reports whether the step's coming or going changes which keys there are.
func (s step) notable() bool {
	return s.kind == namedKey || s.kind != switchCase && len(s.to.steps) > 0
}

// userSpelling is [label.spell] with a star for any name that the user chooses.
func (s step) userSpelling() string {
	if s.kind == patternKey {
		return ".*"
	}
	return s.spell()
}
