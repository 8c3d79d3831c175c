package config

import (
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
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

func (d *decoder) check(ok bool, line Line, format string, args ...any) {
	if !ok && d.err == nil {
		d.err = line.Errorf(format, args...)
	}
}

// open follows an alias and reports whether it is worth going on with n.
func (d *decoder) open(n *yaml.Node, kind yaml.Kind, want string) (*yaml.Node, bool) {
	line := Line(n.Line)
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	d.values++
	d.check(d.values <= maxValues, line, "over the limit of %d values", maxValues)
	d.check(n.Kind == kind && n.ShortTag() != "!!null", line, "wrong type of value\nhint: %s", want)
	return n, d.err == nil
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
			d.check(!own[key.Value], Line(key.Line), "%q is given twice\nhint: keep one", key.Value)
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
			d.check(false, Line(key.Line), "unknown key %q\nhint: the keys here are %s",
				key.Value, strings.Join(slices.Sorted(maps.Keys(f)), ", "))
		})
	}
}

func (d *decoder) text(n *yaml.Node) Text {
	value, ok := d.open(n, yaml.ScalarNode, "write one text here, in quotes if it starts with { or [ or holds a colon")
	d.check(!ok || strings.TrimSpace(value.Value) != "", Line(n.Line), "the value is empty\nhint: fill it in or remove it")
	return Text{value.Value, Line(n.Line)}
}

func (d *decoder) string(n *yaml.Node) string { return d.text(n).Value }

func (d *decoder) duration(n *yaml.Node) time.Duration {
	t := d.text(n)
	duration, err := time.ParseDuration(t.Value)
	d.check(err == nil && duration >= 0, t.Line, "%q is not a duration\nhint: write hours or minutes, such as 72h or 30m", t.Value)
	return duration
}

// one stores a value in dst.
func one[T any](dst *T, read func(*yaml.Node) T) func(*yaml.Node) {
	return func(n *yaml.Node) { *dst = read(n) }
}

// many stores a list's items in dst.
func many[T any](d *decoder, dst *[]T, read func(*yaml.Node) T) func(*yaml.Node) {
	return func(n *yaml.Node) {
		if list, ok := d.open(n, yaml.SequenceNode, "write a list here, such as [a, b]"); ok {
			for _, item := range list.Content {
				*dst = append(*dst, read(item))
			}
		}
	}
}
