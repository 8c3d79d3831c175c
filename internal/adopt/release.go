package adopt

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/lazy"
	"pinbot/internal/config"
	"pinbot/internal/github"
	"pinbot/internal/pins/source"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// tool is one release that the repository pins, and all that is known of it so far.
type tool struct {
	*repository
	upstream, tag, version string
	site                   string // as in [config.Upstream]
	urls                   []link

	release *upstream.Release   // nil if it could not be found
	assets  map[string][]string // by SHA-256
	names   source.Names
	places  map[*source.File][]place
	strays  []source.Spot // copies of the version that are not the tool's
	notes   notes
	failed  bool
}

// identify finds the release, and the hashes of the assets that the files may mean.
func (t *tool) identify(ctx context.Context, downloads Downloads) {
	from := downloads.Upstream(config.Upstream{Site: t.site, Repo: t.upstream})
	t.site = from.Site
	fetcher := downloads.Fetcher(from)
	listing := &upstream.Listing{Target: config.Target{Upstream: from, Tag: version.Only(t.tag)}}
	listing.Pin, _ = version.Parse(t.version)
	err := listing.Read(ctx, fetcher.Source)
	if err == nil && listing.Pinned() != nil {
		t.release, t.assets = listing.Pinned(), map[string][]string{}
		for _, a := range t.release.Assets {
			if a.SHA256 != "" {
				t.assets[a.SHA256] = append(t.assets[a.SHA256], a.Name)
			}
		}
		err = t.download(ctx, fetcher)
	}
	if err != nil {
		t.release, t.failed = nil, github.Status(err) != http.StatusNotFound
	}
	for _, l := range t.urls {
		if t.release == nil {
			t.notes.add(l.Spot, "left out: %s: %v", t.upstream, hint.Text(cmp.Or(err, errors.New("it has no release "+t.version))))
			return
		}
	}
}

// download hashes the assets that have no digest, likeliest first, until no hash is left unexplained.
func (t *tool) download(ctx context.Context, fetcher upstream.Fetcher) error {
	var likely []string
	for _, shape := range []func(link) string{func(l link) string { return l.Asset }, func(l link) string { return l.Family }} {
		for _, l := range t.urls {
			for _, name := range t.matching(shape(l), l.File) {
				if a, _ := t.release.Asset(name); a.SHA256 == "" && !slices.Contains(likely, name) {
					likely = append(likely, name)
				}
			}
		}
	}
	for batch := range slices.Chunk(likely, 4) {
		if !t.unexplained() {
			break
		}
		files, err := fetcher.Files(ctx, t.release, batch)
		if err != nil {
			return err
		}
		for _, f := range files {
			t.assets[f.SHA256] = append(t.assets[f.SHA256], f.Name)
			_ = os.Remove(f.Path) // the folder's owner removes what stays
		}
	}
	return nil
}

// unexplained reports whether a download could identify a hash. If the URLs' own files
// have none, it may be in a list of checksums or beside the version.
func (t *tool) unexplained() bool {
	var hashes []source.Hash
	for _, l := range t.urls {
		for _, f := range slices.Compact(l.files()) {
			hashes = append(hashes, f.Hashes...)
		}
	}
	return len(hashes) == 0 && len(t.sums) > 0 ||
		slices.ContainsFunc(hashes, func(h source.Hash) bool { return h.SHA256 != "" && t.assets[h.SHA256] == nil })
}

var sidecar = lazy.Regexp(`(?i)\.(?:sig|asc|minisig|pem|crt|cert|bundle|sigstore|sbom|spdx|intoto|sha\d*|md5)\b|sums?\b|checksum`)

// Vouches reports whether an asset is a signature, a list of checksums or the like.
func Vouches(asset string) bool { return sidecar().MatchString(asset) }

// matching lists the assets that fit a name with gaps. Those whose words a file has come first.
func (t *tool) matching(shape string, f *source.File) []string {
	gaps := strings.Contains(shape, source.Gap) || shape == ""
	pattern := strings.NewReplacer(`\`, `\\`, "[", `\[`, "?", `\?`).Replace(cmp.Or(shape, source.Gap))
	var found []string
	for _, a := range t.release.Assets {
		_, uploaded := t.release.Asset(a.Name)
		// GitHub serves an asset in any letter case, and scripts rely on it for uname's Linux.
		if ok, _ := path.Match(strings.ToLower(pattern), strings.ToLower(a.Name)); ok && uploaded && (!gaps || Vouches(a.Name) == Vouches(shape)) {
			found = append(found, a.Name)
		}
	}
	if len(found) > 1 {
		code := strings.ToLower(f.Code)
		slices.SortStableFunc(found, func(a, b string) int { return unmentioned(a, code) - unmentioned(b, code) })
	}
	return found
}

// unmentioned counts the words of an asset's name that code lacks.
func unmentioned(asset, code string) int {
	return len(slices.DeleteFunc(source.SplitName(asset), func(w string) bool { return strings.Contains(code, w) }))
}

// template returns an asset's name for pinbot.yml.
func (t *tool) template(asset string) string { return Template(asset, t.version) }

// Template puts {version} in place of v in an asset's name.
func Template(asset, v string) string {
	for _, at := range slices.Backward(source.Occurrences(asset, v)) {
		// A version without a dot is not the 64 of amd64.
		if strings.Contains(v, ".") || at == 0 || strings.ContainsAny(asset[at-1:at], "-_.vrb") {
			asset = asset[:at] + "{version}" + asset[at+len(v):]
		}
	}
	return asset
}
