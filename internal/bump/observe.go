package bump

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/evidence/signer"
	"pinbot/internal/github"
	"pinbot/internal/hovergen"
	"pinbot/internal/pins"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// observer gathers the facts about targets.
type observer struct {
	hosts   *github.Hosts
	files   plan.Tree
	owners  *pins.Owners
	to      string
	isNamed func(config.Target) bool
	// thorough is for the commands that propose or write a change. See [upstream.Listing].
	thorough bool
	// hasher downloads the pinned assets that upstream lists no digest for. Only run has one:
	// the other commands compare their sizes, and make as few requests as they can.
	hasher *hasher
}

// sideBySide calls do for each item, some at a time, and returns the results in order.
func sideBySide[In, Out any](items []In, limit int, do func(In) Out) []Out {
	results := make([]Out, len(items))
	var group errgroup.Group
	group.SetLimit(limit)
	for i, item := range items {
		group.Go(func() error {
			results[i] = do(item)
			return nil
		})
	}
	_ = group.Wait() // errors are in the results
	return results
}

// unit returns the facts of a unit, without its branch.
func (o observer) unit(ctx context.Context, u Unit) Facts {
	members := sideBySide(u.Targets, parallelLookups, func(t config.Target) *Member { return o.member(ctx, t) })
	return Facts{Unit: u, Members: members}
}

func (o observer) member(ctx context.Context, t config.Target) *Member {
	m := &Member{Target: t, Bystander: !o.isNamed(t)}
	m.Pins, m.Unfilled, m.Broken = readPins(t, &plan.Plan{Tree: o.files})
	if m.Broken == nil {
		m.Broken = o.owners.CheckAlone(t)
	}
	if m.Broken == nil && t.Signer.Key.Value != "" {
		m.Key, m.Broken = readKey(t.Signer.Key, &plan.Plan{Tree: o.files})
	}
	m.Listing = &upstream.Listing{Target: t, Pin: m.Pins.Version, PinTag: m.Pins.Tag, Thorough: o.thorough}
	if m.Broken == nil {
		m.Unknown = o.askUpstream(ctx, m)
	}
	return m
}

func (o observer) askUpstream(ctx context.Context, m *Member) (err error) {
	source := o.hosts.Sources.For(m.Target)
	if err := m.Listing.Read(ctx, source); err != nil {
		return err
	}
	noneDeclined := func(*upstream.Release) bool { return false }
	if err := m.Listing.LookAhead(ctx, source, time.Now(), noneDeclined); err != nil {
		return err
	}
	m.Pins.Claims = followRenames(m.Pins.Claims, m.Listing)
	if !m.Pins.Version.IsZero() {
		_, m.Drift, err = o.checkPins(ctx, m.Listing, m.Pins)
		if err != nil {
			return err
		}
	}
	if o.hasher != nil {
		m.Project, _ = source.About(ctx) // it only gives a note, so an error fails nothing
	}
	m.Notes = o.remarks(m)
	if o.to != "" && !m.Bystander {
		m.Named, err = named(ctx, source, m.Listing, o.to)
	}
	return err
}

// remarks notes what a person may want to change, though nothing is wrong yet.
func (o observer) remarks(m *Member) []string {
	pinned := m.Listing.Pinned()
	if pinned == nil {
		return nil
	}
	var notes []string
	now := m.Listing.Releases[0].Repo
	if now != "" && !strings.EqualFold(now, m.Target.Upstream.Repo) {
		notes = append(notes, fmt.Sprintf("warning: %s was renamed to %s; change upstream in %s",
			m.Target.Upstream, now, config.File))
	}
	if m.Project.Archived {
		notes = append(notes, fmt.Sprintf("%s is archived, so it will publish no more releases", m.Target.Upstream))
	}
	if o.hasher == nil && len(withoutDigest(m.Pins.Claims, pinned)) > 0 {
		notes = append(notes, fmt.Sprintf("upstream lists no digests for %s, so only `verify` and `run` can see a swap",
			pinned.Version))
	}
	return notes
}

// named returns the release that --to asks for.
func named(ctx context.Context, source upstream.Source, l *upstream.Listing, to string) (*upstream.Release, error) {
	v, ok := l.Target.Tag.Read(to)
	if !ok {
		v, ok = version.Parse(to)
	}
	if !ok {
		return nil, Usagef("--to %q is not a version", to)
	}
	r := l.Find(v, to)
	if r == nil {
		var err error
		r, err = l.Confirm(ctx, source, v, "")
		if err != nil {
			return nil, err
		}
	}
	if r == nil {
		return nil, fmt.Errorf("%s has no release %s", l.Target.Upstream, v)
	}
	if l.Withdrawn(r) {
		return nil, fmt.Errorf("%s is marked as a prerelease, so its pin would count as withdrawn", v)
	}
	return r, l.Look(ctx, source, r, upstream.IsHidden)
}

// readPins returns a target's pins, and whether any of its files is yet to be filled in.
// It also finds the mistakes that would otherwise wait for the next release.
func readPins(t config.Target, files pins.Reader) (state pins.State, unfilled bool, err error) {
	state, err = pins.Read(t, files)
	if err != nil {
		return state, false, err
	}
	for _, manifests := range pins.ManifestsOf(t) {
		if _, err := manifests.Version(files); err != nil {
			return state, false, err
		}
	}
	unfilled = state.Partial
	outputs := t.Outputs()
	if t.Hover.Block != "" {
		empty, err := blockIsEmpty(t.Hover, files)
		if err != nil {
			return state, false, err
		}
		unfilled = unfilled || empty
	} else if t.Hover.Schema != "" {
		outputs = append(outputs, t.Hover.Output)
	}
	for _, output := range outputs {
		_, err := files.ReadFile(output.Value)
		if errors.Is(err, fs.ErrNotExist) {
			unfilled = true
		} else if err != nil && !errors.Is(err, plan.ErrNotFile) {
			return state, false, pins.Unreadable(output, err)
		}
	}
	return state, unfilled, nil
}

func readKey(file config.Text, files pins.Reader) ([]byte, error) {
	data, err := files.ReadFile(file.Value)
	if err != nil {
		return nil, pins.Unreadable(file, err)
	}
	if err := signer.CheckKey(data); err != nil {
		return nil, file.Errorf("%s: %w", file.Value, err)
	}
	return data, nil
}

func blockIsEmpty(h config.Hover, files pins.Reader) (bool, error) {
	if _, err := hovergen.ParseTemplate(h.Template.Value); err != nil {
		return false, hint.Add(h.Template.Errorf("%w", err), "it is a Go template over .Keys, each with .Name and .Doc")
	}
	data, err := files.ReadFile(h.Output.Value)
	if err != nil {
		return false, pins.Unreadable(h.Output, err)
	}
	start, end, err := hovergen.FindBlock(data, h.Block)
	if err != nil {
		return false, h.Output.Errorf("%s: %w", h.Output.Value, err)
	}
	return len(bytes.TrimSpace(data[start:end])) == 0, nil
}
