//go:build unix

package proc

import (
	"os/exec"
	"syscall"
)

// Kill ends a started [Command] and its process group.
func Kill(cmd *exec.Cmd) {
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // fails only if all have ended
}
