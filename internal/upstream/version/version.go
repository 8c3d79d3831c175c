// Package version orders upstream versions and keeps their spelling.
//
// semver alone would not do: it refuses 0.1.6.1, takes 2026-01-05 for a prerelease and drops zeros.
package version

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// The parts of a version, as regular expressions. Only known words belong to a version,
// so that "1.2.3-linux" is read as 1.2.3.
const (
	numbers    = `\d+(?:[._-]\d+)*(?:T\d\d[:-]?\d\d[:-]?\d\dZ?)?`
	stages     = `alpha|beta|canary|dev|next|nightly|preview|pre|rc|snapshot`
	prerelease = `[._-]?(?i:(?:` + stages + `)(?:[.-]?\d+)*|[abm]\d+)`
	revision   = `[._-]?post\d+|p\d+|z?[a-z]` // .post1, 9.9p2, 3.5a
	build      = `\+[0-9A-Za-z]+(?:\.\d+)*`
	// suffix is any word with a number, as in -fork3. It counts only where a tag's form names it.
	suffix = `[._-][A-Za-z]+(?:\d[A-Za-z]+)?[._-]?\d+`

	// Pattern is a regular expression, without groups, for a version in a text.
	Pattern = numbers + `(?:` + prerelease + `|` + revision + `)?(?:` + build + `)?`
)

var (
	shape = regexp.MustCompile(
		`^(` + numbers + `)(?:(` + prerelease + `)|(` + revision + `|` + suffix + `))?(` + build + `)?$`)
	dashed = regexp.MustCompile(`^(\d+(?:\.\d+)+)([_-].*)$`)
	piece  = regexp.MustCompile(`\d+|[A-Za-z]+`)
)

// Version is a version without a leading v. The zero value is no version, and below all others.
type Version struct {
	text                                 string
	numbers, prerelease, revision, build string
}

// Parse reads a version, with or without a leading v.
func Parse(s string) (Version, bool) {
	if strings.HasPrefix(s, "v") || strings.HasPrefix(s, "V") {
		s = s[1:]
	}
	m := shape.FindStringSubmatch(s)
	if m == nil {
		return Version{}, false
	}
	v := Version{text: s, numbers: m[1], prerelease: m[2], revision: m[3], build: m[4]}
	if parts := dashed.FindStringSubmatch(v.numbers); parts != nil { // in 7.1.1-47, the 47 is a revision
		v.numbers = parts[1]
		v.revision = parts[2] + v.revision
	}
	return v, true
}

func (v Version) String() string { return v.text }

// IsZero reports whether v is no version.
func (v Version) IsZero() bool { return v.text == "" }

// Prerelease reports whether v says that it is one, as 1.9.8-rc1 does.
func (v Version) Prerelease() bool { return v.prerelease != "" }

// Edition returns the word after a plus sign, such as "ent" in 1.2.3+ent, and the version before that sign.
func (v Version) Edition() (word string, plain Version) {
	plain = v
	plain.text, plain.build = strings.TrimSuffix(v.text, v.build), ""
	return strings.TrimRight(piece.FindString(v.build), "0123456789"), plain
}

// Rolling reports whether v is a build of the day, and no step towards a release.
func (v Version) Rolling() bool {
	stage := strings.ToLower(piece.FindString(v.prerelease))
	return slices.Contains([]string{"canary", "dev", "nightly", "snapshot"}, stage)
}

// Mixed reports whether v is like 7.1.1-47: a prerelease to semver, but a later build to some projects.
func (v Version) Mixed() bool {
	return v.revision != "" && dashed.MatchString(v.numbers+v.revision) && isDigit(v.revision[1])
}

// AsPrerelease returns a mixed version as semver orders it: before the version without its suffix.
func (v Version) AsPrerelease() Version {
	v.prerelease, v.revision = v.revision+v.prerelease, ""
	return v
}

// Numbers returns the numbers before any suffix: 1, 2 and 3 for 1.2.3-rc1.
func (v Version) Numbers() []string {
	return strings.FieldsFunc(v.numbers, func(r rune) bool { return r < '0' || r > '9' })
}

// Number returns the number at an index of [Version.Numbers], or 0 if v is shorter.
func (v Version) Number(index int) int {
	all := v.Numbers()
	if index >= len(all) {
		return 0
	}
	n, _ := strconv.Atoi(all[index]) // one that is too long gives the largest int
	return n
}

// IsPatch reports whether v is a correction within its major and minor, as 1.2.3 and 1.2a are.
func (v Version) IsPatch() bool { return v.Number(2) > 0 || v.Number(3) > 0 || v.revision != "" }

// Fits reports whether v's first three numbers meet c. Everything fits nil.
func (v Version) Fits(c *semver.Constraints) bool {
	if c == nil {
		return true
	}
	plain, err := semver.NewVersion(fmt.Sprintf("%d.%d.%d", v.Number(0), v.Number(1), v.Number(2)))
	return err == nil && c.Check(plain)
}

// In reports whether a program's output names v, and not just a longer version or a prerelease of it.
func (v Version) In(output string) bool {
	mention := regexp.MustCompile(`(?:^|[^\d.])` + regexp.QuoteMeta(v.text) + `(\.?\d|` + prerelease + `\b)?`)
	return slices.ContainsFunc(mention.FindAllStringSubmatch(output, -1), func(m []string) bool { return m[1] == "" })
}

// Compare orders versions by number. A prerelease comes before its release, and a revision after it.
func (v Version) Compare(w Version) int {
	if v.IsZero() || w.IsZero() {
		return cmp.Compare(len(v.text), len(w.text))
	}
	stage := natural(v.prerelease, w.prerelease)
	if v.Prerelease() != w.Prerelease() {
		stage = cmp.Compare(len(w.prerelease), len(v.prerelease))
	}
	return cmp.Or(natural(v.numbers, w.numbers), stage, natural(v.revision, w.revision), natural(v.build, w.build))
}

// natural compares piece by piece: numbers of any length by value, and a missing piece as zero.
func natural(a, b string) int {
	for a != "" || b != "" {
		var x, y string
		x, a = cutPiece(a)
		y, b = cutPiece(b)
		numeric := x < "a" && y < "a"
		if numeric && len(x) != len(y) {
			return cmp.Compare(len(x), len(y))
		}
		if x != y {
			return cmp.Compare(x, y)
		}
	}
	return 0
}

// cutPiece returns the first number or word, without leading zeros and in lower case, and the text after it.
// It has no regular expression, as sorting a few thousand tags calls it a million times.
func cutPiece(text string) (piece, rest string) {
	for text != "" && !isDigit(text[0]) && !isLetter(text[0]) {
		text = text[1:]
	}
	belongs := isLetter
	if text != "" && isDigit(text[0]) {
		belongs = isDigit
	}
	end := 0
	for end < len(text) && belongs(text[end]) {
		end++
	}
	return strings.ToLower(strings.TrimLeft(text[:end], "0")), text[end:]
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
