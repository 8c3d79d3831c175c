package bump

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pinbot/internal/base/hint"
	"pinbot/internal/github"
	"pinbot/internal/github/sandbox"
	"pinbot/internal/upstream"
)

// site is a repository that pins a download at a URL, and an upstream with releases, tags and a page.
type site struct {
	*testing.T
	forge  *sandbox.Forge
	server *httptest.Server
	job    Job

	mu        sync.Mutex
	page      string
	files     map[string]http.HandlerFunc // by version
	downloads int
}

var upstreams = map[string]string{
	"releases": "acme/tool",
	"tags":     "{tags: 'FORGE/acme/tool.git'}",
	"page":     "{page: 'SITE/index', pattern: '[v{version}]'}",
}

func newSite(t *testing.T, kind, moreKeys string) *site {
	t.Parallel()
	s := &site{T: t, forge: sandbox.Start(t.TempDir()), files: map[string]http.HandlerFunc{}}
	s.server = httptest.NewTLSServer(s)
	t.Cleanup(s.forge.Close)
	t.Cleanup(s.server.Close)
	tags, _ := s.forge.Host("acme/tool", map[string]string{"file": ""})
	settings := "targets:\n  tool: {upstream: " + upstreams[kind] + ", assets: ['SITE/{version}/tool'], " + moreKeys +
		"pins: [{file: pins, patterns: ['V={version}', 'SUM={sha256}']}]}\n"
	settings = strings.ReplaceAll(settings, "FORGE/acme/tool.git", s.forge.Bare("acme/tool"))
	settings = strings.ReplaceAll(settings, "SITE", s.server.URL)
	root, err := s.forge.Host(modelRepo, map[string]string{"pinbot.yml": settings, "pins": pinsOf("1.0")})
	if err != nil || tags == "" {
		t.Fatal(err)
	}
	s.job = Job{Root: root, Env: []string{"PATH=" + os.Getenv("PATH")}, Log: func(string) {}}
	s.job.Memory = upstream.Memory(t.TempDir())
	s.release("1.0", 900*time.Hour)
	s.serve("1.0", "1.0")
	return s
}

func pinsOf(v string) string { return fmt.Sprintf("V=%s\nSUM=%x\n", v, sha256.Sum256([]byte(v))) }

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	serve := s.files[strings.TrimSuffix(r.URL.Path[1:], "/tool")]
	switch {
	case r.URL.Path == "/index":
		fmt.Fprint(w, s.page)
	case serve == nil:
		http.NotFound(w, r)
	default:
		if r.Method == http.MethodGet {
			s.downloads++
		}
		serve(w, r)
	}
}

func (s *site) release(v string, age time.Duration) {
	s.forge.Publish("acme/tool", "v"+v, age, nil)
	sandbox.Git(s.forge.Bare("acme/tool"), "tag", "v"+v, "main")
	s.page += "[v" + v + "]"
}

// serve publishes a file, with some headers as pairs of name and value.
func (s *site) serve(v, text string, headers ...string) {
	s.files[v] = func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		fmt.Fprint(w, text)
	}
}

func ago(d time.Duration) string { return time.Now().Add(-d).UTC().Format(http.TimeFormat) }

// expect runs a command, and looks for some text in the status, the version and the error.
func (s *site) expect(command, want string) {
	s.Helper()
	job := s.job
	job.Hosts, _ = github.NewHosts(github.Settings{
		APIURL: s.forge.URL, Token: sandbox.Token, Transport: s.server.Client().Transport, Env: job.Env,
	})
	s.mu.Lock() // which orders the test's own changes with the requests
	s.downloads = 0
	s.mu.Unlock()
	do := map[string]func() (Report, error){
		"check":  func() (Report, error) { return job.Check(s.Context()) },
		"update": func() (Report, error) { return job.Update(s.Context()) },
		"verify": func() (Report, error) { return job.Verify(s.Context()) },
		"run":    func() (Report, error) { return job.Run(s.Context()) },
	}
	report, err := do[command]()
	if err != nil {
		s.Fatal(err)
	}
	s.forge.Settle()
	s.mu.Lock()
	defer s.mu.Unlock()
	r := report.Results[0]
	got := fmt.Sprint(r.Status, " ", r.Latest)
	if r.Err != nil {
		got += ": " + hint.Text(r.Err)
	}
	if !strings.Contains(got, want) {
		s.Fatalf("%s: got %s, want %s", command, got, want)
	}
}

// TestEverySource is the contract: whatever versions come from, the choice and the checks are the same.
func TestEverySource(t *testing.T) {
	for kind := range upstreams {
		t.Run(kind, func(t *testing.T) {
			s := newSite(t, kind, "")
			s.expect("run", "current")
			for _, v := range []string{"1.9", "1.10", "1.11-rc1", "2.0"} {
				s.release(v, time.Hour)
				s.serve(v, v)
			}
			s.expect("run", "proposed 1.10")

			s.serve("1.10", "swapped")
			s.expect("run", "do not merge")
			s.serve("1.10", "1.10")
			s.expect("run", "proposed 1.10")
			s.forge.Pulls[0].State = "closed"
			s.expect("run", "proposed 2.0")

			s.expect("update", "updated 1.10")
			if got, _ := os.ReadFile(filepath.Join(s.job.Root, "pins")); string(got) != pinsOf("1.10") {
				t.Errorf("got %s", got)
			}
			s.expect("verify", "current")
			s.serve("1.10", "1.1o")
			s.expect("verify", "not the pinned ones")
			delete(s.files, "1.10")
			s.expect("check", "published: nothing")
		})
	}
}

func TestWhatIsNotTheFileIsRefused(t *testing.T) {
	for want, serve := range map[string]http.HandlerFunc{
		"an error page": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "\n<HTML>Sorry</HTML>") },
		"error page in": func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `<?xml version="1.0"?><Error/>`)
		},
		"sent an error": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "404: Not Found") },
		"an empty file": func(w http.ResponseWriter, _ *http.Request) { w.(http.Flusher).Flush() },
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "9")
			fmt.Fprint(w, "1.1")
		},
		"plain HTTP": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "http://127.0.0.1:1/tool", http.StatusFound)
		},
	} {
		t.Run(want, func(t *testing.T) {
			s := newSite(t, "tags", "")
			s.release("1.1", time.Hour)
			s.files["1.1"] = serve
			s.expect("update", want)
		})
	}
}

func TestAPinnedFileIsDownloadedOnlyIfItMayHaveChanged(t *testing.T) {
	s := newSite(t, "releases", "")
	for _, c := range []struct {
		header, value, next string
		downloads           int
	}{
		{"ETag", `"a"`, `"b"`, 0},
		{"Last-Modified", ago(9 * time.Hour), ago(time.Hour), 0},
		{"ETag", `W/"a"`, `W/"a"`, 1},
		{"Last-Modified", ago(0), ago(0), 1},
	} {
		s.serve("1.0", "1.0", c.header, c.value)
		s.expect("run", "current")
		s.expect("run", "current")
		if s.downloads != c.downloads {
			t.Errorf("%s %s: %d downloads", c.header, c.value, s.downloads)
		}
		s.serve("1.0", "1.o", c.header, c.next)
		s.expect("run", "not the pinned ones")
	}
}

func TestDatesComeFromTheFiles(t *testing.T) {
	s := newSite(t, "tags", "min_age: 72h, ")
	s.expect("check", "min_age needs a date")
	s.serve("1.0", "1.0", "Last-Modified", ago(900*time.Hour))
	s.release("1.1", 0)
	s.expect("check", "no date tells for how long")
	s.serve("1.1", "1.1", "Last-Modified", ago(time.Hour))
	s.expect("check", "waiting 1.1")
	s.serve("1.1", "1.1", "Last-Modified", ago(80*time.Hour))
	s.expect("check", "ready 1.1")
}

func TestAPageWithdrawsNothingAndMustMatch(t *testing.T) {
	s := newSite(t, "page", "")
	s.page = "[v1.1]"
	s.serve("1.1", "1.1")
	s.expect("run", "proposed 1.1")
	s.page = "[v1.2]"
	s.serve("1.2", "1.2")
	s.expect("run", "proposed 1.2")
	s.page = "We have moved."
	s.expect("run", "matches nothing")
}

func TestTagsOfAnotherForm(t *testing.T) {
	s := newSite(t, "tags", "")
	tag := func(name string) { sandbox.Git(s.forge.Bare("acme/tool"), "tag", name, "main") }
	tag("sdk/v0.9")
	tag("sdk/v1.5")
	tag("chart-9.0")
	s.expect("check", "current")
	tag("tool-1.1")
	s.expect("check", "cannot account for the release tool-1.1")
	sandbox.Git(s.forge.Bare("acme/tool"), "tag", "--delete", "v1.0")
	s.expect("check", "withdrawn")
}

func TestAHigherReleaseFarDownTheListIsFound(t *testing.T) {
	s := newSite(t, "releases", "")
	s.release("2.0", 800*time.Hour)
	s.serve("2.0", "2.0")
	for i := 1; i <= 6; i++ {
		v := fmt.Sprint("1.0.", i)
		s.release(v, time.Duration(700-i)*time.Hour)
		s.serve(v, v)
	}
	s.expect("update", "updated 1.0.6")
	s.expect("update", "updated 2.0")
}

// pin moves the pins on disk.
func (s *site) pin(v string) { sandbox.WriteFile(filepath.Join(s.job.Root, "pins"), pinsOf(v)) }

// releaseOn publishes a version whose commit and file have the same age.
func (s *site) releaseOn(v string, age time.Duration) {
	git := func(args ...string) string {
		cmd := exec.Command("git", append([]string{"-c", "user.name=a", "-c", "user.email=a@localhost"}, args...)...)
		cmd.Dir = s.forge.Bare("acme/tool")
		cmd.Env = append(slices.Clone(s.job.Env), "GIT_COMMITTER_DATE="+ago(age))
		out, err := cmd.Output()
		if err != nil {
			s.Fatal(err)
		}
		return strings.TrimSpace(string(out))
	}
	git("tag", "--force", "--annotate", "--message="+v, "v"+v, git("commit-tree", "-m", v, "main^{tree}"))
	s.page += "[v" + v + "]"
	s.serve(v, v, "Last-Modified", ago(age))
}

func TestARestartedNumberingIsFoundWithoutDatesInTheList(t *testing.T) {
	for _, kind := range []string{"tags", "page"} {
		t.Run(kind, func(t *testing.T) {
			s := newSite(t, kind, "")
			s.releaseOn("1.0", 900*time.Hour)
			s.releaseOn("2024.05", 500*time.Hour)
			s.pin("2024.05")
			s.releaseOn("1.1", 100*time.Hour) // the older major goes on, as it may
			s.expect("update", "current")

			s.releaseOn("2.0.1", time.Hour)
			s.expect("update", "current")
			s.releaseOn("2.0.1", 50*time.Hour)
			if kind == "tags" {
				s.serve("2.0.1", "2.0.1") // only git has the date
			}
			s.expect("update", "cannot account for the release v2.0.1")
			s.expect("update", `versions: "<2024"`)

			s.releaseOn("2024.06", time.Hour)
			s.expect("update", "updated 2024.06")
		})
	}
}

func TestAPageThatGoesDownAMajorIsReported(t *testing.T) {
	s := newSite(t, "page", "")
	s.page = "[v0.1]"
	s.expect("check", "cannot account for the release v0.1")
}
