package bump

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pinbot/internal/evidence"
	"pinbot/internal/evidence/review"
	"pinbot/internal/evidence/signer"
	"pinbot/internal/upstream"
)

// awaited is the error of a release that is not ready after all, and may soon be.
type awaited struct{ reason string }

func (e awaited) Error() string { return e.reason }

// askEarly asks for the attestations of the listed digests while the files download. The source remembers them.
func askEarly(ctx context.Context, m Move, source upstream.Source) {
	if m.Target.Signer.None || m.Target.Signer.Key.Value != "" {
		return
	}
	for _, file := range slices.Concat(listedFiles(m, m.Release), m.pinnedFiles(nil)) {
		if file.SHA256 != "" {
			go source.Attestations(ctx, file.SHA256) //nolint:errcheck // remembered too
		}
	}
}

func listedFiles(m Move, r *upstream.Release) []upstream.File {
	var files []upstream.File
	for _, asset := range m.Target.Assets {
		a, _ := r.Asset(r.Name(asset))
		a.Name = r.Name(asset)
		files = append(files, upstream.File{Asset: a})
	}
	return files
}

// pinnedFiles describes the pinned release's assets. The pins know best what those were. compared may be nil.
func (m Move) pinnedFiles(compared *review.Release) []upstream.File {
	pinned := m.pinnedRelease()
	if pinned == nil {
		return nil
	}
	files := listedFiles(m, pinned)
	for i, file := range files {
		if compared != nil {
			if downloaded, ok := compared.Downloaded(file.Name); ok {
				files[i] = downloaded
			}
		}
		for _, c := range m.Pins.Claims {
			if pinned.Name(c.Asset) == file.Name && len(c.Hash) == 64 {
				files[i].SHA256 = c.Hash
			}
		}
	}
	return files
}

// checkSigner holds a downloaded release to whoever signed the pinned one.
func (s *scratch) checkSigner(
	ctx context.Context, m Move, r *review.Release, fetcher upstream.Fetcher,
) (evidence.Findings, error) {
	check := signer.Check{
		Target: m.Target, Key: m.Key, Roots: s.job.Roots, Fetcher: fetcher,
		New: signer.Release{Release: m.Release, Files: r.Files},
		Old: signer.Release{Release: m.pinnedRelease(), Files: m.pinnedFiles(r)},
	}
	findings, err := check.Run(ctx)
	now := time.Now()
	isLate := func(r *upstream.Release) bool { return upstream.Since([]*upstream.Release{r}, now) > m.Target.Patience }
	wasProposed := m.Offer != nil && m.Offer.Version == m.Release.Version
	if !errors.Is(err, signer.ErrUnsigned) || isLate(m.Release) || wasProposed {
		return findings, err
	}

	// The wait began earlier if the last release that is past patience has no signature either.
	earlier := m.Listing.Followed()
	i := slices.IndexFunc(earlier, func(r *upstream.Release) bool {
		return isLate(r) && m.Listing.Compare(r.Version, m.Release.Version) < 0
	})
	if i >= 0 && m.Listing.Look(ctx, fetcher.Source, earlier[i], upstream.IsHidden) == nil {
		if files, fetchErr := fetcher.Assets(ctx, m.Target, earlier[i]); fetchErr == nil {
			check.New = signer.Release{Release: earlier[i], Files: files}
			if _, earlierErr := check.Run(ctx); errors.Is(earlierErr, signer.ErrUnsigned) {
				return nil, fmt.Errorf("like %s before it, %w", earlier[i].Version, err)
			}
		}
	}
	return nil, awaited{"missing its signature"}
}
