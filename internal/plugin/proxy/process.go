package proxy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"pinbot/internal/base/plain"
	"pinbot/internal/base/proc"
	"pinbot/internal/plugin/lsp"
)

// maxLogLine bounds a line of the server's standard error. A longer one is left out, as cutting it could cut a secret.
const maxLogLine = 64 << 10

// process is one run of the server.
type process struct {
	*peer
	started   time.Time
	disturbed bool   // it has been sent more than the handshake and texts
	heard     int    // how many messages it has sent
	replaced  string // why we ended it to start another, if we did
	stuck     bool   // we ended it because it did not initialise
	kill      func()
	cmd       *exec.Cmd
	stdout    *os.File
	ended     chan struct{} // closed when it and its process group are gone
}

func (s *session) spawn(ctx context.Context, path string) (*process, error) {
	ctx, kill := context.WithCancel(ctx)
	cmd := proc.Command(ctx, path, s.plugin.Server.Args...)
	cmd.Env = append(proc.Without(s.env, s.secrets...), s.cutOffEnv()...)
	// Our own pipes, because Wait would close those of exec before the last message is read.
	stdout, stdoutEnd, errOut := os.Pipe()
	stderr, stderrEnd, errErr := os.Pipe()
	defer stdoutEnd.Close()
	defer stderrEnd.Close()
	cmd.Stdout, cmd.Stderr = stdoutEnd, stderrEnd
	stdin, err := cmd.StdinPipe()
	err = errors.Join(err, errOut, errErr)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		stdout.Close()
		stderr.Close()
		return nil, fmt.Errorf("cannot start the server: %w", err)
	}

	frames := lsp.NewReader(stdout)
	frames.SkipStray = true
	p := &process{
		peer:    newPeer(frames, stdin),
		started: time.Now(),
		kill:    kill,
		cmd:     cmd,
		stdout:  stdout,
		ended:   make(chan struct{}),
	}
	logged := make(chan struct{})
	go func() {
		defer close(logged)
		defer stderr.Close()
		copyLog(s.stderr, stderr, s.secrets)
	}()
	go func() {
		select {
		case <-p.flushed:
			_ = stdin.Close()
		case <-p.broken:
		}
		select {
		case <-p.broken:
			time.AfterFunc(exitWait, kill) // it no longer reads, and usually is ending already
		case <-p.ended:
		}
	}()
	go func() {
		defer close(p.ended)
		_ = proc.Wait(cmd) // stop reports the status
		// A daemon that it started may hold the pipes open.
		_ = stdout.SetReadDeadline(time.Now().Add(exitWait))
		select {
		case <-logged:
		case <-time.After(exitWait):
		}
	}()
	return p, nil
}

// replace ends the server in a way that is no crash. The loop then starts another.
func (p *process) replace(why string) {
	p.replaced = why
	p.kill()
}

// stop makes sure that the server has ended, and says how it did.
func (p *process) stop() string {
	p.kill()
	<-p.ended
	p.finish()
	p.abandon()
	_ = p.stdout.Close()
	return p.cmd.ProcessState.String()
}

// copyLog passes on the server's standard error, without secrets.
func copyLog(w io.Writer, r io.Reader, secrets []string) {
	lines := bufio.NewReaderSize(r, maxLogLine)
	for tooLong := false; ; {
		line, more, err := lines.ReadLine()
		if err != nil {
			return
		}
		if !more && !tooLong {
			fmt.Fprintln(w, plain.Text(plain.Redact(string(line), secrets...)))
		}
		tooLong = more
	}
}
