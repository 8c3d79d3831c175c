package download

import (
	"fmt"
	"net/http"
	"os"
	"sync"

	"github.com/cenkalti/backoff/v5"
)

// silentTries is how many time-outs, one after another, show that a host is silent.
const silentTries = 2

// SkipSilent returns a transport that gives up on a host that times out and has never answered.
// Otherwise each target on that host would wait as long again. Use one for a single command.
func SkipSilent(next http.RoundTripper) http.RoundTripper {
	return &silentHosts{next: next, hosts: map[string]hostHealth{}}
}

type silentHosts struct {
	next  http.RoundTripper
	mu    sync.Mutex
	hosts map[string]hostHealth
}

type hostHealth struct {
	answered bool
	timeouts int
}

func (s *silentHosts) RoundTrip(req *http.Request) (*http.Response, error) {
	host := req.URL.Host
	s.mu.Lock()
	before := s.hosts[host]
	s.mu.Unlock()
	if !before.answered && before.timeouts >= silentTries {
		err := fmt.Errorf("%s has timed out and never answered, so it is not asked again in this run", host)
		return nil, backoff.Permanent(err)
	}

	resp, err := s.next.RoundTrip(req)

	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.hosts[host]
	switch {
	case err == nil:
		now.answered = true
	case os.IsTimeout(err) && req.Context().Err() == nil:
		now.timeouts = max(now.timeouts, before.timeouts+1) // requests side by side count once
	}
	s.hosts[host] = now
	return resp, err
}
