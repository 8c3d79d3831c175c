package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// reachLimit is how long a host may take before it counts as unreachable.
const reachLimit = 3 * time.Second

// Lookup is a host that the server asks about a document, and the findings that rest on its answers.
type Lookup struct {
	What     string `json:"what"` // what goes unchecked without it, such as "orbs"
	URL      string `json:"url"`
	Variable string `json:"variable,omitempty"` // without the prefix; its value replaces URL
	Direct   bool   `json:"direct,omitempty"`   // the server ignores HTTPS_PROXY for this host
	CutOff   CutOff `json:"cutOff,omitzero"`
	Findings []Rule `json:"findings"`
}

// CutOff is how to give the server a dead address for a host, so that it does not wait for one that hangs.
type CutOff struct {
	Command string `json:"command,omitempty"` // takes the address as its argument
	Env     string `json:"env,omitempty"`     // a variable that takes it
}

// Reach asks the host of a look-up for an answer, in the way that the server would.
// The error names the host and no more of its address, which may hold a password.
func (p *Plugin) Reach(ctx context.Context, env Env, l Lookup) error {
	ctx, cancel := context.WithTimeout(ctx, reachLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, cmp.Or(p.Value(env, l.Variable), l.URL), nil)
	if err != nil {
		return errors.New("the host's address is not a URL")
	}
	transport := &http.Transport{DisableKeepAlives: true}
	if !l.Direct {
		transport.Proxy = http.ProxyFromEnvironment
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("%s cannot be reached", request.URL.Host)
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return fmt.Errorf("%s answers with status %d", request.URL.Host, response.StatusCode)
	}
	return nil
}

func (l Lookup) validate() error {
	address, err := url.Parse(l.URL)
	if err != nil || address.Host == "" || l.What == "" {
		return errors.New(`each needs "what" and a full "url"`)
	}
	_, err = Compile(l.Findings)
	return err
}
