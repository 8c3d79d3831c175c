package bump

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pinbot/internal/github"
	"pinbot/internal/github/sandbox"
)

// TestRandomHistories plays what upstreams and people do, runs the real job after each event, and checks that:
//
//   - what is proposed is checked on every run;
//   - a branch has at most one open pull request, which holds its change alone;
//   - pinbot never pushes to the base, overwrites a person's work, or closes anything because of an error.
//
// PINBOT_TEST_HISTORIES plays more of them.
func TestRandomHistories(t *testing.T) {
	histories, err := strconv.Atoi(os.Getenv("PINBOT_TEST_HISTORIES"))
	if err != nil {
		histories = 6
	}
	for seed := range uint64(histories) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w := newModel(t, rand.New(rand.NewPCG(seed, 0)))
			for range 30 {
				w.step()
			}
		})
	}
}

const modelRepo = "acme/app"

var tools = []string{"a", "b"}

// model is the world around the job, and what must be true of it.
type model struct {
	*testing.T
	random *rand.Rand
	forge  *sandbox.Forge
	clone  string

	releases map[string]map[string]*sandbox.Release // by tool and version
	minor    int
	names    map[string]string // of each tool's target
	bounded  bool              // `versions` rules out everything new
	theirs   map[string]string // a person's unmerged commit, by branch
	declined map[string]bool   // by branch and version
	down     atomic.Bool       // the upstreams do not answer
}

func newModel(t *testing.T, random *rand.Rand) *model {
	w := &model{T: t, random: random, forge: sandbox.Start(t.TempDir())}
	t.Cleanup(w.forge.Close)
	w.releases, w.names = map[string]map[string]*sandbox.Release{}, map[string]string{}
	w.theirs, w.declined = map[string]string{}, map[string]bool{}
	files := map[string]string{"plugin.json": `{"version": "0.1.0"}`}
	for _, tool := range tools {
		w.releases[tool], w.names[tool] = map[string]*sandbox.Release{}, tool
		w.publish(tool, "1.0")
		files[tool] = fmt.Sprintf("V=1.0\nSUM=%x\n", sha256.Sum256([]byte(tool+"1.0")))
	}
	files["pinbot.yml"] = w.config()
	clone, err := w.forge.Host(modelRepo, files)
	if err != nil {
		t.Fatal(err)
	}
	w.clone = clone
	w.forge.Intercept = func(out http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if w.down.Load() && strings.Contains(r.URL.Path, "/releases") {
			http.Error(out, "{}", http.StatusBadRequest)
			return
		}
		serve(out, r)
	}
	w.forge.Settle()
	return w
}

func (w *model) config() string {
	text := []byte("targets:\n")
	for _, tool := range tools {
		text = fmt.Appendf(text, "  %s: {upstream: acme/%s, assets: [tool], bump: [plugin.json], "+
			"pins: [{file: %[2]s, patterns: ['V={version}', 'SUM={sha256}']}]", w.names[tool], tool)
		if w.bounded {
			text = append(text, ", versions: '<1.1'"...)
		}
		text = append(text, "}\n"...)
	}
	return string(text)
}

func (w *model) publish(tool, version string) {
	age := time.Duration(1000-w.minor) * time.Minute
	assets := map[string][]byte{"tool": []byte(tool + version)}
	w.releases[tool][version] = w.forge.Publish("acme/"+tool, "v"+version, age, assets)
}

func (w *model) release(tool string) {
	w.minor++
	w.publish(tool, fmt.Sprint("1.", w.minor))
}

func (w *model) git(args ...string) string {
	w.Helper()
	out, err := sandbox.Git(w.clone, args...)
	if err != nil {
		w.Fatal(err)
	}
	return out
}

func (w *model) tryGit(args ...string) bool {
	_, err := sandbox.Git(w.clone, args...)
	return err == nil
}

func (w *model) commit(name, text string) {
	sandbox.WriteFile(filepath.Join(w.clone, name), text)
	w.git("add", name)
	w.git("commit", "--quiet", "--allow-empty", "--message=Work")
}

func (w *model) openPulls() []*sandbox.Pull {
	return slices.DeleteFunc(slices.Clone(w.forge.Pulls), func(p *sandbox.Pull) bool { return p.State != "open" })
}

// offer reads what a pull request would pin, from its files.
func (w *model) offer(p *sandbox.Pull) (tool, version, sum string) {
	tool = strings.TrimPrefix(p.Head.Ref, branchPrefix)[:1]
	fmt.Sscanf(w.git("show", "origin/"+p.Head.Ref+":"+tool), "V=%s\nSUM=%s", &version, &sum)
	return tool, version, sum
}

func (w *model) pick(choices ...string) string { return choices[w.random.IntN(len(choices))] }

func (w *model) step() {
	w.down.Store(false)
	open := w.openPulls()
	if len(open) == 0 || w.random.IntN(2) == 0 {
		w.changeTheWorld(w.pick(tools...))
	} else {
		w.changeAPull(open[w.random.IntN(len(open))])
	}
	w.git("push", "--quiet", "origin", "main")
	w.forge.Settle()
	if w.random.IntN(3) == 0 {
		w.checkWritesNothing(Job{DryRun: true})
	}
	if w.random.IntN(5) == 0 { // so that events pile up
		w.git("fetch", "--quiet", "--prune", "origin")
		return
	}
	w.runAndCheck()
	if w.random.IntN(4) == 0 {
		w.checkWritesNothing(Job{})
	}
}

func (w *model) changeTheWorld(tool string) {
	w.minor++
	event := w.pick("release", "release", "release", "release", "bound", "rename", "work", "revert", "outage")
	w.Log(event, tool)
	switch event {
	case "release":
		w.release(tool)
	case "bound":
		w.bounded = !w.bounded && w.random.IntN(2) == 0
		w.commit("pinbot.yml", w.config())
	case "rename":
		w.names[tool] = fmt.Sprint(tool, w.minor)
		w.commit("pinbot.yml", w.config())
	case "work":
		w.commit("unrelated", fmt.Sprint(w.minor))
	case "revert":
		if w.git("log", "-1", "--format=%s") == "Merge" {
			w.git("revert", "--no-edit", "HEAD")
		}
	case "outage":
		w.down.Store(true)
		w.bounded = true
		w.commit("pinbot.yml", w.config())
	}
}

func (w *model) changeAPull(p *sandbox.Pull) {
	tool, version, _ := w.offer(p)
	branch, release := p.Head.Ref, w.releases[tool][version]
	event := w.pick("swap", "restore", "withdraw", "push", "update", "close", "merge", "merge")
	w.Log(event, branch, version)
	switch {
	case event == "swap" && release != nil:
		release.Upload("tool", []byte("swapped"))
	case event == "restore" && release != nil:
		release.Upload("tool", []byte(tool+version))
	case event == "withdraw" && release != nil:
		release.Delete()
		delete(w.releases[tool], version)
	case event == "push", event == "update":
		w.git("checkout", "--quiet", "--detach", "origin/"+branch)
		if event == "push" {
			w.commit("review-"+tool, fmt.Sprint(w.random.Int()))
			w.theirs[branch] = w.git("rev-parse", "HEAD")
		} else if !w.tryGit("merge", "--no-edit", "main") {
			w.git("merge", "--abort")
		}
		w.git("push", "--quiet", "origin", "HEAD:refs/heads/"+branch)
		w.git("checkout", "--quiet", "main")
	case event == "close":
		w.declined[branch+version] = true
		w.end(p)
	case event == "merge" && !strings.HasPrefix(p.Body, "**Do not merge"):
		if !w.tryGit("merge", "--squash", "origin/"+branch) {
			w.git("reset", "--hard")
			return
		}
		w.git("commit", "--quiet", "--allow-empty", "--message=Merge")
		w.declined[branch+version], p.Merged = true, new(time.Now())
		w.end(p)
	}
}

func (w *model) end(p *sandbox.Pull) {
	p.State = "closed"
	w.git("push", "--quiet", "origin", ":"+p.Head.Ref)
	delete(w.theirs, p.Head.Ref)
}

func (w *model) job(job Job) *Job {
	job.Hosts, _ = github.NewHosts(github.Settings{APIURL: w.forge.URL, Token: sandbox.Token})
	job.Root = w.clone
	job.Env = []string{"PATH=" + os.Getenv("PATH")}
	job.Log = func(string) {}
	return &job
}

// run reports whether the job is green.
func (w *model) run(job Job) bool {
	report, err := w.job(job).Run(w.Context())
	if err != nil || report.Err != nil {
		w.Fatal(err, report.Err)
	}
	w.forge.Settle()
	for _, r := range report.Results {
		w.Log(" ", r.Name, r.Status, r.Latest, r.Err)
	}
	return !slices.ContainsFunc(report.Results, func(r Result) bool { return r.Status == Failed })
}

func (w *model) state() string {
	state := []string{w.git("ls-remote", "origin")}
	for _, p := range w.forge.Pulls {
		data, _ := json.Marshal([]any{p.State, p.Title, p.Body, p.Comments})
		state = append(state, string(data))
	}
	return strings.Join(state, "\n")
}

func (w *model) checkWritesNothing(job Job) {
	before := w.state()
	w.run(job)
	if after := w.state(); after != before {
		w.Fatalf("a dry or repeated run changed\n%s\nto\n%s", before, after)
	}
}

func (w *model) runAndCheck() {
	base, wasOpen := w.git("rev-parse", "main"), w.openPulls()
	green := w.run(Job{})
	w.git("fetch", "--quiet", "--prune", "origin")

	if w.git("rev-parse", "origin/main") != base {
		w.Fatal("the base moved")
	}
	for branch, commit := range w.theirs {
		if !w.tryGit("merge-base", "--is-ancestor", commit, "origin/"+branch) {
			w.Fatalf("a person's work on %s is lost", branch)
		}
	}
	for _, p := range wasOpen {
		name := strings.TrimPrefix(p.Head.Ref, branchPrefix)
		if w.down.Load() && p.State != "open" && w.names[name[:1]] == name {
			w.Fatalf("#%d was closed because of an error", p.Number)
		}
	}
	taken := map[string]bool{}
	for _, p := range w.openPulls() {
		w.checkPull(p, green)
		claims := []string{p.Head.Ref}
		if !strings.HasPrefix(p.Body, "**Do not merge") && !strings.HasPrefix(p.Body, "**Look") {
			claims = append(claims, w.git("show", "origin/"+p.Head.Ref+":plugin.json"))
		}
		for _, claim := range claims {
			if taken[claim] || claim == w.git("show", "main:plugin.json") {
				w.Fatalf("#%d is not alone with %s", p.Number, claim)
			}
			taken[claim] = true
		}
	}
}

func (w *model) checkPull(p *sandbox.Pull, green bool) {
	tool, version, sum := w.offer(p)
	if p.Head.Ref != branchPrefix+w.names[tool] {
		w.Fatalf("#%d is open for a target that is gone", p.Number)
	}
	if w.declined[p.Head.Ref+version] {
		w.Fatalf("#%d proposes %s again", p.Number, version)
	}
	changed := strings.Fields(w.git("diff", "--name-only", "main...origin/"+p.Head.Ref))
	if w.theirs[p.Head.Ref] == "" && !slices.Equal(changed, []string{tool, "plugin.json"}) {
		w.Fatalf("#%d changes %s", p.Number, changed)
	}
	if w.down.Load() {
		return
	}
	release := w.releases[tool][version]
	bad := release == nil || fmt.Sprintf("%x", sha256.Sum256(release.Asset("tool").Data)) != sum
	warnings := 0
	for _, c := range p.Comments {
		warnings += strings.Count(c.Body, "**Do not merge")
	}
	condemned := strings.HasPrefix(p.Body, "**Do not merge")
	if condemned != bad || bad && (green || warnings != 1) || !bad && warnings > 0 {
		w.Fatalf("#%d: bad %t, green %t, %d warnings\n%s", p.Number, bad, green, warnings, p.Body)
	}
}
