package upstream

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"pinbot/internal/upstream/version"
)

// standing is what a release means to a target: whether it matters, and whether a rule explains it.
type standing int

const (
	irrelevant  standing = iota // it is behind the pin, or flagged as a prerelease
	followed                    // it is on its way in
	passedOver                  // for a good reason
	unexplained                 // for none
)

const (
	// A higher version that was published before the pinned one is a stray if it is this much older, or this far ahead.
	maxHeadStart = 90 * 24 * time.Hour
	maxMajorGap  = 5
)

// rollingTag matches a tag that moves, or that names a build on the way to a release.
var rollingTag = regexp.MustCompile(`(?i)(^|[^a-z])(alpha|beta|rc|pre|preview|prerelease|nightly|daily|weekly|` +
	`snapshot|canary|dev|devel|edge|tip|head|main|master|trunk|continuous|rolling|unstable|experimental|test)` +
	`([^a-z]|$)|^[^\d]*(latest|stable|current)[^\d]*$`)

// account is the rule that every release is accounted for.
func (l *Listing) account(r *Release) (standing, string) {
	_, spelled := version.Split(r.Tag)
	v := r.Version
	if v.IsZero() {
		v = spelled
	}
	higher := l.Compare(v, l.Pin) > 0
	later := !higher && l.cameAfterPin(r)
	wantsPrerelease := l.isPrerelease(r) && higher && l.fits(r) && l.followsPrerelease(r)

	switch {
	case !higher && !later:
		return irrelevant, ""
	case r.Prerelease && !wantsPrerelease:
		return irrelevant, ""
	case l.fits(r) && (v == l.Pin || r != l.Find(v, "")): // the same version under a second tag
		return irrelevant, ""
	case l.ignored(r.Tag, r.Version.String()):
		return passedOver, "`ignore` names it"
	case l.isOtherEdition(v):
		return passedOver, "another edition"
	case !l.fits(r) && !l.hasOurAssets(r) && !l.continuesOurs(r):
		return passedOver, "another product: another form of tag, and none of our assets"
	case !l.fits(r) && rollingTag.MatchString(r.Tag), l.isAlias(v):
		return passedOver, "a rolling or prerelease tag"
	case l.isPrerelease(r) && !wantsPrerelease:
		return passedOver, "a prerelease"
	case !v.IsZero() && !v.Fits(l.Target.Versions):
		return passedOver, fmt.Sprintf("outside `versions` (%s)", l.Target.Versions)
	case higher && l.isStray(r, v):
		return passedOver, "a stray old number"
	case higher && l.fits(r):
		return followed, ""
	case !v.IsZero() && l.Compare(v, l.Pin) < 0 && !r.restarts && l.fixesOlderLine(v):
		return passedOver, "a fix for an older line"
	case l.isOvertaken(r, v):
		return passedOver, "a later release has overtaken it"
	case !l.fits(r):
		return unexplained, "its tag has another form"
	default:
		return unexplained, "it came out after the pinned release, and its number is no higher"
	}
}

func (l *Listing) cameAfterPin(r *Release) bool {
	if r.Published.IsZero() {
		return r.restarts
	}
	pinned := l.Pinned()
	return pinned != nil && l.Before(pinned, r)
}

// Followed lists the releases that are on their way in, highest first.
func (l *Listing) Followed() []*Release {
	var found []*Release
	for _, r := range l.Releases {
		if s, _ := l.account(r); s == followed {
			found = append(found, r)
		}
	}
	l.sortHighestFirst(found)
	return found
}

// needsHistory reports whether older pages could show a lower release to be a fix for an older line.
func (l *Listing) needsHistory() bool {
	return slices.ContainsFunc(l.Releases, func(r *Release) bool {
		s, _ := l.account(r)
		return s == unexplained && l.fits(r)
	})
}

// followsPrerelease reports whether r is a next step for a pin that is a prerelease itself.
// That ends once a stable release has passed the pin.
func (l *Listing) followsPrerelease(r *Release) bool {
	pinned := l.Pinned()
	pinIsPrerelease := l.Pin.Prerelease() || pinned != nil && l.isPrerelease(pinned) && !l.Withdrawn(pinned)
	if !pinIsPrerelease || r.Version.Rolling() && !l.Pin.Rolling() {
		return false
	}
	return !slices.ContainsFunc(l.Releases, func(stable *Release) bool {
		if l.isPrerelease(stable) {
			return false
		}
		s, _ := l.account(stable)
		return s == followed
	})
}

// Allows reports whether `versions` and `ignore` let a target follow a version.
func (l *Listing) Allows(v version.Version) bool {
	return v.Fits(l.Target.Versions) && !l.ignored(append(l.Target.Tag.Tags(v), v.String())...)
}

// ignored reports whether `ignore` names one of a release's spellings.
func (l *Listing) ignored(spellings ...string) bool {
	return slices.ContainsFunc(l.Target.Ignore, func(glob string) bool {
		return slices.ContainsFunc(spellings, wildcards(glob).MatchString)
	})
}

// wildcards compiles a glob in which * is any text, slashes included, and ? is one character.
func wildcards(glob string) *regexp.Regexp {
	pattern := strings.NewReplacer(`\*`, `.*`, `\?`, `.`).Replace(regexp.QuoteMeta(glob))
	return regexp.MustCompile(`^` + pattern + `$`)
}

// hasOurAssets reports whether r has a file that the target pins, at any version.
func (l *Listing) hasOurAssets(r *Release) bool {
	const anyVersion = `v?\d.*`
	if len(r.Assets) == 0 {
		return false
	}
	for _, asset := range l.Target.Assets {
		tag := regexp.QuoteMeta(r.Tag)
		if strings.HasPrefix(asset, "{tag}") { // then the tag is all that names the product
			tag = l.Target.Tag.TagPattern()
		}
		asset = version.Replace(asset, func(placeholder string) string { return placeholder[:2] + "}" })
		pattern := strings.NewReplacer(`\{v\}`, anyVersion, `\{t\}`, tag, `\*`, `.+`).Replace(regexp.QuoteMeta(asset))
		name := regexp.MustCompile(`^` + pattern + `$`)
		if slices.ContainsFunc(r.Assets, func(a Asset) bool { return name.MatchString(a.Name) }) {
			return true
		}
	}
	return false
}

// continuesOurs reports whether r's form of tag took over from ours: it began where ours ended, and is now ahead.
// That identifies our product where the assets are URLs, and so [Listing.hasOurAssets] cannot.
func (l *Listing) continuesOurs(r *Release) bool {
	form, v := version.Split(r.Tag)
	if v.IsZero() || !slices.ContainsFunc(l.Target.Assets, version.IsURL) {
		return false
	}
	if l.numberings == nil {
		l.numberings = l.readNumberings()
	}
	ours, its := l.numberings[""], l.numberings[form]
	isAhead := v.Compare(ours.last) > 0
	beganAtOurEnd := its.first.Compare(l.Pin) >= 0 && its.first.Number(0) <= ours.last.Number(0)+1
	return isAhead && beganAtOurEnd
}

// numbering is the lowest and the highest stable version that one form of tag has had.
type numbering struct{ first, last version.Version }

// readNumberings returns them by form, with "" for the target's own.
func (l *Listing) readNumberings() map[string]numbering {
	all := map[string]numbering{"": {l.Pin, l.Pin}}
	for _, r := range l.Releases {
		form, v := version.Split(r.Tag)
		if l.fits(r) {
			form, v = "", r.Version
		}
		if v.IsZero() || v.Prerelease() {
			continue
		}
		n, known := all[form]
		if !known || v.Compare(n.first) < 0 {
			n.first = v
		}
		if v.Compare(n.last) > 0 {
			n.last = v
		}
		all[form] = n
	}
	return all
}

// isOtherEdition reports whether v is like 1.2.3+ent, where upstream publishes such versions beside our kind.
func (l *Listing) isOtherEdition(v version.Version) bool {
	word, _ := v.Edition()
	ours, _ := l.Pin.Edition()
	if word == "" || word == ours {
		return false
	}
	return slices.ContainsFunc(l.Releases, func(r *Release) bool {
		its, plain := r.Version.Edition()
		return its == word && l.Find(plain, "") != nil
	})
}

// isAlias reports whether v is like the tag v2, which moves along with 2.0.0, 2.0.1 and so on.
func (l *Listing) isAlias(v version.Version) bool {
	if v.IsZero() || len(v.Numbers()) >= len(l.Pin.Numbers()) {
		return false
	}
	return slices.ContainsFunc(l.Releases, func(full *Release) bool {
		return strings.HasPrefix(full.Version.String(), v.String()+".") && !l.isPrerelease(full)
	})
}

// isStray reports whether a higher number is a slip, or from a numbering that upstream has left behind.
// With no pin yet, it is compared with the release that is marked as latest.
func (l *Listing) isStray(r *Release, v version.Version) bool {
	since := l.Pinned()
	if since == nil {
		since = l.tagged(l.Latest)
	}
	if since == nil || since.Version.IsZero() || r.Published.IsZero() || r.Tag == l.Latest {
		return false
	}
	if !l.Before(r, since) || l.Compare(v, since.Version) <= 0 {
		return false
	}
	recent := since.Published.Sub(r.Published) <= maxHeadStart
	near := v.Number(0)-since.Version.Number(0) <= maxMajorGap
	return !recent || !near
}

// fixesOlderLine reports whether a version below the pin carries on a line that began before the pin.
func (l *Listing) fixesOlderLine(v version.Version) bool {
	hasYear := max(v.Number(0), l.Pin.Number(0)) >= 1000
	if hasYear && l.isCounter(v) != l.isCounter(l.Pin) && l.Major(v, l.Pin) {
		return false // upstream has changed from dates to numbers
	}
	pinned := l.Pinned()
	lineIsNew, majorIsOld, highestOfMajor := false, false, true
	for _, r := range l.Releases {
		if r.Tag == l.Latest && l.Compare(r.Version, l.Pin) >= 0 {
			return true // upstream itself says that the pin's numbering goes on
		}
		if r.Version.IsZero() || r.Version.Number(0) != v.Number(0) {
			continue
		}
		if l.Before(r, pinned) {
			majorIsOld = true
			highestOfMajor = highestOfMajor && l.Compare(v, r.Version) > 0
		} else if r != pinned && r.Version.Number(1) == v.Number(1) && !r.Version.IsPatch() {
			lineIsNew = true
		}
	}
	patchesOldLine := v.IsPatch() && !lineIsNew
	extendsOldMajor := v.Number(0) < l.Pin.Number(0) && majorIsOld && highestOfMajor
	return patchesOldLine || extendsOldMajor
}

// isOvertaken reports whether upstream went on in the pin's numbering after r, and at least as high.
func (l *Listing) isOvertaken(r *Release, v version.Version) bool {
	return slices.ContainsFunc(l.Releases, func(next *Release) bool {
		usual := l.fits(next) && !l.isPrerelease(next) && l.Compare(next.Version, l.Pin) > 0
		return usual && l.Before(r, next) && l.Compare(next.Version, v) >= 0
	})
}
