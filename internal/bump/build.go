package bump

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"pinbot/internal/base/git"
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
	change   changePart
}

// draft is one plan, and all that is known about it. It feeds the dry run, the commit and the body alike.
type draft struct {
	planned
	parts     []*part
	generated []string
	unprobed  bool
	commit    git.Commit // once it is proven; it has no author and no seal yet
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
	if old := m.oldToCompare(); old != nil {
		differences = release.Compare(ctx, old, fetcher)
	} else if m.Release.Version == m.Pins.Version && m.Drift == nil {
		release.KeepsPin()
	}
	names, err := release.CheckNames()
	if err != nil {
		return nil, err
	}
	var signers evidence.Findings
	var project upstream.Project
	if !m.Verifies {
		project, _ = fetcher.Source.About(ctx) // the release's own links tell of a new owner too
		signers, err = s.checkSigner(ctx, m, release, fetcher)
		if err != nil {
			return nil, err
		}
	}
	findings := slices.Concat(m.remarks(project), signers, names, release.Describe(), differences)
	p := &part{Move: m, release: release, findings: findings}
	p.change, err = p.changePart()
	return p, cmp.Or(ctx.Err(), err)
}

// oldToCompare returns the pinned release, if it is still what was pinned and m moves away from it.
func (m Move) oldToCompare() *upstream.Release {
	if m.Drift != nil || m.Release.Version == m.Pins.Version {
		return nil
	}
	return m.Listing.Pinned()
}

// remarks returns what a reviewer should know of a move, whatever its files hold.
func (m Move) remarks(project upstream.Project) evidence.Findings {
	var findings evidence.Findings
	if m.Drift != nil {
		findings = append(findings, evidence.Finding{
			Kind:  evidence.Danger,
			Text:  "The version that is pinned now has changed upstream.",
			Lines: strings.Split(m.Drift.Text, "\n"),
		})
	}
	configured, _, _ := strings.Cut(m.Target.Upstream.Repo, "/")
	for _, now := range []string{project.Repo, m.Release.Repo} {
		owner, _, _ := strings.Cut(now, "/")
		if owner != "" && !strings.EqualFold(owner, configured) {
			findings.Add(evidence.Danger,
				"%s has a new owner, and is now %s. If you trust them, change upstream in %s.",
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
		findings.Add(evidence.Unchecked, "The next major, %s, follows in a pull request of its own.",
			m.NextMajor.Version)
	}
	findings.AddDetail("Noticed on the way", m.Notes)
	return findings
}

// newDraft plans a change with some parts. It has copies of them, as its checks add to their findings.
func newDraft(files *plan.Plan, settings config.Config, c change, parts []*part) (d *draft, err error) {
	d = &draft{}
	for _, p := range parts {
		own := *p
		own.findings = slices.Clone(p.findings)
		d.parts = append(d.parts, &own)
		c.Parts = append(c.Parts, p.change)
	}
	d.planned, err = c.planOn(files, settings)
	return d, err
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

// partOf returns a member's part, or nil. d may be nil.
func (d *draft) partOf(m *Member) *part {
	if d == nil {
		return nil
	}
	if i := slices.IndexFunc(d.parts, func(p *part) bool { return p.Member == m }); i >= 0 {
		return d.parts[i]
	}
	return nil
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

func (d *draft) proposal() pr.Proposal {
	proposal := pr.Proposal{Unit: d.Unit, Manifests: d.manifests, Generated: d.generated, Now: time.Now()}
	for _, p := range d.parts {
		proposal.Bumps = append(proposal.Bumps, pr.Bump{
			Target:     p.Target,
			From:       p.Pins.Version.String(),
			Version:    p.Release.Version.String(),
			Files:      p.release.Files,
			Releases:   p.Listing.Between(p.Release),
			Findings:   p.findings,
			Step:       p.Listing.Step(p.Release),
			Comparison: p.Listing.Comparison(p.Release),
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
	first := part{Move: Move{Member: &Member{Target: t}, Release: r}, release: release}
	c, err := first.changePart()
	if err != nil {
		return nil, err
	}
	return downloads, c.edit(t, files)
}
