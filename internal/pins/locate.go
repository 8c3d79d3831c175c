package pins

import (
	"cmp"
	"slices"
	"sync"

	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/upstream/version"
)

// Value is a stretch of a file that a bump would rewrite.
type Value struct {
	Start, End int // byte offsets
	Kind       Kind
	Spelling   version.Spelling // of a version
	Asset      string           // whose hash, size or stamp it is; empty for a version or a tag
}

// Locate returns the values that a pin's patterns match in its file.
func Locate(t config.Target, pin config.Pin, data []byte) ([]Value, error) {
	found, err := places(t, pin, data)
	var values []Value
	for _, p := range found {
		values = append(values, p.value())
	}
	return values, err
}

// Owned is a value and the target that moves it.
type Owned struct {
	Value
	Target string
}

// Owners says which target moves which value. It remembers each file as it first read it.
type Owners struct {
	files  Reader
	byFile map[string][]config.Target
	found  map[string]func() ownedFile
}

type ownedFile struct {
	data   []byte
	values []Owned
}

// NewOwners returns the owners of the values in some targets' files.
func NewOwners(targets []config.Target, files Reader) *Owners {
	o := &Owners{files: files, byFile: map[string][]config.Target{}, found: map[string]func() ownedFile{}}
	for _, t := range targets {
		for _, name := range PatternFiles(t) {
			o.byFile[name] = append(o.byFile[name], t)
			o.found[name] = sync.OnceValue(func() ownedFile {
				data, _ := files.ReadFile(name) // each target reports its own mistakes
				return ownedFile{data, o.In(name, data)}
			})
		}
	}
	return o
}

// PatternFiles lists the files that a target's patterns are for.
func PatternFiles(t config.Target) []string {
	var names []string
	for _, pin := range t.Pins {
		if !pin.IsLock() && !slices.Contains(names, pin.File.Value) {
			names = append(names, pin.File.Value)
		}
	}
	return names
}

// File returns a file's bytes and its values, in order. Both are nil if no target has patterns for it.
func (o *Owners) File(name string) ([]byte, []Owned) {
	if o.found[name] == nil {
		return nil, nil
	}
	f := o.found[name]()
	return f.data, f.values
}

// In returns the values in other bytes of a file, in order.
func (o *Owners) In(name string, data []byte) []Owned {
	var all []Owned
	for _, t := range o.byFile[name] {
		for _, pin := range t.Pins {
			if pin.File.Value != name {
				continue
			}
			values, _ := Locate(t, pin, data)
			for _, v := range values {
				all = append(all, Owned{v, t.Name})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Owned) int { return cmp.Compare(a.Start, b.Start) })
	return slices.Compact(all)
}

// CheckAlone returns an error if another target claims one of t's values. Each would undo the other's bump.
func (o *Owners) CheckAlone(t config.Target) error {
	for _, name := range PatternFiles(t) {
		if len(o.byFile[name]) < 2 {
			continue
		}
		data, values := o.File(name)
		for i, first := range values {
			for _, second := range values[i+1:] {
				if second.Start >= first.End {
					break
				}
				if first.Target != second.Target && (first.Target == t.Name || second.Target == t.Name) {
					line := (&lineCounter{data: data}).at(first.Start)
					err := t.Line.Errorf("%s and %s both claim %s:%d", first.Target, second.Target, name, line)
					return hint.Add(err, "add the text around each target's own value to its pattern")
				}
			}
		}
	}
	return nil
}
