package bump

import (
	"context"
	"errors"
	"slices"
	"strings"

	"pinbot/internal/base/git"
	"pinbot/internal/evidence/probe"
	"pinbot/internal/evidence/signer"
	"pinbot/internal/pr"
	"pinbot/internal/upstream"
)

// outcome is what became of an attempt.
type outcome struct {
	Attempt
	draft    *draft            // set if it is ready to be proposed; it may lack members that failed
	failures map[*Member]error // of the members that are left out
	empty    bool              // it was built, and changes nothing
}

func failed(a Attempt, err error) outcome {
	o := outcome{Attempt: a, failures: map[*Member]error{}}
	o.failAll(err)
	return o
}

func (o *outcome) fail(m Move, err error) {
	if err != nil {
		o.failures[m.Member] = errors.Join(o.failures[m.Member], err)
	}
}

func (o *outcome) failAll(err error) {
	for _, m := range o.Moves {
		o.fail(m, err)
	}
}

// err returns the first failure, or nil.
func (o *outcome) err() error {
	for _, m := range o.Moves {
		if err := o.failures[m.Member]; err != nil {
			return err
		}
	}
	return nil
}

// wouldForget reports whether a member would drop out of the open pull request for no fault of its own.
func (o *outcome) wouldForget(kept []*part) bool {
	return slices.ContainsFunc(o.Moves, func(m Move) bool {
		isKept := slices.ContainsFunc(kept, func(p *part) bool { return p.Member == m.Member })
		return m.Offer != nil && !isKept && !blamesChange(o.failures[m.Member])
	})
}

// isStanding reports whether every new move has failed, and what is left is what the open pull request has already.
func (o *outcome) isStanding(kept []*part) bool {
	return len(o.failures) > 0 && slices.EqualFunc(kept, o.Standing, func(p *part, m Move) bool {
		return p.Member == m.Member && p.Release == m.Release
	})
}

// conclusion is a decision whose attempts have been made. It is all that act needs.
type conclusion struct {
	Decision
	proven *outcome // nil if there is nothing to propose
}

// conclude finishes a decision. Like [Decide], it has no I/O.
func conclude(f Facts, d Decision, outcomes []outcome, jobURL string) conclusion {
	c := conclusion{Decision: d}
	c.Results = slices.Clone(d.Results)
	for _, o := range outcomes {
		switch {
		case o.draft != nil:
			c.proven = &o
		case o.empty && o.Same:
			c.Close, c.Notice = "it no longer changes anything.", nil
		case o.err() != nil && o.Same && blamesChange(o.err()):
			c.Notice = failureNotice(o.err(), jobURL)
		}
		for _, m := range o.Moves {
			r := &c.Results[slices.Index(f.Members, m.Member)]
			err := o.failures[m.Member]
			if wait, ok := errors.AsType[awaited](err); ok {
				r.Status, r.Reason = Waiting, wait.reason
			} else {
				r.Err = errors.Join(r.Err, err)
			}
			if o.empty && r.Status == Ready {
				r.Status, r.Reason = Current, ""
			}
			if p := o.draft.partOf(m.Member); p != nil {
				r.Findings = p.findings
			}
		}
	}
	return c
}

// proposal returns the text of the proven attempt. It names the members that it leaves out.
func (c conclusion) proposal(u Unit) pr.Proposal {
	proposal := c.proven.draft.proposal()
	proposal.Base = strings.TrimPrefix(u.suffix, "@")
	for _, r := range c.Results {
		isIn := slices.ContainsFunc(proposal.Bumps, func(b pr.Bump) bool {
			return b.Target.Name == r.Name && b.Version == r.Latest
		})
		switch {
		case isIn || len(c.Results) == 1:
		case r.Err != nil:
			proposal.LeftOut = append(proposal.LeftOut, r.Name+" "+r.Latest+" has failed; the job's log says why.")
		case r.Status == Waiting:
			proposal.LeftOut = append(proposal.LeftOut, r.Name+" "+r.Latest+" is waiting: "+r.Reason+".")
		}
	}
	return proposal
}

// failureNotice names the step that failed. What a command printed stays in the log, where CI hides secrets.
func failureNotice(err error, jobURL string) *pr.Notice {
	failure, ok := errors.AsType[*stepFailure](err)
	if !ok {
		return &pr.Notice{Cause: pr.Failed, Detail: err.Error()}
	}
	if failure.Step == stepProbe {
		return &pr.Notice{Cause: pr.ProbeFailed, JobURL: failure.logURL(jobURL)}
	}
	return &pr.Notice{Cause: pr.Failed, Detail: failure.Step.summary(), JobURL: failure.logURL(jobURL)}
}

// setupError is a fault of the job's own, such as a weak token or a proof that went missing.
type setupError struct{ error }

func (e setupError) Unwrap() error { return e.error }

// blamesChange reports whether an error counts against a change, and not against the network or the job.
func blamesChange(err error) bool {
	_, isSetup := errors.AsType[setupError](err)
	_, isGit := errors.AsType[*git.Error](err)
	_, isDownload := errors.AsType[upstream.DownloadError](err)
	_, isUnchecked := errors.AsType[signer.CheckError](err)
	isHandoff := errors.Is(err, probe.ErrNotPinned)
	isInterrupt := errors.Is(err, context.Canceled)
	return !isSetup && !isGit && !isDownload && !isUnchecked && !isHandoff && !isInterrupt
}

// results says where each member stands. published is the pull request that took the proven attempt, or nil.
func (c conclusion) results(f Facts, published *Pull, actErr error) []Result {
	results := slices.Clone(c.Results)
	for i, m := range f.Members {
		r := &results[i]
		moved := c.proven != nil && c.proven.draft.partOf(m) != nil
		if moved {
			r.Verdict = r.Findings.Verdict()
		}
		switch {
		case moved && published != nil:
			r.PR = published.URL
			if r.Status == Ready {
				r.Status, r.Reason = Proposed, ""
			}
		case m.Offer != nil && c.Close != "":
			r.PR = ""
		case m.Offer != nil && published == nil:
			if c.Notice != nil && !moved {
				r.Verdict = c.Notice.Cause.Verdict()
			}
			r.Err = errors.Join(r.Err, offerError(m, f.Branch.Open, r.Err))
		}
		r.Err = errors.Join(r.Err, actErr)
		if r.Err != nil {
			r.Status = Failed
		}
	}
	return results
}

// offerError says what is wrong with an open pull request that stays as it is.
func offerError(m *Member, open *Pull, known error) error {
	switch {
	case m.Offer.Drift != nil:
		return m.Offer.Drift.inPull(open.URL)
	case known != nil:
		return nil
	case m.Offer.Unknown != nil:
		return m.Offer.Unknown
	case open.Record.Notice == pr.ProbeFailed && open.Record.Commit == open.Head:
		return errors.New("do not merge " + open.URL + ": its probe failed, and only the pipeline can try that again")
	}
	return nil
}
