package bump

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/upstream"
)

// maxIdentify bounds what is downloaded only to learn the hashes of an old release.
const maxIdentify = 512 << 20

// leftBehind returns an error if a hash that no pattern moves is of a file of the old release alone.
func (s *scratch) leftBehind(ctx context.Context, p *part, d *draft, c config.Config, dir string) error {
	old := p.Listing.Pinned()
	loose, err := pins.Loose(p.Target, c.Targets, d.plan)
	if err != nil || len(loose) == 0 || old == nil || old == p.Release {
		return err
	}
	owners := map[string]string{}
	var unlisted []string
	var total int64
	for _, a := range slices.SortedFunc(slices.Values(old.Assets), func(a, b upstream.Asset) int { return cmp.Compare(a.Size, b.Size) }) {
		if a.SHA256 != "" {
			owners[a.SHA256] = a.Name
		} else if total += a.Size; total <= maxIdentify {
			unlisted = append(unlisted, a.Name)
		}
	}
	files, err := s.fetcher(p.Target, dir).Files(ctx, old, unlisted)
	if err != nil {
		return err
	}
	for _, f := range files {
		owners[f.SHA256] = f.Name
	}
	for _, a := range p.Release.Assets {
		delete(owners, a.SHA256)
	}
	for _, f := range p.release.Files {
		delete(owners, f.SHA256)
	}
	for _, claim := range loose {
		if name, ok := owners[claim.SHA256]; ok {
			return hint.Add(fmt.Errorf("%s holds the hash of %q from %s, and no pattern would update it", claim.Where, name, old.Version),
				"list that asset, and add a pattern for the place")
		}
	}
	return nil
}
