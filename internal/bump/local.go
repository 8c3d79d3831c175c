package bump

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/upstream"
)

// Check says where each pin stands, and writes nothing.
func (j *Job) Check(ctx context.Context) ([]Result, error) {
	tasks, err := j.local(ctx, j.survey)
	for _, t := range tasks {
		if t.Err == nil && t.listing.Pinned != nil && len(upstream.Unlisted(t.pins, t.listing.Pinned)) > 0 {
			t.Notes = append(t.Notes, "upstream lists no digests for "+t.Pinned+", so only `verify` and `run` can see a swap")
		}
	}
	return results(tasks), err
}

// Update rewrites the files in the working tree.
func (j *Job) Update(ctx context.Context) ([]Result, error) {
	tasks, err := j.local(ctx, j.survey)
	if err != nil {
		return nil, err
	}
	return j.derive(ctx, tasks, true, func(t *task, p *plan.Plan) error {
		if j.DryRun {
			return nil
		}
		t.Status, t.Reason = Updated, strings.Join(p.Paths(), ", ")
		var pinned []string
		for _, pin := range t.target.Pins {
			pinned = append(pinned, pin.File.Value)
		}
		return p.Apply(pinned...)
	})
}

// Verify derives every pin and generated file again from the pinned release's bytes.
func (j *Job) Verify(ctx context.Context) ([]Result, error) {
	tasks, err := j.local(ctx, j.locate)
	if err != nil {
		return nil, err
	}
	each(tasks, 1, func(t *task) error {
		if t.pins.Version.IsZero() {
			return fmt.Errorf("nothing is pinned yet\nhint: run `pinbot update %s`", t.Name)
		} else if t.drift == nil {
			t.next = t.listing.Pinned
		}
		return nil
	})
	return j.derive(ctx, tasks, false, func(t *task, p *plan.Plan) error {
		return fmt.Errorf("not what %s gives: %s\nhint: `pinbot update --to %[1]s %[3]s` writes it again", t.Pinned, strings.Join(p.Paths(), ", "), t.Name)
	})
}

// local starts a task for each target of the working tree.
func (j *Job) local(ctx context.Context, first func(context.Context, *task, pins.Reader) error) ([]*task, error) {
	files := &plan.Plan{Root: j.Root}
	tasks, err := j.tasks(files)
	each(tasks, parallelLookups, func(t *task) error { return first(ctx, t, files) })
	return tasks, err
}

// derive plans the working tree's changes for each task that has a release, and passes on a plan that has any.
func (j *Job) derive(ctx context.Context, tasks []*task, bump bool, then func(*task, *plan.Plan) error) ([]Result, error) {
	s, err := j.newScratch()
	if err != nil {
		return nil, err
	}
	defer remove(s.dir)
	var tree sync.Mutex         // targets may share a file
	bumped := map[string]bool{} // and a manifest goes up once
	each(tasks, parallelUpdates, func(t *task) error {
		if t.next == nil {
			return nil
		}
		dir, err := s.folder()
		if err != nil {
			return err
		}
		defer remove(dir)
		release, err := s.fetch(ctx, t, dir)
		if release == nil {
			return err
		}

		tree.Lock()
		defer tree.Unlock()
		p := &plan.Plan{Root: j.Root}
		own, err := edit(t, p, release, bump && slices.ContainsFunc(t.target.Bump, func(f config.Text) bool { return !bumped[f.Value] }))
		if err != nil {
			return err
		}
		if err := s.generateHere(ctx, t.target, p, dir); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil || len(p.Changes) == 0 {
			t.Status = Current
			return err
		}
		t.Diff = p.Diff()
		if err := then(t, p); err != nil {
			return err
		}
		for _, f := range t.target.Bump {
			bumped[f.Value] = bumped[f.Value] || own.To != ""
		}
		return nil
	})
	return results(tasks), nil
}
