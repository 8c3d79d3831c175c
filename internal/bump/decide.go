package bump

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/pr"
	"pinbot/internal/upstream"
)

// Request is what the command line asks of a unit. The release that --to names is in its [Member].
type Request struct {
	Repin    bool
	Rebuild  bool // build a pull request even if it is up to date, so that a dry run can show it
	CanProbe bool // this run, or its pipeline, runs the probe
}

// Decision is what to do about a unit.
type Decision struct {
	Results  []Result  // one for each member
	Attempts []Attempt // to be built in turn, until one is proven
	// Close says why the open pull request is closed, whatever becomes of the attempts.
	Close string
	// Notice is what the open pull request says if no attempt takes its place. Nil leaves it as it is.
	Notice *pr.Notice
}

// Attempt is a commit to build.
type Attempt struct {
	Moves []Move
	// Same means that the open pull request has these moves. If they fail now, it has gone bad.
	Same bool
	// Standing are the moves that the open pull request has. In a group, a member whose move fails keeps its own.
	Standing []Move
	// Replace says why the open pull request is closed for a new one, once this is proven.
	Replace string
}

// Move takes one target to a release.
type Move struct {
	*Member
	Release       *upstream.Release
	Request       *pr.Request       // set if a person chose the release
	Expect        []pins.Claim      // what its bytes must still agree with
	DriftAccepted bool              // a person has answered the pinned release's drift
	NextMajor     *upstream.Release // the one that is to follow; may be nil
	Verifies      bool              // it only derives the pinned release's files again
}

// Decide says what to do about a unit. It has no I/O and no clock.
// Each member first gets its own course. The rules here are those of the one pull request that they share.
func Decide(f Facts, req Request, now time.Time) Decision {
	var all courses
	for _, m := range f.Members {
		all = append(all, steer(m, f.Branch, req, now))
	}
	open := f.Branch.Open

	var d Decision
	switch {
	case len(f.Members) == 0:
		// Only pinbot's own pull request is closed. A person may have a branch with such a name too.
		if open != nil && (open.Record.Format > 0 || f.Branch.Built != "") {
			d.Close = fmt.Sprintf("`%s` no longer has `%s`.", config.File, f.Unit.Name)
		}

	case f.Branch.Held:
		all.hold(f, now)
		d.Notice = &pr.Notice{Cause: pr.Held}

	case open == nil:
		d.Attempts = attempt(Attempt{Moves: all.next()})

	case open.Base != f.Unit.Base && !all.any(course.isStuck):
		d.Close = fmt.Sprintf("its branch is built on `%s`, and would carry that branch's work along.", f.Unit.Base)
		d.Attempts = attempt(Attempt{Moves: all.next()})

	case len(all.next()) == 0 && !all.any(course.isWanted) && !all.any(course.hasFailed):
		d.Close = fmt.Sprintf("`%s` and its `%s` no longer call for it.", f.Unit.Base, config.File)

	default:
		d = maintain(f, all, req)
	}

	if d.Close == "" {
		d.Notice = worstNotice(f.Branch, all, d.Notice)
	}
	d.Results = all.results(f.Branch, d)
	return d
}

// maintain keeps an open pull request: it moves on if it can, and is built again if it must.
func maintain(f Facts, all courses, req Request) Decision {
	var d Decision
	record := f.Branch.Open.Record
	needsBuild := outdated(f.Branch, all, req)
	if f.Branch.Stale || record.Notice != "" || f.Branch.Open.Base != f.Unit.Base {
		d.Notice = &pr.Notice{Cause: pr.Outdated}
	}
	// Dropping a member that cannot be built now would forget the bytes that were proposed for it.
	if all.any(course.isStuck) {
		return d
	}
	if all.any(course.movesOn) {
		d.Attempts = attempt(Attempt{Moves: all.next(), Standing: all.same(), Replace: all.crossesMajor()})
	}
	canBuildSame := !all.any(func(c course) bool { return c.isWanted() && c.same == nil })
	awaitsProbe := record.Notice == pr.ProbeFailed && !req.CanProbe
	if needsBuild && canBuildSame && !awaitsProbe {
		d.Attempts = append(d.Attempts, attempt(Attempt{Moves: all.same(), Same: true})...)
	}
	return d
}

// outdated reports whether the open pull request could differ from a new build of the same moves.
func outdated(b Branch, all courses, req Request) bool {
	record := b.Open.Record
	if b.Stale || req.Rebuild || record.Notice != "" {
		return true
	}
	if record.Format == 0 { // a person has rewritten the body, and it is theirs until there is news
		return false
	}
	return record.Commit != b.Built || // the last run died before it described its commit
		record.Verdict == "" || // an older pinbot judged it by fewer checks
		record.Alert != alertOf(all.same()) ||
		record.Unprobed && req.CanProbe
}

// alertOf returns a digest of what a body says about swapped or withdrawn pins on the base.
func alertOf(moves []Move) string {
	var text strings.Builder
	for _, m := range moves {
		if m.Drift != nil {
			text.WriteString(m.Drift.Text)
		}
	}
	return pr.Digest(text.String())
}

// worstNotice weighs a mild notice, which may be nil, against what is known to be wrong with the open pull request.
func worstNotice(b Branch, all courses, mild *pr.Notice) *pr.Notice {
	if b.Open == nil {
		return mild
	}
	var drifts []string
	for _, c := range all {
		if c.Offer != nil && c.Offer.Drift != nil {
			drifts = append(drifts, c.Offer.Drift.Text)
		}
	}
	if len(drifts) > 0 {
		return &pr.Notice{Cause: pr.Changed, Detail: strings.Join(drifts, "\n")}
	}
	broken := slices.IndexFunc(all, func(c course) bool { return c.Offer != nil && c.Broken != nil })
	if broken >= 0 && !b.Held && blamesChange(all[broken].Broken) {
		return &pr.Notice{Cause: pr.Failed, Detail: all[broken].Broken.Error()}
	}

	// A warning is taken back only on evidence: a new check of the pins, a new build, or a person's hand.
	switch b.Open.Record.Notice {
	case pr.Changed:
		if all.any(func(c course) bool { return c.Offer != nil && c.Offer.Unknown != nil }) {
			return nil
		}
	case pr.Failed, pr.ProbeFailed:
		if !b.Held {
			return nil
		}
	}
	return mild
}

// attempt returns a list of a, unless it has no moves.
func attempt(a Attempt) []Attempt {
	if len(a.Moves) == 0 {
		return nil
	}
	return []Attempt{a}
}

// courses are those of a unit's members.
type courses []course

func (all courses) any(test func(course) bool) bool { return slices.ContainsFunc(all, test) }

func (all courses) next() []Move { return all.moves(func(c course) *Move { return c.next }) }
func (all courses) same() []Move { return all.moves(func(c course) *Move { return c.same }) }

func (all courses) moves(which func(course) *Move) []Move {
	var moves []Move
	for _, c := range all {
		if move := which(c); move != nil {
			moves = append(moves, *move)
		}
	}
	return moves
}

// crossesMajor says why the next moves need a new pull request, if they do.
// An approval of one major version must not carry over to another.
func (all courses) crossesMajor() string {
	for _, c := range all {
		if c.next == nil {
			continue
		}
		approved := c.Pins.Version
		if c.Offer != nil {
			approved = c.Offer.Version
		}
		if to := c.next.Release.Version; c.Listing.Major(approved, to) {
			return fmt.Sprintf("%s of `%s` is of another major version, so it gets a pull request of its own.",
				to, c.Target.Name)
		}
	}
	return ""
}

// hold leaves a person's work alone. Like any wait, it becomes an error after patience.
func (all courses) hold(f Facts, now time.Time) {
	for i := range all {
		c := &all[i]
		if c.Offer == nil && c.next == nil {
			continue
		}
		c.result.Status = Held
		c.result.Reason = "a person changed " + f.Unit.Branch() + "; merge or delete it"
		c.result.Err = errors.Join(c.result.Err, c.stuckBehind(f.Unit.Branch(), now))
	}
}

// results says where each member stands if no attempt is proven.
func (all courses) results(b Branch, d Decision) []Result {
	var results []Result
	for _, c := range all {
		r := c.result
		switch {
		case c.Offer != nil && d.Close != "":
			r.Notes = append(r.Notes, b.Open.URL+" is to be closed: "+d.Close)
		case c.Offer != nil:
			r.PR, r.Verdict = b.Open.URL, b.Open.Record.Verdict
		case r.Status == Held && b.last() != nil:
			r.PR = b.last().URL
		}
		switch {
		case r.Status != Ready || len(d.Attempts) > 0:
		case c.movesOn():
			r.Status, r.Reason = Waiting, "for another member of its pull request"
		default:
			r.Status, r.Reason = Proposed, ""
		}
		results = append(results, r)
	}
	return results
}
