//go:build unix

package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func TestRunsAtOnce(t *testing.T) {
	t.Parallel()
	for _, stage := range usualStages {
		t.Run(stage.name, func(t *testing.T) {
			forge, c := newUsualSandbox(t)
			stage.setUp(forge, &c)
			var runs sync.WaitGroup
			for range 3 {
				runs.Go(func() {
					if out, err := c.command("run").CombinedOutput(); err != nil {
						t.Errorf("%v\n%s", err, out)
					}
				})
			}
			runs.Wait()
			stage.wantOnePull(forge, c)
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
	forge, c := newReleasedSandbox(t, files)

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
	forge.Settle()
	if err != nil || len(forge.Pulls) != 1 {
		t.Errorf("exit: %v, with %d pull requests", err, len(forge.Pulls))
	}
	c.wantClean()
}

func TestUpdateWithNoRoomChangesNothing(t *testing.T) {
	t.Parallel()
	files := usualFiles()
	files["plugin.json"] += strings.Repeat(" ", 1<<20) // the last file to be written
	_, c := newReleasedSandbox(t, files)

	out, err := c.shell("ulimit -f 100; exec pinbot update").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "cannot write plugin.json") {
		t.Errorf("%v\n%s", err, out)
	}
	c.wantClean()
	c.want("updated", "update")
}
