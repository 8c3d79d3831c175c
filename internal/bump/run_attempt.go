package bump

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/github"
	"pinbot/internal/pins"
)

// attempt builds and proves some moves. A member that fails is left out, and keeps what the pull request has for it.
func (r *run) attempt(ctx context.Context, w *work, a Attempt, manifests []pins.ManifestBump) outcome {
	u := w.facts.Unit
	o := outcome{Attempt: a, failures: map[*Member]error{}}
	dir, err := r.scratch.folder()
	if err != nil {
		o.failAll(setupError{err})
		return o
	}
	defer remove(dir)
	b := builder{run: r, dir: dir, ahead: w.ahead}
	b.change = change{Unit: u.Name, Base: r.remote.base.ID, Manifests: manifests}
	members := b.prepareAll(ctx, u, &o)
	if len(members) == 0 {
		return o
	}
	if r.saver != nil {
		if err := r.saver.save(b.change, members); err != nil {
			o.failAll(setupError{err})
		}
		return o
	}

	var last *draft
	kept := sift(members, func(parts []*part) error {
		d, err := b.build(ctx, parts)
		if err == nil {
			last = d
		}
		return cmp.Or(ctx.Err(), err)
	}, func(p *part, err error) { o.fail(p.Move, err) })
	switch {
	case len(kept) == 0 || o.wouldForget(kept) || o.isStanding(kept): // the pull request stays as it is
	case last.isEmpty():
		o.empty = true
	default:
		o.draft = last
	}
	return o
}

// builder builds one attempt.
type builder struct {
	*run
	dir    string
	ahead  *headStart
	change change // with no parts
}

// prepareAll downloads each member's options: its move, and in a group the one that it would fall back on.
func (b builder) prepareAll(ctx context.Context, u Unit, o *outcome) (members [][]*part) {
	isGroup := len(o.Moves) > 1
	for _, move := range o.Moves {
		moves := []Move{move}
		i := slices.IndexFunc(o.Standing, func(m Move) bool {
			return m.Member == move.Member && m.Release != move.Release
		})
		if i >= 0 && isGroup {
			moves = append(moves, o.Standing[i])
		}
		var options []*part
		for _, m := range moves {
			p, err := b.prepare(ctx, u, m, isGroup)
			if err != nil {
				o.fail(m, cmp.Or(ctx.Err(), err))
				continue
			}
			options = append(options, p)
		}
		if len(options) > 0 {
			members = append(members, options)
		}
	}
	return members
}

// prepare downloads a move. In a group it also reviews the member alone,
// so that the job that runs the tests is not given one that must fail later.
func (b builder) prepare(ctx context.Context, u Unit, m Move, isGroup bool) (*part, error) {
	fetch := b.ahead.take(m)
	if fetch == nil {
		if err := b.preflight(ctx, u, []config.Target{m.Target}); err != nil {
			return nil, err
		}
		fetch = func() (*part, error) { return b.scratch.fetch(ctx, m, b.dir) }
	}
	p, err := fetch()
	if err != nil || !isGroup {
		return p, err
	}
	alone, err := b.draft([]*part{p})
	if err == nil && len(m.Target.Generate) == 0 {
		err = b.scratch.review(ctx, alone, b.search, b.dir)
	}
	return p, err
}

func (b builder) draft(parts []*part) (*draft, error) {
	return newDraft(&plan.Plan{Tree: b.remote.store.At(b.change.Base)}, b.config, b.change, parts)
}

func (b builder) build(ctx context.Context, parts []*part) (*draft, error) {
	d, err := b.draft(parts)
	if err != nil || d.isNothing() {
		return d, err
	}
	proof, err := b.prover.prove(ctx, d.planned)
	if err != nil {
		return nil, err
	}
	if err := d.take(proof, b.config); err != nil || d.isEmpty() {
		return d, err
	}
	if err := b.remote.checkLFS(ctx, d.plan.Paths()); err != nil {
		return nil, err
	}
	if err := b.scratch.review(ctx, d, b.search, b.dir); err != nil {
		return nil, err
	}
	d.commit, err = d.planned.commit(ctx, b.remote.store, d.plan.Changes)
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
