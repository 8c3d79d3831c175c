package proc

import "syscall"

// A new session has no terminal to prompt on. Pdeathsig covers our own death by SIGKILL.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}
