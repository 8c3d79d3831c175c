//go:build unix

package main

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"pinbot/internal/evidence/signer/mint"
	"pinbot/internal/github/sandbox"
)

// The sweep makes each request and each git call of a run fail in turn.
// That run may be red, but if it is green its work is done. The next run must finish the job.

// fullSweep adds the faults and the stages that take minutes.
var fullSweep = os.Getenv("PINBOT_TEST_SWEEP") != ""

// stage is a situation that a sweep starts from. It changes the usual sandbox.
type stage struct {
	name    string
	version string // to be proposed
	signed  bool
	setUp   func(*sandbox.Forge, *checkout)
}

var usualStages = []stage{
	{name: "open", version: "1.1.0", setUp: func(*sandbox.Forge, *checkout) {}},
	{name: "move", version: "1.2.0", setUp: func(forge *sandbox.Forge, c *checkout) {
		c.want("proposed", "run")
		forge.Publish(upstreamRepo, "v1.2.0", 0, assets("1.2.0"))
	}},
}

// appStage and urlStages make the requests that the usual stages do not.
var appStage = stage{name: "an App", version: "1.1.0", signed: true, setUp: func(forge *sandbox.Forge, c *checkout) {
	actAsApp(forge, c)
	attest(forge, c, "1.0.0", "1.1.0")
}}

var urlStages = []stage{
	{name: "tags and URLs", version: "1.1.0", setUp: func(forge *sandbox.Forge, c *checkout) {
		must(forge.Host(upstreamRepo, map[string]string{"file": ""}))
		for _, tag := range []string{"v1.0.0", "v1.1.0"} {
			must(sandbox.Git(forge.Bare(upstreamRepo), "tag", tag, "main"))
		}
		followByURL(forge, c, "{tags: "+forge.URL+"/acme/tool.git}")
	}},
	{name: "a page and URLs", version: "1.1.0", setUp: func(forge *sandbox.Forge, c *checkout) {
		page := forge.Publish("acme/site", "v1", 0, map[string][]byte{"index": []byte("[1.0.0] [1.1.0]")})
		followByURL(forge, c, "{page: "+page.Asset("index").URL+", pattern: '[{version}]'}")
	}},
}

var allStages = slices.Concat(usualStages, []stage{appStage}, urlStages)

func attest(forge *sandbox.Forge, c *checkout, versions ...string) {
	sigstore := mint.New()
	root := filepath.Join(c.t.TempDir(), "root.json")
	sandbox.WriteFile(root, string(sigstore.TrustedRoot()))
	c.env = append(c.env, "PINBOT_TRUSTED_ROOT="+root)
	for _, version := range versions {
		build := mint.Build{Repository: forge.URL + "/acme/tool", ID: "7", Workflow: "release.yml"}
		build.Ref = "refs/tags/v" + version
		for name, data := range assets(version) {
			forge.Attestations[sum(data)] = [][]byte{sigstore.Attest(build, mint.Provenance, name, data)}
		}
	}
}

// followByURL gives the usual target another upstream, and names its assets by their URLs.
func followByURL(forge *sandbox.Forge, c *checkout, upstream string) {
	folder := forge.URL + "/acme/tool/releases/download/v{version}/"
	settings := strings.NewReplacer(
		"upstream: acme/tool", "upstream: "+upstream,
		"[linux, darwin]", fmt.Sprintf("['%slinux', '%[1]sdarwin']", folder),
	).Replace(usualFiles()["pinbot.yml"])
	sandbox.WriteFile(filepath.Join(c.dir, "pinbot.yml"), settings)
	c.git("commit", "--quiet", "--all", "--message=Follow")
	c.git("push", "--quiet", "origin", "main")
}

// wantProposed checks the pull request and its branch.
func (s stage) wantProposed(forge *sandbox.Forge, c checkout) {
	c.t.Helper()
	forge.Settle()
	if len(forge.Pulls) != 1 {
		c.t.Fatalf("%d pull requests", len(forge.Pulls))
	}
	p := forge.Pulls[0]
	hasHash := strings.Contains(p.Body, sum(assets(s.version)["linux"]))
	if p.State != "open" || !strings.HasSuffix(p.Title, s.version) || !hasHash {
		c.t.Errorf("the pull request is %+v", p)
	}
	if s.signed && strings.HasPrefix(p.Body, "**Safe") && !strings.Contains(p.Body, "Signed by") {
		c.t.Errorf("it is called safe, and its signer was not checked:\n%s", p.Body)
	}
	script := c.proposed("install.sh")
	manifest := c.proposed("plugin.json")
	if script != installer(s.version) || !strings.Contains(manifest, "0.1.1") {
		c.t.Errorf("the branch has\n%s%s", script, manifest)
	}
}

// wantOnePull runs once more without faults, and checks that the job is wholly done.
func (s stage) wantOnePull(forge *sandbox.Forge, c checkout) {
	c.t.Helper()
	c.want("proposed", "run")
	s.wantProposed(forge, c)
	p := forge.Pulls[0]
	if !slices.Equal(p.Labels, []string{"automated"}) || !slices.Equal(p.Reviewers, []string{"reviewer"}) {
		c.t.Errorf("labels %q, reviewers %q", p.Labels, p.Reviewers)
	}
}

// faultyRun runs cmd with a fault at one step, and reports whether the run got that far.
type faultyRun func(forge *sandbox.Forge, c checkout, cmd *exec.Cmd, step int) (reached bool)

// sweep makes a faulty run for each step in turn, until the run ends before that step.
func sweep(t *testing.T, stages []stage, run faultyRun) {
	t.Parallel()
	for _, stage := range stages {
		t.Run(stage.name, func(t *testing.T) {
			t.Parallel()
			reached := true
			for step := 1; reached && !t.Failed(); step++ {
				t.Run(strconv.Itoa(step), func(t *testing.T) {
					forge, c := newUsualSandbox(t)
					stage.setUp(forge, &c)
					cmd := c.command("run")
					reached = run(forge, c, cmd, step)
					if !reached && step < 5 {
						t.Fatal("the faults do not reach pinbot")
					}
					if cmd.ProcessState.Exited() {
						c.wantClean()
					}
					if cmd.ProcessState.Success() {
						stage.wantProposed(forge, c)
					}
					stage.wantOnePull(forge, c)
				})
			}
		})
	}
}

// exchange is a request that a fault has to answer.
type exchange struct {
	w      http.ResponseWriter
	r      *http.Request
	serve  http.HandlerFunc
	pinbot *os.Process
}

// serveUnheard lets the request take effect, and keeps the reply from pinbot.
func (e exchange) serveUnheard() *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	e.serve(reply, e.r)
	return reply
}

type fault struct {
	name   string
	extra  bool // only the full sweep has it
	lasts  bool // each later request for the same path meets it too, so no second try helps
	answer func(exchange)
}

var faults = []fault{
	{name: "5xx before", extra: true, answer: func(e exchange) { e.w.WriteHeader(http.StatusBadGateway) }},
	{name: "5xx after", answer: func(e exchange) {
		e.serveUnheard()
		e.w.WriteHeader(http.StatusBadGateway)
	}},
	{name: "killed after", answer: func(e exchange) {
		e.serveUnheard()
		e.pinbot.Kill()
	}},
	{name: "rate limit", lasts: true, answer: func(e exchange) {
		e.w.Header().Set("Retry-After", "3600")
		e.w.WriteHeader(http.StatusTooManyRequests)
	}},
	{name: "5xx for good", extra: true, lasts: true, answer: func(e exchange) {
		e.w.WriteHeader(http.StatusBadGateway)
	}},
	{name: "cut body", extra: true, answer: func(e exchange) {
		reply := e.serveUnheard()
		maps.Copy(e.w.Header(), reply.Header())
		e.w.Header().Set("Content-Length", strconv.Itoa(reply.Body.Len()))
		e.w.WriteHeader(reply.Code)
		io.CopyN(e.w, reply.Body, int64(reply.Body.Len()/2))
	}},
	{name: "stall before", extra: true, answer: func(e exchange) {
		io.Copy(io.Discard, e.r.Body)
		<-e.r.Context().Done()
	}},
	{name: "stall after", extra: true, answer: func(e exchange) {
		e.serveUnheard()
		<-e.r.Context().Done()
	}},
}

func (f fault) run(forge *sandbox.Forge, _ checkout, cmd *exec.Cmd, step int) bool {
	var mu sync.Mutex
	var count int
	var failing string // a path
	var ended bool
	forge.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		mu.Lock()
		count++
		if count == step {
			failing = r.URL.Path
		}
		fails := !ended && (count == step || f.lasts && r.URL.Path == failing)
		mu.Unlock()
		if fails {
			f.answer(exchange{w, r, serve, cmd.Process})
		} else {
			serve(w, r)
		}
	}
	forge.Settle()

	mu.Lock() // so that no request sees cmd without its process
	cmd.Start()
	mu.Unlock()
	cmd.Wait()

	mu.Lock()
	defer mu.Unlock()
	ended = true
	return count >= step
}

func TestEachRequestFails(t *testing.T) {
	t.Parallel()
	for _, f := range faults {
		stages := usualStages
		switch {
		case fullSweep:
			stages = allStages
		case f.extra:
			continue
		case f.lasts:
			stages = []stage{appStage}
		}
		t.Run(f.name, func(t *testing.T) { sweep(t, stages, f.run) })
	}
}

// failingGit is a git that runs a fault at its nth call. Its arguments are git's path, a folder, n and the fault.
const failingGit = `#!/bin/sh
git=%q
n=1
until mkdir %q/$n 2>/dev/null; do n=$((n+1)); done
[ $n = %d ] || exec "$git" "$@"
%s
`

func TestEachGitCallFails(t *testing.T) {
	t.Parallel()
	git := must(exec.LookPath("git"))
	stages, faults := usualStages, map[string]string{"after": `"$git" "$@"; exit 1`}
	if fullSweep {
		stages = allStages
		faults["before"] = "exit 1"
		faults["killed before"] = "kill -9 $PPID; exit 1"
	}
	for name, fault := range faults {
		run := func(_ *sandbox.Forge, c checkout, cmd *exec.Cmd, step int) bool {
			bin := c.t.TempDir()
			sandbox.WriteFile(filepath.Join(bin, "git"), fmt.Sprintf(failingGit, git, bin, step, fault))
			cmd.Env = append(cmd.Env, "PATH="+bin+":"+os.Getenv("PATH"))
			cmd.Run()
			_, err := os.Stat(filepath.Join(bin, strconv.Itoa(step)))
			return err == nil
		}
		t.Run(name, func(t *testing.T) { sweep(t, stages, run) })
	}
}
