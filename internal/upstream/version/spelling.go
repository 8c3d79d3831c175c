package version

import (
	"regexp"
	"strings"
)

// Spelling is another way to write a version. It is given by an example, in which 1.2.3 stands for the version:
//
//	1_2_3, 1-2-3, 123   another separator, or none
//	1.2, 1_2, 12, 1     only the first numbers
//	1.2.3_4             another separator in place of the + before a build number
//
// The empty spelling is the version as it is.
type Spelling string

// spellingShape is a regular expression, without groups, for a [Spelling].
const spellingShape = `1(?:[._-]?2(?:[._-]?3(?:(?:[._-]|%2B)4)?)?)?`

var (
	spellingParts = regexp.MustCompile(`^1(?:([._-]?)2(?:[._-]?3(?:(.+)4)?)?)?$`)
	separator     = regexp.MustCompile(`[._-]`)
)

// Spellings are those that upstreams use, the most complete first.
var Spellings = []Spelling{
	"", "1.2.3%2B4", "1.2.3_4", "1.2.3-4", "1.2.3.4", "1_2_3", "1-2-3", "1.2.3", "123", "1.2", "1_2", "12",
}

func (s Spelling) separators() (dot, plus string) {
	m := spellingParts.FindStringSubmatch(string(s))
	if m[2] == "" {
		return m[1], "+"
	}
	return m[1], m[2]
}

// Placeholder returns what stands for s in pinbot.yml.
func (s Spelling) Placeholder() string {
	if s == "" {
		return "{version}"
	}
	return "{version:" + string(s) + "}"
}

// Of writes v in this spelling.
func (s Spelling) Of(v Version) string {
	if s == "" {
		return v.text
	}
	dot, plus := s.separators()
	numbers := v.Numbers()
	if !strings.Contains(string(s), "3") {
		count := 1 + strings.Count(string(s), "2")
		return strings.Join(numbers[:min(len(numbers), count)], dot)
	}
	rest := strings.Replace(strings.TrimPrefix(v.text, v.numbers), "+", plus, 1)
	return separator.ReplaceAllString(v.numbers, dot) + rest
}

// Whole reports whether the version can be read back from this spelling.
func (s Spelling) Whole() bool {
	return s == "" || strings.Contains(string(s), "3") && !strings.HasPrefix(string(s), "12")
}

// Read returns the version that text spells, with dots between its numbers. s must be [Spelling.Whole].
func (s Spelling) Read(text string) (Version, bool) {
	if s == "" {
		return Parse(text)
	}
	dot, plus := s.separators()
	if i := strings.LastIndex(text, plus); i >= 0 {
		text = text[:i] + "+" + text[i+len(plus):]
	}
	numbers := regexp.MustCompile(`^\d+(?:` + regexp.QuoteMeta(dot) + `\d+)*`).FindString(text)
	return Parse(strings.ReplaceAll(numbers, dot, ".") + text[len(numbers):])
}

// pattern is a regular expression, without groups, for any version in this spelling.
func (s Spelling) pattern() string {
	if s == "" {
		return Pattern
	}
	dot, plus := s.separators()
	next := `(?:` + regexp.QuoteMeta(dot) + `\d+)`
	if !strings.Contains(string(s), "3") {
		return `\d+` + strings.Repeat(next+`?`, strings.Count(string(s), "2"))
	}
	text := `\d+` + next + `*(?:` + prerelease + `|` + revision + `)?`
	if plus == "+" {
		return text + `(?:` + build + `)?`
	}
	return text + `(?:` + regexp.QuoteMeta(plus) + `\d+)?`
}
