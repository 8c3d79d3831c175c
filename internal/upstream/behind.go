package upstream

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"pinbot/internal/github"
	"pinbot/internal/pins"
)

// maxIdentify bounds what is downloaded only to learn the hashes of an old release.
const maxIdentify = 512 << 20

// LeftBehind returns an error if a hash that no pattern moves is of a file of the release old, and of
// none in next, whose files are downloaded. The version would change around it, and its download would fail.
func (f Fetcher) LeftBehind(ctx context.Context, loose []pins.Claim, old, next *Release, files []File) error {
	if len(loose) == 0 {
		return nil
	}
	owners, err := f.owners(ctx, old)
	if err != nil {
		return err
	}
	for _, a := range next.Assets {
		delete(owners, a.SHA256())
	}
	for _, file := range files {
		delete(owners, file.SHA256)
	}
	for _, c := range loose {
		if name, ok := owners[c.SHA256]; ok {
			return fmt.Errorf("%s holds the hash of %q from %s, and no pattern would update it\nhint: list that asset, and add a pattern for the place",
				c.Where, name, old.Version)
		}
	}
	return nil
}

// owners names r's assets by their hash. Those with no listed digest are downloaded, smallest first.
func (f Fetcher) owners(ctx context.Context, r *Release) (map[string]string, error) {
	owners := map[string]string{}
	var unlisted []string
	var total int64
	for _, a := range slices.SortedFunc(slices.Values(r.Assets), func(a, b github.Asset) int { return cmp.Compare(a.Size, b.Size) }) {
		if _, uploaded := r.Asset(a.Name); a.SHA256() != "" {
			owners[a.SHA256()] = a.Name
		} else if total += a.Size; uploaded && total <= maxIdentify {
			unlisted = append(unlisted, a.Name)
		}
	}
	files, err := f.Files(ctx, r, unlisted)
	for _, file := range files {
		owners[file.SHA256] = file.Name
	}
	return owners, err
}
