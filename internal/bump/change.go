package bump

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"pinbot/internal/base/git"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/evidence/probe"
	"pinbot/internal/hovergen"
	"pinbot/internal/pins"
	"pinbot/internal/pr"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// change is all that it takes to plan and prove some moves without the API.
type change struct {
	Unit      string
	Base      string
	Parts     []changePart
	Manifests []pins.ManifestBump // of all the unit's moves
}

// changePart is one target's share of a change.
type changePart struct {
	Target             string
	From, Version, Tag string
	Assets             []pins.Asset // in the target's order
	Schema             []byte       // nil without hover
	Local              probe.Asset  // for this machine, if a command is to try it
	Changed            time.Time    `json:"-"`

	schema *hovergen.Schema // compiled, where the job has done that already
}

func (p *part) changePart() (changePart, error) {
	c := changePart{
		Target:  p.Target.Name,
		From:    p.Pins.Version.String(),
		Version: p.Release.Version.String(),
		Tag:     p.Release.Tag,
		Changed: p.Release.Changed(p.Target),
		schema:  p.release.Schema,
	}
	var err error
	for i, f := range p.release.Files {
		asset := pins.Asset{Name: f.Name, URL: f.URL, Size: f.Size, SHA256: f.SHA256, SHA512: f.SHA512}
		c.Assets = append(c.Assets, asset)
		if p.Target.Assets[i] == p.Target.Hover.Schema {
			c.Schema, err = f.Read(hovergen.MaxSize)
		}
	}
	if p.Target.Probe.Run != "" {
		c.Local = p.release.Local()
	}
	return c, err
}

// with returns the same change with other parts.
func (c change) with(parts []changePart) change {
	c.Parts = parts
	return c
}

// seal is a digest of a change, so that its proof or its failure counts for no other.
func (c change) seal() string {
	data, _ := json.Marshal(c) // strings and bytes cannot fail
	return pr.Digest(string(data))
}

// planned is a change's edits, before its generators have run.
type planned struct {
	change
	targets   []config.Target // of the parts
	plan      *plan.Plan
	manifests []pins.ManifestBump // those that go up
	// needsOutput means that only the manifests have changed so far. That is no change, unless a generator adds one.
	needsOutput bool
}

// planOn plans the pins and the hover text of the parts, and the manifests that go up with them.
func (c change) planOn(files *plan.Plan, settings config.Config) (planned, error) {
	p := planned{change: c, plan: files}
	for _, part := range c.Parts {
		i := slices.IndexFunc(settings.Targets, func(t config.Target) bool { return t.Name == part.Target })
		if i < 0 || len(settings.Targets[i].Assets) != len(part.Assets) {
			return p, setupError{fmt.Errorf("%s has no such target %q", config.File, part.Target)}
		}
		p.targets = append(p.targets, settings.Targets[i])
		if err := part.edit(settings.Targets[i], files); err != nil {
			return p, err
		}
	}
	p.needsOutput = len(files.Changes) == 0
	// The manifests go up before the generators run, as those may copy the version.
	for _, bump := range c.Manifests {
		if !slices.ContainsFunc(pins.ManifestsOf(p.targets...), bump.Manifests.Overlap) {
			continue
		}
		p.manifests = append(p.manifests, bump)
		if err := bump.Manifests.Write(files, bump.To); err != nil {
			return p, err
		}
	}
	return p, nil
}

// isNothing reports whether there is no edit, and no generator that could make one.
func (p planned) isNothing() bool {
	return p.needsOutput && !slices.ContainsFunc(p.targets, func(t config.Target) bool { return len(t.Generate) > 0 })
}

// edit plans one target's hover text and pins.
func (p changePart) edit(t config.Target, files *plan.Plan) (err error) {
	if p.schema == nil && p.Schema != nil {
		p.schema, err = hovergen.Compile(p.Schema)
		if err != nil {
			return err
		}
	}
	if err := writeHover(t.Hover, p.schema, files); err != nil {
		return err
	}
	release := pins.Release{Tag: p.Tag, Assets: map[string]pins.Asset{}}
	release.Version, _ = version.Parse(p.Version)
	for i, asset := range p.Assets {
		release.Assets[t.Assets[i]] = asset
	}
	return pins.Write(t, files, release)
}

// commit returns the change as a commit that is not stored yet, with files in place of its own.
func (p planned) commit(ctx context.Context, store *git.Store, files []plan.Change) (git.Commit, error) {
	base, err := store.ReadCommit(p.Base)
	if err != nil {
		return git.Commit{}, err
	}
	// The time is not the clock's, so that two runs at once push the same commit.
	c := git.Commit{Parents: []string{p.Base}, Time: base.Time}
	proposal := pr.Proposal{Unit: p.Unit}
	for i, part := range p.Parts {
		bump := pr.Bump{Target: p.targets[i], From: part.From, Version: part.Version}
		for _, a := range part.Assets {
			bump.Files = append(bump.Files, upstream.File{Asset: upstream.Asset{Name: a.Name, SHA256: a.SHA256}})
		}
		proposal.Bumps = append(proposal.Bumps, bump)
		if part.Changed.After(c.Time) {
			c.Time = part.Changed
		}
	}
	c.Message = proposal.Message()
	c.Tree, err = store.WriteTree(ctx, p.Base, files)
	return c, err
}

// store is [planned.commit] for a commit that only commands will see. It returns its id.
func (p planned) store(ctx context.Context, store *git.Store, files []plan.Change) (string, error) {
	c, err := p.commit(ctx, store, files)
	if err != nil {
		return "", err
	}
	return store.Commit(ctx, pr.Sealed(c), git.Author{})
}

// sift returns as many members as can go together. Each has one or more options, the best first.
// try is asked first for all the best ones, and after a failure adds one member at a time.
// Every job of a pipeline makes the same tries in the same order, so the last can use the proofs of the second.
func sift[T any](members [][]T, try func([]T) error, fail func(T, error)) (kept []T) {
	var best []T
	for _, options := range members {
		best = append(best, options[0])
	}
	err := try(best)
	if err == nil {
		return best
	}
	isAlone := len(members) == 1
	if !blamesChange(err) { // then nothing is known of any member
		for _, option := range best {
			fail(option, err)
		}
		return nil
	}
	for _, options := range members {
		for i, option := range options {
			if !isAlone || i > 0 {
				err = try(append(slices.Clone(kept), option))
			}
			if err == nil {
				kept = append(kept, option)
				break
			}
			fail(option, err)
		}
	}
	return kept
}
