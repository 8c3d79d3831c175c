package bump

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinbot/internal/base/hint"
	"pinbot/internal/github"
	"pinbot/internal/github/sandbox"
)

// proposed returns a world in which the tool a has an open pull request for 1.1.
func proposed(t *testing.T) (*model, *sandbox.Pull) {
	t.Parallel()
	w := newModel(t, rand.New(rand.NewPCG(0, 0)))
	w.release("a")
	w.runAndCheck()
	return w, w.forge.Pulls[0]
}

// meanwhile does something once, just before pinbot reads a single pull request again.
func (w *model) meanwhile(do func()) {
	w.forge.Intercept = func(out http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if do != nil && r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/pulls/1") {
			do()
			do = nil
		}
		serve(out, r)
	}
	w.forge.Settle()
}

func (w *model) pushAsAPerson() {
	const branch = "pinbot/a"
	w.git("checkout", "--quiet", "--detach", "origin/"+branch)
	w.commit("review", "")
	w.theirs[branch] = w.git("rev-parse", "HEAD")
	w.git("push", "--quiet", "origin", "HEAD:refs/heads/"+branch)
	w.git("checkout", "--quiet", "main")
}

func (w *model) configure() {
	w.commit("pinbot.yml", w.config())
	w.git("push", "--quiet", "origin", "main")
}

func TestAPullRequestThatIsClosedDuringTheRunIsNotUsed(t *testing.T) {
	w, p := proposed(t)
	w.release("a")
	w.meanwhile(func() { p.State = "closed" })
	w.runAndCheck()
	if len(w.forge.Pulls) != 2 || !strings.HasSuffix(p.Title, "1.1") {
		t.Errorf("%d pull requests; the first is %q", len(w.forge.Pulls), p.Title)
	}
}

func TestAPushDuringTheRunIsNotBlamedForTheOldCommit(t *testing.T) {
	w, p := proposed(t)
	w.releases["a"]["1.1"].Upload("tool", []byte("swapped"))
	w.release("a")
	w.meanwhile(func() {
		w.git("checkout", "--quiet", "--detach", "origin/pinbot/a")
		w.commit("a", fmt.Sprintf("V=1.2\nSUM=%x\n", sha256.Sum256([]byte("a1.2"))))
		w.git("push", "--quiet", "origin", "HEAD:refs/heads/pinbot/a")
		w.git("checkout", "--quiet", "main")
	})
	if !w.run(Job{}) || len(p.Comments) != 1 || !strings.Contains(p.Comments[0].Body, "A person has changed") {
		t.Errorf("comments: %v", p.Comments)
	}
}

func TestAPullRequestThatIsRetargetedDuringTheRunIsNotUsed(t *testing.T) {
	w, p := proposed(t)
	w.release("a")
	w.meanwhile(func() { p.Base.Ref = "stable" })
	w.runAndCheck()
	if p.State != "closed" {
		t.Errorf("it is %s", p.State)
	}
}

func TestAPushDuringTheRunKeepsAPullRequestOpen(t *testing.T) {
	w, p := proposed(t)
	w.bounded = true
	w.configure()
	w.meanwhile(func() { w.pushAsAPerson() })
	w.runAndCheck()
	if p.State != "open" {
		t.Errorf("it is %s", p.State)
	}
}

func TestWhatAPersonAddsDuringTheRunStays(t *testing.T) {
	w, p := proposed(t)
	w.releases["a"]["1.1"].Upload("tool", []byte("swapped"))
	w.meanwhile(func() { p.Body += "\nMine." })
	w.runAndCheck()
	if !strings.HasSuffix(p.Body, "\nMine.") {
		t.Error(p.Body)
	}
}

func TestARemovedTargetKeepsAPersonsBranch(t *testing.T) {
	w, p := proposed(t)
	w.pushAsAPerson()
	w.names["a"] = "a2"
	w.configure()
	w.checkWritesNothing(Job{Prepare: t.TempDir()})
	w.runAndCheck()
	if p.State != "closed" {
		t.Errorf("it is %s", p.State)
	}
}

func TestADryRunClosesNothing(t *testing.T) {
	w, _ := proposed(t)
	w.bounded = true
	w.configure()
	w.checkWritesNothing(Job{DryRun: true})
	w.checkWritesNothing(Job{Prepare: t.TempDir()})
}

func TestASwapIsToldEvenIfItsSuccessorCannotBePushed(t *testing.T) {
	w, p := proposed(t)
	w.releases["a"]["1.1"].Upload("tool", []byte("swapped"))
	w.release("a")
	w.refuse("receive-pack", http.StatusForbidden, "no")
	w.runAndCheck()
	if !strings.HasSuffix(p.Title, "1.1") {
		t.Error(p.Title)
	}
}

func TestAMajorGetsAPullRequestOfItsOwn(t *testing.T) {
	w, p := proposed(t)
	w.releases["a"]["1.1"].Delete()
	w.minor++
	w.publish("a", "2.0")
	w.runAndCheck()
	if p.State != "closed" || len(w.forge.Pulls) != 2 {
		t.Errorf("it is %s, of %d", p.State, len(w.forge.Pulls))
	}
}

func TestAPersonsWorkWithoutAnOpenPullRequestIsMentionedOnce(t *testing.T) {
	w, p := proposed(t)
	w.pushAsAPerson()
	p.State = "closed"
	w.release("a")
	w.runAndCheck()
	w.runAndCheck()
	if len(p.Comments) != 1 || len(w.forge.Pulls) != 1 {
		t.Errorf("%d comments, %d pull requests", len(p.Comments), len(w.forge.Pulls))
	}
}

func TestAPullRequestThatTheForgeDroppedIsOpenedAgain(t *testing.T) {
	w, p := proposed(t)
	p.State, p.Closed = "closed", &p.Created
	w.forge.Intercept = func(out http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if strings.HasSuffix(r.URL.Path, "/timeline") {
			out.Write([]byte(`[{"type": "close"}, {"type": "delete_branch"}]`))
			return
		}
		serve(out, r)
	}
	w.runAndCheck()
	if p.State != "open" {
		t.Errorf("it is %s", p.State)
	}
}

func TestTwoPullRequestsWithOneNumberAreParted(t *testing.T) {
	w, p := proposed(t)
	// As when two runs, each for one target, meet.
	p.State = "closed"
	w.release("b")
	w.run(Job{Names: []string{"b"}})
	p.State = "open"
	w.runAndCheck()
}

func TestWhereCommandsCannotBeConfinedNoneRuns(t *testing.T) {
	w, _ := proposed(t)
	w.commit("pinbot.yml", strings.Replace(w.config(), "assets:", "test: touch "+w.clone+"/ran, assets:", 1))
	w.git("push", "--quiet", "origin", "main")
	job := w.job(Job{Self: "false"})
	w.forge.Requests()
	report, _ := job.Run(t.Context())
	text := hint.Text(report.Results[0].Err)
	if !strings.Contains(text, "run --prepare") || !strings.Contains(text, "--unconfined") {
		t.Errorf("got %s", text)
	}
	_, err := os.Stat(w.clone + "/ran")
	if err == nil || strings.Contains(strings.Join(w.forge.Requests(), " "), "download") {
		t.Error("it went on")
	}
	job.Unconfined = true
	if report, _ := job.Run(t.Context()); report.Results[0].Err != nil {
		t.Error(report.Results[0].Err)
	}
}

// refuse makes the forge answer one kind of POST with a failure.
func (w *model) refuse(pathEnd string, status int, message string) {
	w.forge.Intercept = func(out http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, pathEnd) {
			http.Error(out, message, status)
			return
		}
		serve(out, r)
	}
}

func TestARefusedPushIsExplainedOnlyIfAWorkflowIsTheCause(t *testing.T) {
	w, _ := proposed(t)
	w.release("a")
	hook := filepath.Join(w.forge.Bare(modelRepo), "hooks", "pre-receive")
	for cause, wantHint := range map[string]bool{"refusing to update workflow": true, "the disk is full": false} {
		os.MkdirAll(filepath.Dir(hook), 0o755)
		os.WriteFile(hook, []byte("#!/bin/sh\necho "+cause+" >&2\nexit 1\n"), 0o755)
		report, _ := w.job(Job{}).Run(t.Context())
		text := hint.Text(report.Results[0].Err)
		if !strings.Contains(text, cause) || strings.Contains(text, github.WorkflowHint) != wantHint {
			t.Errorf("got %s", text)
		}
	}
}

func TestAPersonsBranchThatNeverHadAPullRequestIsLeftAlone(t *testing.T) {
	w, _ := proposed(t)
	w.forge.Pulls = nil
	w.pushAsAPerson()
	w.runAndCheck()
	if len(w.forge.Pulls) != 0 {
		t.Errorf("%d pull requests", len(w.forge.Pulls))
	}
}

func TestAnOldPullRequestIsNotToldOfItsSuccessorsTrouble(t *testing.T) {
	w, old := proposed(t)
	old.State = "closed"
	w.release("a")
	w.runAndCheck()
	w.releases["a"]["1.2"].Delete()
	w.releases["a"]["1.1"].Delete()
	w.minor++
	w.publish("a", "2.0")
	w.refuse("/pulls", http.StatusForbidden, "no")
	if w.run(Job{}) || len(old.Comments) != 0 {
		t.Errorf("comments: %v", old.Comments)
	}
}
