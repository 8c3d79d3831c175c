// Pinbot keeps pinned release binaries current, and proposes each bump as a pull request.
package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"pinbot/internal/base/git"
	"pinbot/internal/base/proc"
	"pinbot/internal/bump"
	"pinbot/internal/config"
	"pinbot/internal/github"
	"pinbot/internal/plugin"
)

var version = "dev" // set by the release build

// The exit statuses.
const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
	exitReady  = 100
)

// app is what a command may touch of the process.
type app struct {
	env    plugin.Env
	stdin  io.Reader
	ui     *ui
	status int // set by a command that has reported its targets itself
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// Without this, `pinbot run | head` would end us before we have cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	a := &app{env: os.Environ(), stdin: os.Stdin}
	a.ui = newUI(os.Stdout, os.Stderr, a.env, a.secrets())
	status := a.run(ctx, os.Args[1:])
	stop()
	os.Exit(status)
}

func (a *app) run(ctx context.Context, args []string) int {
	root, parsed := a.commands(), false
	root.SetArgs(args)
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case ctx.Err() != nil:
		a.ui.log("pinbot: interrupted")
		return exitFailed
	case err == nil:
		return a.status
	case !parsed:
		err = bump.Usagef("%s\nhint: see `%s --help`", strings.TrimSpace(err.Error()), cmd.CommandPath())
	}
	a.ui.log("pinbot: " + err.Error())
	return exitStatus(err)
}

func exitStatus(err error) int {
	_, usage := errors.AsType[bump.UsageError](err)
	_, configuration := errors.AsType[*config.Error](err)
	switch {
	case err == nil:
		return exitOK
	case usage || configuration:
		return exitUsage
	default:
		return exitFailed
	}
}

func (a *app) token() string {
	return cmp.Or(strings.TrimSpace(a.env.Get("GITHUB_TOKEN")), strings.TrimSpace(a.env.Get("GH_TOKEN")))
}

// secrets returns what to keep out of logs and other programs. A few letters are no token, and would match anywhere.
func (a *app) secrets() []string {
	secrets := []string{a.token(), git.Credential(a.token()), strings.TrimSpace(a.env.Get("GH_TOKEN"))}
	return slices.DeleteFunc(secrets, func(s string) bool { return len(s) < 8 })
}

// connect fills in what every job takes from the process.
func (a *app) connect(job *bump.Job) (err error) {
	if job.Root, err = findRoot(); err != nil {
		return err
	}
	if job.GitHub, err = github.New(a.env.Get("GITHUB_API_URL"), a.token()); err != nil {
		return bump.Usagef("%w", err)
	}
	job.Env = git.Detach(slices.DeleteFunc(proc.Without(a.env, a.secrets()...), func(entry string) bool {
		return strings.HasPrefix(entry, "GITHUB_TOKEN=") || strings.HasPrefix(entry, "GH_TOKEN=")
	}))
	self, err := os.Executable()
	job.Runtime = cmp.Or(a.env.Get("PINBOT_LSP"), self)
	job.Log, job.GitHub.Log, job.Progress = a.ui.log, a.ui.log, a.ui.progress
	return err
}

// findRoot returns the top of the repository. Outside one, the nearest folder with pinbot.yml serves.
func findRoot() (string, error) {
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	for _, marker := range []string{".git", config.File} {
		for dir, below := here, ""; dir != below; dir, below = filepath.Dir(dir), dir {
			if _, err := os.Lstat(filepath.Join(dir, marker)); err == nil {
				return dir, nil
			}
		}
	}
	return here, err
}
