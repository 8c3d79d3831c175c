// Package upstream says which release a target should pin, and gets that release's verified bytes.
package upstream

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"pinbot/internal/config"
	"pinbot/internal/upstream/version"
)

// Source is where a target's releases come from. A [Listing] reads their versions by the target's forms.
type Source interface {
	// Releases yields the published releases a few at a time, usually the newest first.
	Releases(ctx context.Context) iter.Seq2[[]Release, error]
	// Latest returns the release that upstream marks as its latest, or nil.
	Latest(ctx context.Context) (*Release, error)
	// Tagged asks for one release directly, and returns nil if there is none.
	Tagged(ctx context.Context, tag string) (*Release, error)
	// Look asks what is at a URL, without downloading it.
	Look(ctx context.Context, url string) (Asset, error)
	// Download writes an asset to path and returns its SHA-256. It fails if the bytes are not as listed.
	Download(ctx context.Context, a Asset, path string, progress func(done int64)) (string, error)
	// Attestations returns the Sigstore bundles that the forge keeps for a file's SHA-256.
	Attestations(ctx context.Context, sha256 string) ([][]byte, error)
	// About describes the project behind the releases.
	About(ctx context.Context) (Project, error)
}

// ErrForbidden means that the token lacks a permission.
var ErrForbidden = errors.New("the token may not read")

// Project is what a source knows of its repository.
type Project struct {
	Repo     string // OWNER/NAME as the source now calls it; may be empty
	Archived bool
}

// Release is a published release.
type Release struct {
	Tag        string
	Version    version.Version // zero if the tag does not have the target's form
	Repo       string          // OWNER/NAME as the source now calls it; may be empty
	URL, Notes string
	Prerelease bool // upstream's flag
	Immutable  bool // it can never gain an asset
	Created    time.Time
	Published  time.Time // zero if the source has no dates
	Listed     time.Time // when a page that shows it last changed; may be zero
	Assets     []Asset   // only those that are wholly uploaded

	looked   bool // the files that are named by their URL have been asked for
	restarts bool // it has no date in the list, and begins a lower numbering after the pinned release
}

// Asset is a file of a release.
type Asset struct {
	Name    string // or its URL, if it is in no release list
	URL     string
	APIURL  string // a second way to it, for a private repository; may be empty
	Size    int64  // negative if not known
	SHA256  string // in lower-case hex; empty if the source lists none
	SHA512  string // likewise; known only of a download
	Changed time.Time
	Limit   int64 // on a download of unknown size; 0 for the usual one
	// Validator changes whenever the bytes do. It is empty if the server cannot tell.
	Validator string
}

// Asset returns the asset with that name.
func (r *Release) Asset(name string) (Asset, bool) {
	i := slices.IndexFunc(r.Assets, func(a Asset) bool { return a.Name == name })
	if i < 0 {
		return Asset{}, false
	}
	return r.Assets[i], true
}

// Name returns what r calls an asset from pinbot.yml. A wildcard stays unless exactly one file fits it.
func (r *Release) Name(asset string) string {
	name := version.Expand(asset, r.Version.String(), r.Tag)
	if !strings.Contains(name, version.Wildcard) {
		return name
	}
	return version.Resolve(name, r.names())
}

func (r *Release) names() []string {
	var names []string
	for _, a := range r.Assets {
		names = append(names, a.Name)
	}
	return names
}

// isAmbiguous reports whether a missing name is one with a wildcard that fits several files.
func (r *Release) isAmbiguous(missing string) bool {
	return slices.ContainsFunc(r.Assets, func(a Asset) bool {
		_, fits := version.Stamp(missing, a.Name)
		return fits
	})
}

// Date returns when r came out, as well as that can be told. It is zero if it cannot.
func (r *Release) Date() time.Time {
	if !r.Published.IsZero() {
		return r.Published
	}
	first := r.Listed
	for _, a := range r.Assets {
		isEarlier := !a.Changed.IsZero() && a.Changed.Before(first)
		if first.IsZero() || isEarlier {
			first = a.Changed
		}
	}
	return first
}

// required lists the files that r must have: the assets, then any checksum lists.
func (r *Release) required(t config.Target) []string {
	var names []string
	for _, asset := range t.Assets {
		names = append(names, r.Name(asset))
	}
	for _, asset := range t.Assets {
		list := r.ChecksumList(t, asset)
		if list != "" && !slices.Contains(names, list) {
			names = append(names, list)
		}
	}
	return names
}

// ChecksumList names the file that must hold an asset's hash, if there is one.
func (r *Release) ChecksumList(t config.Target, asset string) string {
	oneForEach := strings.Contains(t.Checksums, "{asset}")
	if t.Checksums == "" || asset == t.Checksums {
		return ""
	}
	if asset == t.Hover.Schema && oneForEach { // a schema seldom has a checksum file of its own
		return ""
	}
	name := r.Name(asset)
	list := r.Name(strings.ReplaceAll(t.Checksums, "{asset}", version.FileName(name)))
	// A list without a URL of its own is a file of the release, or else lies beside the asset.
	besideAsset := version.IsURL(name) && (strings.HasPrefix(t.Checksums, "{asset}") || t.Upstream.Repo == "")
	if besideAsset && !version.IsURL(list) {
		address, _, _ := strings.Cut(name, "?")
		return address[:strings.LastIndex(address, "/")+1] + list
	}
	return list
}

// Missing lists the required files that r lacks.
func (r *Release) Missing(t config.Target) []string {
	return slices.DeleteFunc(r.required(t), func(name string) bool {
		_, ok := r.Asset(name)
		return ok
	})
}

// Changed returns the last time that r or one of its required files changed.
func (r *Release) Changed(t config.Target) time.Time {
	last := r.Published
	for _, name := range r.required(t) {
		if a, _ := r.Asset(name); a.Changed.After(last) {
			last = a.Changed
		}
	}
	return last
}
