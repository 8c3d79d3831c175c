package bump

import (
	"context"
	"errors"
	"slices"

	"pinbot/internal/base/git"
	"pinbot/internal/evidence/probe"
	"pinbot/internal/evidence/signer"
	"pinbot/internal/pr"
	"pinbot/internal/upstream"
)

// outcome is what became of an attempt.
type outcome struct {
	Attempt
	draft *draft // set if it is ready to be proposed
	err   error  // if neither is set, the attempt changes nothing or is saved for the next job
	empty bool   // it changes nothing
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
		case o.err != nil && o.Same && blames(o.err):
			c.Notice = failureNotice(o.err, jobURL)
		}
		for _, m := range o.Moves {
			r := &c.Results[slices.Index(f.Members, m.Member)]
			if wait, ok := errors.AsType[awaited](o.err); ok {
				r.Status, r.Reason = Waiting, wait.reason
			} else {
				r.Err = errors.Join(r.Err, o.err)
			}
			if o.empty && r.Status == Ready {
				r.Status, r.Reason = Current, ""
			}
			if o.draft != nil {
				r.Findings = o.draft.findings(m.Target.Name)
			}
		}
	}
	return c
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

// blames reports whether an error counts against a change, and not against the network or the job.
func blames(err error) bool {
	_, isSetup := errors.AsType[setupError](err)
	_, isGit := errors.AsType[*git.Error](err)
	_, isDownload := errors.AsType[upstream.DownloadError](err)
	_, isUnchecked := errors.AsType[signer.CheckError](err)
	return !isSetup && !isGit && !isDownload && !isUnchecked &&
		!errors.Is(err, probe.ErrNotPinned) && !errors.Is(err, context.Canceled)
}

// results says where each member stands. published is the pull request that took the proven attempt, or nil.
func (c conclusion) results(f Facts, published *Pull, actErr error) []Result {
	results := slices.Clone(c.Results)
	for i, m := range f.Members {
		r := &results[i]
		moved := c.proven != nil && slices.ContainsFunc(c.proven.Moves, func(move Move) bool { return move.Member == m })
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
