package bump

import (
	"slices"
	"time"

	"pinbot/internal/pr"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// history is what people have said about one target, by way of pull requests.
type history struct {
	*Member
	branch  Branch
	request *pr.Request // of the open pull request, if a person chose its version

	// stands means that a choice made with --to still holds, as no newer release is ready.
	stands  bool
	chooser *Pull // the pull request that has that choice
}

func newHistory(m *Member, b Branch, now time.Time) history {
	h := history{Member: m, branch: b}
	pinned := m.Pins.Version.String()
	if m.Offer != nil {
		move := h.moveIn(b.Open)
		if move.From == pinned && move.Version == m.Offer.Version.String() {
			h.request = move.Request
		}
	}
	if h.request != nil {
		h.chooser = b.Open
	} else if i := slices.IndexFunc(b.Closed, h.brought); i >= 0 {
		h.chooser = b.Closed[i]
	}
	if h.chooser != nil && h.moveIn(h.chooser).Request != nil {
		isNews := func(r *upstream.Release) bool { return h.isNewer(r) && m.Listing.Ready(r, now) }
		h.stands = !slices.ContainsFunc(m.Listing.Followed(), isNews)
	}
	return h
}

func (h history) moveIn(p *Pull) pr.Move { return p.Record.Move(h.Target.Name) }

// brought reports whether p is the merge that moved the base to the pinned version.
func (h history) brought(p *Pull) bool {
	move := h.moveIn(p)
	return p.InBase && move.Version == h.Pins.Version.String() && move.From != move.Version
}

// newRequest records which releases there are now.
func newRequest(l *upstream.Listing) *pr.Request {
	request, highest := &pr.Request{}, l.Pin
	if followed := l.Followed(); len(followed) > 0 {
		highest = followed[0].Version
	}
	request.Highest = highest.String()
	if len(l.Releases) > 0 {
		request.Newest = l.Releases[0].Published.UTC()
	}
	return request
}

// isNewer reports whether r is above the version that a person chose, and was not there to choose.
func (h history) isNewer(r *upstream.Release) bool {
	move := h.moveIn(h.chooser)
	chosen, _ := version.Parse(move.Version)
	highest, known := version.Parse(move.Request.Highest)
	appeared := r.Published.After(move.Request.Newest) || known && h.Listing.Compare(r.Version, highest) > 0
	return appeared && h.Listing.Compare(r.Version, chosen) > 0
}

// stillWanted reports whether the base still calls for what the open pull request has.
func (h history) stillWanted() bool {
	switch {
	case h.Offer == nil:
		return false
	case h.request != nil:
		return true
	case h.Offer.Version == h.Pins.Version:
		return h.Unfilled || h.Drift != nil
	default:
		return h.Listing.Compare(h.Offer.Version, h.Pins.Version) > 0 && h.Listing.Allows(h.Offer.Version)
	}
}

func (h history) declines(r *upstream.Release) bool { return h.refusal(r) != nil }

// refusal returns the pull request by which a person said no to a release, or nil.
func (h history) refusal(r *upstream.Release) *Pull {
	if h.Offer != nil && h.Offer.Version == r.Version { // it is open again, or was asked for again
		return nil
	}
	isRefresh := r.Version == h.Pins.Version
	if h.stands && !isRefresh && !h.isNewer(r) {
		return h.chooser
	}
	for _, p := range h.branch.Closed {
		move := h.moveIn(p)
		v, _ := version.Parse(move.Version) // one that cannot be read declines nothing
		if isRefresh != (move.From == move.Version) {
			continue
		}
		closed := !p.Merged && !p.Record.Retired
		reverted := p.InBase && !isRefresh // it was merged, and yet the base is below it
		covers := v == r.Version || !isRefresh && h.precedes(r, v, p)
		if (closed || reverted) && covers {
			return p
		}
	}
	return nil
}

// precedes reports whether r is lower than a declined version, and was published before it.
func (h history) precedes(r *upstream.Release, declined version.Version, p *Pull) bool {
	if h.Listing.Compare(r.Version, declined) >= 0 {
		return false
	}
	if release := h.Listing.Find(declined, ""); release != nil {
		return h.Listing.Before(r, release)
	}
	return r.Published.Before(p.Created) // that release is gone
}
