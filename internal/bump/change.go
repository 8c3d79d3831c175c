package bump

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pinbot/internal/base/git"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/evidence/probe"
	"pinbot/internal/pr"
)

// change is all that it takes to build and prove a target's commit without the API.
type change struct {
	Target        string
	From, Version string
	Base          string
	Files         []plan.Change
	Message       string
	Time          time.Time
	Asset         probe.Asset // for this machine, if a command is to try it
}

func (r *remote) change(t *task, p *plan.Plan, proposal pr.Proposal, release *probe.Release) change {
	c := change{
		Target: t.Name, From: proposal.From, Version: proposal.Version,
		Base: r.Base.ID, Files: p.Changes, Message: proposal.Message(),
		// Not the clock, so that two runs at once push the same commit.
		Time: slices.MaxFunc([]time.Time{r.Base.Time, t.next.Changed(t.target)}, time.Time.Compare),
	}
	if t.target.Probe.Run != "" {
		c.Asset = release.Local()
	}
	return c
}

// replay makes repo's work tree hold a commit with changes on top.
func replay(ctx context.Context, repo *git.Repo, commit string, changes []plan.Change) (*plan.Plan, error) {
	if err := repo.Checkout(ctx, commit); err != nil {
		return nil, err
	}
	p := &plan.Plan{Root: repo.Dir}
	if err := p.Take(changes); err != nil {
		return nil, err
	}
	return p, p.Apply()
}

// commit builds the change in repo, and leaves it checked out.
func (c change) commit(ctx context.Context, repo *git.Repo) (commit git.Commit, err error) {
	p, err := replay(ctx, repo, c.Base, c.Files)
	if err != nil {
		return commit, err
	}
	tree, err := repo.Stage(ctx, p.Paths())
	if err != nil {
		return commit, err
	}
	commit = pr.Sealed(git.Commit{Tree: tree, Parents: []string{c.Base}, Message: c.Message, Time: c.Time})
	if commit.ID, err = repo.Commit(ctx, commit); err != nil {
		return commit, err
	}
	return commit, repo.Checkout(ctx, commit.ID)
}

// proof takes a change's proof from the job before, or else makes it.
func (r *remote) proof(ctx context.Context, t *task, c change, commit git.Commit) (probe.Proof, error) {
	if r.Proven != "" {
		return r.proven(t.Name, pr.Seal(commit))
	}
	return r.prove(ctx, t.target, c, commit)
}

// prove runs the probe and the tests on a commit that is checked out.
func (r *remote) prove(ctx context.Context, t config.Target, c change, commit git.Commit) (proof probe.Proof, err error) {
	// A process can read its parent's environment, so with a token here upstream's program does not run.
	if r.GitHub.Token() == "" && t.Probe.Runs() {
		if proof, err = r.probe(ctx, t, c, commit); err != nil {
			return proof, fmt.Errorf("the probe failed: %w", err)
		}
	}
	if t.Test != "" {
		if err := r.shell(t, r.Git.Dir).Run(ctx, t.Test); err != nil {
			return proof, fmt.Errorf("the tests failed: %w", err)
		}
	}
	proof.Seal = pr.Seal(commit)
	return proof, nil
}

func (r *remote) probe(ctx context.Context, t config.Target, c change, commit git.Commit) (probe.Proof, error) {
	dir, err := r.folder()
	if err != nil {
		return probe.Proof{}, err
	}
	defer remove(dir)
	trial := probe.Trial{Target: t, From: c.From, Version: c.Version, Asset: c.Asset, Runtime: r.Runtime, Dir: dir, Shell: r.shell(t, r.Git.Dir)}
	if plugin := t.Probe.Plugin.Value; plugin != "" && c.From != "" && c.From != c.Version {
		trial.OldPlugin = filepath.Join(dir, "plugin")
		if err := r.Git.Checkout(ctx, c.Base); err != nil {
			return probe.Proof{}, err
		}
		if err := os.CopyFS(trial.OldPlugin, os.DirFS(filepath.Join(r.Git.Dir, plugin))); err != nil {
			return probe.Proof{}, t.Probe.Plugin.Errorf("%w", err)
		}
		if err := r.Git.Checkout(ctx, commit.ID); err != nil {
			return probe.Proof{}, err
		}
	}
	proof, err := trial.Run(ctx)
	if err != nil {
		return proof, err
	}
	return proof, r.Git.Checkout(ctx, commit.ID) // the tests are of the commit, not of what the probe left
}
