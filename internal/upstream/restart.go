package upstream

import (
	"context"
	"slices"
	"time"
)

// Tags and pages have no dates, so a lower version passes for an earlier one. That is wrong
// once upstream restarts its numbering, as from 2024.05 to 1.0. This file finds such a restart.

// restartMargin allows for files that were copied to a new server together, in any order.
const restartMargin = 24 * time.Hour

// findRestart marks each lower major that began after the pinned release, so that it must be accounted for.
// pinIsListed is false if a page no longer shows the pinned version.
func (l *Listing) findRestart(ctx context.Context, source *undated, pinIsListed bool) {
	if pinIsListed && !l.Thorough {
		return
	}
	if l.Pinned() == nil || len(l.Followed()) > 0 {
		return
	}
	starts := l.startsOfLowerMajors()
	if len(starts) == 0 {
		return
	}
	if !pinIsListed { // the page has gone from the pinned version to a lower one
		starts[len(starts)-1].restarts = true
		return
	}
	dates := l.datesOf(ctx, source, append(starts, l.Pinned()))
	pinDate := dates[l.Pinned().Tag]
	for _, r := range starts {
		if !pinDate.IsZero() && dates[r.Tag].Sub(pinDate) > restartMargin {
			r.restarts, r.Listed = true, dates[r.Tag]
		}
	}
}

// startsOfLowerMajors returns the first release of the lowest major, and of the major just below the pin.
// A new numbering starts afresh, or takes up an old one again.
func (l *Listing) startsOfLowerMajors() []*Release {
	var lower []*Release
	for _, r := range l.Releases {
		if l.Major(r.Version, l.Pin) && l.Compare(r.Version, l.Pin) < 0 && !l.isPrerelease(r) {
			lower = append(lower, r)
		}
	}
	if len(lower) == 0 {
		return nil
	}
	l.sortHighestFirst(lower)
	majors := l.byMajor(lower)
	lowest, highest := majors[0], majors[len(majors)-1]
	return slices.Compact([]*Release{lowest[len(lowest)-1], highest[len(highest)-1]})
}

// datesOf returns when some releases came out, by tag: the date of the commit, or else of the files.
// An old release's files are often gone, so one that cannot be dated is left out.
func (l *Listing) datesOf(ctx context.Context, source *undated, releases []*Release) map[string]time.Time {
	var tags []string
	for _, r := range releases {
		tags = append(tags, r.Tag)
	}
	if source.dates != nil {
		if dates, err := source.dates(ctx, tags); err == nil {
			return dates
		}
	}
	dates := map[string]time.Time{}
	for _, r := range releases {
		if l.Look(ctx, source, r, IsHidden) == nil {
			dates[r.Tag] = r.Changed(l.Target)
		}
	}
	return dates
}
