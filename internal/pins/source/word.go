package source

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

const maxWord = 2048

// inCommand is a URL in $(…).
var inCommand = regexp.MustCompile(`\$\(\w+ [^)]*(?:/releases/download/|https://)`)

// Word is a URL, a path or the like, with its variables filled in.
type Word struct {
	Spot
	Text      string   // may hold a [Gap]
	Variables []string // the names that it uses

	chars text
}

// Words returns the file's words that hold a digit, a slash or a variable, in order. A crowded file has none.
func (f *File) Words(outside Outside) []Word {
	if f.Crowded {
		return nil
	}
	return f.wordsIn(0, len(f.Code), outside)
}

func (f *File) wordsIn(start, end int, outside Outside) []Word {
	var found []Word
	for _, m := range words.FindAllStringIndex(f.Code[start:end], -1) {
		from, to := start+m[0], start+m[1]
		written := f.Code[from:to]
		if len(written) > maxWord || !strings.ContainsAny(written, "/${%0123456789") {
			continue
		}
		if command := inCommand.FindStringIndex(written); command != nil {
			found = append(found, f.wordsIn(from+command[0]+len("$("), to, outside)...)
			continue
		}
		e := expansion{outside: outside}
		w := Word{Spot: Spot{f, from}}
		w.chars = e.expand(w.Spot, written)
		w.Text, w.Variables = w.chars.String(), e.names
		found = append(found, w)
	}
	return found
}

// Origin returns where a byte of the word's text is written.
func (w Word) Origin(index int) Spot { return w.chars[index].Spot }

// Slice returns a part of the word, by offsets in its text.
func (w Word) Slice(start, end int) Word {
	w.Text, w.chars = w.Text[start:end], w.chars[start:end]
	return w
}

// Reference returns how the file asks for a byte of the text, if that is not the same on every run:
// it is a gap, or comes from a variable that is set more than once. It is "" for any other byte.
func (w Word) Reference(index int) string {
	if c := w.chars[index]; c.isOpen() {
		return cmp.Or(c.reference, Gap)
	}
	return ""
}

// Shape returns the text with one gap for each run of bytes that isOpen accepts, by their index.
func (w Word) Shape(isOpen func(index int) bool) string {
	var shape []byte
	for i := range len(w.Text) {
		if !isOpen(i) && w.Text[i] != Gap[0] {
			shape = append(shape, w.Text[i])
		} else if len(shape) == 0 || shape[len(shape)-1] != Gap[0] {
			shape = append(shape, Gap[0])
		}
	}
	return string(shape)
}

// Scope is the files whose variables other files may use.
type Scope []*File

// Lookup is an [Outside]. It finds a variable in a file that user names, or else in all the files
// that agree on it. One as plain as VERSION could be anything's, so it counts only in the first case.
func (s Scope) Lookup(user *File, name string) (Variable, bool) {
	var all, named []Variable
	for _, f := range s {
		if v, ok := f.listed(name); ok && f != user {
			all = append(all, v)
		}
		for _, v := range f.Named(name) {
			onlyReference := strings.ContainsAny(v.Value, "$%{") && !strings.ContainsAny(v.Value, "0123456789/")
			if f == user || v.Name != name || onlyReference {
				continue
			}
			all = append(all, v)
			if strings.Contains(user.Code, path.Base(f.Name)) {
				named = append(named, v)
			}
		}
	}
	if len(named) > 0 || Subject(name) == "" || !HoldsVersion(name) {
		all = named
	}
	if len(all) == 0 || slices.ContainsFunc(all, func(v Variable) bool { return v.Value != all[0].Value }) {
		return Variable{}, false
	}
	return all[0], true
}
