package sandbox

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

// Release is a release, with GitHub's names.
type Release struct {
	Tag        string    `json:"tag_name"`
	URL        string    `json:"html_url"`
	Notes      string    `json:"body"`
	Draft      bool      `json:"draft"`
	Prerelease bool      `json:"prerelease"`
	Immutable  bool      `json:"immutable"`
	Created    time.Time `json:"created_at"`
	Published  time.Time `json:"published_at"`
	Assets     []*Asset  `json:"assets"`

	forge *Forge
	repo  string
}

// Asset is a file of a release. Data is what is served, whatever the other fields say.
type Asset struct {
	Name    string    `json:"name"`
	State   string    `json:"state"`
	Size    int       `json:"size"`
	Digest  *string   `json:"digest"`
	URL     string    `json:"browser_download_url"`
	APIURL  string    `json:"url"`
	Created time.Time `json:"created_at"`
	Updated time.Time `json:"updated_at"`
	Data    []byte    `json:"-"`
}

// Publish adds a release that is age old, and marks it as latest. Later ones are listed first.
func (f *Forge) Publish(repo, tag string, age time.Duration, files map[string][]byte) *Release {
	when := time.Now().Add(-age).UTC().Truncate(time.Second)
	r := &Release{
		Tag: tag, URL: f.URL + "/" + repo + "/releases/tag/" + tag, Created: when, Published: when, Assets: []*Asset{},
		forge: f, repo: repo,
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		a := r.Upload(name, files[name])
		a.Created, a.Updated = when, when
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.releases[repo], f.latest[repo] = append(f.releases[repo], r), r
	return r
}

// Upload adds an asset now, in place of any with that name.
func (r *Release) Upload(name string, data []byte) *Asset {
	f := r.forge
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now().UTC().Truncate(time.Second)
	a := &Asset{
		Name: name, State: "uploaded", Size: len(data), Data: data, Created: now, Updated: now,
		Digest: new(fmt.Sprintf("sha256:%x", sha256.Sum256(data))),
		URL:    fmt.Sprintf("%s/%s/releases/download/%s/%s", f.URL, r.repo, r.Tag, url.PathEscape(name)),
		APIURL: fmt.Sprintf("%s/repos/%s/releases/assets/%d", f.URL, r.repo, len(f.assets)),
	}
	f.assets = append(f.assets, a)
	r.Assets = append(slices.DeleteFunc(r.Assets, func(old *Asset) bool { return old.Name == name }), a)
	return a
}

// Asset returns the asset with that name, which must exist.
func (r *Release) Asset(name string) *Asset {
	return r.Assets[slices.IndexFunc(r.Assets, func(a *Asset) bool { return a.Name == name })]
}

// MarkLatest makes r what /releases/latest returns.
func (r *Release) MarkLatest() {
	r.forge.mu.Lock()
	defer r.forge.mu.Unlock()
	r.forge.latest[r.repo] = r
}

// Delete takes r away. The release before it becomes the latest.
func (r *Release) Delete() {
	f := r.forge
	f.mu.Lock()
	defer f.mu.Unlock()
	rest := slices.DeleteFunc(f.releases[r.repo], func(other *Release) bool { return other == r })
	f.releases[r.repo], f.latest[r.repo] = rest, nil
	if len(rest) > 0 {
		f.latest[r.repo] = rest[len(rest)-1]
	}
}

func (f *Forge) listReleases(r *http.Request) reply {
	releases, ok := f.releases[repoOf(r)]
	if !ok {
		return notFound()
	}
	return page(r, releases)
}

func (f *Forge) getRelease(r *http.Request) reply {
	tag := r.PathValue("tag")
	for _, release := range f.releases[repoOf(r)] {
		isLatest := release == f.latest[repoOf(r)] && !release.Prerelease
		if !release.Draft && (release.Tag == tag || tag == "" && isLatest) {
			return reply{status: http.StatusOK, body: release}
		}
	}
	return notFound()
}

func (f *Forge) browserDownload(r *http.Request) reply {
	for id, a := range slices.Backward(f.assets) {
		if a.URL == f.URL+r.URL.EscapedPath() && !f.Private {
			return f.signed(id)
		}
	}
	return notFound()
}

func (f *Forge) apiDownload(r *http.Request) reply {
	id, err := strconv.Atoi(r.PathValue("id"))
	if err != nil || id < 0 || id >= len(f.assets) {
		return notFound()
	}
	if r.Header.Get("Accept") != "application/octet-stream" {
		return reply{status: http.StatusOK, body: f.assets[id]}
	}
	return f.signed(id)
}

func (f *Forge) signed(id int) reply {
	return reply{location: fmt.Sprintf("%s/%d?signature=short-lived", f.cdn.URL, id)}
}

func (f *Forge) serveAsset(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	assets := f.assets
	f.mu.Unlock()
	id, err := strconv.Atoi(r.PathValue("id"))
	// Like the real store, it refuses a second credential, so a leaked token fails a test.
	if err != nil || id < 0 || id >= len(assets) || r.Header.Get("Authorization") != "" {
		http.Error(w, "bad request", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(assets[id].Data)))
	_, _ = w.Write(assets[id].Data) // the client may have gone
}
