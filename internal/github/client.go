// Package github talks to GitHub, or to a forge with the same API, such as Gitea.
package github

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"sync"

	gh "github.com/google/go-github/v62/github"

	"pinbot/internal/base/download"
	"pinbot/internal/base/plain"
)

const maxPages = 500

// Client serves one command: it remembers the release lists that it has read.
type Client struct {
	// Downloads carries the token to the forge's own host and no further.
	Downloads http.RoundTripper
	// Log is told why a call is slow.
	Log func(line string)

	api   *gh.Client
	token string
	lists sync.Map // path → func() (page[Release], error)
}

// New returns a client for the API at apiURL, or for github.com if that is empty. The token is optional.
func New(apiURL, token string) (*Client, error) {
	if apiURL == "" {
		apiURL = "https://api.github.com"
	}
	base, err := url.Parse(strings.TrimRight(apiURL, "/") + "/")
	if err != nil || base.Host == "" || (base.Scheme != "https" && base.Scheme != "http") {
		return nil, errors.New("GITHUB_API_URL is not an http or https URL")
	}
	authorised := authorise(download.NewTransport(), base, token)
	c := &Client{Log: func(string) {}, token: token}
	waiting := sync.OnceFunc(func() { c.Log("waiting, to stay within the rate limit") })
	c.Downloads = &patient{next: authorised, waiting: waiting}
	c.api = gh.NewClient(&http.Client{Transport: newAPITransport(&patient{next: authorised, waiting: waiting}, waiting)})
	c.api.BaseURL, c.api.UserAgent = base, "pinbot"
	return c, nil
}

// Token returns the token, or "" for an anonymous client.
func (c *Client) Token() string { return c.token }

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

// do makes one call. go-github's own types lack digests, so callers bring theirs.
func (c *Client) do(ctx context.Context, method, path string, body, reply any) (*gh.Response, error) {
	req, err := c.api.NewRequest(method, path, body)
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
		message += "; " + detail.Message
	}
	text := plain.Line(fmt.Sprintf("%s: %d %s", call, status, message))
	switch needs := refusal.Response.Header.Get("X-Accepted-GitHub-Permissions"); {
	case status == http.StatusUnauthorized:
		text += "\nhint: the token in GITHUB_TOKEN or GH_TOKEN is missing, wrong or expired"
	case status == http.StatusForbidden && needs != "":
		text += "\nhint: the token needs the permission " + plain.Line(needs)
	case status == http.StatusNotFound:
		text += "\nhint: check the name; a private repository needs a token that can read it"
	}
	return &Error{status, text}
}

type page[T any] struct {
	items []T
	next  int // 0 on the last page
}

func getPage[T any](ctx context.Context, c *Client, path string) (p page[T], err error) {
	resp, err := c.do(ctx, http.MethodGet, path, nil, &p.items)
	if err != nil {
		return p, err
	}
	p.next = resp.NextPage
	return p, nil
}

// pages yields a list page by page. Its path ends in ? or &.
func pages[T any](ctx context.Context, c *Client, path string, get func(context.Context, *Client, string) (page[T], error)) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		number := 1
		for range maxPages {
			// Gitea calls the size "limit".
			p, err := get(ctx, c, fmt.Sprintf("%sper_page=100&limit=100&page=%d", path, number))
			if !yield(p.items, err) || err != nil || p.next == 0 {
				return
			}
			if p.next <= number {
				break
			}
			number = p.next
		}
		yield(nil, fmt.Errorf("GET %s: the list loops, or is over the limit of %d pages", strings.TrimRight(path, "?&"), maxPages))
	}
}

func all[T any](ctx context.Context, c *Client, path string) ([]T, error) {
	var items []T
	for more, err := range pages(ctx, c, path, getPage[T]) {
		if err != nil {
			return nil, err
		}
		items = append(items, more...)
	}
	return items, nil
}
