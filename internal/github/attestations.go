package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/klauspost/compress/snappy"

	"pinbot/internal/upstream"
)

const (
	maxAttestations = 100
	maxBundle       = 8 << 20
)

// Attestations implements [upstream.Source]. It remembers its answers, so that they can be asked for early.
func (s *source) Attestations(ctx context.Context, sha256 string) ([][]byte, error) {
	known, _ := s.attestations.LoadOrStore(sha256, &memo[[][]byte]{})
	return known.(*memo[[][]byte]).get(func() ([][]byte, error) {
		bundles, err := s.readAttestations(ctx, sha256)
		switch Status(err) {
		case http.StatusNotFound: // there are none, or the forge keeps none
			return nil, nil
		case http.StatusUnauthorized, http.StatusForbidden:
			return nil, fmt.Errorf("%w the attestations of %s", upstream.ErrForbidden, s.repo)
		}
		return bundles, err
	})
}

func (s *source) readAttestations(ctx context.Context, sha256 string) ([][]byte, error) {
	var bundles [][]byte
	query := url.Values{"per_page": {"100"}}
	for range maxAttestations {
		var page struct {
			Attestations []struct {
				Bundle json.RawMessage `json:"bundle"`
				URL    string          `json:"bundle_url"`
			} `json:"attestations"`
		}
		resp, err := s.get(ctx, "/attestations/sha256:"+sha256+"?"+query.Encode(), &page)
		if err != nil {
			return nil, err
		}
		if len(bundles)+len(page.Attestations) > maxAttestations {
			break
		}
		for _, a := range page.Attestations {
			if len(a.Bundle) == 0 || string(a.Bundle) == "null" {
				a.Bundle, err = s.fetchBundle(ctx, a.URL)
				if err != nil {
					return nil, fmt.Errorf("an attestation of %s: %w", s.repo, err)
				}
			}
			bundles = append(bundles, a.Bundle)
		}
		if resp.After == "" {
			return bundles, nil
		}
		query.Set("after", resp.After)
	}
	return nil, fmt.Errorf("%s has over %d attestations of one file", s.repo, maxAttestations)
}

// fetchBundle reads a bundle from GitHub's storage, which gets no token.
func (s *source) fetchBundle(ctx context.Context, address string) ([]byte, error) {
	packed, err := upstream.Web{Transport: s.client.plain}.Read(ctx, address, maxBundle)
	if err != nil {
		return nil, err
	}
	if size, err := snappy.DecodedLen(packed); err != nil || size > maxBundle {
		return nil, errors.New("it is not Snappy, or is over the limit of 8 MiB")
	}
	return snappy.Decode(nil, packed)
}
