package hovergen

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

// A value is JSON as JavaScript sees it, since the flat table must equal one made there:
// members keep their order and strings keep unpaired surrogates. A nil value is an absent one.
type value struct {
	kind   hujson.Kind
	text   string            // a string's content, or another literal's source
	names  []string          // an object's keys or an array's indexes, in order
	fields map[string]*value // by name
}

func parse(data []byte) (*value, error) {
	// hujson keeps the order, but allows comments and any depth.
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("the schema is not JSON: %w", err)
	}
	if countValues(data) > maxValues {
		return nil, fmt.Errorf("the schema has more JSON values than the limit of %d", maxValues)
	}
	tree, err := hujson.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("the schema is not JSON: %w", err)
	}
	return convert(tree, 0)
}

// countValues counts the members in valid JSON, and one for each empty collection.
func countValues(data []byte) (n int) {
	inString := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == ',' || c == '[' || c == '{'):
			n++
		}
	}
	return n
}

func convert(tree hujson.Value, depth int) (v *value, err error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("the schema nests deeper than the limit of %d", maxNesting)
	}
	v = &value{kind: tree.Value.Kind()}
	add := func(name string, member hujson.Value) {
		if err == nil {
			var converted *value
			converted, err = convert(member, depth+1)
			v.set(name, converted)
		}
	}
	switch t := tree.Value.(type) {
	case *hujson.Object:
		v.fields = make(map[string]*value, len(t.Members))
		for _, m := range t.Members {
			add(unquote(m.Name.Value.(hujson.Literal)), m.Value)
		}
		slices.SortStableFunc(v.names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	case *hujson.Array:
		v.fields = make(map[string]*value, len(t.Elements))
		for i, e := range t.Elements {
			add(strconv.Itoa(i), e)
		}
	case hujson.Literal:
		v.text = string(t)
		if v.kind == '"' {
			v.text = unquote(t)
		}
	}
	return v, err
}

// rank puts keys that look like array indexes first, in numeric order, as JavaScript does.
func rank(name string) uint64 {
	if name != "" && name[0] <= '9' {
		if n, err := strconv.ParseUint(name, 10, 32); err == nil && strconv.FormatUint(n, 10) == name {
			return n
		}
	}
	return math.MaxUint32
}

func (v *value) get(name string) *value {
	if v == nil {
		return nil
	}
	return v.fields[name]
}

func (v *value) set(name string, member *value) {
	if v.fields[name] == nil {
		v.names = append(v.names, name)
	}
	v.fields[name] = member
}

func (v *value) is(kind hujson.Kind) bool { return v != nil && v.kind == kind }

// str returns the content of a string, and "" for anything else.
func (v *value) str() string {
	if !v.is('"') {
		return ""
	}
	return v.text
}

// all yields the members of an object or an array.
func (v *value) all(yield func(string, *value) bool) {
	if v == nil {
		return
	}
	for _, name := range v.names {
		if !yield(name, v.fields[name]) {
			return
		}
	}
}

// list returns the elements of an array, and nil for anything else.
func (v *value) list() (list []*value) {
	if v.is('[') {
		for _, e := range v.all {
			list = append(list, e)
		}
	}
	return list
}

// The characters with a short escape, and the letters that stand for them.
const escaped, escapes = "\"\\\b\f\n\r\t", `"\bfnrt`

// unquote decodes a valid JSON string. An unpaired surrogate becomes three bytes, as in WTF-8.
func unquote(literal []byte) string {
	var b []byte
	for s := string(literal[1 : len(literal)-1]); ; {
		text, rest, found := strings.Cut(s, `\`)
		b = append(b, text...)
		if !found {
			return string(b)
		}
		if rest[0] != 'u' {
			which := strings.IndexByte(escapes+"/", rest[0])
			b = append(b, (escaped + "/")[which])
			s = rest[1:]
			continue
		}
		r := hexRune(rest[1:5])
		s = rest[5:]
		if strings.HasPrefix(s, `\u`) {
			if pair := utf16.DecodeRune(r, hexRune(s[2:6])); pair != utf8.RuneError {
				r, s = pair, s[6:]
			}
		}
		if utf16.IsSurrogate(r) {
			b = append(b, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
		} else {
			b = utf8.AppendRune(b, r)
		}
	}
}

func hexRune(digits string) rune {
	n, _ := strconv.ParseUint(digits, 16, 16)
	return rune(n)
}

// quote is JSON.stringify. Unlike encoding/json it leaves <, >, & and U+2028 alone.
func quote(s string) string {
	b := append(make([]byte, 0, len(s)+2), '"')
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == 0xED && i+2 < len(s) && s[i+1] >= 0xA0:
			b = fmt.Appendf(b, `\u%04x`, 0xD000|rune(s[i+1]&0x3F)<<6|rune(s[i+2]&0x3F))
			i += 2
		case c >= ' ' && c != '"' && c != '\\':
			b = append(b, c)
		case strings.IndexByte(escaped, c) >= 0:
			b = append(b, '\\', escapes[strings.IndexByte(escaped, c)])
		default:
			b = fmt.Appendf(b, `\u%04x`, c)
		}
	}
	return string(append(b, '"'))
}

// appendTo appends v as compact JSON.
func (v *value) appendTo(b []byte) []byte {
	switch v.kind {
	case '"':
		return append(b, quote(v.text)...)
	case '{', '[':
		b = append(b, byte(v.kind))
		for i, name := range v.names {
			if i > 0 {
				b = append(b, ',')
			}
			if v.kind == '{' {
				b = append(append(b, quote(name)...), ':')
			}
			b = v.fields[name].appendTo(b)
		}
		if v.kind == '{' {
			return append(b, '}')
		}
		return append(b, ']')
	}
	return append(b, v.text...)
}

// typeName returns the JSON Schema type of v.
func (v *value) typeName() string {
	return map[hujson.Kind]string{
		'n': "null", 't': "boolean", 'f': "boolean", '"': "string", '0': "number", '{': "object", '[': "array",
	}[v.kind]
}
