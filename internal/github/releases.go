package github

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	gh "github.com/google/go-github/v62/github"

	"pinbot/internal/base/download"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// A list costs the server time for every asset in it, and most runs need only its top.
const (
	firstPage  = 3
	pageGrowth = 6
)

// source is one repository's releases.
type source struct {
	upstream.Web
	client *Client
	repo   string

	refusesToken atomic.Bool

	mu       sync.Mutex
	batches  [][]upstream.Release // what each request has added
	failure  error                // of the request after those
	read     int                  // releases so far, drafts included
	pageSize int                  // for the next request
	maxSize  int                  // the most that the server has shown it can send
	requests int
	done     bool

	latest       memo[*upstream.Release]
	about        memo[upstream.Project]
	attestations sync.Map // of memos, by SHA-256
}

// memo remembers the answer to a request.
type memo[T any] struct {
	once  sync.Once
	value T
	err   error
}

func (m *memo[T]) get(ask func() (T, error)) (T, error) {
	m.once.Do(func() { m.value, m.err = ask() })
	return m.value, m.err
}

// get makes a request about the repository. An organisation's IP allow list refuses a token
// even for a public repository, and lets in a caller who has none.
func (s *source) get(ctx context.Context, path string, reply any) (*gh.Response, error) {
	path = "repos/" + s.repo + path
	resp, err := s.reader().do(ctx, http.MethodGet, path, nil, reply)
	if Status(err) != http.StatusForbidden || s.client.anonymous == nil {
		return resp, err
	}
	resp, anonymousErr := s.client.anonymous.do(ctx, http.MethodGet, path, nil, reply)
	switch {
	case anonymousErr == nil:
		s.refusesToken.Store(true)
		return resp, nil
	case Status(anonymousErr) == http.StatusNotFound && s.isPublic(ctx):
		return nil, anonymousErr
	default:
		return nil, err
	}
}

// isPublic reports whether the repository can be seen without a token. If so, a 404 means a missing release.
func (s *source) isPublic(ctx context.Context) bool {
	_, err := s.client.anonymous.do(ctx, http.MethodGet, "repos/"+s.repo, nil, nil)
	return err == nil
}

func (s *source) reader() *Client {
	if s.refusesToken.Load() {
		return s.client.anonymous
	}
	return s.client
}

// Releases implements [upstream.Source].
func (s *source) Releases(ctx context.Context) iter.Seq2[[]upstream.Release, error] {
	return func(yield func([]upstream.Release, error) bool) {
		for i := 0; ; i++ {
			batch, err := s.batch(ctx, i)
			if batch == nil && err == nil {
				return
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

// batch returns the i'th part of the list, or nil after the last.
func (s *source) batch(ctx context.Context, i int) ([]upstream.Release, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i >= len(s.batches) && !s.done && s.failure == nil {
		s.failure = s.readMore(ctx)
	}
	if i < len(s.batches) {
		return s.batches[i], nil
	}
	return nil, s.failure
}

// readMore asks for the page that holds the next release. Pages grow, and shrink when the server runs out of time.
func (s *source) readMore(ctx context.Context) error {
	s.requests++
	if s.requests > maxPages {
		return tooLong("repos/" + s.repo + "/releases")
	}
	size := s.pageSize
	if size > 1 {
		ctx = withoutRetryOnTimeout(ctx)
	}
	var page []release
	resp, err := s.get(ctx, "/releases?"+pageQuery(size, s.read/size+1), &page)
	switch {
	case errors.Is(err, errServerTimeout):
		s.maxSize = max(1, size/pageGrowth)
		s.pageSize = s.maxSize
		return nil
	case Status(err) == http.StatusUnprocessableEntity && s.read > 0: // GitHub stops at 1,000
		s.done = true
		return nil
	case err != nil:
		return err
	}

	s.done = resp.NextPage == 0 || len(page) == 0
	if len(page) < size { // Gitea has a lower limit of its own
		s.maxSize = max(1, len(page))
	}
	s.pageSize = min(size*pageGrowth, s.maxSize)
	fresh := page[min(s.read%size, len(page)):]
	s.read += len(fresh)
	var batch []upstream.Release
	for _, r := range fresh {
		if !r.Draft {
			batch = append(batch, r.convert())
		}
	}
	if len(batch) > 0 {
		s.batches = append(s.batches, batch)
	}
	return nil
}

// Latest implements [upstream.Source].
func (s *source) Latest(ctx context.Context) (*upstream.Release, error) {
	return s.latest.get(func() (*upstream.Release, error) { return s.release(ctx, "latest") })
}

// Tagged implements [upstream.Source].
func (s *source) Tagged(ctx context.Context, tag string) (*upstream.Release, error) {
	return s.release(ctx, "tags/"+url.PathEscape(tag))
}

func (s *source) release(ctx context.Context, which string) (*upstream.Release, error) {
	var r release
	_, err := s.get(ctx, "/releases/"+which, &r)
	if Status(err) == http.StatusNotFound || r.Draft {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return new(r.convert()), nil
}

// About implements [upstream.Source].
func (s *source) About(ctx context.Context) (upstream.Project, error) {
	return s.about.get(func() (upstream.Project, error) {
		var r repository
		_, err := s.get(ctx, "", &r)
		return upstream.Project{Repo: r.Name, Archived: r.Archived}, err
	})
}

// Download implements [upstream.Source].
func (s *source) Download(ctx context.Context, a upstream.Asset, path string, progress func(int64)) (string, error) {
	if version.IsURL(a.Name) {
		return s.Web.Download(ctx, a, path, progress)
	}
	client := s.reader()
	file := download.File{URL: a.URL, Size: a.Size, Limit: a.Limit, SHA256: a.SHA256, Progress: progress}
	sum, err := file.To(ctx, client.downloads, path)
	// The first URL costs no quota. But for a private repository it is refused, or leads to a sign-in page.
	if download.Final(err) && a.APIURL != "" && client.HasToken() {
		file.URL = a.APIURL
		return file.To(ctx, client.downloads, path)
	}
	return sum, err
}

// release is a release as the API spells it.
type release struct {
	Tag        string    `json:"tag_name"`
	URL        string    `json:"html_url"`
	Notes      string    `json:"body"`
	Draft      bool      `json:"draft"`
	Prerelease bool      `json:"prerelease"`
	Immutable  bool      `json:"immutable"`
	Created    time.Time `json:"created_at"` // the commit's date
	Published  time.Time `json:"published_at"`
	Assets     []asset   `json:"assets"`
}

// asset is a file of a release. Gitea gives no State, Digest, APIURL or Updated.
type asset struct {
	Name    string    `json:"name"`
	State   string    `json:"state"`
	Size    int64     `json:"size"`
	Digest  string    `json:"digest"`
	URL     string    `json:"browser_download_url"`
	APIURL  string    `json:"url"`
	Created time.Time `json:"created_at"`
	Updated time.Time `json:"updated_at"`
}

func (r release) convert() upstream.Release {
	converted := upstream.Release{
		Tag: r.Tag, URL: r.URL, Notes: r.Notes,
		Prerelease: r.Prerelease, Immutable: r.Immutable,
		Created: r.Created, Published: r.Published,
	}
	// A renamed repository answers under its old name, and only its links tell.
	if end := strings.LastIndex(r.URL, "/releases/tag/"); end >= 0 {
		parts := strings.Split(r.URL[:end], "/")
		converted.Repo = strings.Join(parts[max(0, len(parts)-2):], "/")
	}
	for _, a := range r.Assets {
		if a.Size == 0 || a.State != "uploaded" && a.State != "" {
			continue
		}
		sum, isSHA256 := strings.CutPrefix(strings.ToLower(a.Digest), "sha256:")
		if !isSHA256 {
			sum = ""
		}
		converted.Assets = append(converted.Assets, upstream.Asset{
			Name: a.Name, URL: a.URL, APIURL: a.APIURL, Size: a.Size, SHA256: sum, Validator: sum,
			Changed: slices.MaxFunc([]time.Time{a.Created, a.Updated}, time.Time.Compare),
		})
	}
	return converted
}
