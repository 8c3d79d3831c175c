// Package version orders upstream versions and keeps their spelling.
//
// semver alone would not do: it refuses 0.1.6.1, takes 2026-01-05 for a prerelease and drops zeros.
package version

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

const (
	numbers = `\d+(?:[._-]\d+)*`
	// Only known words end a version, so that "1.2.3-linux" is read as 1.2.3.
	prerelease = `[._-]?(?i:(?:alpha|beta|canary|dev|next|nightly|preview|pre|rc|snapshot)(?:[.-]?\d+)*|[abm]\d+)`
	build      = `\+[0-9A-Za-z]+(?:\.\d+)*`

	// Pattern is a regular expression, without groups, for a version in a text.
	Pattern = numbers + `(?:` + prerelease + `)?(?:` + build + `)?`
)

var (
	shape = regexp.MustCompile(`^(` + numbers + `)(` + prerelease + `)?(` + build + `)?$`)
	piece = regexp.MustCompile(`\d+|[A-Za-z]+`)
)

// Version is a version without a leading v. The zero value is no version, and below all others.
type Version struct {
	text, numbers, prerelease, build string
}

// Parse reads a version, with or without a leading v.
func Parse(s string) (Version, bool) {
	if strings.HasPrefix(s, "v") || strings.HasPrefix(s, "V") {
		s = s[1:]
	}
	return parse(s)
}

func parse(s string) (Version, bool) {
	m := shape.FindStringSubmatch(s)
	if m == nil {
		return Version{}, false
	}
	return Version{s, m[1], m[2], m[3]}, true
}

// FromTag reads the version in a tag that has the given form, such as "tool/v{version}".
// The empty form is that of [Parse].
func FromTag(form, tag string) (Version, bool) {
	if form == "" {
		return Parse(tag)
	}
	prefix, suffix, _ := strings.Cut(form, "{version}")
	tag, starts := strings.CutPrefix(tag, prefix)
	tag, ends := strings.CutSuffix(tag, suffix)
	if !starts || !ends {
		return Version{}, false
	}
	return parse(tag)
}

func (v Version) String() string { return v.text }

// IsZero reports whether v is no version.
func (v Version) IsZero() bool { return v.text == "" }

// Prerelease reports whether v says that it is one, as 1.9.8-rc1 does.
func (v Version) Prerelease() bool { return v.prerelease != "" }

// Mixed reports whether v is like 7.1.1-47: a prerelease to semver, but stable to some projects.
func (v Version) Mixed() bool {
	dot := strings.Index(v.numbers, ".")
	return dot > 0 && strings.IndexAny(v.numbers, "-_") > dot
}

// Fits reports whether v's first three numbers meet c. Everything fits nil.
func (v Version) Fits(c *semver.Constraints) bool {
	if c == nil {
		return true
	}
	n := append(piece.FindAllString(v.numbers, 3), "0", "0")
	sv, err := semver.NewVersion(fmt.Sprintf("%s.%s.%s", n[0], n[1], n[2]))
	return err == nil && c.Check(sv)
}

// In reports whether a program's output names v, and not just a longer version or a prerelease of it.
func (v Version) In(output string) bool {
	mention := regexp.MustCompile(`(?:^|[^\d.])` + regexp.QuoteMeta(v.text) + `(\.?\d|` + prerelease + `\b)?`)
	return slices.ContainsFunc(mention.FindAllStringSubmatch(output, -1), func(m []string) bool { return m[1] == "" })
}

// Compare orders versions by number. A prerelease comes before its release.
func (v Version) Compare(w Version) int {
	if v.IsZero() || w.IsZero() {
		return cmp.Compare(len(v.text), len(w.text))
	}
	pre := natural(v.prerelease, w.prerelease)
	if v.Prerelease() != w.Prerelease() {
		pre = cmp.Compare(len(w.prerelease), len(v.prerelease))
	}
	return cmp.Or(natural(v.numbers, w.numbers), pre, natural(v.build, w.build))
}

// natural compares piece by piece: numbers of any length by value, and a missing piece as zero.
func natural(a, b string) int {
	as, bs := piece.FindAllString(a, -1), piece.FindAllString(b, -1)
	at := func(pieces []string, i int) string {
		if i >= len(pieces) {
			return ""
		}
		return strings.ToLower(strings.TrimLeft(pieces[i], "0"))
	}
	for i := range max(len(as), len(bs)) {
		x, y := at(as, i), at(bs, i)
		if numeric := x < "a" && y < "a"; numeric && len(x) != len(y) {
			return cmp.Compare(len(x), len(y))
		} else if x != y {
			return cmp.Compare(x, y)
		}
	}
	return 0
}
