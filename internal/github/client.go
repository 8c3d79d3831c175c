package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	gh "github.com/google/go-github/v62/github"
	"golang.org/x/oauth2"

	"pinbot/internal/base/download"
	"pinbot/internal/base/hint"
	"pinbot/internal/base/plain"
)

const (
	largestPage = 100
	maxPages    = 500
)

// credential is where a client's tokens come from.
type credential struct {
	source   oauth2.TokenSource // nil if there is none
	variable string             // the environment variable that a hint should name; may be empty
	app      *installation      // nil unless they are an App's
}

func fixedToken(token, variable string) credential {
	if token == "" {
		return credential{variable: variable}
	}
	return credential{source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}), variable: variable}
}

// Client talks to one forge.
type Client struct {
	credential credential
	api        *gh.Client
	downloads  http.RoundTripper // carries the token to the API's own host and no further
	plain      http.RoundTripper // carries none

	roots []string     // the addresses that the API may have
	root  atomic.Value // the one that has answered

	// anonymous is the same forge without the token. It is nil if there is no token.
	anonymous *Client
}

func newClient(settings Settings, cred credential, roots ...string) *Client {
	base, _ := url.Parse(roots[0] + "/") // the callers have checked it
	authorised := authorise(settings.Transport, base, cred.source)
	waiting := sync.OnceFunc(func() { settings.Log("waiting, to stay within the rate limit of " + base.Host) })
	limited := func() http.RoundTripper {
		return &rateLimitTransport{next: authorised, waiting: waiting, credential: cred}
	}
	c := &Client{credential: cred, roots: roots, downloads: limited(), plain: settings.Transport}
	c.api = gh.NewClient(&http.Client{Transport: newAPITransport(limited(), waiting)})
	c.api.BaseURL, c.api.UserAgent = base, "pinbot"
	if cred.source != nil {
		c.anonymous = newClient(settings, credential{}, roots...)
	}
	return c
}

// HasToken reports whether c is not anonymous.
func (c *Client) HasToken() bool { return c.credential.source != nil }

// isGitea reports whether the API is Gitea's or Forgejo's.
func (c *Client) isGitea() bool { return strings.HasSuffix(c.roots[0], "/api/v1") }

// Token returns the present token. The client must have one.
func (c *Client) Token() (string, error) {
	token, err := c.credential.source.Token()
	if err != nil {
		return "", err
	}
	return token.AccessToken, nil
}

// Error is a refusal by the API.
type Error struct {
	Status int
	text   string
}

func (e *Error) Error() string { return e.text }

// Status returns the HTTP status behind err, or 0.
func Status(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Status
	}
	return 0
}

// do makes one call. go-github's own types lack some fields and cannot decode others, so callers bring theirs.
func (c *Client) do(ctx context.Context, method, path string, body, reply any) (*gh.Response, error) {
	roots := c.roots
	if root, known := c.root.Load().(string); known {
		roots = []string{root}
	}
	var first error
	for _, root := range roots {
		resp, err := c.doAt(ctx, root, method, path, body, reply)
		if err == nil {
			c.root.Store(root)
			return resp, nil
		}
		if Status(err) != http.StatusNotFound {
			return nil, err
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

func (c *Client) doAt(ctx context.Context, root, method, path string, body, reply any) (*gh.Response, error) {
	req, err := c.api.NewRequest(method, root+"/"+path, body)
	if err != nil {
		return nil, err
	}
	resp, err := c.api.Do(ctx, req, reply)
	if err == nil {
		return resp, nil
	}
	call, _, _ := strings.Cut(method+" "+path, "?")
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return nil, c.explain(call, refusal)
	}
	return nil, fmt.Errorf("%s: %w", call, download.WithoutURL(err))
}

func (c *Client) explain(call string, refusal *gh.ErrorResponse) error {
	status, message := refusal.Response.StatusCode, refusal.Message
	for _, detail := range refusal.Errors {
		message += "; " + cmp.Or(detail.Message, detail.Field+" is "+detail.Code)
	}
	err := &Error{status, plain.Line(fmt.Sprintf("%s: %d %s", call, status, message))}
	needs := refusal.Response.Header.Get("X-Accepted-GitHub-Permissions")
	variable := c.credential.variable
	switch {
	case status == http.StatusUnauthorized && variable != "":
		return hint.Add(err, "the token in %s is missing, wrong or expired", variable)
	case status == http.StatusForbidden && needs != "":
		return hint.Add(err, "the token needs the permission %s", plain.Line(needs))
	case status == http.StatusNotFound && variable == "GITHUB_TOKEN" && c.api.BaseURL.Host != "api.github.com":
		return hint.Add(err, "check the name; a private repository needs a token that can read it, "+
			"and one on github.com is written %s/OWNER/NAME", publicSite)
	case status == http.StatusNotFound && variable != "":
		return hint.Add(err, "check the name; a private repository needs a token in %s that can read it", variable)
	case status == http.StatusNotFound:
		return hint.Add(err, "check the name; pinbot has no token for this host, so the repository must be public")
	}
	return err
}

// pageQuery asks for one page. Gitea calls the size "limit".
func pageQuery(size, number int) string {
	return fmt.Sprintf("per_page=%d&limit=%d&page=%d", size, size, number)
}

// all reads a whole list. Its path ends in ? or &.
func all[T any](ctx context.Context, c *Client, path string) ([]T, error) {
	var items []T
	for number := 1; number <= maxPages; number++ {
		var page []T
		resp, err := c.do(ctx, http.MethodGet, path+pageQuery(largestPage, number), nil, &page)
		if err != nil {
			return nil, err
		}
		items = append(items, page...)
		if resp.NextPage == 0 {
			return items, nil
		}
		if resp.NextPage <= number {
			break
		}
	}
	return nil, tooLong(path)
}

func tooLong(path string) error {
	return fmt.Errorf("GET %s: the list loops, or is over the limit of %d pages",
		strings.TrimRight(path, "?&"), maxPages)
}
