package adopt

import (
	"regexp"
	"slices"
	"strings"

	"pinbot/internal/pins/source"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// spelled is a copy of a version in a text.
type spelled struct {
	span
	spelling version.Spelling
}

// copiesIn finds a version in a name or a URL's path, in any spelling, in order.
func copiesIn(text string, v version.Version) []spelled {
	var found []spelled
	for _, s := range version.Spellings {
		written := s.Of(v)
		for _, at := range source.Occurrences(text, written) {
			here := spelled{span{at, at + len(written)}, s}
			overlaps := func(other spelled) bool { return other.start < here.end && here.start < other.end }
			samePart := func(other spelled) bool {
				return !strings.Contains(text[min(other.start, at):max(other.start, at)], "/")
			}
			// A short spelling may be there by chance, like the 64 of amd64.
			isWeakPart := !s.Whole() && (len(written) < 3 || written == "386" || slices.ContainsFunc(found, samePart))
			isLoneNumber := s == "" && len(v.Numbers()) == 1
			inWord := at > 0 && !strings.ContainsAny(text[at-1:at], "/-_.vrb")
			byChance := isWeakPart || isLoneNumber && inWord
			if !byChance && !slices.ContainsFunc(found, overlaps) {
				found = append(found, here)
			}
		}
	}
	slices.SortFunc(found, func(a, b spelled) int { return a.start - b.start })
	return found
}

// Template puts placeholders in place of a version in an asset's name or URL.
func Template(asset string, v version.Version) string {
	start := 0
	if version.IsURL(asset) {
		start = len(strings.Join(strings.SplitN(asset, "/", 4)[:3], "/"))
	}
	for _, c := range slices.Backward(copiesIn(asset[start:], v)) {
		asset = asset[:start+c.start] + c.spelling.Placeholder() + asset[start+c.end:]
	}
	return asset
}

var (
	// stampShape is a part of a name that starts with a number, or is a commit.
	stampShape = regexp.MustCompile(`\{[^}]*\}|[-_.+~](\d+(?:[._T-]\d+)*Z?|g?[0-9a-f]{7,40})(?:[-_.+~]|$)`)
	// longStamp is too long to be there for any other reason.
	longStamp = regexp.MustCompile(`\d{5}|^g?[a-f]*\d[0-9a-f]{6}|\d{4}-\d\d-\d\d`)
)

// withStamp puts a wildcard in place of a part of an asset's template that changes from release to release.
// Other releases show which part that is. Without any, only a long number counts.
func withStamp(template string, r *upstream.Release, others []*upstream.Release) string {
	isIn := func(template string) func(*upstream.Release) bool {
		return func(r *upstream.Release) bool {
			_, ok := r.Asset(r.Name(template))
			return ok
		}
	}
	keptBySome := slices.ContainsFunc(others, isIn(template))
	for _, m := range stampShape.FindAllStringSubmatchIndex(template, -1) {
		if m[2] < 0 {
			continue
		}
		wild := template[:m[2]] + version.Wildcard + template[m[3]:]
		changedInSome := slices.ContainsFunc(others, func(r *upstream.Release) bool {
			return isIn(wild)(r) && !isIn(template)(r)
		})
		if isIn(wild)(r) && (changedInSome || !keptBySome && longStamp.MatchString(template[m[2]:m[3]])) {
			return wild
		}
	}
	return template
}

// freezesSuffix reports whether a form of tag ends in text that the next release is unlikely to share.
func freezesSuffix(form string, otherTags []string) bool {
	end := strings.LastIndexByte(form, '}') + 1
	prefix, _, _ := strings.Cut(form, "{")
	if end == len(form) {
		return false
	}
	varies := strings.ContainsAny(form[end:], "0123456789")
	for _, tag := range otherTags {
		other, _ := version.Split(tag)
		if other == form {
			return false
		}
		varies = varies || strings.HasPrefix(other, prefix+"{") && !strings.HasSuffix(other, "}")
	}
	return varies
}
