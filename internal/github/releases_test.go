package github

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pinbot/internal/config"
	"pinbot/internal/github/sandbox"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

type intercept = func(http.ResponseWriter, *http.Request, http.HandlerFunc)

var tool = config.Upstream{Repo: "acme/tool"}

func newForge(t *testing.T) (*sandbox.Forge, *Hosts) {
	forge := sandbox.Start(t.TempDir())
	t.Cleanup(forge.Close)
	hosts, err := NewHosts(Settings{APIURL: forge.URL, Token: sandbox.Token, Transport: forge})
	if err != nil {
		t.Fatal(err)
	}
	return forge, hosts
}

func read(t *testing.T, source upstream.Source, pinned string, assets ...string) *upstream.Listing {
	t.Helper()
	l := &upstream.Listing{Target: config.Target{Assets: assets}}
	l.Pin, _ = version.Parse(pinned)
	if err := l.Read(t.Context(), source); err != nil {
		t.Fatal(err)
	}
	return l
}

func pageSize(r *http.Request) int {
	size, _ := strconv.Atoi(r.URL.Query().Get("per_page"))
	return size
}

func TestLongLists(t *testing.T) {
	const n = 250
	refuse := func(status int, when func(*http.Request) bool) intercept {
		return func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			if when(r) {
				w.WriteHeader(status)
				return
			}
			serve(w, r)
		}
	}
	for name, c := range map[string]struct {
		oldestFirst bool
		server      intercept
		pinned      int
		requests    int // one is for the latest release
		cut         bool
	}{
		"a recent pin costs one small page": {pinned: 248, requests: 2},
		"an older pin needs another":        {pinned: 247, requests: 3},
		"an old pin is paged to":            {pinned: 100, requests: 5},
		"another order is read whole":       {pinned: 5, requests: 6, oldestFirst: true},
		"pages shrink after a time-out": {pinned: 230, requests: 9,
			server: refuse(http.StatusGatewayTimeout, func(r *http.Request) bool { return pageSize(r) > 5 })},
		"down to one release": {pinned: 249, requests: 4,
			server: refuse(http.StatusGatewayTimeout, func(r *http.Request) bool { return pageSize(r) > 1 })},
		"a server's own limit is respected": {pinned: 100, requests: 7,
			server: func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
				r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "per_page=100", "per_page=50", 1)
				serve(w, r)
			}},
		"a list that ends before the pin is cut": {pinned: 5, requests: 7, cut: true,
			server: refuse(http.StatusUnprocessableEntity, func(r *http.Request) bool {
				return r.URL.Query().Get("page") == "3"
			})},
	} {
		t.Run(name, func(t *testing.T) {
			forge, hosts := newForge(t)
			for i := 1; i <= n; i++ {
				number := i
				if c.oldestFirst {
					number = n + 1 - i
				}
				forge.Publish(tool.Repo, fmt.Sprint("v1.", number), time.Duration(n-number)*24*time.Hour, nil)
			}
			forge.Intercept = c.server
			l := read(t, hosts.Source(tool), fmt.Sprint("1.", c.pinned))
			requests := forge.Requests()
			if l.Pinned() == nil || l.Cut != c.cut || !c.cut && len(l.Followed()) != n-c.pinned ||
				len(requests) != c.requests {
				t.Errorf("%d newer releases, cut %t, after %d requests", len(l.Followed()), l.Cut, len(requests))
			}
			read(t, hosts.Source(tool), "1.250")
			if again := forge.Requests(); len(again) > 0 {
				t.Errorf("a second target asked for %q", again)
			}
		})
	}
}

func TestTheLatestIsFoundWhereverItIsListed(t *testing.T) {
	forge, hosts := newForge(t)
	latest := forge.Publish(tool.Repo, "v1.99", time.Hour, nil) // from an old commit, so it comes last
	for i := range 20 {
		forge.Publish(tool.Repo, fmt.Sprint("v1.", i), time.Duration(100-i)*time.Hour, nil)
	}
	latest.MarkLatest()
	if found := read(t, hosts.Source(tool), "1.19").Followed(); len(found) != 1 {
		t.Errorf("found %v", found)
	}
}

func TestAssetsThatTheListLeavesOut(t *testing.T) {
	forge, hosts := newForge(t)
	pinned := forge.Publish(tool.Repo, "v1.0", 2*time.Hour, nil)
	forge.Publish(tool.Repo, "v1.1", time.Hour, map[string][]byte{"asset": {1}})
	pinned.MarkLatest()
	forge.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if pageSize(r) == 0 {
			serve(w, r)
			return
		}
		fmt.Fprint(w, `[{"tag_name": "v1.1", "published_at": "2100-01-01T00:00:00Z"}, {"tag_name": "v1.0"}]`)
	}
	if l := read(t, hosts.Source(tool), "1.0", "asset"); len(l.Followed()[0].Assets) != 1 {
		t.Errorf("got %+v", l.Followed()[0])
	}
}

func TestAnAllowListLetsInAnAnonymousCaller(t *testing.T) {
	for _, private := range []bool{false, true} {
		forge, hosts := newForge(t)
		forge.Publish(tool.Repo, "v1.0", time.Hour, nil)
		forge.Private = private
		forge.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			if r.Header.Get("Authorization") != "" {
				http.Error(w, `{"message": "The organization has an IP allow list enabled."}`, http.StatusForbidden)
				return
			}
			serve(w, r)
		}
		// A release that cannot be seen is not one that is gone.
		if gone, err := hosts.Source(tool).Tagged(t.Context(), "v0.9"); gone != nil || (err != nil) != private {
			t.Errorf("private %t: got %v, %v", private, gone, err)
		}
		if found, _ := hosts.Source(tool).Tagged(t.Context(), "v1.0"); (found == nil) != private {
			t.Errorf("private %t: got %v", private, found)
		}
	}
}

func TestASignInPageIsNoAsset(t *testing.T) {
	forge, hosts := newForge(t)
	forge.Publish(tool.Repo, "v1.0", time.Hour, map[string][]byte{"asset": []byte("bytes")})
	forge.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if strings.Contains(r.URL.Path, "/download/") {
			fmt.Fprint(w, "<html>Sign in</html>")
			return
		}
		serve(w, r)
	}
	asset := read(t, hosts.Source(tool), "1.0").Pinned().Assets[0]
	sum, err := hosts.Source(tool).Download(t.Context(), asset, filepath.Join(t.TempDir(), "asset"), nil)
	if err != nil || sum != asset.SHA256 {
		t.Errorf("got %s, %v", sum, err)
	}
}

func TestEachHostGetsItsOwnToken(t *testing.T) {
	for _, c := range []struct {
		api, site string
		want      []string
	}{
		{"", "", []string{"api.github.com/repos home"}},
		{"", "https://GitHub.com", []string{"api.github.com/repos home"}},
		{"https://git.example/api/v1", "https://git.example", []string{"git.example/api/v1/repos home"}},
		{"https://git.example/api/v3/", "https://github.com", []string{"api.github.com/repos public"}},
		{"", "https://acme.ghe.com", []string{"api.acme.ghe.com/repos "}},
		{"", "https://git.example", []string{"git.example/api/v3/repos ", "git.example/api/v1/repos "}},
	} {
		var mu sync.Mutex
		var got []string
		record := transportFunc(func(r *http.Request) (*http.Response, error) {
			mu.Lock()
			defer mu.Unlock()
			where, _, _ := strings.Cut(r.URL.Host+r.URL.Path, "/acme")
			got = append(got, where+" "+strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
			resp, err := reply(http.StatusNotFound, "{}")(r)
			resp.Request = r
			return resp, err
		})
		hosts, _ := NewHosts(Settings{APIURL: c.api, Token: "home", PublicToken: "public", Transport: record})
		hosts.Source(config.Upstream{Site: c.site, Repo: tool.Repo}).Latest(t.Context())
		if !slices.Equal(got, c.want) {
			t.Errorf("%q from %q: got %q", c.site, c.api, got)
		}
	}
}
