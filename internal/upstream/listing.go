package upstream

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"pinbot/internal/config"
	"pinbot/internal/upstream/version"
)

// maxRechecks bounds the direct requests for new releases that the list shows as incomplete.
const maxRechecks = 2

// Listing is an upstream's releases, as one target sees them.
type Listing struct {
	Target   config.Target
	Pin      version.Version // zero if nothing is pinned yet
	PinTag   string          // empty if no file says
	Releases []*Release      // the last published first; change it only by [Listing.Add]
	Latest   string          // the tag that upstream marks as latest
	Cut      bool            // the pinned release exists, but the list did not reach it
	// Thorough spends more requests on two rare cases: a higher release that
	// is listed far below the pinned one, and a restarted numbering.
	Thorough bool

	// These are worked out from Releases on first use.
	numberings map[string]numbering
	byVersion  map[version.Version][]*Release
}

// Read fills the listing with as much of a source's list as it takes to apply the rules.
func (l *Listing) Read(ctx context.Context, source Source) error {
	var latest *Release
	var latestErr error
	var asking sync.WaitGroup
	asking.Go(func() { latest, latestErr = source.Latest(ctx) })
	err := l.readPages(ctx, source)
	asking.Wait()
	if err != nil {
		return err
	}
	if latestErr != nil {
		return latestErr
	}

	unlisted := !l.Pin.IsZero() && l.Pinned() == nil
	if latest != nil {
		l.Latest = latest.Tag
		l.Add(*latest)
	}
	if unlisted {
		pinned, err := l.Confirm(ctx, source, l.Pin, l.PinTag)
		if err != nil {
			return err
		}
		l.Cut = pinned != nil && !pinned.Published.IsZero() // a page has no dates, and need not show old versions
	}
	if err := l.Look(ctx, source, l.Pinned(), IsMissing); err != nil {
		return err
	}
	if source, ok := source.(*undated); ok {
		l.findRestart(ctx, source, !unlisted)
	}
	return l.recheckIncomplete(ctx, source)
}

func (l *Listing) readPages(ctx context.Context, source Source) error {
	var listed []Release // in the source's order
	for page, err := range source.Releases(ctx) {
		if err != nil {
			return err
		}
		listed = append(listed, page...)
		l.Add(page...)
		if !l.reachesPast(listed) || l.needsHistory() {
			continue
		}
		if !l.Thorough || l.reachesPastLine() {
			break
		}
	}
	return nil
}

// reachesPast reports whether later pages hold only releases from before the pinned one.
// The order is undocumented, so it must show itself to be newest first. GitHub sorts by day.
func (l *Listing) reachesPast(listed []Release) bool {
	pinned := l.Pinned()
	first, last := listed[0], listed[len(listed)-1]
	if pinned == nil || last.Published.After(pinned.Published) || !last.Published.Before(first.Published) {
		return false
	}
	oldest := listed[0].Created
	for _, r := range listed {
		if r.Created.Sub(oldest) > 24*time.Hour {
			return false
		}
		if r.Created.Before(oldest) {
			oldest = r.Created
		}
	}
	return true
}

// reachesPastLine reports whether the listing goes back to before the pinned line began: for 1.9.5, to before 1.9.0.
// Upstream may go on fixing a line after a higher one is out, and those fixes push it down the list.
func (l *Listing) reachesPastLine() bool {
	pinned := l.Pinned()
	lineBegan := false
	for _, r := range l.Releases[slices.Index(l.Releases, pinned):] {
		if pinned.Published.Sub(r.Published) > maxHeadStart { // a higher one from before then is a stray
			return true
		}
		if r.Version.IsZero() || l.isPrerelease(r) {
			continue
		}
		if lineBegan && l.Compare(r.Version, l.Pin) < 0 {
			return true
		}
		inLine := r.Version.Number(0) == l.Pin.Number(0) && r.Version.Number(1) == l.Pin.Number(1)
		lineBegan = lineBegan || inLine && !r.Version.IsPatch() || l.isCounter(l.Pin)
	}
	return false
}

// recheckIncomplete asks for the highest releases that lack a file, as a list can leave assets out.
func (l *Listing) recheckIncomplete(ctx context.Context, source Source) error {
	rechecks := 0
	for _, r := range l.Followed() {
		isListed := func(name string) bool { return !version.IsURL(name) }
		isConfirmed := r.Tag == l.Latest // it came from a request of its own
		if isConfirmed || !slices.ContainsFunc(r.Missing(l.Target), isListed) {
			continue
		}
		rechecks++
		if rechecks > maxRechecks {
			break
		}
		if _, err := l.Confirm(ctx, source, r.Version, r.Tag); err != nil {
			return err
		}
	}
	return nil
}

// Confirm asks the source for one version directly, and corrects the listing by the answer.
// tag may be empty. The release is nil if upstream has none.
func (l *Listing) Confirm(ctx context.Context, source Source, v version.Version, tag string) (*Release, error) {
	tags := l.Target.Tag.Tags(v)
	if len(l.Target.Tag) == 0 {
		tags = tags[:min(len(tags), 2)] // a capital V is too rare to be worth a request
	}
	listed := l.Find(v, tag)
	if tag == "" && listed != nil {
		tag = listed.Tag
	}
	if tag != "" {
		others := slices.DeleteFunc(tags, func(t string) bool { return t == tag })
		tags = append([]string{tag}, others...)
	}
	for _, tag := range tags {
		r, err := source.Tagged(ctx, tag)
		if err != nil {
			return nil, fmt.Errorf("asking for %s: %w", v, err)
		}
		if r != nil {
			l.Add(*r)
			found := l.Find(v, r.Tag)
			return found, l.Look(ctx, source, found, IsMissing)
		}
		l.Releases = slices.DeleteFunc(l.Releases, func(r *Release) bool { return r.Tag == tag })
		l.numberings, l.byVersion = nil, nil
	}
	return nil, nil
}

// Add adds releases, in place of any with the same tags.
func (l *Listing) Add(releases ...Release) {
	l.numberings, l.byVersion = nil, nil
	index := map[string]int{}
	for i, r := range l.Releases {
		index[r.Tag] = i
	}
	for _, r := range releases {
		r.Version = l.versionOf(&r)
		if i, known := index[r.Tag]; known {
			l.Releases[i] = &r
			continue
		}
		index[r.Tag] = len(l.Releases)
		l.Releases = append(l.Releases, &r)
	}
	slices.SortStableFunc(l.Releases, func(a, b *Release) int { return b.Published.Compare(a.Published) })
}

// versionOf reads a tag by the target's form. The pinned release is known by its
// assets too, as it keeps its old tag when `tag` is changed to follow a new form.
func (l *Listing) versionOf(r *Release) version.Version {
	if v, ok := l.Target.Tag.Read(r.Tag); ok {
		return v
	}
	_, v := version.Split(r.Tag)
	if v == l.Pin && (r.Tag == l.PinTag || l.PinTag == "" && l.hasOurAssets(r)) {
		return v
	}
	return version.Version{}
}

// Find returns a version's release, or nil. Where several tags have that version,
// it takes the given one, else one of the target's form, else the fuller release.
func (l *Listing) Find(v version.Version, tag string) *Release {
	if v.IsZero() {
		return nil
	}
	if l.byVersion == nil {
		l.byVersion = map[version.Version][]*Release{}
		for _, r := range l.Releases {
			l.byVersion[r.Version] = append(l.byVersion[r.Version], r)
		}
	}
	var found *Release
	for _, r := range l.byVersion[v] {
		if r.Tag == tag {
			return r
		}
		switch {
		case found == nil:
			found = r
		case l.fits(r) && (!l.fits(found) || len(r.Assets) > len(found.Assets)):
			found = r
		}
	}
	return found
}

// tagged returns the release with a tag, or nil.
func (l *Listing) tagged(tag string) *Release {
	for _, r := range l.Releases {
		if r.Tag == tag {
			return r
		}
	}
	return nil
}

// fits reports whether r's tag has one of the target's forms.
func (l *Listing) fits(r *Release) bool {
	_, ok := l.Target.Tag.Read(r.Tag)
	return ok
}

// Pinned returns the pinned release. It is nil if nothing is pinned, or if that release is gone.
func (l *Listing) Pinned() *Release { return l.Find(l.Pin, l.PinTag) }

// Before reports whether a was published before b. Within one second, the source's order decides.
// Without dates, the lower one counts as the earlier.
func (l *Listing) Before(a, b *Release) bool {
	if a.Published.IsZero() && b.Published.IsZero() {
		return !a.Version.IsZero() && a.Version.Compare(b.Version) < 0
	}
	if !a.Published.Equal(b.Published) {
		return a.Published.Before(b.Published)
	}
	return slices.Index(l.Releases, a) > slices.Index(l.Releases, b)
}

// Between returns r and the stable releases between the pin and it, highest first.
func (l *Listing) Between(r *Release) []*Release {
	between := []*Release{r}
	for _, other := range l.Releases {
		inRange := l.Compare(other.Version, l.Pin) > 0 && l.Compare(other.Version, r.Version) < 0
		if inRange && !l.Pin.IsZero() && !l.isPrerelease(other) {
			between = append(between, other)
		}
	}
	l.sortHighestFirst(between)
	return between
}

func (l *Listing) sortHighestFirst(releases []*Release) {
	slices.SortStableFunc(releases, func(a, b *Release) int { return l.Compare(b.Version, a.Version) })
}
