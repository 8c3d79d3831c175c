// Package proc runs other programs so that nothing they start outlives them.
package proc

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

// Command is [exec.CommandContext] in a process group of its own, all of which ends with ctx.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = attributes()
	cmd.Cancel = func() error { Kill(cmd); return nil }
	cmd.WaitDelay = time.Second // a grandchild may keep the output pipe open
	return cmd
}

// Wait waits for a started [Command], then ends whatever it left in the background.
func Wait(cmd *exec.Cmd) error {
	defer Kill(cmd)
	err := cmd.Wait()
	if cmd.ProcessState != nil && cmd.ProcessState.Success() {
		return nil // even if a child in the background kept the output open
	}
	return err
}

// Run starts a [Command] and calls [Wait].
func Run(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	return Wait(cmd)
}

// Without returns env less every variable that holds one of the secrets, under any name.
func Without(env []string, secrets ...string) []string {
	return slices.DeleteFunc(append([]string{}, env...), func(entry string) bool {
		_, value, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(secrets, func(s string) bool { return s != "" && strings.Contains(value, s) })
	})
}

// Tail is a writer that keeps the end of a program's output, where the cause of a failure is.
type Tail struct {
	mu   sync.Mutex
	data []byte
}

const (
	tailBytes = 8 << 10
	tailLines = 40
)

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	t.data = t.data[max(0, len(t.data)-tailBytes):]
	return len(p), nil
}

// String returns the last lines.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(string(t.data)), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}

// Indented returns the last lines as the rest of an error message.
func (t *Tail) Indented() string {
	return strings.TrimRight(strings.ReplaceAll("\n"+t.String(), "\n", "\n  "), " \n")
}
