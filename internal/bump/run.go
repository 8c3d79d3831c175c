package bump

import (
	"context"
	"errors"
	"fmt"

	"pinbot/internal/base/plan"
	"pinbot/internal/evidence/probe"
	"pinbot/internal/pins"
	"pinbot/internal/pr"
)

// Run is the whole job, on a temporary work tree of the remote's base branch.
func (j *Job) Run(ctx context.Context) ([]Result, error) {
	tasks, err := j.tasks(&plan.Plan{Root: j.Root})
	if err != nil {
		return nil, err
	}
	if j.GitHub.Token() == "" && !j.DryRun {
		return nil, Usagef("no token\nhint: set GITHUB_TOKEN or GH_TOKEN to one that can write contents and pull requests, or try --dry-run")
	}
	r, err := j.connect(ctx, tasks)
	if err != nil {
		each(tasks, 1, func(*task) error { return err })
		return results(tasks), j.startHandoff()
	}
	defer r.close()
	if tasks, err = r.baseTasks(); err != nil {
		return nil, err
	}
	if err := j.startHandoff(); err != nil {
		return nil, err
	}

	each(tasks, parallelLookups, func(t *task) error { return r.decide(ctx, t) })
	each(tasks, 1, func(t *task) error {
		err := r.propose(ctx, t)
		if errors.Is(err, pr.ErrMoved) { // by a person, or by another run
			return r.startOver(ctx, t)
		}
		return err
	})
	return results(tasks), nil
}

// propose takes a target from its next release to a pull request.
func (r *remote) propose(ctx context.Context, t *task) error {
	if t.next == nil {
		return nil
	}
	if err := r.canPush(ctx, t); err != nil {
		return err
	}
	dir, err := r.folder()
	if err != nil {
		return err
	}
	defer remove(dir)

	release, err := r.fetch(ctx, t, dir)
	if release == nil {
		return err
	}
	p, own, err := r.plan(ctx, t, release)
	if err != nil || len(p.Changes) == 0 {
		t.Status = Current
		return err
	}
	proposal := t.proposal(release, own)
	change := r.change(t, p, proposal, release)
	if r.Prepare != "" {
		return change.save(r.Prepare)
	}
	commit, err := change.commit(ctx, r.Git)
	if err != nil {
		return err
	}
	if proposal.Review, err = release.Review(ctx, t.baseline(), r.fetcher(dir), r.Git.Dir); err != nil {
		return err
	}
	if proposal.Proof, err = r.proof(ctx, t, change, commit); err != nil {
		return errors.Join(err, r.retract(ctx, t, proposal))
	}

	if r.DryRun {
		t.Diff, t.Title, t.Body = p.Diff(), proposal.Title(), proposal.Body()
		return nil
	}
	record := pr.Record{
		From: t.Pinned, Version: proposal.Version, Commit: commit.ID, Alert: pr.Digest(t.alert()),
		Chosen: t.chosen, Unprobed: proposal.ProbeLeftOut(),
		Unfinished: len(t.target.Labels)+len(t.target.Reviewers) > 0,
	}
	pull, err := r.Publish(ctx, t.branch, proposal.Title(), proposal.Body(), record)
	if err != nil {
		return err
	}
	return r.finish(ctx, t, pull)
}

// startOver does a target again on the base as it is now. It takes a copy of r, as the other targets were decided on the old base.
func (r remote) startOver(ctx context.Context, t *task) error {
	*t = *newTask(t.target, t.all)
	if err := r.fetchBase(ctx); err != nil {
		return err
	}
	if err := r.decide(ctx, t); err != nil {
		return err
	}
	return r.propose(ctx, t)
}

// canPush finds a token that is too weak before any download. Only git can tell for a fine-grained one.
func (r *remote) canPush(ctx context.Context, t *task) error {
	if r.DryRun {
		return nil
	}
	if err := r.Git.CanPush(ctx, r.Base.ID, t.branch.Name); err != nil {
		return fmt.Errorf("cannot push to %s: %w\nhint: the token needs Contents and Pull requests, both write", r.Repo.Name, err)
	}
	return nil
}

// plan derives a target's changes to the base.
func (r *remote) plan(ctx context.Context, t *task, release *probe.Release) (*plan.Plan, pins.Own, error) {
	if err := r.Git.Checkout(ctx, r.Base.ID); err != nil {
		return nil, pins.Own{}, err
	}
	p := &plan.Plan{Root: r.Git.Dir}
	own, err := edit(t, p, release, true)
	if err != nil {
		return nil, own, err
	}
	return p, own, r.generate(ctx, t.target, p, r.Git, r.Base.ID)
}

// finish completes a pull request that holds t.next.
func (r *remote) finish(ctx context.Context, t *task, pull *pr.Pull) error {
	if t.PR, t.next = pull.GetHTMLURL(), nil; t.Status != Waiting { // for a release after this one
		t.Status, t.Reason = Proposed, ""
	}
	if r.readOnly() {
		return nil
	}
	warnings, err := r.Finish(ctx, t.target, pull)
	t.Notes = append(t.Notes, warnings...)
	return err
}

func (t *task) proposal(release *probe.Release, own pins.Own) pr.Proposal {
	return pr.Proposal{
		Target: t.target, From: t.Pinned, Version: t.next.Version.String(), Alert: t.alert(),
		Files: release.Files, Own: own, Releases: t.listing.Between(t.pins.Version, t.next), Notes: t.Notes,
	}
}
