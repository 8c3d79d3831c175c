package github

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

// Release is a release as the API lists it.
type Release struct {
	Tag        string    `json:"tag_name"`
	URL        string    `json:"html_url"`
	Notes      string    `json:"body"`
	Draft      bool      `json:"draft"`
	Prerelease bool      `json:"prerelease"`
	Immutable  bool      `json:"immutable"`
	Created    time.Time `json:"created_at"` // the commit's date
	Published  time.Time `json:"published_at"`
	Assets     []Asset   `json:"assets"`
}

// Asset is a file of a release. Gitea gives no State, Digest, APIURL or Updated.
type Asset struct {
	Name    string    `json:"name"`
	State   string    `json:"state"`
	Size    int64     `json:"size"`
	Digest  string    `json:"digest"`
	URL     string    `json:"browser_download_url"`
	APIURL  string    `json:"url"`
	Created time.Time `json:"created_at"`
	Updated time.Time `json:"updated_at"`
}

// Asset returns the named asset if it is wholly uploaded and not empty.
func (r Release) Asset(name string) (Asset, bool) {
	for _, a := range r.Assets {
		if a.Name == name && a.Size > 0 && (a.State == "uploaded" || a.State == "") {
			return a, true
		}
	}
	return Asset{}, false
}

// SHA256 returns the listed hash in lower-case hex, or "" if there is none.
func (a Asset) SHA256() string {
	if sum, ok := strings.CutPrefix(strings.ToLower(a.Digest), "sha256:"); ok {
		return sum
	}
	return ""
}

// Releases yields a repository's releases a page at a time. Targets that share one share the requests.
func (c *Client) Releases(ctx context.Context, repo string) iter.Seq2[[]Release, error] {
	return pages(ctx, c, "repos/"+repo+"/releases?", func(ctx context.Context, c *Client, path string) (page[Release], error) {
		get, _ := c.lists.LoadOrStore(path, sync.OnceValues(func() (page[Release], error) {
			return getPage[Release](ctx, c, path)
		}))
		return get.(func() (page[Release], error))()
	})
}

// Latest returns the release that upstream marks as latest, or nil.
func (c *Client) Latest(ctx context.Context, repo string) (*Release, error) {
	return c.release(ctx, repo, "latest")
}

// Tagged returns the release with that tag, or nil.
func (c *Client) Tagged(ctx context.Context, repo, tag string) (*Release, error) {
	return c.release(ctx, repo, "tags/"+url.PathEscape(tag))
}

func (c *Client) release(ctx context.Context, repo, which string) (*Release, error) {
	var r *Release
	_, err := c.do(ctx, http.MethodGet, "repos/"+repo+"/releases/"+which, nil, &r)
	if Status(err) == http.StatusNotFound {
		return nil, nil
	}
	return r, err
}
