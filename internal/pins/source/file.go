// Package source reads any language just well enough to find release URLs, variables and hashes.
// It knows no grammar: only the usual spellings of comments and variables, and indentation.
package source

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pinbot/internal/base/plain"
)

// MaxAlike bounds the things of one kind in a file, as each may be compared with all the others.
const MaxAlike = 1000

// File is a text file of the user's.
type File struct {
	Name      string
	Data      []byte
	Code      string // Data with spaces in place of its comments, so that offsets agree
	Variables []Variable
	Hashes    []Hash
	// Crowded: it has over [MaxAlike] hashes, URLs or values of one variable, and so no links are read.
	Crowded bool

	lines  []line
	byName map[string][]Variable // by each name; by "*" and the name in lower case; by "+" and a listed tool
}

// line has two depths, as the dash of a YAML item or a TOML header ends the block before it.
type line struct {
	start         int
	indent, depth int // where its text starts, and the deepest block that goes on through it
}

const blank = 1 << 30 // the depth of an empty line, which ends no block

var (
	comment = regexp.MustCompile(`(?m)^[ \t]*(?s:/\*[\s*].*?\*/|<#.*?#>)|(?s:<!--.*?-->)` +
		`|^[ \t]*(?:#(?:[^{\n].*)?|//.*|(?:@?(?i:rem)|::|;+|--) .*)$`)
	remark = regexp.MustCompile(`^(?:[^"'#/]|"[^"]*"|'[^']*'|\S[#/]+)*?[ \t]((?:#[^{]|// ).*)`)
	header = regexp.MustCompile(`^(?:\[+[\w."' /@-]+\]+\s*$|FROM )`)
)

// Parse reads a file.
func Parse(name string, data []byte) *File {
	f := &File{Name: name, Data: data, byName: map[string][]Variable{}}
	code := plain.TrimBOM(data)
	var b strings.Builder
	b.WriteString(strings.Repeat(" ", len(data)-len(code)))
	for text := range strings.Lines(comment.ReplaceAllStringFunc(string(code), erase)) {
		if m := remark.FindStringSubmatchIndex(text); m != nil {
			text = text[:m[2]] + erase(text[m[2]:])
		}
		f.lines = append(f.lines, measure(b.Len(), text))
		b.WriteString(text)
	}
	f.Code = b.String()
	f.findVariables()
	f.findHashes()
	f.Crowded = f.Crowded || len(f.Hashes) > MaxAlike || strings.Count(f.Code, "://") > MaxAlike
	return f
}

func erase(text string) string {
	erased := []byte(text)
	for i, c := range erased {
		if c != '\n' {
			erased[i] = ' '
		}
	}
	return string(erased)
}

func measure(start int, text string) line {
	rest := strings.TrimLeft(text, " \t\r\n")
	depth := len(text) - len(rest)
	switch {
	case rest == "":
		return line{start, blank, blank}
	case header.MatchString(rest):
		return line{start, depth, depth - 1}
	case strings.HasPrefix(rest, "- "):
		return line{start, len(text) - len(strings.TrimLeft(rest, "- ")), depth}
	}
	return line{start, depth, depth}
}

// Spot is a byte of a file.
type Spot struct {
	File *File
	At   int
}

func (s Spot) String() string { return s.File.Name + ":" + strconv.Itoa(s.Line()) }

// Line returns the number of s's line, from 1.
func (s Spot) Line() int {
	n, _ := slices.BinarySearchFunc(s.File.lines, s.At+1, func(l line, at int) int { return l.start - at })
	return n
}

// Indent returns where the text of s's line starts.
func (s Spot) Indent() int { return s.File.lines[s.Line()-1].indent }

// reach bounds how much of a very long line counts as beside a spot.
const reach = 300

// Before returns the code that leads up to s on its line.
func (s Spot) Before() string {
	return s.File.Code[max(s.File.lines[s.Line()-1].start, s.At-reach):s.At]
}

// After returns the code from s to the end of its line.
func (s Spot) After() string {
	rest, _, _ := strings.Cut(s.File.Code[s.At:min(len(s.File.Code), s.At+reach)], "\n")
	return rest
}

// Shared returns the indentation of the innermost block that holds both s and t.
func (s Spot) Shared(t Spot) int { return s.shared(t, -1) }

// shared stops early once the answer is floor or less.
func (s Spot) shared(t Spot, floor int) int {
	lines := s.File.lines[min(s.Line(), t.Line())-1 : max(s.Line(), t.Line())]
	depth := lines[0].indent
	for _, l := range lines[1:] {
		depth = min(depth, l.depth)
		if depth <= floor {
			break
		}
	}
	return depth
}

// Covers reports whether t is in the block that s's line belongs to.
func (s Spot) Covers(t Spot) bool { return s.File == t.File && s.shared(t, s.Indent()-1) >= s.Indent() }

// Braces returns the innermost { } that is around s on its own line, or else the whole file.
func (s Spot) Braces() (start, end int) {
	// partner steps away from s to the first bracket that is not of a pair on that side.
	partner := func(step int, wanted, other byte) int {
		code, depth := s.File.Code, 0
		if s.At >= len(code) || code[s.At] == '\n' {
			return -1
		}
		for distance := 1; distance < 10*reach; distance++ {
			i := s.At + step*distance
			if i < 0 || i >= len(code) || code[i] == '\n' {
				break
			}
			switch code[i] {
			case other:
				depth++
			case wanted:
				depth--
			}
			if depth < 0 {
				return i
			}
		}
		return -1
	}
	start, end = partner(-1, '{', '}'), partner(1, '}', '{')
	if start < 0 || end < 0 {
		return 0, len(s.File.Code)
	}
	return start, end
}

// Holds is [Spot.Covers] that also knows of a record within a line.
func (s Spot) Holds(t Spot) bool {
	start, end := s.Braces()
	return start <= t.At && t.At <= end && s.Covers(t)
}

// Beside reports whether t is in the very record that s is in, and in none nested in it.
func (s Spot) Beside(t Spot) bool { return s.Indent() == t.Indent() && s.Holds(t) && t.Holds(s) }

// Section returns the last name in the [header] that s stands under, if any.
func (s Spot) Section() string {
	for _, l := range slices.Backward(s.File.lines[max(0, s.Line()-40):s.Line()]) {
		text := Spot{s.File, l.start}.After()
		if strings.HasPrefix(text, "[") && header.MatchString(text) {
			return strings.Trim(text[strings.LastIndexAny(text, "[.")+1:], "]\"' \r")
		}
	}
	return ""
}

// Nearest returns the item that belongs with s: of its two neighbours among items, which are in
// the order of s's file, the one on its line or in the inner block, else the earlier one.
func Nearest[T interface{ Where() Spot }](s Spot, items []T) (item T, ok bool) {
	i, _ := slices.BinarySearchFunc(items, s.At, func(item T, at int) int { return item.Where().At - at })
	if len(items) == 0 {
		return item, false
	}
	if i == 0 || i == len(items) {
		return items[max(i-1, 0)], true
	}
	before, after := items[i-1].Where(), items[i].Where()
	if s.Shared(after) > s.Shared(before) || after.Line() == s.Line() && before.Line() != s.Line() {
		return items[i], true
	}
	return items[i-1], true
}

// Where lets [Nearest] take any type that embeds a Spot.
func (s Spot) Where() Spot { return s }

// Find returns each place where text stands in the code, other than as part of a longer number.
func (f *File) Find(text string) []Spot {
	var spots []Spot
	for _, at := range Occurrences(f.Code, text) {
		spots = append(spots, Spot{f, at})
	}
	return spots
}

// Occurrences is [File.Find] for any string.
func Occurrences(s, text string) (offsets []int) {
	digit := func(i int) bool { return 0 <= i && i < len(s) && '0' <= s[i] && s[i] <= '9' }
	goesOn := func(edge, step int) bool {
		return digit(edge) && (digit(edge+step) || digit(edge+2*step) && s[edge+step] == '.')
	}
	for from := 0; text != ""; from++ {
		i := strings.Index(s[from:], text)
		if i < 0 {
			break
		}
		from += i
		if !goesOn(from, -1) && !goesOn(from+len(text)-1, 1) {
			offsets = append(offsets, from)
		}
	}
	return offsets
}
