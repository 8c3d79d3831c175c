package bump

import (
	"context"
	"errors"
	"fmt"

	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/pr"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// decide surveys a target on the base, and weighs that against its branch and pull requests.
// It leaves t.next set only if there is a commit to build.
func (r *remote) decide(ctx context.Context, t *task) (err error) {
	if err := r.survey(ctx, t, r.Git.At(r.Base.ID)); err != nil {
		return err
	}
	if t.drift == nil {
		if t.drift, err = r.swapped(ctx, t.pins, t.listing.Pinned); err != nil {
			return err
		}
	}
	if t.branch, err = r.Branch(t.Name); err != nil || r.Repo == nil || t.branch.Head.ID == "" && t.next == nil {
		return err
	}
	if t.branch, err = r.Look(ctx, t.branch); err != nil {
		return err
	}
	open := t.branch.Open
	var proposed version.Version
	if open != nil {
		t.PR = open.GetHTMLURL()
		if proposed, err = r.recheck(ctx, t); err != nil {
			return err
		}
	}

	var declined *pr.Pull
	if t.next != nil && r.To == "" && (!r.Repin || t.next.Version != t.pins.Version) { // or a person asks for it now
		declined = t.branch.Declined(t.Pinned, t.next.Version.String())
	}
	switch {
	case declined != nil:
		t.Status, t.PR, t.next = Declined, declined.GetHTMLURL(), nil
		return nil
	case open == nil && t.next == nil:
		return nil
	case r.Held(ctx, t.branch):
		return r.hold(ctx, t)
	case t.next == nil:
		return r.retire(ctx, t, proposed)
	case open == nil || proposed != t.next.Version || r.DryRun || r.Repin:
		return nil
	}
	if fresh, err := r.fresh(ctx, t); !fresh {
		return err
	}
	return r.finish(ctx, t, open)
}

// swapped is [upstream.Drift] that also downloads what the listing has no digest for.
// A download that fails is an error, and no sign of drift.
func (r *remote) swapped(ctx context.Context, s pins.State, release *upstream.Release) (drift, err error) {
	if drift := upstream.Drift(s, release, nil); drift != nil || release == nil || len(upstream.Unlisted(s, release)) == 0 {
		return drift, nil
	}
	r.checking <- struct{}{}
	defer func() { <-r.checking }()
	dir, err := r.folder()
	if err != nil {
		return nil, err
	}
	defer remove(dir)
	files, err := r.fetcher(dir).Files(ctx, release, upstream.Unlisted(s, release))
	if err != nil {
		return nil, fmt.Errorf("the pins could not be checked: %w", err)
	}
	return upstream.Drift(s, release, files), nil
}

// recheck holds the open pull request's own pins against upstream, and returns their version.
// If that is still wanted and nothing higher is ready, it becomes t.next, to be kept mergeable.
func (r *remote) recheck(ctx context.Context, t *task) (version.Version, error) {
	open, s := t.branch.Open, r.Pins(t.target, t.branch)
	chosen := open.Chosen && open.From == t.Pinned
	same := t.next != nil && t.next.Version == s.Version
	wanted := same || chosen || s.Version.Compare(t.pins.Version) > 0 && s.Version.Fits(t.target.Versions)
	superseded := t.next != nil && !same && (t.chosen || t.next.Version.Compare(s.Version) > 0)
	if !wanted || superseded {
		return s.Version, nil
	}
	release, err := t.listing.Release(ctx, s.Version, s.Tag)
	if err != nil {
		return s.Version, err
	}
	drift, err := r.swapped(ctx, s, release)
	if err != nil {
		return s.Version, err
	}
	if drift != nil && (!r.Repin || !same) {
		err := fmt.Errorf("do not merge %s: %w", t.PR, drift)
		return s.Version, errors.Join(err, r.say(ctx, open, "changed "+pr.Digest(withoutHint(drift)), pr.Unsafe("Upstream changed the release after pinbot proposed it.", withoutHint(drift))))
	}
	t.next, t.chosen = release, t.chosen || chosen
	return s.Version, nil
}

// fresh reports whether the open pull request is what a new build would give.
func (r *remote) fresh(ctx context.Context, t *task) (bool, error) {
	open := t.branch.Open
	described := open.Commit == t.branch.Head.ID || open.Commit == "" // or a person has rewritten the body
	canProbe := r.Prepare != "" || r.Proven != ""
	if !described || open.Alert != pr.Digest(t.alert()) || open.Unprobed && canProbe {
		return false, nil
	}
	inputs := []string{config.File, pins.Marketplace}
	for _, f := range t.target.Files() {
		inputs = append(inputs, f.Value)
	}
	stale, err := r.Stale(ctx, t.branch, inputs)
	return !stale && err == nil, err
}

// retract warns on an open pull request whose version has now failed its proof.
func (r *remote) retract(ctx context.Context, t *task, p pr.Proposal) error {
	if open := t.branch.Open; open != nil && open.Version == p.Version && p.Proof.Failure != "" {
		return r.say(ctx, open, "failed "+open.Commit, pr.Unsafe("A later check of this version failed.", p.Proof.Failure))
	}
	return nil
}

// hold leaves a person's work alone, and tells them once.
func (r *remote) hold(ctx context.Context, t *task) error {
	t.Status, t.next = Held, nil
	t.Reason = "a person changed " + t.branch.Name + "; merge or delete it"
	pull := t.branch.Open
	if pull == nil && len(t.branch.Closed) > 0 {
		pull = t.branch.Closed[0]
	} else if pull == nil {
		return nil
	}
	t.PR = pull.GetHTMLURL()
	return r.say(ctx, pull, "held", fmt.Sprintf("A person has changed `%s`, so pinbot will not update it, not even for a newer release. "+
		"pinbot takes over again once it is merged or deleted. Deleting it closes this pull request, which declines this version.", t.branch.Name))
}

// retire closes a pull request that the base has overtaken, but never because of an error.
func (r *remote) retire(ctx context.Context, t *task, proposed version.Version) error {
	if r.readOnly() || t.drift != nil || t.unfilled && proposed == t.pins.Version {
		return nil
	}
	t.Notes, t.PR = append(t.Notes, "closed "+t.PR+", which is no longer needed"), ""
	return r.Retire(ctx, t.branch, fmt.Sprintf("`%s` pins %s, and `%s` asks for nothing newer now.", r.Repo.Base, t.Pinned, config.File))
}

func (r *remote) say(ctx context.Context, pull *pr.Pull, topic, text string) error {
	if r.readOnly() {
		return nil
	}
	return r.Say(ctx, pull, topic, text)
}
