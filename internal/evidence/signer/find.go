package signer

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"pinbot/internal/base/download"
	"pinbot/internal/config"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// This file finds and downloads a release's signatures and checksum lists.

const (
	maxFile    = 8 << 20
	maxShared  = 10 // files that are not named after what they sign
	maxLists   = 4
	maxBundles = 100 // in one file
)

var (
	// Names only suggest where to look. The content says what a file is.
	signatureName = regexp.MustCompile(`(?i)[.-](?:` +
		`sigstore(?:\.json)?|(?:cosign\.)?bundle(?:\.jsonl?)?|intoto\.jsonl?|(?:build\.)?slsa|` +
		`(?:\w{8}\.)?sig|asc|gpg|minisig` +
		`)$|(?:attestations?|provenance)\.jsonl?$`)
	listName = regexp.MustCompile(`(?i)(?:sums?\d*|checksums?[\w-]*|\.sha(?:256|512))(?:\.txt)?$`)

	// Beside a URL, nothing lists the files. These are asked for.
	bundleSuffixes = []string{".sigstore.json", ".sigstore", ".bundle", ".intoto.jsonl", ".sig"}
	keySuffixes    = []string{".sig", ".asc", ".minisig", ".sigstore.json", ".bundle"}
)

// finder works on a copy of one release, to which it adds the files that it finds beside URLs.
type finder struct {
	target  config.Target
	release upstream.Release
	fetcher upstream.Fetcher

	mu     sync.Mutex
	faults []error // what kept it from seeing everything
}

func (f *finder) fault(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.faults = append(f.faults, err)
}

// sidecar is a small file that was downloaded.
type sidecar struct {
	upstream.File
	data []byte
	// of is the file that its name says it signs. It is empty for one that may sign any.
	of string
}

// lists returns the names of the checksum lists that may hold some assets.
func (f *finder) lists(ctx context.Context, assets []string) []string {
	var names, guesses []string
	for _, asset := range f.target.Assets {
		names = append(names, f.release.ChecksumList(f.target, asset))
	}
	for _, a := range f.release.Assets {
		stem := strings.TrimSuffix(a.Name, listName.FindString(a.Name))
		_, isOfOneFile := f.release.Asset(stem)
		isNew := stem != a.Name && !slices.Contains(assets, a.Name) && !version.IsURL(a.Name)
		mayListAll := !isOfOneFile && len(guesses) < maxLists
		if isNew && (mayListAll || slices.Contains(assets, stem)) {
			guesses = append(guesses, a.Name)
		}
	}
	for _, asset := range assets {
		if version.IsURL(asset) && f.target.Checksums == "" {
			guesses = append(guesses, usualLists(asset, f.release.Version)...)
		}
	}
	return f.existing(ctx, slices.Concat(names, guesses))
}

// usualLists returns the URLs at which upstreams keep the list for the files in a folder.
func usualLists(url string, v version.Version) []string {
	folder := url[:strings.LastIndexByte(url, '/')+1]
	lists := []string{folder + "SHA256SUMS", folder + "SHASUMS256.txt", folder + "checksums.txt"}
	if tool, _, ok := strings.Cut(version.FileName(url), v.String()); ok {
		lists = append(lists, folder+tool+v.String()+"_SHA256SUMS")
	}
	return lists
}

// existing returns the names that the release has a file for. It asks for those that are URLs.
func (f *finder) existing(ctx context.Context, names []string) []string {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	found := make([]upstream.Asset, len(names))
	var group errgroup.Group
	group.SetLimit(16)
	for i, name := range names {
		if _, listed := f.release.Asset(name); listed || !version.IsURL(name) {
			continue
		}
		group.Go(func() error {
			a, err := f.fetcher.Source.Look(ctx, name)
			if err != nil && !download.Final(err) {
				f.fault(err)
			}
			found[i] = a
			return nil
		})
	}
	_ = group.Wait() // the faults have the errors
	found = slices.DeleteFunc(found, func(a upstream.Asset) bool { return a.Name == "" })
	f.release.Assets = slices.Concat(f.release.Assets, found)
	return slices.DeleteFunc(names, func(name string) bool {
		_, ok := f.release.Asset(name)
		return !ok
	})
}

// signatures downloads the files that may sign some subjects.
func (f *finder) signatures(ctx context.Context, subjects, suffixes []string) []sidecar {
	of := map[string]string{}
	for _, subject := range subjects {
		for _, suffix := range suffixes {
			if version.IsURL(subject) {
				of[subject+suffix] = subject
			}
		}
	}
	shared := 0
	for _, a := range f.release.Assets {
		suffix := signatureName.FindString(a.Name)
		stem := strings.TrimSuffix(a.Name, suffix)
		_, isOfOneFile := f.release.Asset(stem)
		switch {
		case suffix == "" || slices.Contains(subjects, a.Name):
		case slices.Contains(subjects, stem):
			of[a.Name] = stem
		case !isOfOneFile && shared < maxShared && a.Size <= maxFile:
			of[a.Name] = ""
			shared++
		}
	}
	sidecars := f.download(ctx, f.existing(ctx, slices.Collect(maps.Keys(of))))
	for i, p := range sidecars {
		sidecars[i].of = of[p.Name]
	}
	return sidecars
}

// download returns the small files that could be had.
func (f *finder) download(ctx context.Context, names []string) []sidecar {
	sidecars := make([]sidecar, len(names))
	fetcher := f.fetcher
	fetcher.Limit, fetcher.Progress = maxFile, nil
	var group errgroup.Group
	group.SetLimit(8)
	for i, name := range names {
		group.Go(func() error {
			files, err := fetcher.Files(ctx, &f.release, []string{name})
			if err == nil {
				sidecars[i].File = files[0]
				sidecars[i].data, err = files[0].Read(maxFile)
			}
			if err != nil && !errors.Is(err, upstream.ErrNotTheFile) {
				f.fault(err)
			}
			return nil
		})
	}
	_ = group.Wait() // the faults have the errors
	return slices.DeleteFunc(sidecars, func(p sidecar) bool { return p.data == nil })
}
