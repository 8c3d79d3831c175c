package github

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"pinbot/internal/base/hint"

	"github.com/cenkalti/backoff/v5"
)

const (
	maxWait  = 2 * time.Minute
	maxWaits = 5
)

// window admits a number of requests in any period.
type window struct {
	slots  chan struct{}
	period time.Duration
	full   func()
}

func newWindow(n int, period time.Duration, full func()) window {
	return window{make(chan struct{}, n), period, full}
}

func (w window) enter(ctx context.Context) error {
	if len(w.slots) == cap(w.slots) {
		w.full()
	}
	select {
	case w.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w window) leave() { time.AfterFunc(w.period, func() { <-w.slots }) }

// rateLimitTransport waits out a short rate limit. One refusal holds back all requests until its time.
type rateLimitTransport struct {
	next       http.RoundTripper
	waiting    func()
	credential credential
	until      atomic.Int64 // Unix milliseconds
}

func (p *rateLimitTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	deadline := time.Now().Add(maxWait)
	for waits := 0; ; waits++ {
		until := time.UnixMilli(p.until.Load())
		if until.After(deadline) || waits > maxWaits {
			return nil, backoff.Permanent(p.exhausted(until))
		}
		if time.Now().Before(until) {
			p.waiting()
		}
		select {
		case <-time.After(time.Until(until)):
		case <-req.Context().Done():
			return nil, req.Context().Err()
		}
		resp, err := p.next.RoundTrip(fresh(req.Context(), req))
		if err != nil {
			return nil, err
		}
		until, limited := limitedUntil(resp)
		if !limited {
			return resp, nil
		}
		p.until.Store(until.UnixMilli())
	}
}

func (p *rateLimitTransport) exhausted(until time.Time) error {
	err := fmt.Errorf("the rate limit is reached and resets at %s", until.UTC().Format("2006-01-02 15:04:05 UTC"))
	if p.credential.source == nil && p.credential.variable != "" {
		return hint.Add(err, "try again then; with a token in %s the limit is higher", p.credential.variable)
	}
	return hint.Add(err, "try again then")
}

// limitedUntil tells a rate limit from other refusals. It closes the body of a refusal.
func limitedUntil(resp *http.Response) (time.Time, bool) {
	if resp.StatusCode != http.StatusForbidden && resp.StatusCode != http.StatusTooManyRequests {
		return time.Time{}, false
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<16)) // the headers decide if it is cut
	resp.Body.Close()
	resp.Body = io.NopCloser(bytes.NewReader(body))

	now := time.Now()
	if seconds, err := strconv.Atoi(resp.Header.Get("Retry-After")); err == nil {
		return now.Add(time.Duration(seconds) * time.Second), true
	}
	spent := resp.Header.Get("X-Ratelimit-Remaining") == "0"
	reset, err := strconv.ParseInt(resp.Header.Get("X-Ratelimit-Reset"), 10, 64)
	if spent && err == nil {
		return time.Unix(max(reset, now.Unix()+1), 0), true
	}
	isLimit := spent || resp.StatusCode == http.StatusTooManyRequests || bytes.Contains(body, []byte("rate limit"))
	return now.Add(time.Minute), isLimit
}
