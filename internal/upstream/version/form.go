package version

import (
	"regexp"
	"slices"
	"strings"
)

// Forms are the ways that an upstream spells its tags, such as "tool/v{version}".
// In "v{version}-fork{n}", the suffix and its number are part of the version.
// In "curl-{version:1_2_3}", the tag has another [Spelling].
// No form at all means the version with or without a leading v.
type Forms []string

var (
	usualForms = Forms{"v{version}", "{version}", "V{version}"}
	formShape  = regexp.MustCompile(`^([^{}]*)\{version(?::(` + spellingShape + `))?\}` +
		`(?:([._-][A-Za-z]+(?:\d[A-Za-z]+)?[._-]?)\{n\})?([^{}]*)$`)
	anyVersion = regexp.MustCompile(Pattern)
	whole      = regexp.MustCompile(`^(?:` + Pattern + `)$`)
	anySuffix  = regexp.MustCompile(`^` + suffix + `$`)
)

// ValidForm reports whether text can be one of [Forms].
func ValidForm(text string) bool {
	m := formShape.FindStringSubmatch(text)
	return m != nil && Spelling(m[2]).Whole()
}

// form is the text around a tag's version. word leads up to the number of a numbered suffix.
type form struct {
	before, word, after string
	spelling            Spelling
}

// All returns the forms that f stands for.
func (f Forms) All() Forms {
	if len(f) == 0 {
		return slices.Clone(usualForms)
	}
	return slices.Clone(f)
}

var usualParts = usualForms.parse()

func (f Forms) parts() []form {
	if len(f) == 0 {
		return slices.Clone(usualParts)
	}
	return f.parse()
}

func (f Forms) parse() []form {
	var list []form
	for _, text := range f {
		if m := formShape.FindStringSubmatch(text); m != nil {
			list = append(list, form{before: m[1], spelling: Spelling(m[2]), word: m[3], after: m[4]})
		}
	}
	return list
}

// holds reports whether text is a version of this form.
func (f form) holds(text string) bool {
	if f.word == "" {
		return whole.MatchString(text)
	}
	rest := strings.TrimRight(text, "0123456789")
	main, ok := strings.CutSuffix(rest, f.word)
	return ok && rest != text && whole.MatchString(main)
}

// Read returns the version in a tag that has one of the forms.
func (f Forms) Read(tag string) (Version, bool) {
	for _, form := range f.parts() {
		text, starts := strings.CutPrefix(tag, form.before)
		text, ends := strings.CutSuffix(text, form.after)
		if !starts || !ends {
			continue
		}
		v, ok := form.spelling.Read(text)
		if ok && form.holds(v.text) && form.spelling.Of(v) == text {
			return v, true
		}
	}
	return Version{}, false
}

// Tags returns the tags that v may have, the likeliest first.
func (f Forms) Tags(v Version) []string {
	var tags []string
	for _, form := range f.parts() {
		if form.holds(v.text) {
			tags = append(tags, form.before+form.spelling.Of(v)+form.after)
		}
	}
	return tags
}

// VersionPattern is a regular expression, without groups, for a version with the numbered suffixes of these forms.
func (f Forms) VersionPattern(s Spelling) string {
	pieces := []string{s.pattern()}
	if !s.Whole() {
		return pieces[0]
	}
	for _, form := range f.parts() {
		if form.word != "" {
			pieces = append(pieces, `(?:`+regexp.QuoteMeta(form.word)+`\d+)?`)
		}
	}
	return strings.Join(pieces, "")
}

// TagPattern is a regular expression, without groups, for a tag of these forms.
func (f Forms) TagPattern() string {
	parts := f.parts()
	// The longest comes first, as the first alternative that matches wins.
	slices.SortStableFunc(parts, func(a, b form) int { return len(b.word+b.after) - len(a.word+a.after) })
	var patterns []string
	for _, form := range parts {
		pattern := regexp.QuoteMeta(form.before) + form.spelling.pattern()
		if form.word != "" {
			pattern += regexp.QuoteMeta(form.word) + `\d+`
		}
		patterns = append(patterns, pattern+regexp.QuoteMeta(form.after))
	}
	return `(?:` + strings.Join(patterns, "|") + `)`
}

// Split guesses a tag's form and its version: the longest that it holds, and one with a dot before any other.
// Both are zero if it holds none.
func Split(tag string) (form string, v Version) {
	start, end := 0, 0
	for _, m := range anyVersion.FindAllStringIndex(tag, -1) {
		isDotted := strings.Contains(tag[m[0]:m[1]], ".")
		wasDotted := strings.Contains(tag[start:end], ".")
		isLonger := m[1]-m[0] > end-start
		if isDotted && !wasDotted || isDotted == wasDotted && isLonger {
			start, end = m[0], m[1]
		}
	}
	if start == end {
		return "", Version{}
	}
	rest := tag[end:]
	if numbered, ok := Parse(tag[start:]); ok && anySuffix.MatchString(rest) {
		return tag[:start] + "{version}" + strings.TrimRight(rest, "0123456789") + "{n}", numbered
	}
	v, _ = Parse(tag[start:end])
	return tag[:start] + "{version}" + rest, v
}

// Only returns the forms to configure for a single one: none, if it is a usual one.
func Only(form string) Forms {
	if form == "" || slices.Contains(usualForms, form) {
		return nil
	}
	return Forms{form}
}
