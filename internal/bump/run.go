package bump

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/pins/leftover"
)

// run is one `pinbot run`, once it has the base.
type run struct {
	job     *Job
	scratch *scratch
	remote  *remote
	config  config.Config
	prover  prover
	saver   *saver // in place of a prover
	hasher  *hasher
	numbers *numbers
	owners  *pins.Owners // of the values on the base
	search  searcher
	canPush func() error
}

// work is a unit that has been decided on.
type work struct {
	facts     Facts
	decision  Decision
	manifests [][]pins.ManifestBump // for each attempt
	ahead     *headStart            // may be nil
	err       error                 // its branch or pull requests could not be read
}

// Run is the whole job, on a temporary copy of the remote's base branch.
func (j *Job) Run(ctx context.Context) (Report, error) {
	if !j.Hosts.Home().HasToken() && !j.DryRun {
		return Report{}, hint.Add(Usagef("no token"),
			"set GITHUB_TOKEN or GH_TOKEN to one that can write contents and pull requests, or try --dry-run")
	}
	s, err := j.newScratch(ctx)
	if err != nil {
		return Report{}, err
	}
	defer s.close()
	r := &run{job: j, scratch: s, hasher: newHasher(s)}
	if j.Prepare != "" {
		r.saver, err = newSaver(j.Prepare)
		if err != nil {
			return Report{}, err
		}
	}

	local := j.localUnits()
	go j.prefetch(ctx, local)
	r.remote, err = s.connect(ctx)
	if err != nil {
		return failAll(local, err)
	}
	defer r.remote.store.Close()
	if err := r.remote.fetch(ctx); err != nil {
		return failAll(local, err)
	}
	settings, err := r.remote.readConfig()
	if err != nil {
		return Report{}, err
	}
	return r.all(ctx, settings)
}

// localUnits returns the units that the checkout's pinbot.yml suggests. The base's may differ.
func (j *Job) localUnits() []Unit {
	c, _ := j.readConfig(plan.Folder(j.Root))
	units, _ := j.pick(c, Unit{})
	return units
}

// prefetch asks for the release lists while git is busy. The sources remember the answers.
func (j *Job) prefetch(ctx context.Context, units []Unit) {
	sideBySide(units, parallelLookups, func(u Unit) error {
		for _, t := range u.Targets {
			source := j.Hosts.Sources.For(t)
			go func() { _, _ = source.Latest(ctx) }()
			go func() { _, _ = source.About(ctx) }()
			for range source.Releases(ctx) {
				break // the first page is all that most runs need
			}
		}
		return nil
	})
}

// failAll reports an error that comes before any target.
func failAll(units []Unit, err error) (Report, error) {
	var report Report
	for _, u := range units {
		for _, t := range u.Targets {
			report.Results = append(report.Results, Result{Name: t.Name, Status: Failed, Err: err})
		}
	}
	if len(report.Results) == 0 {
		report.Err = err
	}
	return report, nil
}

func (r *run) all(ctx context.Context, s settings) (Report, error) {
	j := r.job
	r.config = s.Config
	units, err := j.pick(s.Config, r.remote.unit())
	if err != nil {
		return Report{}, err
	}
	if j.Proven != "" {
		r.prover = newReadingProver(j.Proven)
	} else if j.Prepare == "" {
		r.prover = &localProver{scratch: r.scratch, store: r.remote.store, config: s.Config}
	}
	r.owners = pins.NewOwners(s.Targets, &plan.Plan{Tree: r.remote.store.At(r.remote.base.ID)})
	r.canPush = sync.OnceValue(func() error { return r.checkPush(ctx, units[0]) })

	var orphans []Unit
	if s.fromBase && len(j.Names) == 0 && j.Shards <= 1 {
		orphans = r.orphans()
	}
	r.numbers, err = r.remote.observeNumbers(ctx, s.Config, units, orphans)
	if err != nil {
		return failAll(units, err)
	}
	var report Report
	if s.differs {
		note := "using the base branch's " + config.File + ", which differs from this checkout's"
		report.Notes = append(report.Notes, note)
	}
	for _, u := range orphans {
		notes, err := r.closeOrphan(ctx, u)
		report.Notes = append(report.Notes, notes...)
		report.Err = errors.Join(report.Err, err)
	}

	// Every unit is decided and numbered before any is built, so that each job of a pipeline gets the same.
	all := sideBySide(units, parallelLookups, func(u Unit) *work { return r.decide(ctx, u) })
	r.schedule(ctx, all...)
	slots := make(chan struct{}, lookAhead)
	for i, w := range all {
		for _, next := range all[i:min(i+lookAhead, len(all))] {
			r.startAhead(ctx, next, slots)
		}
		results, moved := r.finish(ctx, w)
		w.ahead.close()
		if moved { // by a person, or by another run
			results = r.startOver(ctx, w.facts.Unit, results)
		}
		report.Results = append(report.Results, results...)
	}
	return report, nil
}

// orphans returns a unit with no targets for each of pinbot's branches that pinbot.yml no longer has.
func (r *run) orphans() []Unit {
	var orphans []Unit
	units := unitsOf(r.config, Unit{})
	for _, branch := range r.remote.branches {
		name, ok := r.remote.unit().nameOf(branch)
		if ok && !slices.ContainsFunc(units, func(u Unit) bool { return u.Name == name }) {
			orphans = append(orphans, r.remote.unit().named(name))
		}
	}
	return orphans
}

// closeOrphan closes a pull request of pinbot's that nothing would watch any more.
func (r *run) closeOrphan(ctx context.Context, u Unit) (notes []string, err error) {
	w := r.decide(ctx, u)
	if w.err != nil || w.decision.Close == "" {
		return nil, w.err
	}
	url := w.facts.Branch.Open.URL
	if !r.job.writes() {
		return []string{"would close " + url + ": " + w.decision.Close}, nil
	}
	if _, _, err := r.remote.act(ctx, w.facts, conclusion{Decision: w.decision}); err != nil {
		return nil, fmt.Errorf("closing %s: %w", url, err)
	}
	return []string{"closed " + url + ": " + w.decision.Close}, nil
}

// writes reports whether this job acts on the forge.
func (j *Job) writes() bool { return !j.DryRun && j.Prepare == "" }

func (r *run) decide(ctx context.Context, u Unit) *work {
	j := r.job
	o := observer{
		hosts:    j.Hosts,
		files:    r.remote.store.At(r.remote.base.ID),
		owners:   r.owners,
		to:       j.To,
		isNamed:  j.isNamed,
		thorough: true,
		hasher:   r.hasher,
	}
	facts, err := r.remote.observe(ctx, o, r.config, u)
	if err != nil {
		return &work{facts: facts, err: err}
	}
	facts.Branch.Stale = facts.Branch.Stale || r.numbers.clashes(u.Branch())
	request := Request{Repin: j.Repin, Rebuild: j.DryRun, CanProbe: j.Prepare != "" || j.Proven != "" || j.runsProbe()}
	return &work{facts: facts, decision: Decide(facts, request, time.Now())}
}

// schedule reserves our own next version for each attempt, and sets up one search for leftovers that serves them all.
func (r *run) schedule(ctx context.Context, all ...*work) {
	var members []*Member
	for _, w := range all {
		members = append(members, w.facts.Members...)
		for _, a := range w.decision.Attempts {
			bumps, err := r.numbers.reserve(w.facts.Unit.Branch(), targetsOf(a.Moves))
			w.manifests = append(w.manifests, bumps)
			w.err = errors.Join(w.err, err)
		}
	}
	walk := func(keep func(string) bool, visit func(string, []byte)) error {
		return r.remote.store.Walk(ctx, r.remote.base.ID, leftover.MaxFile, keep, visit)
	}
	r.search = newSearcher(r.config, r.owners, members, walk)
}

func targetsOf(moves []Move) []config.Target {
	var targets []config.Target
	for _, m := range moves {
		targets = append(targets, m.Target)
	}
	return targets
}

// finish takes a unit from its decision to its results.
func (r *run) finish(ctx context.Context, w *work) (results []Result, moved bool) {
	if err := errors.Join(w.err, r.remote.store.Renew(ctx)); err != nil {
		report, _ := failAll([]Unit{w.facts.Unit}, err)
		return report.Results, false
	}
	var outcomes []outcome
	for i, a := range w.decision.Attempts {
		o := r.attempt(ctx, w, a, w.manifests[i])
		outcomes = append(outcomes, o)
		if o.draft != nil {
			break
		}
	}
	c := conclude(w.facts, w.decision, outcomes, r.job.JobURL)
	if !r.job.writes() {
		results = c.results(w.facts, nil, nil)
		if c.proven != nil {
			proposal := c.proposal(w.facts.Unit)
			results[0].Diff = c.proven.draft.plan.Diff()
			results[0].Title, results[0].Body = proposal.Title(), proposal.Text()
		}
		return results, false
	}
	if err := r.remote.store.Renew(ctx); err != nil { // the tests may have outlasted the token
		return c.results(w.facts, nil, err), false
	}
	published, notes, err := r.remote.act(ctx, w.facts, c)
	results = c.results(w.facts, published, err)
	results[0].Notes = append(results[0].Notes, notes...)
	return results, errors.Is(err, errMoved)
}

// startOver does a unit once more, on the base as it is now. The other units keep the base that they were decided on.
func (r *run) startOver(ctx context.Context, u Unit, first []Result) []Result {
	again, remote, numbers := *r, *r.remote, *r.numbers
	again.remote, again.numbers = &remote, &numbers
	remote.repo.Forget()
	if remote.fetch(ctx) != nil {
		return first
	}
	numbers.files = &plan.Plan{Tree: remote.store.At(remote.base.ID)}
	again.owners = pins.NewOwners(r.config.Targets, numbers.files)
	w := again.decide(ctx, u)
	again.schedule(ctx, w)
	results, _ := again.finish(ctx, w)
	return results
}
