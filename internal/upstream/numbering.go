package upstream

import (
	"slices"
	"strings"

	"pinbot/internal/upstream/version"
)

// This file reads an upstream's way of numbering from its releases, where a version alone does not tell.

// Compare orders two versions as this upstream means them.
func (l *Listing) Compare(a, b version.Version) int { return l.rank(a).Compare(l.rank(b)) }

// rank settles whether 4.1.1-0 comes before 4.1.1 or after it. It comes before
// if upstream flags it as a prerelease, or published 4.1.1 later.
func (l *Listing) rank(v version.Version) version.Version {
	if !v.Mixed() {
		return v
	}
	r := l.Find(v, "")
	plain, _ := version.Parse(strings.Join(v.Numbers(), "."))
	final := l.Find(plain, "")
	if r == nil {
		return v
	}
	if r.Prerelease || final != nil && l.Before(r, final) {
		return v.AsPrerelease()
	}
	return v
}

func (l *Listing) isPrerelease(r *Release) bool {
	return r.Prerelease || l.rank(r.Version).Prerelease()
}

// Withdrawn reports whether upstream has taken a release back by flagging it as a prerelease.
// The flag means nothing on a version that says so itself, or where every release has it.
func (l *Listing) Withdrawn(r *Release) bool {
	if !r.Prerelease || l.rank(r.Version).Prerelease() {
		return false
	}
	allFlagged := !slices.ContainsFunc(l.Releases, func(other *Release) bool { return !other.Prerelease })
	return !allFlagged || l.Latest != "" || len(l.Releases) == 1
}

// Major reports whether two versions are of different majors. A year or a build number is no major.
func (l *Listing) Major(a, b version.Version) bool {
	if a.IsZero() || b.IsZero() || a.Number(0) == b.Number(0) {
		return false
	}
	return !l.isCounter(a) || !l.isCounter(b)
}

// isCounter reports whether v's first number is a date or a build number.
func (l *Listing) isCounter(v version.Version) bool {
	numbers, first := v.Numbers(), v.Number(0)
	if len(numbers) == 1 || first >= 1000 {
		return true
	}
	if len(numbers[0]) != 2 {
		return false
	}
	if len(numbers[1]) == 2 && numbers[1][0] == '0' { // a month, as in 24.04
		return true
	}
	r := l.Find(v, "")
	return r != nil && r.Published.Year()%100 == first
}

// Step says what kind of release r is, from the pin: "patch", "minor" or "major". It is empty for any other.
func (l *Listing) Step(r *Release) string {
	switch {
	case l.Pin.IsZero() || l.Compare(r.Version, l.Pin) <= 0:
		return ""
	case l.Major(l.Pin, r.Version):
		return "major"
	case l.Pin.Number(0) != r.Version.Number(0) || l.Pin.Number(1) != r.Version.Number(1):
		return "minor"
	default:
		return "patch"
	}
}

// Comparison returns the forge's page with the commits from the pin to r, or "".
func (l *Listing) Comparison(r *Release) string {
	repo, _, onForge := strings.Cut(r.URL, "/releases/tag/")
	if strings.HasPrefix(l.Target.Upstream.Tags, "https://") {
		repo, onForge = strings.TrimSuffix(l.Target.Upstream.Tags, ".git"), true
	}
	pinned := l.Pinned()
	if !onForge || pinned == nil || pinned == r {
		return ""
	}
	return repo + "/compare/" + pinned.Tag + "..." + r.Tag
}
