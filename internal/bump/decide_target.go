package bump

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pinbot/internal/base/hint"
	"pinbot/internal/upstream"
)

// course is the decision for one target.
type course struct {
	*Member
	result Result
	choice upstream.Choice
	wanted bool  // what the open pull request has for it is still called for
	same   *Move // builds that again; nil if it cannot be built now
	next   *Move // what the pull request should have; it is same if there is no news
}

func (c course) isWanted() bool  { return c.wanted }
func (c course) hasFailed() bool { return c.result.Err != nil }

// isStuck reports whether the open pull request has something for the target that can neither stay nor be replaced.
func (c course) isStuck() bool { return c.wanted && c.next == nil }

// movesOn reports whether the pull request should have something else for the target than it has.
func (c course) movesOn() bool { return c.next != c.same || c.Offer != nil && !c.wanted }

// steer decides where one target should go.
func steer(m *Member, b Branch, req Request, now time.Time) course {
	req.Repin = req.Repin && !m.Bystander
	c := course{Member: m, wanted: m.Offer != nil}
	c.result = Result{
		Name: m.Target.Name, Status: Current, Pinned: m.Pins.Version.String(), Notes: slices.Clone(m.Notes),
	}
	c.result.Latest = c.result.Pinned
	if err := cmp.Or(m.Broken, m.Unknown); err != nil {
		c.result.Err = err
		return c
	}

	past := newHistory(m, b, now)
	c.choice = m.Listing.Choose(now, past.declines)
	c.wanted = past.stillWanted()
	if c.wanted {
		c.same = c.offerAgain(past)
	}

	take := c.choice.Take
	switch {
	case m.Named != nil:
		c.goToNamed(past, req, now)
	case take != nil && c.supersedes(take):
		c.next = c.moveTo(take, req)
	case c.wanted && req.Repin && c.Offer.Drift != nil && !c.Offer.Drift.Withdrawn:
		c.next = c.moveTo(c.Offer.Release, req)
		c.next.Request = past.request
	case c.wanted:
		c.next = c.same
		c.awaitOffer()
	case m.Unfilled || req.Repin:
		c.refresh(past, req, now)
	}
	c.describe(past, now)
	return c
}

// supersedes reports whether r should take the place of what the open pull request has, if there is one.
func (c *course) supersedes(r *upstream.Release) bool {
	if !c.wanted || c.Offer.Drift != nil && c.Offer.Drift.Withdrawn {
		return true
	}
	return c.Listing.Major(r.Version, c.Offer.Version) || c.Listing.Compare(r.Version, c.Offer.Version) > 0
}

// moveTo returns the move to a release. Without --repin, bytes that are pinned or proposed must stay as they are.
func (c *course) moveTo(r *upstream.Release, req Request) *Move {
	move := &Move{Member: c.Member, Release: r, DriftAccepted: req.Repin, NextMajor: c.choice.NextMajor}
	switch {
	case req.Repin: // any bytes will do
	case c.Offer != nil && c.Offer.Version == r.Version:
		move.Expect = c.Offer.Claims
	case c.Pins.Version == r.Version:
		move.Expect = c.Pins.Claims
	}
	return move
}

// offerAgain returns the move that the open pull request has, if its release is sound and complete.
func (c *course) offerAgain(past history) *Move {
	o := c.Offer
	if o.Drift != nil || o.Unknown != nil || len(o.Release.Missing(c.Target)) > 0 {
		return nil
	}
	move := c.moveTo(o.Release, Request{})
	move.Request = past.request
	return move
}

// awaitOffer waits for the open pull request's own release, if pinbot.yml now asks it for a file that it lacks.
func (c *course) awaitOffer() {
	r := c.Offer.Release
	if r != nil && len(r.Missing(c.Target)) > 0 {
		c.choice.Await = cmp.Or(c.choice.Await, r)
	}
}

// goToNamed follows --to, whatever `versions`, min_age or a closed pull request say.
func (c *course) goToNamed(past history, req Request, now time.Time) {
	r := c.Named
	c.choice = upstream.Choice{}
	offerDrifted := c.Offer != nil && c.Offer.Version == r.Version && c.Offer.Drift != nil
	pinDrifted := c.Pins.Version == r.Version && c.Drift != nil
	switch {
	case len(r.Missing(c.Target)) > 0:
		c.choice.Await = r
		c.choice.Overdue = c.Listing.Incomplete([]*upstream.Release{r}, now)
		c.next = c.same
	case (offerDrifted || pinDrifted) && !req.Repin: // --to alone accepts no changed bytes
	default:
		c.next = c.moveTo(r, req)
		c.next.Request = newRequest(c.Listing)
		c.next.DriftAccepted = req.Repin || r.Version != c.Pins.Version
		if c.same != nil && c.same.Release == r && past.stands && past.request != nil { // the same request again
			c.next.Request = past.request
			c.same = c.next
		}
	}
}

// refresh writes the files of the pinned release again, to fill in what is missing or to accept new bytes.
func (c *course) refresh(past history, req Request, now time.Time) {
	pinned := c.Listing.Pinned()
	switch {
	case pinned == nil:
	case c.Drift != nil && (c.Drift.Withdrawn || !req.Repin): // the drift is reported, and nothing is written
	case !req.Repin && past.refusal(pinned) != nil:
		c.choice.Declined = cmp.Or(c.choice.Declined, pinned)
	case len(pinned.Missing(c.Target)) == 0:
		c.next = c.moveTo(pinned, req)
	case c.choice.Await == nil:
		c.choice.Await = pinned
		c.choice.Overdue = c.Listing.Incomplete([]*upstream.Release{pinned}, now)
	}
}

// describe fills in the result: the status, the notes and the errors.
func (c *course) describe(past history, now time.Time) {
	r, await := &c.result, c.choice.Await
	// While a pull request stays as it is, an incomplete release above it is the news.
	awaitsFiles := await != nil && len(await.Missing(c.Target)) > 0 && c.next == c.same
	switch {
	case c.next != nil && !awaitsFiles:
		r.Status, r.Latest = Ready, c.next.Release.Version.String()
		if c.Unfilled && r.Latest == r.Pinned {
			r.Reason = "missing pins or generated files"
		}
		if await != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("waiting for %s: %s", await.Version, c.waitingFor(await, now)))
		}
	case await != nil:
		r.Status = Waiting
		r.Latest = await.Version.String()
		r.Reason = c.waitingFor(await, now)
	case c.wanted:
		r.Latest = c.Offer.Version.String()
	case c.choice.Declined != nil:
		r.Status, r.Latest = Declined, c.choice.Declined.Version.String()
		r.PR = past.refusal(c.choice.Declined).URL
	}
	if await != nil {
		r.Missing = await.Missing(c.Target)
	}
	if c.choice.NextMajor != nil {
		r.Notes = append(r.Notes, fmt.Sprintf("the next major, %s, follows after this one", c.choice.NextMajor.Version))
	}
	r.PassedOver = c.choice.PassedOver

	accepted := c.next != nil && c.next.DriftAccepted
	if c.Drift != nil && !accepted {
		r.Err = c.Drift.onBase()
	}
	if c.Named == nil {
		r.Err = errors.Join(r.Err, c.Listing.Unreliable())
	}
	if !past.stands { // a person who has picked a release has looked at the others
		r.Err = errors.Join(r.Err, c.choice.Unexplained)
	}
	r.Err = errors.Join(r.Err, c.choice.Overdue)
}

func (c *course) waitingFor(r *upstream.Release, now time.Time) string {
	if missing := r.Missing(c.Target); len(missing) > 0 {
		return "missing " + strings.Join(missing, ", ")
	}
	return "min_age is reached in " + upstream.Hours(c.Listing.Wait(r, now))
}

// stuckBehind returns an error once a held branch has kept a newer release out for longer than patience.
func (c *course) stuckBehind(branch string, now time.Time) error {
	if c.next == nil {
		return nil
	}
	stuck := slices.DeleteFunc(slices.Clone(c.choice.Wanted), func(r *upstream.Release) bool {
		if c.Listing.Major(r.Version, c.next.Release.Version) { // it would have to wait anyway
			return true
		}
		if c.Offer == nil || c.Listing.Major(r.Version, c.Offer.Version) {
			return false
		}
		return c.Listing.Compare(r.Version, c.Offer.Version) <= 0
	})
	if len(stuck) == 0 || upstream.Since(stuck, now) <= c.Target.MinAge+c.Target.Patience {
		return nil
	}
	err := fmt.Errorf("%s is stuck behind a person's work on %s; newer releases have waited for %s",
		c.next.Release.Version, branch, upstream.Hours(upstream.Since(stuck, now)))
	return hint.Add(err, "merge that branch, or delete it")
}

// onBase is the error for drift of the release that is pinned.
func (d *Drift) onBase() error {
	if d.Withdrawn {
		return hint.Add(d, "move to another with `pinbot update --to VERSION`")
	}
	return hint.Add(d, "find out why they changed; if they are sound, accept them with --repin")
}

// inPull is the error for drift of the release in an open pull request.
func (d *Drift) inPull(url string) error {
	err := fmt.Errorf("do not merge %s: %w", url, d)
	if d.Withdrawn {
		return hint.Add(err, "close it, or wait for a newer release to take its place")
	}
	return hint.Add(err, "find out why they changed; if they are sound, accept them with `pinbot run --repin`")
}
