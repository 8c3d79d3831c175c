package bump

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"pinbot/internal/base/git"
	"pinbot/internal/base/plan"
	"pinbot/internal/base/proc"
	"pinbot/internal/config"
	"pinbot/internal/evidence"
	"pinbot/internal/evidence/probe"
)

// localProver runs the commands on this machine.
type localProver struct {
	scratch   *scratch
	store     *git.Store
	config    config.Config
	workspace *git.Workspace // made on first use
}

// runsProbe reports whether this job may start upstream's program. It never does beside a credential.
func (j *Job) runsProbe() bool { return !j.hasCredential() }

func (l *localProver) prove(ctx context.Context, c planned) (result proof, err error) {
	targets, files := c.targets, c.plan
	result = proof{Probed: l.scratch.job.runsProbe(), Findings: map[string]evidence.Findings{}}
	result.Outputs, err = l.generate(ctx, c)
	if err != nil {
		return proof{}, err
	}
	files, generated, err := withOutputs(files, result.Outputs, targets, l.config)
	if err != nil || c.needsOutput && len(generated) == 0 {
		return result, err
	}
	runsAny := func(t config.Target) bool { return t.Test != "" || result.Probed && t.Probe.Runs() }
	if !slices.ContainsFunc(targets, runsAny) {
		return result, nil
	}

	commit, err := c.store(ctx, l.store, files.Changes)
	if err != nil {
		return proof{}, err
	}
	for i, t := range targets {
		if result.Probed && t.Probe.Runs() {
			result.Findings[t.Name], err = l.probe(ctx, t, c.Parts[i], c.Base, commit)
			if err != nil {
				return proof{}, newStepFailure(stepProbe, err)
			}
		}
		if slices.ContainsFunc(targets[:i], func(other config.Target) bool { return other.Test == t.Test }) {
			continue // an earlier member has the same test, and it passed
		}
		if err := l.test(ctx, t, commit); err != nil {
			return proof{}, newStepFailure(stepTest, err)
		}
	}
	return result, nil
}

// checkout makes the workspace hold a commit and nothing else, and returns what commands there must run through.
func (l *localProver) checkout(ctx context.Context, commit string) (proc.Wrapper, error) {
	wrapper, err := l.scratch.wrapper()
	if err != nil {
		return nil, err
	}
	if l.workspace == nil {
		dir, err := l.scratch.folder()
		if err != nil {
			return nil, err
		}
		job := l.scratch.job
		workspace, err := git.Open(job.Root, job.Env).NewWorkspace(ctx, l.store, dir, wrapper)
		if err != nil {
			return nil, err
		}
		l.workspace = workspace
	}
	return wrapper, l.workspace.Checkout(ctx, commit)
}

func (l *localProver) generate(ctx context.Context, c planned) ([]plan.Change, error) {
	targets, files := c.targets, c.plan
	paths, err := outputPaths(targets, files)
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	commit, err := c.store(ctx, l.store, files.Changes)
	if err != nil {
		return nil, err
	}
	wrapper, err := l.checkout(ctx, commit)
	if err != nil {
		return nil, err
	}
	for _, t := range targets {
		if err := l.scratch.runGenerators(ctx, t, l.workspace.Dir(), wrapper); err != nil {
			return nil, newStepFailure(stepGenerate, err)
		}
	}
	outputs, err := l.workspace.Changes(ctx, commit, paths)
	if err != nil {
		return nil, newStepFailure(stepGenerate, err)
	}
	return outputs, nil
}

func (l *localProver) probe(
	ctx context.Context, t config.Target, p changePart, base, commit string,
) (evidence.Findings, error) {
	dir, err := l.scratch.folder()
	if err != nil {
		return nil, err
	}
	defer remove(dir)
	trial := probe.Trial{
		Target:  t,
		From:    p.From,
		Version: p.Version,
		Asset:   p.Local,
		Runtime: l.scratch.job.Runtime,
		Dir:     dir,
	}
	plugin := t.Probe.Plugin
	if plugin.Value != "" && p.From != "" && p.From != p.Version {
		if _, err := l.checkout(ctx, base); err != nil {
			return nil, err
		}
		trial.OldPlugin = filepath.Join(dir, "plugin")
		if err := os.CopyFS(trial.OldPlugin, os.DirFS(filepath.Join(l.workspace.Dir(), plugin.Value))); err != nil {
			return nil, plugin.Errorf("%w", err)
		}
	}
	if _, err := l.checkout(ctx, commit); err != nil {
		return nil, err
	}
	// This job has no token of ours, but CI gives every job some of its own. Where it can, pinbot hides those too.
	wrapper, _ := l.scratch.confinement()
	trial.Shell = l.scratch.shell(t, l.workspace.Dir(), wrapper)
	return trial.Run(ctx)
}

func (l *localProver) test(ctx context.Context, t config.Target, commit string) error {
	if t.Test == "" {
		return nil
	}
	wrapper, err := l.checkout(ctx, commit)
	if err != nil {
		return err
	}
	return l.scratch.shell(t, l.workspace.Dir(), wrapper).Run(ctx, t.Test)
}
