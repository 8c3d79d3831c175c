package hovergen

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// Key is a row of the flat table that a template ranges over.
type Key struct {
	Name, Doc string
}

// flatKeys lists each described property name once, with the first description in the document.
// Other projects compare the result byte for byte, so the rule cannot be improved.
func flatKeys(root *value) []Key {
	var keys []Key
	seen := map[string]bool{}
	d := describer{root, map[visit]string{}}
	var walk func(*value)
	walk = func(v *value) {
		for keyword, member := range v.all {
			if keyword == "properties" {
				for name, def := range member.all {
					doc := d.describe(def, 0)
					if doc != "" && !seen[name] {
						seen[name] = true
						keys = append(keys, Key{name, doc})
					}
				}
			}
			if keyword != "markdownDescription" {
				walk(member)
			}
		}
	}
	walk(root)
	english := collate.New(language.English)
	slices.SortStableFunc(keys, func(a, b Key) int { return english.CompareString(a.Name, b.Name) })
	return keys
}

type describer struct {
	root  *value
	known map[visit]string // references can lead to one place in very many ways
}

type visit struct {
	def   *value
	depth int
}

func (d describer) describe(def *value, depth int) string {
	if !def.is('{') || depth > 3 {
		return ""
	}
	doc, ok := d.known[visit{def, depth}]
	if ok {
		return doc
	}
	doc = trim(def.get("markdownDescription").str())
	for _, sub := range slices.Concat(
		[]*value{d.follow(def.get("$ref").str())},
		def.get("oneOf").list(), def.get("anyOf").list(), def.get("allOf").list(),
		[]*value{def.get("items"), def.get("then"), def.get("else")},
	) {
		if doc == "" {
			doc = d.describe(sub, depth+1)
		}
	}
	if doc == "" {
		doc = trim(def.get("description").str())
	}
	d.known[visit{def, depth}] = doc
	return doc
}

// follow takes the steps of a local reference literally, with no unescaping.
func (d describer) follow(ref string) *value {
	path, ok := strings.CutPrefix(ref, "#/")
	if !ok {
		return nil
	}
	v := d.root
	for name := range strings.SplitSeq(path, "/") {
		v = v.get(name)
	}
	return v
}

// trim drops what JavaScript counts as white space.
func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return r == '\uFEFF' || unicode.IsSpace(r) && r != '\u0085' })
}
