// Package github is the adapter for GitHub's API, and for forges with the same one, such as Gitea.
package github

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"pinbot/internal/base/download"
	"pinbot/internal/config"
	"pinbot/internal/upstream"
)

const (
	publicSite = "https://github.com"
	publicAPI  = "https://api.github.com"
)

// apiPath ends the address of an API that shares its host with the site.
var apiPath = regexp.MustCompile(`/api/v\d$`)

// Settings say how to reach the forges.
type Settings struct {
	APIURL      string // of the forge that our own repository is on; empty for github.com
	Token       string // for that forge
	App         App    // in place of Token, if it has a key
	PublicToken string // for github.com, where that forge is another
	Log         func(line string)
	Transport   http.RoundTripper // nil for the network
	Env         []string          // for git, which lists tags
}

// Hosts keeps a client for each forge, with its own token and its own pace. It serves one command.
type Hosts struct {
	// Sources has the forges' releases, and the other sources, which use the same connections.
	Sources *upstream.Sources

	settings Settings
	home     *Client
	homeSite string

	mu      sync.Mutex
	clients map[string]*Client // by site
	sources map[config.Upstream]*source
}

// NewHosts returns the forges that settings lead to.
func NewHosts(settings Settings) (*Hosts, error) {
	api := cmp.Or(strings.TrimRight(settings.APIURL, "/"), publicAPI)
	u, err := url.Parse(api)
	if err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http") {
		return nil, errors.New("GITHUB_API_URL is not an http or https URL")
	}
	if settings.Transport == nil {
		settings.Transport = download.SkipSilent(download.NewTransport())
	}
	if settings.Log == nil {
		settings.Log = func(string) {}
	}
	h := &Hosts{settings: settings, clients: map[string]*Client{}, sources: map[config.Upstream]*source{}}
	own := fixedToken(settings.Token, "GITHUB_TOKEN")
	if settings.App.PrivateKey != "" {
		own, err = newAppCredential(settings, api)
		if err != nil {
			return nil, err
		}
	}
	h.home = newClient(settings, own, api)
	h.homeSite = apiPath.ReplaceAllString(api, "")
	if h.homeSite == api {
		h.homeSite = strings.Replace(api, "://api.", "://", 1)
	}
	h.clients[strings.ToLower(h.homeSite)] = h.home
	web := upstream.Web{Transport: authorise(settings.Transport, u, own.source)}
	h.Sources = &upstream.Sources{Forge: h.Source, Web: web, Env: settings.Env}
	return h, nil
}

// Home returns the forge that our own repository is on.
func (h *Hosts) Home() *Client { return h.home }

// HomeSite returns that forge's web address.
func (h *Hosts) HomeSite() string { return h.homeSite }

// HomeAPI returns the address of that forge's API.
func (h *Hosts) HomeAPI() string { return h.home.roots[0] }

// HasCredential reports whether this process holds a token for any forge.
func (h *Hosts) HasCredential() bool { return h.home.HasToken() || h.settings.PublicToken != "" }

// Source returns an upstream's releases. Targets with one upstream share its requests.
func (h *Hosts) Source(u config.Upstream) upstream.Source {
	u.Site = strings.ToLower(cmp.Or(u.Site, h.homeSite))
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.sources[u] == nil {
		if h.clients[u.Site] == nil {
			h.clients[u.Site] = h.connect(u.Site)
		}
		h.sources[u] = &source{
			Web:      h.Sources.Web,
			client:   h.clients[u.Site],
			repo:     u.Repo,
			pageSize: firstPage,
			maxSize:  largestPage,
		}
	}
	return h.sources[u]
}

func (h *Hosts) connect(site string) *Client {
	switch {
	case site == publicSite:
		return newClient(h.settings, fixedToken(h.settings.PublicToken, "GITHUB_COM_TOKEN"), publicAPI)
	case strings.HasSuffix(site, ".ghe.com"):
		return newClient(h.settings, credential{}, strings.Replace(site, "://", "://api.", 1))
	default: // Enterprise Server, or else Gitea or Forgejo
		return newClient(h.settings, credential{}, site+"/api/v3", site+"/api/v1")
	}
}
