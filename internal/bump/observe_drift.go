package bump

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// checkPins compares pins with their release, and returns that release if it exists.
// The list can be stale or incomplete, so a difference counts only if a direct request confirms it.
func (o observer) checkPins(ctx context.Context, l *upstream.Listing, s pins.State) (*upstream.Release, *Drift, error) {
	source := o.hosts.Sources.For(l.Target)
	r := l.Find(s.Version, s.Tag)
	if err := l.Look(ctx, source, r, upstream.IsMissing); err != nil {
		return r, nil, err
	}
	if driftOf(l, s, r) != nil {
		var err error
		r, err = l.Confirm(ctx, source, s.Version, s.Tag)
		if err != nil {
			return nil, nil, err
		}
		if drift := driftOf(l, s, r); drift != nil {
			return r, drift, nil
		}
	}
	names := withoutDigest(s.Claims, r)
	if o.hasher == nil || len(names) == 0 {
		return r, nil, nil
	}
	files, err := o.hasher.hash(ctx, l.Target, r, names)
	if err != nil {
		return r, nil, fmt.Errorf("the pins could not be checked: %w", err)
	}
	return r, swapped(s.Claims, r, files), nil
}

// driftOf goes by what the listing says of r, which may be nil.
func driftOf(l *upstream.Listing, s pins.State, r *upstream.Release) *Drift {
	switch {
	case r == nil:
		return withdrawn(s.Version, "upstream has no such release")
	case l.Withdrawn(r):
		return withdrawn(s.Version, "upstream now marks it as a prerelease")
	default:
		return swapped(s.Claims, r, nil)
	}
}

func withdrawn(v version.Version, how string) *Drift {
	return &Drift{Withdrawn: true, Text: fmt.Sprintf("%s was withdrawn: %s", v, how)}
}

// swapped compares claims with r's listed sizes and digests, and with any files that were downloaded.
func swapped(claims []pins.Claim, r *upstream.Release, downloaded []upstream.File) *Drift {
	// A hash says more than a size, so those come first.
	claims = slices.Clone(claims)
	slices.SortStableFunc(claims, func(a, b pins.Claim) int { return len(b.Hash) - len(a.Hash) })
	var lines, reported []string
	for _, c := range claims {
		name := r.Name(c.Asset)
		asset, published := r.Asset(name)
		if i := slices.IndexFunc(downloaded, func(f upstream.File) bool { return f.Name == name }); i >= 0 {
			asset = downloaded[i].Asset
		}
		hash := c.Pick(asset.SHA256, asset.SHA512)
		agrees := published && !c.Contradicts(asset.Size, hash)
		if agrees || slices.Contains(reported, name) {
			continue
		}
		now := "nothing"
		if published {
			now = describe(asset.Size, hash)
		}
		reported = append(reported, name)
		lines = append(lines,
			"  "+name,
			"    pinned:    "+describe(c.Size, c.Hash)+" in "+c.Where,
			"    published: "+now)
	}
	if len(lines) == 0 {
		return nil
	}
	text := fmt.Sprintf("the bytes of %s are not the pinned ones\n%s", r.Version, strings.Join(lines, "\n"))
	return &Drift{Text: text}
}

func describe(size int64, hash string) string {
	if size < 0 {
		return cmp.Or(hash, "this name")
	}
	return fmt.Sprintf("%s (%d bytes)", cmp.Or(hash, "unknown hash"), size)
}

// withoutDigest names the pinned files of r that have no listed digest, so that only a download shows a swap.
func withoutDigest(claims []pins.Claim, r *upstream.Release) []string {
	var names []string
	for _, c := range claims {
		a, ok := r.Asset(r.Name(c.Asset))
		if ok && c.Hash != "" && c.Pick(a.SHA256, a.SHA512) == "" && !slices.Contains(names, a.Name) {
			names = append(names, a.Name)
		}
	}
	return names
}

// followRenames allows for assets that pinbot.yml already calls by their names in a newer release:
// a claim on a name that the pinned release never had is on whichever of its assets has that hash.
func followRenames(claims []pins.Claim, l *upstream.Listing) []pins.Claim {
	old := l.Pinned()
	if old == nil {
		return claims
	}
	was := map[string]string{}
	for _, c := range claims {
		has := func(r *upstream.Release) bool {
			_, ok := r.Asset(r.Name(c.Asset))
			return ok
		}
		same := slices.IndexFunc(old.Assets, func(a upstream.Asset) bool { return a.SHA256 == c.Hash })
		if c.Hash != "" && same >= 0 && !has(old) && slices.ContainsFunc(l.Followed(), has) {
			was[c.Asset] = old.Assets[same].Name
		}
	}
	claims = slices.Clone(claims)
	for i, c := range claims {
		claims[i].Asset = cmp.Or(was[c.Asset], c.Asset)
	}
	return claims
}

// hasher downloads files only to learn their hashes, for a few targets at a time.
type hasher struct {
	scratch *scratch
	slots   chan struct{}
}

func newHasher(s *scratch) *hasher { return &hasher{s, make(chan struct{}, parallelUpdates)} }

func (h *hasher) hash(
	ctx context.Context, t config.Target, r *upstream.Release, names []string,
) ([]upstream.File, error) {
	memory := h.scratch.job.Memory
	var known []upstream.File
	var unknown []string
	for _, name := range names {
		listed, _ := r.Asset(name)
		if a, ok := memory.Recall(listed); ok {
			known = append(known, upstream.File{Asset: a})
		} else {
			unknown = append(unknown, name)
		}
	}
	if len(unknown) == 0 {
		return known, nil
	}

	h.slots <- struct{}{}
	defer func() { <-h.slots }()
	dir, err := h.scratch.folder()
	if err != nil {
		return nil, err
	}
	defer remove(dir)
	fetcher := h.scratch.fetcher(t, dir)
	fetcher.SHA512 = true
	files, err := fetcher.Files(ctx, r, unknown)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		memory.Keep(f.Asset)
	}
	return append(known, files...), nil
}
