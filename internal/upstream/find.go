// Package upstream says which release a target should pin, whether it is ready, and gets its verified bytes.
package upstream

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"pinbot/internal/config"
	"pinbot/internal/github"
	"pinbot/internal/upstream/version"
)

// Release is a published release whose tag has the target's form.
type Release struct {
	github.Release
	Version version.Version
}

// Listing is an upstream's releases, seen from one pin.
type Listing struct {
	Pinned *Release   // nil if nothing is pinned, or if that release is gone
	Newer  []*Release // those that count, highest first
	Notes  []string   // what was noticed on the way

	target   config.Target
	client   *github.Client
	releases []*Release
	partial  bool // older pages were not read
}

// List reads as much of the release list as it takes to apply the rules. pinned and tag may be empty.
func List(ctx context.Context, client *github.Client, t config.Target, pinned version.Version, tag string) (*Listing, error) {
	l := &Listing{target: t, client: client}
	listed, err := l.read(ctx, pinned)
	if err != nil {
		return nil, err
	}
	if !pinned.IsZero() {
		if l.Pinned, err = l.Release(ctx, pinned, tag); err != nil {
			return nil, err
		}
	} else if len(l.releases) == 0 {
		return nil, t.Line.Errorf("no release of %s has a tag that fits\nhint: set `tag`, for example \"tool-{version}\"", t.Upstream)
	}
	l.remark(listed)
	return l, l.choose(ctx, pinned)
}

func (l *Listing) read(ctx context.Context, pinned version.Version) ([]github.Release, error) {
	var listed []github.Release
	for page, err := range l.client.Releases(ctx, l.target.Upstream) {
		if len(listed) > 0 && github.Status(err) == http.StatusUnprocessableEntity { // GitHub stops at 1000
			l.partial = true
			break
		} else if err != nil {
			return nil, err
		}
		for _, r := range page {
			if !r.Draft {
				listed = append(listed, r)
			}
			if fit := l.fit(&r); fit != nil {
				l.releases = append(l.releases, fit)
			}
		}
		if l.partial = passed(listed, l.listed(pinned, "")); l.partial {
			break
		}
	}
	return listed, nil
}

// passed reports whether later pages hold only releases from before the pinned one.
// The order is undocumented, so it must show itself to be newest first. GitHub sorts by day.
func passed(listed []github.Release, pinned *Release) bool {
	if pinned == nil || !listed[len(listed)-1].Published.Before(pinned.Published) {
		return false
	}
	oldest := listed[0].Created
	for _, r := range listed {
		if r.Created.Sub(oldest) > 24*time.Hour {
			return false
		} else if r.Created.Before(oldest) {
			oldest = r.Created
		}
	}
	return true
}

func (l *Listing) fit(r *github.Release) *Release {
	if r == nil || r.Draft {
		return nil
	}
	v, ok := version.FromTag(l.target.Tag, r.Tag)
	if !ok {
		return nil
	}
	return &Release{*r, v}
}

// listed finds a version. If it is there both with and without a v, the known tag or the fuller release wins.
func (l *Listing) listed(v version.Version, tag string) (found *Release) {
	for _, r := range l.releases {
		if r.Version == v && (found == nil || r.Tag == tag || found.Tag != tag && len(r.Assets) > len(found.Assets)) {
			found = r
		}
	}
	return found
}

// Release returns one version's release, or nil. tag may be empty.
func (l *Listing) Release(ctx context.Context, v version.Version, tag string) (*Release, error) {
	if r := l.listed(v, tag); r != nil || !l.partial {
		return r, nil
	}
	tags := []string{v.String(), "v" + v.String()}
	if l.target.Tag != "" {
		tags = []string{strings.Replace(l.target.Tag, "{version}", v.String(), 1)}
	}
	for _, tag := range tags {
		r, err := l.client.Tagged(ctx, l.target.Upstream, tag)
		if err != nil || r != nil {
			return l.fit(r), err
		}
	}
	return nil, nil
}

// choose fills in Newer. A high number from before the pinned release is more often a slip than news.
func (l *Listing) choose(ctx context.Context, pinned version.Version) error {
	for _, r := range l.releases {
		if r.Version.Compare(pinned) > 0 && stable(r, pinned) && r.Version.Fits(l.target.Versions) && r == l.listed(r.Version, "") {
			l.Newer = append(l.Newer, r)
		}
	}
	slices.SortStableFunc(l.Newer, highestFirst)

	since := l.Pinned
	early := func(r *Release) bool {
		return since != nil && r.Published.Before(since.Published) && r.Version.Compare(since.Version) > 0
	}
	if len(l.Newer) == 0 || since != nil && !slices.ContainsFunc(l.Newer, early) {
		return nil
	}
	marked, err := l.client.Latest(ctx, l.target.Upstream)
	if err != nil {
		return err
	}
	if since == nil {
		since = l.fit(marked)
	}
	l.Newer = slices.DeleteFunc(l.Newer, func(r *Release) bool {
		skip := early(r) && (marked == nil || marked.Tag != r.Tag)
		if skip {
			l.Notes = append(l.Notes, fmt.Sprintf("passed over %s: it was published before %s and is not marked as latest", r.Version, since.Version))
		}
		return skip
	})
	return nil
}

// Between returns r and the stable releases between the pin and it, highest first.
func (l *Listing) Between(pinned version.Version, r *Release) []*Release {
	between := []*Release{r}
	for _, other := range l.releases {
		if !pinned.IsZero() && other.Version.Compare(pinned) > 0 && other.Version.Compare(r.Version) < 0 && stable(other, pinned) {
			between = append(between, other)
		}
	}
	slices.SortStableFunc(between, highestFirst)
	return between
}

func highestFirst(a, b *Release) int { return b.Version.Compare(a.Version) }

// stable takes 7.1.1-47 for a release only where the pin shows that upstream numbers them so.
func stable(r *Release, pinned version.Version) bool {
	return !r.Prerelease && !r.Version.Prerelease() && (!r.Version.Mixed() || pinned.Mixed())
}

// remark notes what may mean that pinbot.yml has fallen behind upstream.
func (l *Listing) remark(listed []github.Release) {
	if len(listed) == 0 {
		return
	}
	newest := slices.MaxFunc(listed, func(a, b github.Release) int { return a.Published.Compare(b.Published) })
	if page, _, ok := strings.Cut(newest.URL, "/releases/"); ok {
		parts := strings.Split(page, "/")
		if name := strings.Join(parts[max(0, len(parts)-2):], "/"); !strings.EqualFold(name, l.target.Upstream) {
			l.Notes = append(l.Notes, fmt.Sprintf("warning: %s was renamed to %s; change upstream in %s", l.target.Upstream, name, config.File))
		}
	}
	if l.target.Tag == "" && !newest.Prerelease && l.fit(&newest) == nil {
		l.Notes = append(l.Notes, fmt.Sprintf("passed over %q: its tag is not a version; set `tag` if upstream has changed their form", newest.Tag))
	}
}
