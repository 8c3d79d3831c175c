package proc

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
)

// Wrapper is a command that runs its arguments. The empty one runs them as they are.
type Wrapper []string

// Wrap returns the command line that runs args through w.
func (w Wrapper) Wrap(args ...string) []string { return slices.Concat(w, args) }

// Confines checks that a program that is run through w cannot read this process's environment.
// What protects this process also protects those above it.
func (w Wrapper) Confines(ctx context.Context, env []string) error {
	args := w.Wrap("sh", "-c", fmt.Sprintf("! (: </proc/%d/environ) 2>/dev/null", os.Getpid()))
	var output Tail
	cmd := Command(ctx, args[0], args[1:]...)
	cmd.Env, cmd.Stderr = env, &output
	if err := Run(cmd); err != nil {
		return fmt.Errorf("%w%s", err, output.Indented())
	}
	return nil
}

// Only returns the variables in env that have one of the names, in any letter case.
func Only(env []string, names ...string) []string {
	return slices.DeleteFunc(append([]string{}, env...), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(names, strings.ToUpper(name))
	})
}
