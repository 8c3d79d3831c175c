// Package sandbox is a stand-in for GitHub on loopback, behind the tests, the benchmarks and the demo.
// It serves releases, downloads from a second address, pull requests, and git through git itself.
package sandbox

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Token is the only token that the sandbox accepts.
const Token = "sandbox-token-0c1d2e3f"

// Forge is a running sandbox. Its fields, and what its methods return, may be changed between
// requests; if those come from another process, call [Forge.Settle] afterwards.
type Forge struct {
	URL string // of both the API and the site
	// Intercept, if set, sees each request first and decides whether to call serve.
	Intercept func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc)
	// Private makes every release need the token, and be downloadable through the API only.
	Private bool
	// IgnoresHead makes the list of pull requests ignore its filter by branch, as Gitea's does.
	IgnoresHead bool
	// Archived holds the repositories that are archived.
	Archived map[string]bool
	Pulls    []*Pull
	App      App
	// Attestations holds Sigstore bundles by the SHA-256 of what they are about.
	Attestations map[string][][]byte

	dir       string
	site, cdn *httptest.Server
	mu        sync.Mutex
	releases  map[string][]*Release
	latest    map[string]*Release
	assets    []*Asset
	comments  int
	requests  []string
}

// Start runs a sandbox that keeps its repositories in dir.
func Start(dir string) *Forge {
	f := &Forge{dir: dir, releases: map[string][]*Release{}, latest: map[string]*Release{}, Archived: map[string]bool{}}
	f.Attestations = map[string][][]byte{}
	site, cdn := http.NewServeMux(), http.NewServeMux()
	for route, handle := range map[string]func(*http.Request) reply{
		"GET /repos/{owner}/{name}":                                f.repository,
		"GET /repos/{owner}/{name}/releases":                       f.listReleases,
		"GET /repos/{owner}/{name}/releases/latest":                f.getRelease,
		"GET /repos/{owner}/{name}/releases/tags/{tag}":            f.getRelease,
		"GET /repos/{owner}/{name}/releases/assets/{id}":           f.apiDownload,
		"GET /repos/{owner}/{name}/attestations/{digest}":          f.listAttestations,
		"POST /repos/{owner}/{name}/git/{kind}":                    f.createObject,
		"GET /user":                                                f.user,
		"GET /users/{login}":                                       f.user,
		"GET /repos/{owner}/{name}/pulls":                          f.listPulls,
		"POST /repos/{owner}/{name}/pulls":                         f.openPull,
		"PATCH /repos/{owner}/{name}/pulls/{n}":                    f.withPull(editPull),
		"POST /repos/{owner}/{name}/pulls/{n}/requested_reviewers": f.withPull(askReview),
		"POST /repos/{owner}/{name}/issues/{n}/labels":             f.withPull(label),
		"GET /repos/{owner}/{name}/issues/{n}/comments":            f.withPull(listComments),
		"POST /repos/{owner}/{name}/issues/{n}/comments":           f.withPull(f.comment),
		"PATCH /repos/{owner}/{name}/issues/comments/{id}":         f.editComment,
		"GET /repos/{owner}/{name}/pulls/{n}":                      f.withPull(f.getPull),
	} {
		site.HandleFunc(route, f.api(handle))
	}
	site.HandleFunc("GET /repos/{owner}/{name}/installation", f.asApp(installation))
	site.HandleFunc("POST /app/installations/7/access_tokens", f.asApp(f.newToken))
	site.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, ".git/") {
			f.serveGit(w, r)
		} else {
			f.api(f.browserDownload)(w, r)
		}
	})
	cdn.HandleFunc("GET /{id}", f.serveAsset)
	cdn.HandleFunc("GET /bundles/{sum}/{index}", f.serveBundle)
	f.site = httptest.NewServer(f.watch(site))
	f.cdn = httptest.NewServer(f.watch(cdn))
	f.URL = f.site.URL
	return f
}

// Close stops the servers.
func (f *Forge) Close() {
	f.site.Close()
	f.cdn.Close()
}

// RoundTrip sends a request for any other host to the sandbox, so that it can play github.com.
func (f *Forge) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Hostname() != "127.0.0.1" {
		r = r.Clone(r.Context())
		r.URL.Scheme, r.URL.Host = "http", f.site.Listener.Addr().String()
	}
	return f.site.Client().Transport.RoundTrip(r)
}

// Settle orders the caller's use of the fields with the requests, which a process's start or end does not.
func (f *Forge) Settle() {
	f.mu.Lock()
	defer f.mu.Unlock()
}

// Requests returns each "METHOD path" since it was last called.
func (f *Forge) Requests() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	requests := f.requests
	f.requests = nil
	return requests
}

func (f *Forge) watch(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		f.requests = append(f.requests, r.Method+" "+r.URL.Path)
		f.mu.Unlock()
		if f.Intercept != nil {
			f.Intercept(w, r, next.ServeHTTP)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

type reply struct {
	status         int
	body           any
	next, location string
}

func refuse(status int, message string) reply {
	return reply{status: status, body: map[string]string{"message": message}}
}

func notFound() reply { return refuse(http.StatusNotFound, "Not Found") }

func (f *Forge) api(handle func(*http.Request) reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		var answer reply
		switch anonymous := r.Header.Get("Authorization") == ""; {
		case !f.authorised(r) && (!anonymous || r.Method != http.MethodGet):
			answer = refuse(http.StatusUnauthorized, "Bad credentials")
		case anonymous && f.Private:
			answer = notFound()
		default:
			answer = handle(r)
		}
		f.send(w, r, answer)
	}
}

func (f *Forge) send(w http.ResponseWriter, r *http.Request, answer reply) {
	if answer.location != "" {
		http.Redirect(w, r, answer.location, http.StatusFound)
		return
	}
	if answer.next != "" {
		w.Header().Set("Link", fmt.Sprintf(`<%s%s>; rel="next"`, f.URL, answer.next))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.status)
	_ = json.NewEncoder(w).Encode(answer.body) // the client may have gone
}

func (f *Forge) authorised(r *http.Request) bool {
	_, password, _ := r.BasicAuth()
	return password == Token || r.Header.Get("Authorization") == "Bearer "+Token || f.isApp(r)
}

func repoOf(r *http.Request) string { return r.PathValue("owner") + "/" + r.PathValue("name") }

// page answers with the part of a list that r asks for, the last item first.
func page[T any](r *http.Request, items []T) reply {
	items = append([]T{}, items...)
	slices.Reverse(items)
	query := r.URL.Query()
	size, err := strconv.Atoi(query.Get("per_page"))
	if err != nil {
		size = 30
	}
	number, _ := strconv.Atoi(query.Get("page"))
	size, number = min(size, 100), max(number, 1)
	answer := reply{status: http.StatusOK, body: items[min((number-1)*size, len(items)):min(number*size, len(items))]}
	if number*size < len(items) {
		query.Set("page", strconv.Itoa(number+1))
		answer.next = r.URL.Path + "?" + query.Encode()
	}
	return answer
}
