// Package adopt finds the pins that a repository already has, and writes the configuration for them.
//
// It goes by value, not by syntax, in five stages:
//
//	find     the URLs of files, with their variables filled in        → link
//	resolve  each one's version, and where that is written            → link
//	match    the release, and its hashes in the repository's files    → match, claim
//	choose   the patterns for those places                            → proposal
//	prove    each target by a trial bump                              → Found or Left
package adopt

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/evidence/signer"
	"pinbot/internal/github"
	"pinbot/internal/pins"
	"pinbot/internal/pins/source"
	"pinbot/internal/upstream"
)

const parallelLookups = 16

// Search says where to look.
type Search struct {
	Files     *plan.Plan
	Tracked   []string
	Downloads Downloads
}

// Downloads says where releases come from, and where their files go.
type Downloads struct {
	Hosts    *github.Hosts
	Roots    *signer.Roots
	Dir      string
	Progress upstream.Progress // optional
}

// Fetcher returns the fetcher for a target's upstream.
func (d Downloads) Fetcher(t config.Target) upstream.Fetcher {
	return upstream.Fetcher{Source: d.Hosts.Sources.For(t), Dir: d.Dir, Progress: d.Progress}
}

// Signer returns who signed a target's assets in a release. It is zero if nobody did.
func (d Downloads) Signer(ctx context.Context, t config.Target, r *upstream.Release) (config.Signer, error) {
	release := signer.Release{Release: r}
	for _, asset := range t.Assets {
		a, _ := r.Asset(r.Name(asset))
		release.Files = append(release.Files, upstream.File{Asset: a})
	}
	identity, err := d.Roots.Learn(ctx, t, release, d.Fetcher(t))
	return config.Signer{Identity: identity}, err
}

// Upstream spells a repository's site as pinbot.yml should: not at all, if it is the one that ours is on.
func (d Downloads) Upstream(u config.Upstream) config.Upstream {
	if strings.EqualFold(u.Site, d.Hosts.HomeSite()) {
		u.Site = ""
	}
	return u
}

// Run finds the pins that pinbot.yml lacks, and plans its new text.
func (s Search) Run(ctx context.Context) (Report, error) {
	existing, err := readConfig(s.Files)
	if err != nil {
		return Report{}, err
	}
	owners := pins.NewOwners(existing.Targets, s.Files)
	r := readRepository(ctx, s.Files.Root, s.Tracked, existing, s.Downloads.Hosts.HomeSite())

	releases, known, problems := r.sortLinks(newCoverage(existing.Targets, owners, s.Downloads))
	claims, more := s.matchAll(ctx, r, releases)
	problems = append(problems, more...)
	if ctx.Err() != nil {
		return Report{}, ctx.Err()
	}
	proposals, more := s.proposeAll(claims, existing.Targets, owners)
	problems = append(problems, more...)

	s.learnSigners(ctx, proposals)

	report := Report{Known: known}
	var added []config.Target
	for i, trial := range tryAll(ctx, proposals, existing, s.Files, r.tree) {
		if trial.problem != nil {
			problems = append(problems, trial.problem)
			continue
		}
		found := proposals[i].found(trial)
		report.Found = append(report.Found, found)
		if !found.Joins {
			added = append(added, found.Target)
		} else if err := join(s.Files, found.Target); err != nil {
			return Report{}, err
		}
	}
	groupByFile(added, existing.Targets)
	report.Left = leftOut(problems)
	report.Failed = slices.ContainsFunc(problems, func(p *problem) bool { return p.temporary })
	return report, cmp.Or(ctx.Err(), Add(s.Files, added...))
}

// matchAll asks for the releases side by side.
func (s Search) matchAll(
	ctx context.Context, r *repository, releases [][]*link,
) (claims []*claim, problems []*problem) {
	matches := make([]*match, len(releases))
	failures := make([]*problem, len(releases))
	var group errgroup.Group
	group.SetLimit(parallelLookups)
	for i, links := range releases {
		group.Go(func() error {
			matches[i], failures[i] = matchRelease(ctx, s.Downloads, r.tree, links)
			return nil
		})
	}
	_ = group.Wait() // the failures have the errors
	for _, m := range matches {
		if m != nil {
			claims = append(claims, newClaim(m, r))
		}
	}
	for i, links := range releases {
		movesAnyway := func(c *claim) bool {
			// The URL leads nowhere, and its version is kept by another target.
			return links[0].dead && slices.ContainsFunc(spotsOf(links[0].origins), c.holds)
		}
		if failures[i] == nil || slices.ContainsFunc(claims, movesAnyway) {
			continue
		}
		failures[i].what = links[0].title()
		for _, l := range links {
			failures[i].also = append(failures[i].also, l.Spot)
		}
		problems = append(problems, failures[i])
	}
	return claims, problems
}

func (s Search) proposeAll(claims []*claim, existing []config.Target, owners *pins.Owners) ([]*proposal, []*problem) {
	claimed := map[source.Spot]bool{}
	for _, c := range claims {
		for f, places := range c.places {
			c.places[f] = slices.DeleteFunc(places, func(p place) bool { return isOwned(owners, p.Spot) })
			for _, p := range c.places[f] {
				claimed[p.Spot] = true
			}
		}
	}
	isKept := func(at source.Spot) bool { return claimed[at] || isOwned(owners, at) }

	var proposals []*proposal
	var problems []*problem
	for _, c := range claims {
		p, more := c.propose(existing, s.Files, isKept)
		problems = append(problems, more...)
		if p != nil {
			proposals = append(proposals, p)
		}
	}
	taken := slices.Clone(existing)
	for _, p := range proposals {
		if p.joins == 0 {
			p.name(proposals, taken)
			taken = append(taken, p.target)
		}
	}
	return proposals, problems
}

// learnSigners records the signers of new targets, as old evidence can be deleted.
func (s Search) learnSigners(ctx context.Context, proposals []*proposal) {
	var group errgroup.Group
	group.SetLimit(parallelLookups)
	for _, p := range proposals {
		if p.joins == 0 {
			group.Go(func() error {
				p.target.Signer, p.signerErr = s.Downloads.Signer(ctx, p.target, p.release)
				return nil
			})
		}
	}
	_ = group.Wait() // the proposals have the errors
}

// readConfig reads pinbot.yml, which may be missing or have no targets yet.
func readConfig(files pins.Reader) (config.Config, error) {
	data, err := files.ReadFile(config.File)
	if errors.Is(err, fs.ErrNotExist) {
		return config.Config{}, nil
	}
	if err != nil {
		return config.Config{}, err
	}
	c, err := config.ParseDraft(data)
	for i, t := range c.Targets {
		c.Targets[i] = pins.NameFiles(t, files)
	}
	return c, err
}

// Existing returns the targets of pinbot.yml.
func Existing(files pins.Reader) ([]config.Target, error) {
	c, err := readConfig(files)
	return c.Targets, err
}
