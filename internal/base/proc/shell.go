package proc

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"
)

// Shell runs the commands that a user wrote.
type Shell struct {
	Dir     string
	Env     []string
	Wrapper Wrapper
	Limit   time.Duration
	Output  io.Writer // optional
	// Log is told of the start, and then each minute, as CI kills a silent step.
	Log func(format string, args ...any)
}

// Failure is a script that did not succeed.
type Failure struct {
	Summary string // the script's first line, and how it ended
	Output  string // the end of what it printed, which may hold secrets
}

func (f *Failure) Error() string { return f.Summary + f.Output }

// Run runs a script. Its error is a [*Failure].
func (s Shell) Run(ctx context.Context, script string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, s.Limit, fmt.Errorf("not done within the timeout of %s", s.Limit))
	defer cancel()
	var tail Tail
	args := s.Wrapper.Wrap("sh", "-ec", script)
	cmd := Command(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout = s.Dir, s.Env, &tail
	if s.Output != nil {
		cmd.Stdout = io.MultiWriter(&tail, s.Output)
	}
	cmd.Stderr = cmd.Stdout

	name, _, _ := strings.Cut(strings.TrimSpace(script), "\n")
	s.Log("running `%s`", name)
	done := make(chan error)
	go func() { done <- Run(cmd) }()
	for minutes := 1; ; minutes++ {
		select {
		case <-time.After(time.Minute):
			s.Log("still running `%s` after %dm", name, minutes)
		case err := <-done:
			if err == nil {
				return nil
			}
			return &Failure{fmt.Sprintf("`%s`: %v", name, cmp.Or(context.Cause(ctx), err)), tail.Indented()}
		}
	}
}
