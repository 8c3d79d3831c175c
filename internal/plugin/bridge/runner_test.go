//go:build unix

package bridge

import (
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"pinbot/internal/base/testenv"
	"pinbot/internal/plugin"
)

// standIn is a server for .txt files that adds its process id to ../pids on each start.
func (s *session) standIn(program, manner string) Server {
	const script = `echo $$ >>"$0"; echo a banner; exec "$1" "$2"`
	return s.server("txt", "sh", "-c", script, s.path("../pids"), program, manner)
}

// starts returns the ids of the stand-ins so far.
func (s *session) starts() (pids []int) {
	data, _ := os.ReadFile(s.path("../pids"))
	for line := range strings.FieldsSeq(string(data)) {
		pid, _ := strconv.Atoi(line)
		pids = append(pids, pid)
	}
	return pids
}

func (s *session) noneLeft() {
	s.Helper()
	for _, pid := range s.starts() {
		if syscall.Kill(pid, 0) == nil {
			s.Errorf("process %d is still running", pid)
		}
	}
}

func TestLifeCycle(t *testing.T) {
	program := testenv.Build(t, "./internal/plugin/lsp/testdata/standin")
	try := func(name string, f func(*session)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := project(t, files{"a.txt": "bad one", "crash.txt": "crash", "hang.txt": "hang"})
			f(s)
			s.close()
			s.noneLeft()
		})
	}
	for _, manner := range []string{"push", "pull"} {
		try("current by "+manner, func(s *session) {
			s.serve(s.standIn(program, manner))
			s.says("get_diagnostics", file("a.txt"), "a.txt:1:1: error: bad one")
			s.write("a.txt", "bad \x1b[2J\nb.txt:1:1: error: forged")
			s.says("get_diagnostics", file("a.txt"), `bad \x1b[2J`+"\n\tb.txt")
			s.write("a.txt", "fine")
			s.says("get_diagnostics", file("a.txt"), "No diagnostics")
			s.refuses("get_hover", at("a.txt", 1, 1), "does not support")
			s.refuses("find_workspace_symbols", args{"query": "a"}, "no server that can search")
		})
	}
	try("crash", func(s *session) {
		s.serve(s.standIn(program, "pull"))
		s.refuses("get_diagnostics", file("crash.txt"), "exit status 3", "out of cheese")
		s.says("get_diagnostics", file("a.txt"), "bad one")
		syscall.Kill(s.starts()[2], syscall.SIGKILL)
		s.says("get_diagnostics", file("a.txt"), "bad one")
		s.write("a.txt", "crash")
		s.write("b.txt", "bad two")
		s.says("get_diagnostics", file("b.txt"), "bad two")
	})
	try("time-out and restart", func(s *session) {
		server := s.standIn(program, "pull")
		server.Timeout = 2 * time.Second
		s.serve(server)
		s.says("restart_server", nil, "not running")
		s.refuses("get_diagnostics", file("hang.txt"), "timed out")
		s.refuses("restart_server", args{"extensions": []string{"go"}}, "no server")
		s.says("restart_server", args{"extensions": []string{".TXT"}}, "Restarted")
		s.says("get_diagnostics", file("a.txt"), "bad one")
	})
	try("interval", func(s *session) {
		server := s.standIn(program, "pull")
		server.Interval = 20 * time.Millisecond
		s.serve(server)
		s.says("get_diagnostics", file("a.txt"), "bad one")
		for len(s.starts()) < 3 {
			time.Sleep(10 * time.Millisecond)
		}
		s.says("get_diagnostics", file("a.txt"), "bad one")
	})
	try("side by side, and ending during a call", func(s *session) {
		stuck := s.standIn(program, "silent")
		other := s.standIn(program, "pull")
		stuck.Timeout, other.Root = time.Hour, s.path("sub")
		stuck.Root = s.path("stuck")
		s.write("stuck/a.txt", "bad one")
		s.write("sub/b.txt", "bad two")
		s.serve(stuck, other)
		var wg sync.WaitGroup
		wg.Go(func() { s.refuses("get_diagnostics", file("stuck/a.txt")) })
		for len(s.starts()) == 0 {
			time.Sleep(10 * time.Millisecond)
		}
		s.says("get_diagnostics", file("sub/b.txt"), "bad two")
		s.close()
		wg.Wait()
	})
	try("a root with two names", func(s *session) {
		server := s.standIn(program, "pull")
		os.Symlink(s.dir, s.path("../link"))
		server.Root = s.path("../link")
		s.serve(server)
		s.says("get_diagnostics", file("a.txt"), "link/a.txt:1:1")
	})
	try("scope", func(s *session) {
		server := s.standIn(program, "pull")
		server.Plugin = "notes"
		server.Scope, _ = (&plugin.Plugin{Server: plugin.Server{Scope: `/a\.txt$`}}).Scope(nil)
		s.serve(server)
		s.says("get_diagnostics", file("a.txt"), "bad one")
		s.refuses("get_diagnostics", file("crash.txt"), "outside the scope of notes")
	})
	try("what is no source file", func(s *session) {
		s.serve(s.standIn(program, "pull"))
		syscall.Mkfifo(s.path("pipe.txt"), 0o644)
		s.refuses("get_diagnostics", file("pipe.txt"), "not a file")
		os.Truncate(s.path("a.txt"), maxSource+1)
		s.refuses("get_diagnostics", file("a.txt"), "limit of 16 MiB")
		s.write("b.txt", "\xff\xfeb\x00a\x00d\x00")
		s.says("get_diagnostics", file("b.txt"), "error: bad")
	})
}
