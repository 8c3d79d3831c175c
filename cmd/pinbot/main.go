// Pinbot keeps pinned release binaries current, and proposes each bump as a pull request.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"pinbot/internal/base/git"
	"pinbot/internal/base/hint"
	"pinbot/internal/base/proc"
	"pinbot/internal/bump"
	"pinbot/internal/config"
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
	if len(os.Args) > 2 && os.Args[1] == bump.ConfineCommand {
		os.Exit(runConfined(os.Args[2:]))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// Without this, `pinbot run | head` would end us before we have cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	a := &app{env: os.Environ(), stdin: os.Stdin}
	a.ui = newUI(os.Stdout, os.Stderr, a.env, a.secrets())
	status := a.run(ctx, os.Args[1:])
	stop()
	os.Exit(status)
}

// runConfined is how pinbot starts a command of the user's while it holds a credential.
func runConfined(args []string) int {
	err := proc.RunConfined(args)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return exitFailed
	}
	return exitOK
}

func (a *app) run(ctx context.Context, args []string) int {
	root := a.commands()
	parsed := false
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
		err = hint.Add(bump.Usagef("%s", strings.TrimSpace(err.Error())), "see `%s --help`", cmd.CommandPath())
	}
	a.ui.log("pinbot: " + hint.Text(err))
	return exitStatus(err)
}

func exitStatus(err error) int {
	_, usage := errors.AsType[bump.UsageError](err)
	_, configuration := errors.AsType[*config.Error](err)
	_, gitFailed := errors.AsType[*git.Error](err) // which is no mistake of the user's, even at a line of pinbot.yml
	switch {
	case err == nil:
		return exitOK
	case (usage || configuration) && !gitFailed:
		return exitUsage
	default:
		return exitFailed
	}
}
