package bump

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/github"
	"pinbot/internal/pins"
)

// attempt builds and proves some moves.
func (r *run) attempt(ctx context.Context, u Unit, a Attempt, manifests []pins.ManifestBump) outcome {
	d, err := r.build(ctx, u, a.Moves, manifests)
	switch {
	case errors.Is(err, errSaved):
		return outcome{Attempt: a}
	case ctx.Err() != nil:
		return outcome{Attempt: a, err: ctx.Err()}
	case err != nil:
		return outcome{Attempt: a, err: err}
	case d.isEmpty():
		return outcome{Attempt: a, empty: true}
	default:
		return outcome{Attempt: a, draft: d}
	}
}

func (r *run) build(ctx context.Context, u Unit, moves []Move, manifests []pins.ManifestBump) (*draft, error) {
	if err := r.preflight(ctx, u, targetsOf(moves)); err != nil {
		return nil, err
	}
	dir, err := r.scratch.folder()
	if err != nil {
		return nil, setupError{err}
	}
	defer remove(dir)
	var parts []*part
	for _, m := range moves {
		p, err := r.scratch.fetch(ctx, m, dir)
		if err != nil {
			return nil, err
		}
		parts = append(parts, p)
	}
	store, base := r.remote.store, r.remote.base
	d, err := newDraft(&plan.Plan{Tree: store.At(base.ID)}, parts, manifests)
	if err != nil {
		return nil, err
	}
	generates := slices.ContainsFunc(moves, func(m Move) bool { return len(m.Target.Generate) > 0 })
	if d.isEmpty() && !generates {
		return d, nil
	}

	change := newChange(d, u.Name, base)
	proof, err := r.prover.prove(ctx, change)
	if err != nil {
		return nil, err
	}
	if err := d.take(proof, r.config); err != nil || d.isEmpty() {
		return d, err
	}
	if err := r.remote.checkLFS(ctx, d.plan.Paths()); err != nil {
		return nil, err
	}
	if err := r.scratch.review(ctx, d, r.search, dir); err != nil {
		return nil, err
	}
	d.commit, err = change.commit(ctx, store, d.plan.Changes)
	return d, err
}

// preflight finds what would stop a change in the end, before any download.
func (r *run) preflight(ctx context.Context, u Unit, targets []config.Target) error {
	var files []string
	runsCommands := false
	for _, t := range targets {
		runsCommands = runsCommands || t.Test != "" || len(t.Generate) > 0
		for _, file := range t.Files() {
			files = append(files, file.Value)
		}
	}
	if _, local := r.prover.(*localProver); local && runsCommands {
		if _, err := r.scratch.wrapper(); err != nil {
			return err
		}
	}
	if err := r.remote.checkLFS(ctx, files); err != nil || r.job.DryRun {
		return err
	}
	if err := r.remote.checkBranchName(u); err != nil {
		return setupError{err}
	}
	if i := slices.IndexFunc(files, github.IsWorkflow); i >= 0 {
		if err := r.remote.repo.CheckWorkflows(ctx, r.job.OnActions); err != nil {
			return setupError{fmt.Errorf("%s is a workflow, and %w", files[i], err)}
		}
	}
	return r.canPush()
}

// checkPush finds a token that is too weak. Only git can tell for a fine-grained one.
func (r *run) checkPush(ctx context.Context, u Unit) error {
	if err := r.remote.store.CanPush(ctx, r.remote.base.ID, u.Branch()); err != nil {
		return hint.Add(fmt.Errorf("cannot push to %s: %w", r.remote.repo.Name, err),
			"the token needs Contents and Pull requests, both write")
	}
	return nil
}
