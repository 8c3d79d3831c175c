package github

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/oauth2"

	"pinbot/internal/base/download"
	"pinbot/internal/base/hint"
)

const (
	maxReply = 64 << 20
	// callLimit leaves room for waiting out a rate limit.
	callLimit = maxWait + 2*time.Minute
)

// errServerTimeout is the answer to a request that is made with [withoutRetryOnTimeout].
var errServerTimeout = errors.New("the server ran out of time")

type noRetryKey struct{}

// withoutRetryOnTimeout is for a caller that would rather ask for less than wait as long again.
func withoutRetryOnTimeout(ctx context.Context) context.Context {
	return context.WithValue(ctx, noRetryKey{}, true)
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// authorise adds the token request by request, so that a redirect to another host goes without it.
func authorise(next http.RoundTripper, forge *url.URL, tokens oauth2.TokenSource) http.RoundTripper {
	if tokens == nil {
		return next
	}
	withToken := &oauth2.Transport{Base: next, Source: tokens}
	return transportFunc(func(req *http.Request) (*http.Response, error) {
		if req.URL.Scheme == forge.Scheme && strings.EqualFold(req.URL.Host, forge.Host) {
			return withToken.RoundTrip(req)
		}
		return next.RoundTrip(req)
	})
}

// newAPITransport keeps within GitHub's pace, and repeats what is safe to repeat. A POST is not.
func newAPITransport(next http.RoundTripper, waiting func()) http.RoundTripper {
	reads := newWindow(900, time.Minute, waiting)
	writes := newWindow(10, 10*time.Second, waiting)
	return transportFunc(func(req *http.Request) (*http.Response, error) {
		ctx, cancel := context.WithTimeout(req.Context(), callLimit)
		defer cancel()
		pace := writes
		if req.Method == http.MethodGet {
			pace = reads
		}
		return download.Retry(ctx, func() (*http.Response, error) {
			if err := pace.enter(ctx); err != nil {
				return nil, err
			}
			defer pace.leave()
			resp, err := readWhole(next, fresh(ctx, req))
			if req.Method == http.MethodPost {
				err = backoff.Permanent(err)
			}
			return resp, err
		})
	})
}

// fresh copies a request, with its body from the start.
func fresh(ctx context.Context, req *http.Request) *http.Request {
	req = req.Clone(ctx)
	if req.GetBody != nil {
		req.Body, _ = req.GetBody() // it is in memory
	}
	return req
}

// readWhole buffers the reply, so that a cut one fails here, where it can be tried again.
func readWhole(next http.RoundTripper, req *http.Request) (*http.Response, error) {
	resp, err := next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	start := bytes.TrimSpace(body)
	switch {
	case err != nil:
		return nil, err
	case len(body) > maxReply:
		return nil, backoff.Permanent(errors.New("the reply is over the limit of 64 MiB"))
	case resp.StatusCode == http.StatusGatewayTimeout && req.Context().Value(noRetryKey{}) != nil:
		return nil, backoff.Permanent(errServerTimeout)
	case resp.StatusCode >= 500:
		return nil, fmt.Errorf("the server answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	case resp.StatusCode == http.StatusOK && (len(start) == 0 || (start[0] != '{' && start[0] != '[')):
		// go-github would take an empty reply for an empty list.
		return nil, hint.Add(errors.New("the reply is not JSON"), "check GITHUB_API_URL, and the host in `upstream`")
	}
	// With this header, go-github would refuse later calls itself, however short the wait.
	resp.Header.Del("X-Ratelimit-Reset")
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}
