package github

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on synctest's clock, so a minute's wait takes no time.

func reply(status int, body string, header ...string) transportFunc {
	return func(*http.Request) (*http.Response, error) {
		resp := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
		for i := 0; i < len(header); i += 2 {
			resp.Header.Set(header[i], header[i+1])
		}
		return resp, nil
	}
}

func send(t *testing.T, transport http.RoundTripper, method string) (int, error) {
	req, _ := http.NewRequestWithContext(t.Context(), method, "http://127.0.0.1/", strings.NewReader("sent"))
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return 0, err
	}
	return resp.StatusCode, resp.Body.Close()
}

func TestRefusals(t *testing.T) {
	start := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	reset := func(d time.Duration) string { return strconv.FormatInt(start.Add(d).Unix(), 10) }
	for name, c := range map[string]struct {
		method string
		first  transportFunc
		status int // 0 for an error
		waited time.Duration
	}{
		"retry after": {"POST", reply(429, "", "Retry-After", "7"), 200, 7 * time.Second},
		"a near reset": {"GET", reply(403, "", "X-Ratelimit-Remaining", "0",
			"X-Ratelimit-Reset", reset(30*time.Second)), 200, 30 * time.Second},
		"a far reset": {"GET", reply(403, "", "X-Ratelimit-Remaining", "0", "X-Ratelimit-Reset", reset(time.Hour)),
			0, 0},
		"no time given": {"GET", reply(403, "a secondary rate limit"), 200, time.Minute},
		"not a rate limit": {"GET",
			reply(403, "", "X-Ratelimit-Remaining", "9", "X-Ratelimit-Reset", reset(time.Minute)), 403, 0},
		"5xx on a read":  {"GET", reply(502, ""), 200, 0},
		"5xx on a write": {"POST", reply(502, ""), 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				next := c.first
				server := transportFunc(func(req *http.Request) (*http.Response, error) {
					if body, _ := io.ReadAll(req.Body); string(body) != "sent" {
						t.Errorf("the body is %q", body)
					}
					defer func() { next = reply(200, "{}") }()
					return next(req)
				})
				transport := newAPITransport(&rateLimitTransport{next: server, waiting: func() {}}, nil)
				status, err := send(t, transport, c.method)
				if waited := time.Since(start).Truncate(time.Second); status != c.status || waited != c.waited {
					t.Errorf("got %d, %v after %s", status, err, waited)
				}
			})
		})
	}
}

func TestPace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, told := time.Now(), false
		perMinute := map[time.Duration]int{}
		transport := newAPITransport(transportFunc(func(req *http.Request) (*http.Response, error) {
			perMinute[time.Since(start).Truncate(time.Minute)]++
			return reply(200, "{}")(req)
		}), func() { told = true })
		for range 1000 {
			send(t, transport, "GET")
		}
		if perMinute[0] != 900 || perMinute[time.Minute] != 100 || !told {
			t.Errorf("reads by minute: %v", perMinute)
		}
	})
}
