package version

import (
	"regexp"
	"slices"
	"strings"
)

// Forms are the ways that an upstream spells its tags, such as "tool/v{version}".
// In "v{version}-fork{n}", the suffix and its number are part of the version.
// No form at all means the version with or without a leading v.
type Forms []string

var (
	usualForms = Forms{"v{version}", "{version}", "V{version}"}
	validForm  = regexp.MustCompile(`^[^{}]*\{version\}(?:[._-][A-Za-z]+(?:\d[A-Za-z]+)?[._-]?\{n\})?[^{}]*$`)
	anyVersion = regexp.MustCompile(Pattern)
	whole      = regexp.MustCompile(`^(?:` + Pattern + `)$`)
	anySuffix  = regexp.MustCompile(`^` + suffix + `$`)
)

// ValidForm reports whether text can be one of [Forms].
func ValidForm(text string) bool { return validForm.MatchString(text) }

// form is the text around a tag's version. word leads up to the number of a numbered suffix.
type form struct{ before, word, after string }

// All returns the forms that f stands for.
func (f Forms) All() Forms {
	if len(f) == 0 {
		return slices.Clone(usualForms)
	}
	return slices.Clone(f)
}

func (f Forms) parts() []form {
	var list []form
	for _, text := range f.All() {
		before, rest, _ := strings.Cut(text, "{version}")
		word, after, numbered := strings.Cut(rest, "{n}")
		if !numbered {
			word, after = "", rest
		}
		list = append(list, form{before, word, after})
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
		if starts && ends && form.holds(text) {
			return Parse(text)
		}
	}
	return Version{}, false
}

// Tags returns the tags that v may have, the likeliest first.
func (f Forms) Tags(v Version) []string {
	var tags []string
	for _, form := range f.parts() {
		if form.holds(v.text) {
			tags = append(tags, form.before+v.text+form.after)
		}
	}
	return tags
}

// VersionPattern is [Pattern] with the numbered suffixes of these forms.
func (f Forms) VersionPattern() string {
	pieces := []string{Pattern}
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
		pattern := regexp.QuoteMeta(form.before) + Pattern
		if form.word != "" {
			pattern += regexp.QuoteMeta(form.word) + `\d+`
		}
		patterns = append(patterns, pattern+regexp.QuoteMeta(form.after))
	}
	return `(?:` + strings.Join(patterns, "|") + `)`
}

// Split guesses a tag's form and its version: the longest that it holds. Both are zero if it holds none.
func Split(tag string) (form string, v Version) {
	start, end := 0, 0
	for _, m := range anyVersion.FindAllStringIndex(tag, -1) {
		if m[1]-m[0] > end-start {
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

// Expand fills {version} and {tag} into an asset's name.
func Expand(name, version, tag string) string {
	return strings.NewReplacer("{version}", version, "{tag}", tag).Replace(name)
}
