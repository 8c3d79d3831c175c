package version

import (
	"net/url"
	"path"
	"regexp"
	"strings"
)

// A template is an asset's name, a URL or a path that may hold {tag}, and {version} in any [Spelling].
// An asset's name may also hold one [Wildcard].

// PlaceholderPattern is a regular expression, without groups, for what is between the braces of those.
const PlaceholderPattern = `tag|version(?::` + spellingShape + `)?`

// Wildcard stands for a part of a name that cannot be known beforehand, such as the time of a build.
const Wildcard = "*"

var placeholder = regexp.MustCompile(`\{(?:` + PlaceholderPattern + `)\}`)

// SpellingOf returns the spelling in a placeholder such as "version:1_2_3", with or without its braces.
func SpellingOf(placeholder string) Spelling {
	_, example, _ := strings.Cut(strings.TrimSuffix(placeholder, "}"), ":")
	return Spelling(example)
}

// Expand fills a version and a tag into a template.
func Expand(template, version, tag string) string {
	return Replace(template, func(placeholder string) string {
		switch placeholder {
		case "{tag}":
			return tag
		case "{version}":
			return version
		}
		v, _ := Parse(version)
		return SpellingOf(placeholder).Of(v)
	})
}

// Replace puts other text in place of each placeholder in a template.
func Replace(template string, with func(placeholder string) string) string {
	return placeholder.ReplaceAllStringFunc(template, with)
}

// IsTemplate reports whether text holds a placeholder.
func IsTemplate(text string) bool { return placeholder.MatchString(text) }

// Stamp returns what the wildcard in a name stands for in another, if that one fits.
func Stamp(name, other string) (stamp string, fits bool) {
	before, after, wild := strings.Cut(name, Wildcard)
	stamp, starts := strings.CutPrefix(other, before)
	stamp, ends := strings.CutSuffix(stamp, after)
	if !starts || !ends {
		return stamp, false
	}
	return stamp, wild == (stamp != "") // a wildcard stands for at least one character
}

// Resolve returns the only one of some names that fits a name with a wildcard, or else that name.
func Resolve(name string, names []string) string {
	var found []string
	for _, other := range names {
		if _, fits := Stamp(name, other); fits {
			found = append(found, other)
		}
	}
	if len(found) != 1 {
		return name
	}
	return found[0]
}

// IsURL reports whether an asset is named by its URL.
func IsURL(asset string) bool { return strings.Contains(asset, "://") }

// FileName returns what an asset is called on disk.
func FileName(asset string) string {
	if !IsURL(asset) {
		return asset
	}
	address, _, _ := strings.Cut(asset, "?")
	name := path.Base(address)
	if plain, err := url.PathUnescape(name); err == nil {
		return path.Base(plain)
	}
	return name
}

var whiteSpace = regexp.MustCompile(`\s+`)

// QuoteLiteral is a regular expression for the literal text in a pattern, where any white space matches any other.
func QuoteLiteral(text string) string {
	return whiteSpace.ReplaceAllLiteralString(regexp.QuoteMeta(text), `\s+`)
}

// Finder compiles a text with placeholders. Each is a group, and a version's may start with a v.
func (f Forms) Finder(text string) (finder *regexp.Regexp, placeholders []string, err error) {
	placeholders = placeholder.FindAllString(text, -1)
	var expr strings.Builder
	for i, literal := range placeholder.Split(strings.TrimSpace(text), -1) {
		expr.WriteString(QuoteLiteral(literal))
		switch {
		case i == len(placeholders):
		case placeholders[i] == "{tag}":
			expr.WriteString(`(` + f.TagPattern() + `)`)
		default:
			expr.WriteString(`(v?` + f.VersionPattern(SpellingOf(placeholders[i])) + `)`)
		}
	}
	finder, err = regexp.Compile(expr.String())
	return finder, placeholders, err
}
