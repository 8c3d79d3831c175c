// Package adopt finds the pins that a repository already has, and writes the configuration for them.
//
// It goes by value, not by syntax: a URL names a release, and that release's version, sizes and
// hashes are then looked for in the files.
package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"pinbot/internal/base/plan"
	"pinbot/internal/config"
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
	Dir      string
	Progress upstream.Progress // optional
}

// Fetcher returns the fetcher for an upstream.
func (d Downloads) Fetcher(u config.Upstream) upstream.Fetcher {
	return upstream.Fetcher{Source: d.Hosts.Source(u), Dir: d.Dir, Progress: d.Progress}
}

// Upstream spells a repository's site as pinbot.yml should: not at all, if it is the one that ours is on.
func (d Downloads) Upstream(u config.Upstream) config.Upstream {
	if strings.EqualFold(u.Site, d.Hosts.HomeSite()) {
		u.Site = ""
	}
	return u
}

// Report is what a search found.
type Report struct {
	Found  []Found
	Notes  []Note
	Failed bool // an upstream could not be asked, so another try may find more
}

// Found is a new target, or more pins for one that is there.
type Found struct {
	Target  config.Target
	Version string
	Places  map[string]Places // by file
	Joins   bool
}

// Places counts the values in a file that a bump moves.
type Places struct{ Versions, Hashes, Sizes int }

// Note says what was left out, and why.
type Note struct{ Where, Text string }

// Run finds the pins that pinbot.yml lacks, and plans its new text.
func (s Search) Run(ctx context.Context) (Report, error) {
	existing, err := Existing(s.Files)
	if err != nil {
		return Report{}, err
	}
	home, err := url.Parse(s.Downloads.Hosts.HomeSite())
	if err != nil {
		return Report{}, err
	}
	r := &repository{host: home.Hostname(), existing: existing}
	if data, err := s.Files.ReadFile(config.File); err == nil {
		c, _ := config.Parse(data) // Existing has read it
		r.exclude = c.Exclude
	}
	r.read(ctx, s.Files.Root, s.Tracked)
	tools := r.tools()

	var group errgroup.Group
	group.SetLimit(parallelLookups)
	for _, t := range tools {
		group.Go(func() error {
			t.identify(ctx, s.Downloads)
			return nil
		})
	}
	if _ = group.Wait(); ctx.Err() != nil {
		return Report{}, ctx.Err()
	}

	for _, t := range tools {
		t.claim()
	}
	var report Report
	var added []config.Target
	for _, t := range tools {
		if ctx.Err() != nil {
			return Report{}, ctx.Err()
		}
		found, ok := t.adopt(tools, slices.Concat(existing, added), s.Files)
		r.notes, report.Failed = append(r.notes, t.notes...), report.Failed || t.failed
		if !ok {
			continue
		}
		if report.Found = append(report.Found, found); !found.Joins {
			added = append(added, found.Target)
		} else if err := join(s.Files, found.Target); err != nil {
			return Report{}, err
		}
	}
	report.Notes = r.notes.sorted()
	return report, Add(s.Files, added...)
}

// Existing returns the targets of pinbot.yml, which may be missing or have none yet.
func Existing(files pins.Reader) ([]config.Target, error) {
	data, err := files.ReadFile(config.File)
	if errors.Is(err, fs.ErrNotExist) || err == nil && isEmpty(data) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	c, err := config.Parse(data)
	return c.Targets, err
}

type notes []Note

func (n *notes) add(at source.Spot, format string, args ...any) {
	*n = append(*n, Note{at.String(), fmt.Sprintf(format, args...)})
}

// sorted orders the notes by file and line, without repeats.
func (n notes) sorted() []Note {
	file := func(n Note) string { return strings.TrimRight(n.Where, "0123456789") }
	slices.SortStableFunc(n, func(a, b Note) int {
		return cmp.Or(cmp.Compare(file(a), file(b)), len(a.Where)-len(b.Where), cmp.Compare(a.Where, b.Where))
	})
	return slices.Compact(n)
}
