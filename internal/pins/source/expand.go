package source

import (
	"regexp"
	"slices"
	"strings"
)

// Gap stands for text that is known only when the file runs.
const Gap = "*"

// Outside finds a variable that a file uses and does not set.
type Outside func(user *File, name string) (Variable, bool)

// char is a byte of a word whose variables are filled in.
type char struct {
	Spot // where it is written
	b    byte
	// varies: it comes from a variable that is set more than once, such as the processor's name.
	varies bool
	// reference is how the file asks for it, if it varies or is a gap.
	reference string
}

func (c char) isOpen() bool { return c.varies || c.b == Gap[0] }

type text []char

func (t text) String() string {
	b := make([]byte, len(t))
	for i, c := range t {
		b[i] = c.b
	}
	return string(b)
}

// expansion fills in the variables of one word.
type expansion struct {
	outside Outside
	open    []Variable // being filled in: V=${V:-1} means another V, or none
	names   []string   // all that were asked for
}

// maxReferences keeps variables that double each other from growing without end.
const maxReferences = 100

var (
	fallback = regexp.MustCompile(`^(?::?[-=]|\s*\|\|\s*|\s*\|\s*default\()["']?([^"']*)`)
	argument = regexp.MustCompile(`^[A-Za-z_][\w.]*[,)]`)
	dropsV   = regexp.MustCompile(`^(?:##?v|/+#?v/?|:1|:v%=%)$`)
)

func (e *expansion) expand(at Spot, word string) (t text) {
	done := 0
	literal := func(end int) {
		for ; done < end; done++ {
			t = append(t, char{Spot: Spot{at.File, at.At + done}, b: word[done]})
		}
	}
	for _, m := range references.FindAllStringSubmatchIndex(word, -1) {
		literal(m[0])
		done = m[1]
		if m[2] >= 0 {
			reference := word[m[0]:m[1]]
			value := e.resolve(Spot{at.File, at.At + m[0]}, reference)
			for i, c := range value {
				if c.isOpen() && (c.reference == "" || len(value) == 1) {
					value[i].reference = strings.TrimSpace(reference + " " + c.reference)
				}
			}
			t = append(t, value...)
		}
	}
	literal(len(word))
	return t
}

func (e *expansion) resolve(at Spot, reference string) text {
	gap := text{{Spot: at, b: Gap[0]}}
	m := referent.FindStringSubmatchIndex(reference)
	if m == nil || len(e.names) > maxReferences || len(reference) == 2 && reference[0] == '%' {
		return gap
	}
	name, change := reference[m[2]:m[3]], reference[m[4]:m[5]]
	t, known := e.lookUp(at, name)
	if f := fallback.FindStringSubmatchIndex(change); f != nil {
		if known && !strings.Contains(t.String(), Gap) {
			return t
		}
		return e.expand(Spot{at.File, at.At + m[4] + f[2]}, change[f[2]:f[3]])
	}
	switch {
	case known && change == "":
		return t
	case known && dropsV.MatchString(change):
		return t[len(t)-len(strings.TrimPrefix(t.String(), "v")):]
	}
	return gap
}

func (e *expansion) lookUp(at Spot, name string) (text, bool) {
	if strings.Contains(name, "outputs.") || strings.HasPrefix(name, "github.") { // a CI run's own values
		return nil, false
	}
	if len(at.File.Named(name)) == 0 {
		name = name[strings.LastIndexByte(name, '.')+1:] // env.NAME, finalAttrs.version
	}
	e.names = append(e.names, name)
	all := at.File.Named(name)
	v, ok := e.choose(at, all)
	if !ok && len(all) == 0 {
		v, ok = at.File.listed(name)
	}
	if !ok && e.outside != nil {
		v, ok = e.outside(at.File, name)
	}
	if !ok || slices.Contains(e.open, v) {
		return nil, false
	}
	e.open = append(e.open, v)
	defer func() { e.open = e.open[:len(e.open)-1] }()
	t := e.expand(v.Spot, v.Value)
	// In `f(a=B)` the value B is another variable. In `a = B` it is one if the file sets it.
	isArgument := strings.HasSuffix(strings.TrimRight(v.Before(), " "), "=") && argument.MatchString(v.After())
	if isArgument || strings.HasSuffix(v.Before(), " = ") && len(v.File.Named(v.Value)) > 0 {
		if other, ok := e.lookUp(v.Spot, v.Value); ok {
			t = other
		} else if isArgument {
			return nil, false
		}
	}
	hasOtherValue := func(other Variable) bool { return other.Value != v.Value && !slices.Contains(e.open, other) }
	if slices.ContainsFunc(all, hasOtherValue) {
		for i, c := range t {
			if c.File == v.File && v.At <= c.At && c.At < v.At+len(v.Value) {
				t[i].varies = true
			}
		}
	}
	return t, true
}

// choose returns the variable that holds at a spot: the nearest of those whose block it is in.
// So one that is set in a branch gives way to the one before the branch.
func (e *expansion) choose(at Spot, all []Variable) (Variable, bool) {
	i, _ := slices.BinarySearchFunc(all, at.At, func(v Variable, at int) int { return v.At - at })
	near := slices.Clone(all[max(0, i-8):min(len(all), i+2)])
	near = slices.DeleteFunc(near, func(v Variable) bool { return slices.Contains(e.open, v) })
	isOutOfScope := func(v Variable) bool { return v.shared(at, v.scope-1) < v.scope }
	inScope := slices.DeleteFunc(slices.Clone(near), isOutOfScope)
	if len(inScope) > 0 {
		return Nearest(at, inScope)
	}
	return Nearest(at, near)
}
