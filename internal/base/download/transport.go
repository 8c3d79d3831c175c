package download

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// stallLimit is how long a connection may stay silent.
const stallLimit = 15 * time.Second

// NewTransport returns a transport that gives up on a silent connection, but not on a slow one.
func NewTransport() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.MaxIdleConnsPerHost = 64
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: 5 * time.Second}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{conn}, nil
	}
	return t
}

// NewClient returns a client that does not follow a redirect from HTTPS to plain HTTP.
func NewClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https" {
			return final(errors.New("the server redirects to plain HTTP, where anyone could change the bytes"))
		}
		if len(via) >= 10 {
			return final(errors.New("the server redirects more than 10 times"))
		}
		return nil
	}}
}

type watchedConn struct{ net.Conn }

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallLimit)) // a closed connection fails the Read as well
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallLimit))
	return c.Conn.Write(p)
}

// Retry calls try up to four times, until it succeeds or returns a [backoff.Permanent] error.
// Time-outs are slow to find out about, so the second one is final.
func Retry[T any](ctx context.Context, try func() (T, error)) (T, error) {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.Multiplier = 200*time.Millisecond, 2
	timeouts := 0
	return backoff.Retry(ctx, func() (T, error) {
		result, err := try()
		if os.IsTimeout(err) {
			timeouts++
			if timeouts == 2 {
				err = backoff.Permanent(err)
			}
		}
		return result, err
	}, backoff.WithBackOff(pause), backoff.WithMaxTries(4), backoff.WithMaxElapsedTime(0))
}

// WithoutURL drops the address from an HTTP error: after a redirect its query is a credential.
func WithoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}
