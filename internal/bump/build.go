package bump

import (
	"context"
	"slices"
	"strings"

	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/evidence"
	"pinbot/internal/evidence/review"
	"pinbot/internal/hovergen"
	"pinbot/internal/pins"
	"pinbot/internal/pr"
	"pinbot/internal/upstream"
)

// part is a move whose release has been downloaded and read.
type part struct {
	Move
	release  *review.Release
	findings evidence.Findings
}

// draft is one plan, and all that is known about it. It feeds the dry run, the commit and the body alike.
type draft struct {
	parts     []*part
	plan      *plan.Plan
	manifests []pins.ManifestBump
	generated []string
	// needsOutput means that only the manifests have changed so far. That is no change, unless a generator adds one.
	needsOutput bool
	unprobed    bool
	commit      string // once there is one
}

// fetch downloads a move's release into dir, and refuses it if its files are not what they claim to be.
func (s *scratch) fetch(ctx context.Context, m Move, dir string) (*part, error) {
	s.job.logger(m.Target.Name)("downloading %s", m.Release.Version)
	fetcher := s.fetcher(m.Target, dir)
	if !m.Verifies {
		askEarly(ctx, m, fetcher.Source)
	}
	files, err := fetcher.Assets(ctx, m.Target, m.Release)
	if err != nil {
		return nil, err
	}
	if drift := swapped(m.Expect, m.Release, files); drift != nil {
		return nil, drift.onBase()
	}
	release, err := review.Examine(m.Target, m.Release, files)
	if err != nil {
		return nil, err
	}
	var differences evidence.Findings
	if old := m.leaves(); old != nil {
		differences = release.Compare(ctx, old, fetcher)
	} else if m.Release.Version == m.Pins.Version && m.Drift == nil {
		release.KeepsPin()
	}
	names, err := release.CheckNames()
	if err != nil {
		return nil, err
	}
	var signers evidence.Findings
	if !m.Verifies {
		if signers, err = s.checkSigner(ctx, m, release, fetcher); err != nil {
			return nil, err
		}
	}
	findings := slices.Concat(m.remarks(), signers, names, release.Describe(), differences)
	return &part{Move: m, release: release, findings: findings}, ctx.Err()
}

// leaves returns the pinned release, if it is still what was pinned and m moves away from it.
func (m Move) leaves() *upstream.Release {
	if m.Drift != nil || m.Release.Version == m.Pins.Version {
		return nil
	}
	return m.Listing.Pinned()
}

// remarks returns what a reviewer should know of a move, whatever its files hold.
func (m Move) remarks() evidence.Findings {
	var findings evidence.Findings
	if m.Drift != nil {
		findings = append(findings, evidence.Finding{
			Kind:  evidence.Danger,
			Text:  "The version that is pinned now has changed upstream.",
			Lines: strings.Split(m.Drift.Text, "\n"),
		})
	}
	configured, _, _ := strings.Cut(m.Target.Upstream.Repo, "/")
	for _, now := range []string{m.Project.Repo, m.Release.Repo} {
		if owner, _, _ := strings.Cut(now, "/"); owner != "" && !strings.EqualFold(owner, configured) {
			findings.Add(evidence.Danger, "%s has a new owner, and is now %s. If you trust them, change upstream in %s.",
				m.Target.Upstream, now, config.File)
			break
		}
	}
	if m.Listing.Major(m.Pins.Version, m.Release.Version) {
		findings.Add(evidence.Look, "This is another major version, from %s to %s. Read its notes.",
			m.Pins.Version, m.Release.Version)
	}
	pinsHash := slices.ContainsFunc(m.Pins.Claims, func(c pins.Claim) bool { return c.Hash != "" })
	if !pinsHash && !slices.ContainsFunc(m.Target.Pins, config.Pin.IsLock) {
		findings.Add(evidence.Unchecked, "This repository pins no hash for it, so nothing will verify the download.")
	}
	if m.NextMajor != nil {
		findings.Add(evidence.Unchecked, "The next major, %s, follows in a pull request of its own.", m.NextMajor.Version)
	}
	findings.AddDetail("Noticed on the way", m.Notes)
	return findings
}

// newDraft plans the pins and the hover text of some parts, and the manifests that go up with them.
func newDraft(files *plan.Plan, parts []*part, manifests []pins.ManifestBump) (*draft, error) {
	d := &draft{parts: parts, plan: files, manifests: manifests}
	for _, p := range parts {
		if err := edit(p.Target, p.release, files); err != nil {
			return nil, err
		}
	}
	d.needsOutput = len(files.Changes) == 0
	// Before the generators, which may copy the version.
	for _, bump := range manifests {
		if err := bump.Manifests.Write(files, bump.To); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// edit plans one target's hover text and pins.
func edit(t config.Target, r *review.Release, files *plan.Plan) error {
	if err := writeHover(t.Hover, r.Schema, files); err != nil {
		return err
	}
	pinned := pins.Release{Version: r.Version, Tag: r.Tag, Assets: map[string]pins.Asset{}}
	for i, f := range r.Files {
		pinned.Assets[t.Assets[i]] = pins.Asset{Name: f.Name, URL: f.URL, Size: f.Size, SHA256: f.SHA256, SHA512: f.SHA512}
	}
	return pins.Write(t, files, pinned)
}

func writeHover(h config.Hover, schema *hovergen.Schema, files *plan.Plan) error {
	if schema == nil {
		return nil
	}
	if h.Block == "" {
		return files.Replace(h.Output.Value, schema.Table())
	}
	template, err := hovergen.ParseTemplate(h.Template.Value)
	if err != nil {
		return err
	}
	data, err := files.ReadFile(h.Output.Value)
	if err != nil {
		return err
	}
	data, err = schema.Block(data, h.Block, template)
	if err != nil {
		return h.Output.Errorf("%s: %w", h.Output.Value, err)
	}
	return files.WriteFile(h.Output.Value, data)
}

// isEmpty reports whether the draft changes nothing that would be worth a new version of our own.
func (d *draft) isEmpty() bool { return d.needsOutput && len(d.generated) == 0 }

func (d *draft) targets() []config.Target {
	var targets []config.Target
	for _, p := range d.parts {
		targets = append(targets, p.Target)
	}
	return targets
}

func (d *draft) findings(target string) evidence.Findings {
	i := slices.IndexFunc(d.parts, func(p *part) bool { return p.Target.Name == target })
	return d.parts[i].findings
}

// review reads the repository as the finished plan leaves it.
func (s *scratch) review(ctx context.Context, d *draft, search searcher, dir string) error {
	for _, p := range d.parts {
		samples, err := p.release.CheckSamples(d.plan)
		if err != nil {
			return err
		}
		leftovers, err := s.leftovers(ctx, search, d, p, dir)
		if err != nil {
			return err
		}
		p.findings = slices.Concat(p.findings, samples, leftovers)
	}
	return nil
}

func (d *draft) proposal(unit string) pr.Proposal {
	proposal := pr.Proposal{Unit: unit, Manifests: d.manifests, Generated: d.generated}
	for _, p := range d.parts {
		proposal.Bumps = append(proposal.Bumps, pr.Bump{
			Target:   p.Target,
			From:     p.Pins.Version.String(),
			Version:  p.Release.Version.String(),
			Files:    p.release.Files,
			Releases: p.Listing.Between(p.Release),
			Findings: p.findings,
		})
	}
	return proposal
}

// Fill plans a new target's pins and hover text from a release as update does, and returns the
// downloads. Our own version stays as it is.
func Fill(
	ctx context.Context, fetcher upstream.Fetcher, t config.Target, r *upstream.Release, files *plan.Plan,
) ([]upstream.File, error) {
	downloads, err := fetcher.Assets(ctx, t, r)
	if err != nil {
		return nil, err
	}
	release, err := review.Examine(t, r, downloads)
	if err != nil {
		return nil, err
	}
	if _, err := release.CheckNames(); err != nil {
		return nil, err
	}
	return downloads, edit(t, release, files)
}
