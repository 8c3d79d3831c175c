// Package git drives the git program. It reads the user's repository and writes only to a scratch one.
package git

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinbot/internal/base/proc"
)

const timeLimit = 10 * time.Minute

// Repo is a repository with a work tree.
type Repo struct {
	Dir string

	env      []string
	settings []string // keys and values in turn
	objects  *objectReader
}

// Open returns the repository that holds dir. Git runs with env.
func Open(dir string, env []string) *Repo {
	return &Repo{Dir: dir, env: Detach(env)}
}

// Detach drops the variables by which a hook ties every git below it to one repository.
// It also drops a list of settings that has lost an entry with the token, as git would refuse to run.
func Detach(env []string) []string {
	drop := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}
	count := func(prefix string) int {
		return len(slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return !strings.HasPrefix(entry, prefix) }))
	}
	if count("GIT_CONFIG_KEY_") != count("GIT_CONFIG_VALUE_") {
		drop = append(drop, "GIT_CONFIG_COUNT")
	}
	return slices.DeleteFunc(append([]string{}, env...), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(drop, name)
	})
}

// environ passes the settings as variables: unlike arguments and files, those do not expose a token.
func (r *Repo) environ() []string {
	count := 0
	var env []string
	for _, entry := range r.env {
		if value, ok := strings.CutPrefix(entry, "GIT_CONFIG_COUNT="); ok {
			count, _ = strconv.Atoi(value)
		} else if !strings.HasPrefix(entry, "GIT_TRACE") && !strings.HasPrefix(entry, "GIT_CURL_VERBOSE=") { // traces can print it
			env = append(env, entry)
		}
	}
	for pair := range slices.Chunk(r.settings, 2) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, pair[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, pair[1]))
		count++
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count), "GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C")
}

// call is a run of git that needs more than arguments.
type call struct {
	args  []string
	stdin string
	env   []string // defaults, which the user's environment overrides
}

func (r *Repo) run(ctx context.Context, args ...string) (string, error) {
	return r.do(ctx, call{args: args})
}

// do returns git's output without its last line end.
func (r *Repo) do(ctx context.Context, c call) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	var stdout bytes.Buffer
	var stderr proc.Tail
	cmd := proc.Command(ctx, "git", c.args...)
	cmd.Dir, cmd.Env = r.Dir, slices.Concat(c.env, r.environ())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.stdin), &stdout, &stderr
	if err := proc.Run(cmd); ctx.Err() != nil {
		return "", fmt.Errorf("git %s: %w", c.args[0], ctx.Err())
	} else if err != nil {
		return "", fmt.Errorf("git %s: %w%s", c.args[0], err, stderr.Indented())
	}
	return strings.TrimSuffix(stdout.String(), "\n"), nil
}

// names runs a command that prints paths, each ended by a NUL.
func (r *Repo) names(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// Top returns the top folder of the work tree.
func (r *Repo) Top(ctx context.Context) (string, error) {
	return r.run(ctx, "rev-parse", "--show-toplevel")
}

// Tracked lists the files under r.Dir that git tracks.
func (r *Repo) Tracked(ctx context.Context) ([]string, error) {
	return r.names(ctx, "ls-files", "-z")
}
