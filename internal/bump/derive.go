package bump

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pinbot/internal/base/git"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/evidence/probe"
	"pinbot/internal/hovergen"
	"pinbot/internal/pins"
	"pinbot/internal/upstream"
)

// fetch downloads t.next into dir, and refuses it if its files are not what they claim to be.
// It returns neither a release nor an error if they show that the current pin has drifted.
func (s *scratch) fetch(ctx context.Context, t *task, dir string) (*probe.Release, error) {
	s.logger(t.target)("downloading %s", t.next.Version)
	files, err := s.fetcher(dir).Assets(ctx, t.target, t.next)
	if err != nil {
		return nil, err
	}
	switch pinned := t.listing.Pinned; {
	case t.next.Version == t.pins.Version: // filling in what is missing must never change a hash that is there
		if t.drift = upstream.Drift(t.pins, t.next, files); t.drift != nil && !t.forgiven {
			return nil, nil
		}
	case pinned != nil:
		loose, err := pins.Loose(t.target, t.all, t.files)
		if err == nil {
			err = s.fetcher(dir).LeftBehind(ctx, loose, pinned, t.next, files)
		}
		if err != nil {
			return nil, err
		}
	}
	return probe.Examine(t.target, t.next, files)
}

// edit plans the pins and the hover text of a release, and then, if any file changed, our own version.
func edit(t *task, p *plan.Plan, r *probe.Release, bump bool) (pins.Own, error) {
	if err := writeHover(t.target.Hover, p, r.Schema); err != nil {
		return pins.Own{}, err
	}
	if err := pins.Write(t.target, p, r.Lock(t.target, r.Files)); err != nil {
		return pins.Own{}, err
	}
	if !bump || len(p.Changes) == 0 && !t.unfilled {
		return pins.Own{}, nil
	}
	return pins.Bump(t.target, p)
}

func writeHover(h config.Hover, p *plan.Plan, schema *hovergen.Schema) error {
	if schema == nil {
		return nil
	} else if h.Block == "" {
		return p.Replace(h.Output.Value, schema.Table())
	}
	template, err := hovergen.ParseTemplate(h.Template.Value)
	if err != nil {
		return err
	}
	data, err := p.ReadFile(h.Output.Value)
	if err != nil {
		return err
	}
	if data, err = schema.Block(data, h.Block, template); err != nil {
		return h.Output.Errorf("%s: %w", h.Output.Value, err)
	}
	return p.WriteFile(h.Output.Value, data)
}

// generate runs the user's generators on commit plus the plan, in repo's work tree, and adds their outputs to the plan.
func (s *scratch) generate(ctx context.Context, t config.Target, p *plan.Plan, repo *git.Repo, commit string) error {
	if len(t.Generate) == 0 {
		return nil
	}
	if _, err := replay(ctx, repo, commit, p.Changes); err != nil {
		return err
	}
	var outputs []string
	for _, g := range t.Generate {
		for _, output := range g.Outputs {
			backdate(repo.Dir, output.Value)
		}
		if err := s.shell(t, repo.Dir).Run(ctx, g.Run); err != nil {
			return fmt.Errorf("a generator failed: %w", err)
		}
		for _, output := range g.Outputs {
			path, err := plan.Resolve(repo.Dir, output.Value)
			if err != nil {
				return output.Errorf("%w", err)
			}
			if _, err := os.Stat(filepath.Join(repo.Dir, path)); err != nil {
				return output.Errorf("`%s` did not write %s\nhint: list the files or folders that it writes", g.Run, output.Value)
			}
			outputs = append(outputs, path)
		}
	}

	tree, err := repo.Stage(ctx, outputs)
	if err != nil {
		return err
	}
	changed, err := repo.Changed(ctx, commit, tree, outputs...)
	if err != nil {
		return err
	}
	// A generator may also have undone one of our edits.
	undone := slices.DeleteFunc(p.Paths(), func(path string) bool { return !slices.Contains(outputs, path) })
	written, err := plan.Capture(repo.Dir, append(changed, undone...))
	if err != nil {
		return err
	}
	if err := repo.Checkout(ctx, commit); err != nil { // it may be the folder that p is relative to
		return err
	}
	return p.Take(written)
}

// backdate makes an output look stale, or make would take a fresh checkout's for up to date.
func backdate(root, output string) {
	if path, err := plan.Resolve(root, output); err == nil {
		_ = filepath.WalkDir(filepath.Join(root, path), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type()&fs.ModeSymlink == 0 {
				err = os.Chtimes(path, time.Time{}, time.Unix(1, 0))
			}
			return err // it need not exist yet
		})
	}
}

// generateHere is [scratch.generate] for the user's own work tree, on a copy of it.
func (s *scratch) generateHere(ctx context.Context, t config.Target, p *plan.Plan, dir string) error {
	if len(t.Generate) == 0 {
		return nil
	}
	user := git.Open(s.Root, s.Env)
	repo, err := user.Scratch(ctx, filepath.Join(dir, "tree"))
	if err != nil {
		return err
	}
	commit, err := repo.Snapshot(ctx, user)
	if err != nil {
		return err
	}
	return s.generate(ctx, t, p, repo, commit)
}
