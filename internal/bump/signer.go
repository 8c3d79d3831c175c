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

// askEarly asks for the project and its attestations while the files download. The source remembers the answers.
func askEarly(ctx context.Context, m Move, source upstream.Source) {
	go func() { _, _ = source.About(ctx) }()
	if m.Target.Signer.None || m.Target.Signer.Key.Value != "" {
		return
	}
	for _, file := range slices.Concat(listedFiles(m, m.Release), m.pinnedFiles(nil)) {
		if file.SHA256 != "" {
			go func() { _, _ = source.Attestations(ctx, file.SHA256) }()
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

// checkSigner requires that a downloaded release has the signer of the pinned one.
func (s *scratch) checkSigner(
	ctx context.Context, m Move, r *review.Release, fetcher upstream.Fetcher,
) (evidence.Findings, error) {
	check := signer.Check{
		Target: m.Target, Key: m.Key, Roots: s.job.Roots, Fetcher: fetcher,
		New: signer.Release{Release: m.Release, Files: r.Files},
		Old: signer.Release{Release: m.pinnedRelease(), Files: m.pinnedFiles(r)},
	}
	findings, err := check.Run(ctx)
	wasProposed := m.Offer != nil && m.Offer.Version == m.Release.Version
	if !errors.Is(err, signer.ErrUnsigned) || m.isPastPatience(m.Release) || wasProposed {
		return findings, err
	}
	if earlier := m.unsignedEarlier(ctx, check); earlier != nil {
		return nil, fmt.Errorf("like %s before it, %w", earlier.Version, err)
	}
	return nil, awaited{"missing its signature"}
}

func (m Move) isPastPatience(r *upstream.Release) bool {
	return upstream.Since([]*upstream.Release{r}, time.Now()) > m.Target.Patience
}

// unsignedEarlier returns the last release below m's that is past patience, if it has no signature either.
// The wait for a signature then began with that one.
func (m Move) unsignedEarlier(ctx context.Context, check signer.Check) *upstream.Release {
	followed := m.Listing.Followed()
	i := slices.IndexFunc(followed, func(r *upstream.Release) bool {
		return m.isPastPatience(r) && m.Listing.Compare(r.Version, m.Release.Version) < 0
	})
	if i < 0 {
		return nil
	}
	earlier := followed[i]
	if m.Listing.Look(ctx, check.Fetcher.Source, earlier, upstream.IsHidden) != nil {
		return nil
	}
	files, err := check.Fetcher.Assets(ctx, m.Target, earlier)
	if err != nil {
		return nil
	}
	check.New = signer.Release{Release: earlier, Files: files}
	if _, err := check.Run(ctx); !errors.Is(err, signer.ErrUnsigned) {
		return nil
	}
	return earlier
}
