// Package git drives the git program, in three kinds of repository.
//
// The user's [Checkout] is only read. A [Store] talks to the remote, and is the only one that is given the token.
// A [Workspace] is where the user's commands and git's filters run, and so has no credential.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/proc"
)

const timeLimit = 10 * time.Minute

// Error is a git command that failed.
type Error struct {
	Command string
	Err     error
	Output  string
}

func (e *Error) Error() string { return fmt.Sprintf("git %s: %v%s", e.Command, e.Err, e.Output) }
func (e *Error) Unwrap() error { return e.Err }

// saidNo reports whether err is the exit status by which git answers a question with no.
func saidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// runner runs git in one folder.
type runner struct {
	dir      string
	env      []string
	settings []setting
	wrapper  proc.Wrapper
	check    func() error // optional; must pass before each command
}

// setting is an entry of git's configuration.
type setting struct{ key, value string }

// Detach drops the variables by which a hook ties every git below it to one repository.
// It also drops a list of settings that has lost an entry with the token, as git would refuse to run.
func Detach(env []string) []string {
	env = without(env, "GIT_DIR=", "GIT_WORK_TREE=", "GIT_INDEX_FILE=", "GIT_OBJECT_DIRECTORY=", "GIT_COMMON_DIR=")
	if len(without(env, "GIT_CONFIG_KEY_")) != len(without(env, "GIT_CONFIG_VALUE_")) {
		return without(env, "GIT_CONFIG_COUNT=")
	}
	return env
}

func without(env []string, prefixes ...string) []string {
	return slices.DeleteFunc(append([]string{}, env...), func(entry string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
}

// environ passes the settings as variables: unlike arguments and files, those do not expose a token.
func (r *runner) environ() []string {
	count := 0
	for _, entry := range r.env {
		if value, ok := strings.CutPrefix(entry, "GIT_CONFIG_COUNT="); ok {
			count, _ = strconv.Atoi(value)
		}
	}
	env := without(r.env, "GIT_CONFIG_COUNT=", "GIT_TRACE", "GIT_CURL_VERBOSE=")
	for _, s := range r.settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, s.key))
		env = append(env, fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, s.value))
		count++
	}
	return append(env,
		"GIT_CONFIG_COUNT="+strconv.Itoa(count),
		"GIT_TRACE2=0", "GIT_TRACE2_EVENT=0", "GIT_TRACE2_PERF=0", // a trace can log the settings
		"GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C")
}

// call is a run of git that needs more than arguments.
type call struct {
	args  []string
	stdin string
	env   []string
}

func (r *runner) command(ctx context.Context, c call) *exec.Cmd {
	args := append(r.wrapper.Wrap("git"), c.args...)
	cmd := proc.Command(ctx, args[0], args[1:]...)
	cmd.Dir = r.dir
	cmd.Env = append(r.environ(), c.env...)
	return cmd
}

// do returns git's output.
func (r *runner) do(ctx context.Context, c call) (string, error) {
	if r.check != nil {
		if err := r.check(); err != nil {
			return "", &Error{Command: c.args[0], Err: err}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	var stdout bytes.Buffer
	var stderr proc.Tail
	cmd := r.command(ctx, c)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.stdin), &stdout, &stderr
	err := proc.Run(cmd)
	if ctx.Err() != nil {
		return "", &Error{Command: c.args[0], Err: ctx.Err()}
	}
	if err != nil {
		return "", &Error{Command: c.args[0], Err: err, Output: stderr.Indented()}
	}
	return stdout.String(), nil
}

// twice is for a call that uses the network and is safe to repeat.
func (r *runner) twice(ctx context.Context, c call) (string, error) {
	out, err := r.do(ctx, c)
	if err != nil {
		return r.do(ctx, c)
	}
	return out, nil
}

// line returns git's output without its last line end.
func (r *runner) line(ctx context.Context, c call) (string, error) {
	out, err := r.do(ctx, c)
	return strings.TrimSuffix(out, "\n"), err
}

func (r *runner) run(ctx context.Context, args ...string) (string, error) {
	return r.line(ctx, call{args: args})
}

// names runs a command that prints paths, each ended by a NUL.
func (r *runner) names(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.do(ctx, call{args: args})
	return splitNUL(out), err
}

func splitNUL(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}

// changed lists the files that differ between two commits or trees, under paths if any are given.
func (r *runner) changed(ctx context.Context, a, b string, paths []string) ([]string, error) {
	args := []string{"diff-tree", "-r", "-z", "--name-only", "--no-renames", a, b, "--"}
	return r.names(ctx, append(args, paths...)...)
}

// checkVersion refuses a git that would ignore the settings in [runner.environ].
func (r *runner) checkVersion(ctx context.Context) error {
	const remedy = "install git 2.31 or later"
	out, err := r.run(ctx, "version")
	if err != nil {
		return hint.Add(err, remedy)
	}
	var major, minor int
	_, err = fmt.Sscanf(out, "git version %d.%d", &major, &minor)
	if err == nil && (major < 2 || major == 2 && minor < 31) {
		return hint.Add(fmt.Errorf("%s is too old", out), remedy)
	}
	return nil
}
