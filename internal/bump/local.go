package bump

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"pinbot/internal/base/git"
	"pinbot/internal/base/hint"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/pins/leftover"
)

// survey is the facts about the files on disk. There are no pull requests there, so each target stands alone.
type survey struct {
	config config.Config
	files  plan.Tree
	facts  []Facts
	search searcher
}

func (j *Job) survey(ctx context.Context, thorough bool) (survey, error) {
	checkout := git.Open(j.Root, j.Env)
	s := survey{files: checkout.Files(ctx)}
	var err error
	s.config, err = j.readConfig(s.files)
	if err != nil {
		return s, err
	}
	units, err := j.pickAlone(s.config)
	o := observer{hosts: j.Hosts, files: s.files, to: j.To, isNamed: j.isNamed, thorough: thorough}
	o.owners = pins.NewOwners(s.config.Targets, &plan.Plan{Tree: s.files})
	s.facts = sideBySide(units, parallelLookups, func(u Unit) Facts { return o.unit(ctx, u) })
	walk := func(keep func(string) bool, visit func(string, []byte)) error {
		return checkout.Walk(ctx, leftover.MaxFile, keep, visit)
	}
	s.search = newSearcher(s.config, o.owners, membersOf(s.facts), walk)
	return s, err
}

// Check says where each pin stands, and writes nothing.
func (j *Job) Check(ctx context.Context) (Report, error) {
	s, err := j.survey(ctx, false)
	var report Report
	for _, f := range s.facts {
		c := conclusion{Decision: Decide(f, Request{}, time.Now())}
		report.Results = append(report.Results, c.results(f, nil, nil)...)
	}
	return report, err
}

// Update rewrites the files in the working tree.
func (j *Job) Update(ctx context.Context) (Report, error) {
	e, err := j.newEditor(ctx)
	if err != nil {
		return Report{}, err
	}
	defer e.scratch.close()
	return e.each(func(f Facts) []Result {
		decision := Decide(f, Request{Repin: j.Repin}, time.Now())
		if len(decision.Attempts) == 0 {
			return conclusion{Decision: decision}.results(f, nil, nil)
		}
		o := e.attempt(ctx, decision.Attempts[0], e.write)
		results := conclude(f, decision, []outcome{o}, "").results(f, nil, nil)
		if o.draft != nil {
			r := &results[0]
			r.Diff = o.draft.plan.Diff()
			if r.Status == Ready && !j.DryRun {
				r.Status, r.Reason = Updated, strings.Join(o.draft.plan.Paths(), ", ")
			}
		}
		return results
	}), nil
}

// Verify derives every pin and generated file again from the pinned release's bytes.
func (j *Job) Verify(ctx context.Context) (Report, error) {
	e, err := j.newEditor(ctx)
	if err != nil {
		return Report{}, err
	}
	defer e.scratch.close()
	e.keepVersion = true
	return e.each(func(f Facts) []Result {
		m := f.Members[0]
		r := Result{Name: m.Target.Name, Status: Current, Pinned: m.Pins.Version.String()}
		r.Latest = r.Pinned
		r.Diff, r.Err = e.verify(ctx, m)
		if r.Err != nil {
			r.Status = Failed
		}
		return []Result{r}
	}), nil
}

// editor builds the changes to the files on disk.
type editor struct {
	survey      survey
	scratch     *scratch
	keepVersion bool // leave the repository's own version as it is

	mu     sync.Mutex       // targets may share a file
	raised []pins.Manifests // each goes up only once in a command
}

func (j *Job) newEditor(ctx context.Context) (*editor, error) {
	found, err := j.survey(ctx, true)
	if err != nil {
		return nil, err
	}
	s, err := j.newScratch(ctx)
	return &editor{survey: found, scratch: s}, err
}

func (e *editor) each(do func(Facts) []Result) Report {
	return Report{Results: slices.Concat(sideBySide(e.survey.facts, parallelUpdates, do)...)}
}

func (e *editor) verify(ctx context.Context, m *Member) (diff string, err error) {
	switch {
	case m.Broken != nil || m.Unknown != nil:
		return "", errors.Join(m.Broken, m.Unknown)
	case m.Pins.Version.IsZero():
		return "", hint.Add(errors.New("nothing is pinned yet"), "run `pinbot update %s`", m.Target.Name)
	case m.Drift != nil:
		return "", m.Drift.onBase()
	}
	move := Move{Member: m, Release: m.Listing.Pinned(), Expect: m.Pins.Claims, Verifies: true}
	o := e.attempt(ctx, Attempt{Moves: []Move{move}}, func(*draft) error { return nil })
	if o.draft == nil {
		return "", o.err()
	}
	err = fmt.Errorf("not what %s gives: %s", m.Pins.Version, strings.Join(o.draft.plan.Paths(), ", "))
	err = hint.Add(err, "`pinbot update --to %s %s` writes it again", m.Pins.Version, m.Target.Name)
	return o.draft.plan.Diff(), err
}

// attempt builds a lone target's move, and passes on a draft that changes anything before the next one is planned.
func (e *editor) attempt(ctx context.Context, a Attempt, then func(*draft) error) outcome {
	dir, err := e.scratch.folder()
	if err != nil {
		return failed(a, err)
	}
	defer remove(dir)
	p, err := e.scratch.fetch(ctx, a.Moves[0], dir)
	if err != nil {
		return failed(a, err)
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	d, err := e.build(ctx, p, dir)
	if err != nil {
		return failed(a, err)
	}
	if d.isEmpty() {
		return outcome{Attempt: a, empty: true}
	}
	if err := then(d); err != nil {
		return failed(a, err)
	}
	return outcome{Attempt: a, draft: d}
}

func (e *editor) build(ctx context.Context, p *part, dir string) (*draft, error) {
	files := &plan.Plan{Root: e.scratch.job.Root, Tree: e.survey.files}
	var bumps []pins.ManifestBump
	for _, manifests := range pins.ManifestsOf(p.Target) {
		if e.keepVersion || slices.ContainsFunc(e.raised, manifests.Overlap) {
			continue
		}
		from, err := manifests.Version(files)
		if err != nil {
			return nil, err
		}
		bumps = append(bumps, pins.ManifestBump{Manifests: e.withSharers(manifests), From: from, To: pins.Raise(from)})
	}
	d, err := newDraft(files, e.survey.config, change{Manifests: bumps}, []*part{p})
	if err != nil {
		return nil, err
	}
	if err := e.scratch.generateOnCopy(ctx, d, e.survey.config, dir); err != nil || d.isEmpty() {
		return d, err
	}
	if err := e.scratch.review(ctx, d, e.survey.search, dir); err != nil {
		return nil, err
	}
	return d, ctx.Err()
}

// withSharers adds the manifests that another target keeps in step with one of these.
func (e *editor) withSharers(manifests pins.Manifests) pins.Manifests {
	all := pins.ManifestsOf(e.survey.config.Targets...)
	return all[slices.IndexFunc(all, manifests.Overlap)]
}

// write applies a draft, with the pins last. In a dry run it only counts the manifests as raised.
func (e *editor) write(d *draft) error {
	if !e.scratch.job.DryRun {
		var pinned []string
		for _, pin := range d.parts[0].Target.Pins {
			pinned = append(pinned, pin.File.Value)
		}
		if err := d.plan.Apply(pinned...); err != nil {
			return err
		}
	}
	for _, bump := range d.manifests {
		e.raised = append(e.raised, bump.Manifests)
	}
	return nil
}
