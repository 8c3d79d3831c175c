package download

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
)

// stalls times out on every path but /fine, and counts its requests by host.
type stalls map[string]int

func (s stalls) RoundTrip(req *http.Request) (*http.Response, error) {
	s[req.URL.Host]++
	if req.URL.Path == "/fine" {
		return httptest.NewRecorder().Result(), nil
	}
	return nil, os.ErrDeadlineExceeded
}

func TestOnlyAHostThatNeverAnsweredIsSkipped(t *testing.T) {
	asked := stalls{}
	transport := SkipSilent(asked)
	get := func(url string) {
		if resp, err := transport.RoundTrip(httptest.NewRequest(http.MethodGet, url, nil)); err == nil {
			resp.Body.Close()
		}
	}
	get("http://slow/fine")
	for range 5 {
		get("http://slow/file")
		get("http://silent/file")
	}
	if asked["slow"] != 6 || asked["silent"] != silentTries {
		t.Errorf("requests: %v", asked)
	}
}
