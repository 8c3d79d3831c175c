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
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pinbot/internal/github/sandbox"
)

// wantOnePull runs once more without faults, and checks that the job is wholly done.
func wantOnePull(forge *sandbox.Forge, c checkout, version string) {
	c.t.Helper()
	c.want("proposed", "run")
	if len(forge.Pulls) != 1 {
		c.t.Fatalf("%d pull requests", len(forge.Pulls))
	}
	p := forge.Pulls[0]
	if p.State != "open" || !strings.HasSuffix(p.Title, version) ||
		!strings.Contains(p.Body, sum(assets(version)["linux"])) ||
		!slices.Equal(p.Labels, []string{"automated"}) || !slices.Equal(p.Reviewers, []string{"reviewer"}) {
		c.t.Errorf("the pull request is %+v", p)
	}
	if c.proposed("install.sh") != installer(version) || !strings.Contains(c.proposed("plugin.json"), "0.1.1") {
		c.t.Errorf("the branch has\n%s%s", c.proposed("install.sh"), c.proposed("plugin.json"))
	}
}

// stages are the situations that a sweep starts from. Each returns the version to be proposed.
var stages = map[string]func(*sandbox.Forge, checkout) string{
	"open": func(*sandbox.Forge, checkout) string { return "1.1.0" },
	"move": func(forge *sandbox.Forge, c checkout) string {
		c.want("proposed", "run")
		forge.Publish(upstreamRepo, "v1.2.0", 0, assets("1.2.0"))
		return "1.2.0"
	},
}

// sweep calls try with each step's number in turn, until the run ends before that step.
func sweep(t *testing.T, try func(forge *sandbox.Forge, c checkout, step int) (reached bool)) {
	for name, stage := range stages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for step, reached := 1, true; reached && !t.Failed(); step++ {
				t.Run(strconv.Itoa(step), func(t *testing.T) {
					forge, c := newUsualSandbox(t)
					version := stage(forge, c)
					reached = try(forge, c, step)
					if !reached && step < 5 {
						t.Fatal("the faults do not reach pinbot")
					}
					wantOnePull(forge, c, version)
				})
			}
		})
	}
}

func TestEachRequestFails(t *testing.T) {
	t.Parallel()
	type fault func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc, pinbot *os.Process)
	unheard := func(r *http.Request, serve http.HandlerFunc) *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		serve(reply, r)
		return reply
	}
	faults := map[string]fault{
		"5xx before": func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc,
			_ *os.Process) {
			w.WriteHeader(502)
		},
		"5xx after": func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc, _ *os.Process) {
			unheard(r, serve)
			w.WriteHeader(502)
		},
		"killed after": func(_ http.ResponseWriter, r *http.Request, serve http.HandlerFunc, pinbot *os.Process) {
			unheard(r, serve)
			pinbot.Kill()
		},
	}
	if os.Getenv("PINBOT_TEST_SWEEP") != "" { // these take minutes, and a stall longest
		faults["rate limit"] = func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc, _ *os.Process) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(429)
		}
		faults["cut body"] = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc, _ *os.Process) {
			reply := unheard(r, serve)
			maps.Copy(w.Header(), reply.Header())
			w.Header().Set("Content-Length", strconv.Itoa(reply.Body.Len()))
			w.WriteHeader(reply.Code)
			io.CopyN(w, reply.Body, int64(reply.Body.Len()/2))
		}
		faults["stall before"] = func(_ http.ResponseWriter, r *http.Request, _ http.HandlerFunc, _ *os.Process) {
			io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}
		faults["stall after"] = func(_ http.ResponseWriter, r *http.Request, serve http.HandlerFunc, _ *os.Process) {
			unheard(r, serve)
			<-r.Context().Done()
		}
	}
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sweep(t, func(forge *sandbox.Forge, c checkout, step int) bool {
				cmd, started := c.command("run"), make(chan struct{})
				var count atomic.Int32
				forge.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
					if <-started; int(count.Add(1)) == step {
						fault(w, r, serve, cmd.Process)
					} else {
						serve(w, r)
					}
				}
				forge.Settle()
				cmd.Start()
				close(started)
				if cmd.Wait(); cmd.ProcessState.Exited() {
					c.wantClean()
				}
				return int(count.Swap(1000)) >= step
			})
		})
	}
}

func TestEachGitCallFails(t *testing.T) {
	t.Parallel()
	git := must(exec.LookPath("git"))
	faults := map[string]string{"after": `"$git" "$@"; exit 1`}
	if os.Getenv("PINBOT_TEST_SWEEP") != "" {
		faults["before"], faults["killed before"] = "exit 1", "kill -9 $PPID; exit 1"
	}
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sweep(t, func(_ *sandbox.Forge, c checkout, step int) bool {
				bin := c.t.TempDir()
				sandbox.WriteFile(filepath.Join(bin, "git"),
					fmt.Sprintf("#!/bin/sh\ngit=%q\nn=1\nuntil mkdir %q/$n 2>/dev/null; do n=$((n+1)); done\n"+
						"[ $n = %d ] || exec \"$git\" \"$@\"\n%s\n", git, bin, step, fault))
				cmd := c.command("run")
				cmd.Env = append(cmd.Env, "PATH="+bin+":"+os.Getenv("PATH"))
				if cmd.Run(); cmd.ProcessState.Exited() {
					c.wantClean()
				}
				_, err := os.Stat(filepath.Join(bin, strconv.Itoa(step)))
				return err == nil
			})
		})
	}
}

func TestRunsAtOnce(t *testing.T) {
	t.Parallel()
	for name, stage := range stages {
		t.Run(name, func(t *testing.T) {
			forge, c := newUsualSandbox(t)
			version := stage(forge, c)
			var runs sync.WaitGroup
			for range 3 {
				runs.Go(func() {
					if out, err := c.command("run").CombinedOutput(); err != nil {
						t.Errorf("%v\n%s", err, out)
					}
				})
			}
			runs.Wait()
			wantOnePull(forge, c, version)
		})
	}
}

func TestInterruptLeavesNothing(t *testing.T) {
	t.Parallel()
	pipe := filepath.Join(t.TempDir(), "pipe")
	syscall.Mkfifo(pipe, 0o600)
	files := usualFiles()
	files["pinbot.yml"] = strings.Replace(files["pinbot.yml"], "grep -q sh install.sh",
		"mktemp; (sleep 30; echo survived) > "+pipe+" & wait", 1)
	forge, c := newSandbox(t, files)
	forge.Publish(upstreamRepo, "v1.0.0", 500*time.Hour, assets("1.0.0"))
	forge.Publish(upstreamRepo, "v1.1.0", time.Hour, assets("1.1.0"))

	cmd := c.command("run")
	cmd.Start()
	child := must(os.Open(pipe)) // returns once the test command is running
	defer child.Close()
	cmd.Process.Signal(os.Interrupt)
	if err := cmd.Wait(); err == nil || len(must(io.ReadAll(child))) > 0 || len(forge.Pulls) > 0 {
		t.Errorf("exit: %v; a child survived, or there is a pull request", err)
	}
	c.wantClean()
}

func TestClosedOutputLeavesNothing(t *testing.T) {
	t.Parallel()
	forge, c := newUsualSandbox(t)
	reader, writer, _ := os.Pipe()
	defer writer.Close()
	reader.Close()

	cmd := c.command("run")
	cmd.Stdout, cmd.Stderr = writer, writer
	err := cmd.Run()
	if forge.Settle(); err != nil || len(forge.Pulls) != 1 {
		t.Errorf("exit: %v, with %d pull requests", err, len(forge.Pulls))
	}
	c.wantClean()
}

func TestUpdateWithNoRoomChangesNothing(t *testing.T) {
	t.Parallel()
	files := usualFiles()
	files["plugin.json"] += strings.Repeat(" ", 1<<20) // the last file to be written
	forge, c := newSandbox(t, files)
	forge.Publish(upstreamRepo, "v1.0.0", 500*time.Hour, assets("1.0.0"))
	forge.Publish(upstreamRepo, "v1.1.0", time.Hour, assets("1.1.0"))

	if out, err := c.shell("ulimit -f 100; exec pinbot update").CombinedOutput(); err == nil ||
		!strings.Contains(string(out), "cannot write plugin.json") {
		t.Errorf("%v\n%s", err, out)
	}
	c.wantClean()
	c.want("updated", "update")
}
