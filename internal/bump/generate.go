package bump

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pinbot/internal/base/git"
	"pinbot/internal/base/hint"
	"pinbot/internal/base/plan"
	"pinbot/internal/base/proc"
	"pinbot/internal/config"
	"pinbot/internal/pins"
)

// outputPaths returns the files and folders that some targets' generators write, with links followed.
func outputPaths(targets []config.Target, files *plan.Plan) ([]string, error) {
	var paths []string
	for _, t := range targets {
		for _, output := range t.Outputs() {
			file, err := files.Load(output.Value)
			if err != nil && !errors.Is(err, plan.ErrNotFile) {
				return nil, output.Errorf("%w", err)
			}
			paths = append(paths, file.Path)
		}
	}
	return paths, nil
}

// runGenerators runs a target's generators in the work tree dir.
func (s *scratch) runGenerators(ctx context.Context, t config.Target, dir string, wrapper proc.Wrapper) error {
	for _, g := range t.Generate {
		for _, output := range g.Outputs {
			backdate(dir, output.Value)
		}
		if err := s.shell(t, dir, wrapper).Run(ctx, g.Run); err != nil {
			return err
		}
		for _, output := range g.Outputs {
			if _, err := os.Stat(filepath.Join(dir, output.Value)); err != nil {
				return hint.Add(output.Errorf("`%s` did not write %s", g.Run, output.Value),
					"list the files or folders that it writes")
			}
		}
	}
	return nil
}

// backdate makes an output look stale, or make would take a fresh checkout's for up to date.
func backdate(root, output string) {
	path, err := plan.Resolve(root, output)
	if err != nil {
		return
	}
	_ = filepath.WalkDir(filepath.Join(root, path), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&fs.ModeSymlink == 0 {
			err = os.Chtimes(path, time.Time{}, time.Unix(1, 0))
		}
		return err // it need not exist yet
	})
}

// generateOnCopy runs a draft's generators on a copy of the user's work tree, and adds their outputs to it.
// Each output remembers the bytes that its generator started from, so that an edit saved meanwhile is noticed.
func (s *scratch) generateOnCopy(ctx context.Context, d *draft, c config.Config, dir string) error {
	paths, err := outputPaths(d.targets, d.plan)
	if err != nil || len(paths) == 0 {
		return err
	}
	wrapper, err := s.wrapper()
	if err != nil {
		return err
	}
	workspace, existing, err := git.Open(s.job.Root, s.job.Env).Copy(ctx, filepath.Join(dir, "tree"), wrapper, paths)
	if err != nil {
		return err
	}
	before := map[string][]byte{}
	copied := &plan.Plan{Root: workspace.Dir()}
	for _, name := range existing {
		file, err := d.plan.Load(name)
		if err != nil {
			return err
		}
		before[name] = file.After
		if err := copied.Take([]plan.Change{file}); err != nil {
			return err
		}
	}
	if err := errors.Join(copied.Take(d.plan.Changes), copied.Apply()); err != nil {
		return err
	}

	for _, t := range d.targets {
		if err := s.runGenerators(ctx, t, workspace.Dir(), wrapper); err != nil {
			return newStepFailure(stepGenerate, err)
		}
	}
	written, err := workspace.Files(ctx, paths)
	if err != nil {
		return err
	}
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(existing, written))))
	outputs, err := git.LoadGenerated(plan.Folder(workspace.Dir()), names)
	if err != nil {
		return err
	}
	with := d.plan.Clone()
	for _, output := range outputs {
		output.Before = before[output.Path]
		if output.IsChange() {
			d.generated = append(d.generated, output.Path)
			with.Add(output)
		}
	}
	if err := checkPinsKept(c, d.plan, with); err != nil {
		return err
	}
	d.plan = with
	return nil
}

// withOutputs returns a plan with what some targets' generators wrote, and the files that this changed.
// Upstream's program may have written the outputs, so they are checked as outside data.
func withOutputs(
	files *plan.Plan, outputs []plan.Change, targets []config.Target, c config.Config,
) (with *plan.Plan, changed []string, err error) {
	declared, err := outputPaths(targets, files)
	if err != nil {
		return nil, nil, err
	}
	with = files.Clone()
	for _, output := range outputs {
		file, err := files.Load(output.Path)
		isDeclared := slices.ContainsFunc(declared, func(dir string) bool { return plan.Under(output.Path, dir) })
		if err != nil || file.Path != output.Path || !isDeclared {
			err := fmt.Errorf("%q is not a file among the declared outputs", output.Path)
			return nil, nil, newStepFailure(stepGenerate, err)
		}
		if err := with.Put(output.Path, output.After, 0o644|output.Mode&0o111); err != nil {
			return nil, nil, err
		}
		if (plan.Change{Before: file.After, After: output.After}).IsChange() {
			changed = append(changed, output.Path)
		}
	}
	if len(changed) == 0 {
		return files, nil, nil
	}
	return with, changed, checkPinsKept(c, files, with)
}

// checkPinsKept refuses outputs that change any target's pins, our own version, or pinbot.yml.
func checkPinsKept(c config.Config, before, after *plan.Plan) error {
	refuse := func(what string) error {
		err := fmt.Errorf("its output changes %s", what)
		return newStepFailure(stepGenerate, hint.Add(err, "only pinbot may write a pin; let the generator read it"))
	}
	whole := []config.Text{{Value: config.File}}
	for _, t := range c.Targets {
		whole = append(whole, t.Owned()...)
		if was, err := pins.Read(t, before); err == nil {
			if now, err := pins.Read(t, after); err != nil || !now.Same(was) {
				return refuse("the pins of " + t.Name)
			}
		}
		for _, manifests := range pins.ManifestsOf(t) {
			was, _ := manifests.Version(before)
			if now, _ := manifests.Version(after); now != was {
				return refuse("our own version in " + manifests[0].Value)
			}
		}
	}
	for _, file := range whole {
		was, _ := before.ReadFile(file.Value)
		if now, _ := after.ReadFile(file.Value); !slices.Equal(was, now) {
			return refuse(file.Value)
		}
	}
	return nil
}
