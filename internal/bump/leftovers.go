package bump

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/evidence"
	"pinbot/internal/pins"
	"pinbot/internal/pins/leftover"
	"pinbot/internal/upstream"
)

// maxIdentify bounds what is downloaded only to learn the hashes of an old release.
const maxIdentify = 512 << 20

// searcher returns the search for leftovers. It reads the repository on first use, once for all targets.
type searcher func() (*leftover.Search, error)

func newSearcher(c config.Config, owners *pins.Owners, members []*Member, walk leftover.Walk) searcher {
	return sync.OnceValues(func() (*leftover.Search, error) {
		var moving []leftover.Pin
		for _, m := range members {
			if m.Broken == nil && !m.Pins.Version.IsZero() && mayMove(m) {
				moving = append(moving, leftover.Pin{Target: m.Target, Old: m.oldRelease()})
			}
		}
		return leftover.New(c, owners, moving, walk)
	})
}

func membersOf(all []Facts) []*Member {
	var members []*Member
	for _, f := range all {
		members = append(members, f.Members...)
	}
	return members
}

// pinnedRelease returns the pinned release, which has no assets if it is gone. It is nil if nothing is pinned.
func (m *Member) pinnedRelease() *upstream.Release {
	if pinned := m.Listing.Pinned(); pinned != nil || m.Pins.Version.IsZero() {
		return pinned
	}
	tags := append(m.Target.Tag.Tags(m.Pins.Version), "")
	return &upstream.Release{Version: m.Pins.Version, Tag: cmp.Or(m.Pins.Tag, tags[0])}
}

// oldRelease describes the pinned release by its listing, and by the pins, which still know it if it is gone.
func (m *Member) oldRelease() leftover.Release {
	pinned := m.pinnedRelease()
	old := describeRelease(pinned, nil)
	for _, c := range m.Pins.Claims {
		name := pinned.Name(c.Asset)
		i := slices.IndexFunc(old.Assets, func(a leftover.Asset) bool { return a.Name == name })
		if i < 0 {
			i = len(old.Assets)
			old.Assets = append(old.Assets, leftover.Asset{Name: name, Size: c.Size})
		}
		if c.Hash != "" {
			old.Assets[i].Digests = append(old.Assets[i].Digests, c.Hash)
		}
	}
	return old
}

func describeRelease(r *upstream.Release, downloaded []upstream.File) leftover.Release {
	described := leftover.Release{Version: r.Version, Tag: r.Tag}
	for _, a := range r.Assets {
		if i := slices.IndexFunc(downloaded, func(f upstream.File) bool { return f.Name == a.Name }); i >= 0 {
			a = downloaded[i].Asset
		}
		asset := leftover.Asset{Name: a.Name, URL: a.URL, Size: a.Size}
		asset.Digests = strings.Fields(a.SHA256 + " " + a.SHA512)
		described.Assets = append(described.Assets, asset)
	}
	return described
}

// leftovers looks for what a part leaves behind, or points at nothing.
func (s *scratch) leftovers(
	ctx context.Context, search searcher, d *draft, p *part, dir string,
) (evidence.Findings, error) {
	if p.Pins.Version.IsZero() || p.Pins.Version == p.Release.Version {
		return nil, nil
	}
	found, err := search()
	if err != nil {
		return nil, err
	}
	rewritten, err := d.rewritten(found.Files())
	if err != nil {
		return nil, err
	}
	bump := found.Bump(p.Target.Name, describeRelease(p.Release, p.release.Files), rewritten)
	bump.Exists = func(name string) bool {
		return slices.ContainsFunc(d.plan.Changes, func(c plan.Change) bool {
			return c.After != nil && plan.Under(c.Path, name)
		})
	}
	var findings evidence.Findings
	if err := s.addDigests(ctx, bump, p, dir); err != nil { // a fault of the old release must not block the new one
		findings.Add(evidence.Look, "Not every hash in the files could be compared with %s: %v", p.Pins.Version, err)
	}
	more, err := bump.Check()
	return append(findings, more...), cmp.Or(ctx.Err(), err)
}

// rewritten returns the files, among those given and those planned, that change in more than their pinned values.
func (d *draft) rewritten(searched []string) (map[string][]byte, error) {
	paths, err := outputPaths(d.targets, d.plan)
	if err != nil {
		return nil, err
	}
	for _, t := range d.targets {
		if t.Hover.Block != "" {
			paths = append(paths, t.Hover.Output.Value)
		}
	}
	for _, bump := range d.manifests {
		for _, file := range bump.Manifests {
			paths = append(paths, file.Value)
		}
		paths = append(paths, pins.Marketplace)
	}
	rewritten := map[string][]byte{}
	for _, name := range slices.Concat(searched, d.plan.Paths()) {
		if slices.ContainsFunc(paths, func(dir string) bool { return plan.Under(name, dir) }) {
			file, err := d.plan.Load(name)
			if err != nil {
				return nil, err
			}
			rewritten[name] = file.After
		}
	}
	return rewritten, nil
}

// addDigests hashes the old assets that could explain a hash in the files, smallest first.
func (s *scratch) addDigests(ctx context.Context, bump *leftover.Bump, p *part, dir string) error {
	old := p.Listing.Pinned()
	wanted, sizes := bump.Wanted()
	if old == nil {
		return nil
	}
	var files []upstream.File
	var missing []string
	var total int64
	bySize := func(a, b upstream.Asset) int { return cmp.Compare(a.Size, b.Size) }
	for _, a := range slices.SortedFunc(slices.Values(old.Assets), bySize) {
		file, downloaded := p.release.Downloaded(a.Name)
		switch {
		case !slices.Contains(wanted, a.Name):
		case downloaded:
			files = append(files, file)
		case total+a.Size <= maxIdentify:
			missing = append(missing, a.Name)
			total += a.Size
		}
	}
	fetched, err := s.fetcher(p.Target, dir).Files(ctx, old, missing)
	if err != nil {
		return err
	}
	for _, file := range append(files, fetched...) {
		digests, err := file.Digests(sizes)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(bump.Old.Assets, func(a leftover.Asset) bool { return a.Name == file.Name })
		bump.Old.Assets[i].Digests = slices.Concat(bump.Old.Assets[i].Digests, digests)
	}
	return nil
}

// gainedLeftovers reports whether some files that changed on the base hold anything that an open pull request
// would leave behind. It goes by listed digests alone.
func gainedLeftovers(c config.Config, owners *pins.Owners, members []*Member, files plan.Tree, changed []string) bool {
	walk := func(keep func(string) bool, visit func(string, []byte)) error {
		for _, name := range changed {
			if !keep(name) {
				continue
			}
			if file, err := files.Load(name); err == nil && file.Before != nil {
				visit(name, file.Before)
			}
		}
		return nil
	}
	search := newSearcher(c, owners, members, walk)
	return slices.ContainsFunc(members, func(m *Member) bool {
		if m.Offer == nil || m.Offer.Release == nil || m.Broken != nil || m.Pins.Version == m.Offer.Version {
			return false
		}
		found, _ := search() // its walk cannot fail
		return found.Holds(m.Target.Name, describeRelease(m.Offer.Release, nil), changed)
	})
}
