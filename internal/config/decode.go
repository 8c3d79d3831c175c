package config

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"pinbot/internal/base/hint"
)

// maxValues bounds what aliases can expand to.
const maxValues = 1_000_000

// decoder walks YAML nodes itself, so that every mistake has a line. It keeps the first one.
type decoder struct {
	err    error
	values int
}

// fields maps each key that a mapping may have to the function that reads its value.
type fields map[string]func(*yaml.Node)

// fail records a mistake and its remedy.
func (d *decoder) fail(err error, remedy string) {
	if d.err == nil {
		d.err = hint.Add(err, "%s", remedy)
	}
}

func lineOf(n *yaml.Node) Line { return Line(n.Line) }

func followAlias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// open follows an alias and reports whether it is worth going on with n.
func (d *decoder) open(n *yaml.Node, kind yaml.Kind, want string) (*yaml.Node, bool) {
	value := followAlias(n)
	d.values++
	if d.values > maxValues {
		d.fail(lineOf(n).Errorf("over the limit of %d values", maxValues), "use fewer aliases")
	}
	if value.Kind != kind || value.ShortTag() == "!!null" {
		d.fail(lineOf(n).Errorf("wrong type of value"), want)
	}
	return value, d.err == nil
}

// entries visits a mapping's keys in order, then those that "<<" merges in.
func (d *decoder) entries(n *yaml.Node, visit func(key, value *yaml.Node)) {
	seen := map[string]bool{}
	for queue := []*yaml.Node{n}; len(queue) > 0; queue = queue[1:] {
		m, ok := d.open(queue[0], yaml.MappingNode, "write keys here, one `key: value` to a line")
		if !ok {
			return
		}
		own := map[string]bool{}
		for pair := range slices.Chunk(m.Content, 2) {
			key, value := pair[0], pair[1]
			d.values++
			if own[key.Value] {
				d.fail(lineOf(key).Errorf("%q is given twice", key.Value), "keep one")
			}
			own[key.Value] = true
			switch {
			case key.Value == "<<" && value.Kind == yaml.SequenceNode:
				queue = append(queue, value.Content...)
			case key.Value == "<<":
				queue = append(queue, value)
			case !seen[key.Value]:
				seen[key.Value] = true
				visit(key, value)
			}
		}
	}
}

func (d *decoder) object(f fields) func(*yaml.Node) {
	return func(n *yaml.Node) {
		d.entries(n, func(key, value *yaml.Node) {
			if read, known := f[key.Value]; known {
				read(value)
				return
			}
			keys := strings.Join(slices.Sorted(maps.Keys(f)), ", ")
			d.fail(lineOf(key).Errorf("unknown key %q", key.Value), "the keys here are "+keys)
		})
	}
}

func (d *decoder) text(n *yaml.Node) Text {
	value, ok := d.open(n, yaml.ScalarNode, "write one text here, in quotes if it starts with { or [ or holds a colon")
	if ok && strings.TrimSpace(value.Value) == "" {
		d.fail(lineOf(n).Errorf("the value is empty"), "fill it in or remove it")
	}
	return Text{value.Value, lineOf(n)}
}

func (d *decoder) string(n *yaml.Node) string { return d.text(n).Value }

// one stores a value in dst.
func one[T any](dst *T, read func(*yaml.Node) T) func(*yaml.Node) {
	return func(n *yaml.Node) { *dst = read(n) }
}

// many stores a list's items in dst.
func many[T any](d *decoder, dst *[]T, read func(*yaml.Node) T) func(*yaml.Node) {
	return func(n *yaml.Node) {
		list, ok := d.open(n, yaml.SequenceNode, "write a list here, such as [a, b]")
		if !ok {
			return
		}
		*dst = nil
		for _, item := range list.Content {
			*dst = append(*dst, read(item))
		}
	}
}
