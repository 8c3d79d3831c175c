package signer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"sync"

	"pinbot/internal/config"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// Release is a release whose evidence is wanted.
type Release struct {
	*upstream.Release
	// Files line up with the target's assets. One that is not downloaded may still have its SHA256.
	Files []upstream.File
}

// inventory is all that was found for one release.
type inventory struct {
	tag       string
	assets    []assetSignatures // they line up with the target's
	unchecked []string          // the names of files that cannot be judged
	fault     error             // something could not be had, so there may be more
}

// assetSignatures is the signatures that concern one asset, good and bad.
type assetSignatures struct {
	name       string
	signatures []signature // of the asset, or of a list that has its hash
	otherBytes []string    // signatures that are meant for it, and sign something else
	invalid    []string    // those that do not verify, each with the reason
}

// entry is a bundle and where it came from.
type entry struct {
	source, of string
	signature
	err error
}

func (d inventory) isSigned() bool {
	return slices.ContainsFunc(d.assets, func(a assetSignatures) bool { return len(a.signatures) > 0 })
}

// gather finds and verifies the Sigstore bundles for a release's assets.
func (r *Roots) gather(ctx context.Context, t config.Target, release Release, fetcher upstream.Fetcher) inventory {
	f := &finder{target: t, release: *release.Release, fetcher: fetcher}
	assets := namesOf(release.Files)
	listNames := f.lists(ctx, assets)
	sidecars := f.signatures(ctx, slices.Concat(assets, listNames), bundleSuffixes)
	files := f.withDigests(ctx, release.Files, len(sidecars) > 0)

	subjects := slices.Clone(files)
	for _, name := range listNames {
		a, _ := f.release.Asset(name)
		subjects = append(subjects, upstream.File{Asset: a})
	}
	d := inventory{tag: release.Tag}
	var entries []entry
	for _, p := range slices.Concat(sidecars, f.attestations(ctx, subjects)) {
		found, checkable := r.verifyAll(p, f)
		entries = append(entries, found...)
		if !checkable {
			d.unchecked = append(d.unchecked, version.FileName(p.Name))
		}
	}

	var lists []sidecar
	if len(entries) > 0 {
		lists = f.download(ctx, listNames)
	}
	for _, file := range files {
		d.assets = append(d.assets, vouch(file, lists, entries))
	}
	d.fault = errors.Join(slices.CompactFunc(f.faults, func(a, b error) bool { return a.Error() == b.Error() })...)
	return d
}

func namesOf(files []upstream.File) []string {
	var names []string
	for _, f := range files {
		names = append(names, f.Name)
	}
	return names
}

// withDigests downloads the files that have no digest, if that is worth it.
func (f *finder) withDigests(ctx context.Context, files []upstream.File, worthIt bool) []upstream.File {
	files = slices.Clone(files)
	for i, file := range files {
		if _, exists := f.release.Asset(file.Name); !exists || file.SHA256 != "" || !worthIt {
			continue
		}
		downloaded, err := f.fetcher.Files(ctx, &f.release, []string{file.Name})
		if err != nil {
			f.fault(err)
			continue
		}
		files[i] = downloaded[0]
	}
	return files
}

// attestations asks the forge for the bundles that it keeps by digest.
func (f *finder) attestations(ctx context.Context, subjects []upstream.File) []sidecar {
	found := make([][]sidecar, len(subjects))
	var asking sync.WaitGroup
	for i, subject := range subjects {
		if subject.SHA256 == "" {
			continue
		}
		asking.Go(func() {
			bundles, err := f.fetcher.Source.Attestations(ctx, subject.SHA256)
			if err != nil {
				f.fault(err)
			}
			for _, data := range bundles {
				attestation := sidecar{data: data, of: subject.Name}
				attestation.Name = "an attestation"
				found[i] = append(found[i], attestation)
			}
		})
	}
	asking.Wait()
	return slices.Concat(found...)
}

// verifyAll verifies the bundles in a file, and reports whether it held anything that could be judged.
func (r *Roots) verifyAll(p sidecar, f *finder) (entries []entry, checkable bool) {
	bundles := documents(p.data)
	if len(bundles) > maxBundles {
		f.fault(fmt.Errorf("%s is over the limit of %d bundles", p.Name, maxBundles))
		return nil, true
	}
	for _, data := range bundles {
		s, err := r.verifyBundle(data)
		_, lacksRoots := errors.AsType[rootError](err)
		checkable = checkable || !errors.Is(err, errUncheckable)
		switch {
		case errors.Is(err, errUncheckable), errors.Is(err, errReleaseAttestation):
		case lacksRoots:
			f.fault(err)
		default:
			entries = append(entries, entry{version.FileName(p.Name), p.of, s, err})
		}
	}
	return entries, checkable
}

// vouch collects the bundles that sign one asset, directly or by way of a checksum list.
func vouch(asset upstream.File, lists []sidecar, entries []entry) assetSignatures {
	v := assetSignatures{name: asset.Name}
	if asset.SHA256 == "" {
		return v
	}
	consider := func(subject upstream.File, holdsAsset bool) {
		for _, e := range entries {
			_, signs := e.digests[subject.SHA256]
			isNamed := func(name string) bool { return path.Base(name) == subject.Name }
			isMeant := e.of == subject.Name || slices.ContainsFunc(slices.Collect(maps.Values(e.digests)), isNamed)
			switch {
			case e.err != nil && (isMeant || e.of == ""):
				v.invalid = append(v.invalid, fmt.Sprintf("%s: %v", e.source, e.err))
			case signs && holdsAsset:
				v.signatures = append(v.signatures, e.signature)
			case signs || isMeant:
				v.otherBytes = append(v.otherBytes, e.source)
			}
		}
	}
	consider(asset, true)
	for _, list := range lists {
		if listed, agrees := upstream.Lists(list.data, asset); listed {
			consider(list.File, agrees)
		}
	}
	return v
}
