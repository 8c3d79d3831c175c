package bridge

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"pinbot/internal/base/testenv"
)

type (
	args  = map[string]any
	files = map[string]string
)

// session is a project on disk, with the SDK's client talking to a bridge.
type session struct {
	testing.TB
	dir    string
	client *mcp.ClientSession
	close  func()
}

func project(t testing.TB, content files) *session {
	t.Helper()
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	s := &session{TB: t, dir: filepath.Join(dir, "my prōject #1")}
	os.Mkdir(s.dir, 0o755)
	for name, text := range content {
		s.write(name, text)
	}
	return s
}

func (s *session) path(name string) string { return filepath.Join(s.dir, name) }

func (s *session) write(name, text string) {
	s.Helper()
	os.MkdirAll(filepath.Dir(s.path(name)), 0o755)
	if err := os.WriteFile(s.path(name), []byte(text), 0o644); err != nil {
		s.Fatal(err)
	}
}

func (s *session) holds(want files) {
	s.Helper()
	for name, text := range want {
		if got, _ := os.ReadFile(s.path(name)); string(got) != text {
			s.Errorf("%s is %q, want %q", name, got, text)
		}
	}
}

// server is the entry for a real program, without which the test is skipped.
func (s *session) server(extension string, command ...string) Server {
	s.Helper()
	testenv.Program(s, command[0])
	server, err := entry{Extensions: []string{extension}, Command: command}.server(s.dir)
	if err != nil {
		s.Fatal(err)
	}
	return server
}

func (s *session) gopls() Server { return s.server("go", "gopls") }

func (s *session) typescript() Server { return s.server("ts", "typescript-language-server", "--stdio") }

func (s *session) serve(servers ...Server) {
	s.Helper()
	ours, theirs := mcp.NewInMemoryTransports()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := Serve(ctx, theirs, Options{Servers: servers, Dir: s.dir}); err != nil {
			s.Error(err)
		}
	}()
	s.close = func() { cancel(); <-done }
	s.Cleanup(s.close)
	var err error
	s.client, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx, ours, nil)
	if err != nil {
		s.Fatal(err)
	}
}

// call returns a tool's text, with the project's folder left out of paths.
func (s *session) call(tool string, in args) (text string, failed bool) {
	s.Helper()
	result, err := s.client.CallTool(s.Context(), &mcp.CallToolParams{Name: tool, Arguments: in})
	if err != nil {
		return err.Error(), true
	}
	text = result.Content[0].(*mcp.TextContent).Text
	return strings.ReplaceAll(text, s.dir+string(filepath.Separator), ""), result.IsError
}

func (s *session) expect(fail bool, tool string, in args, parts []string) string {
	s.Helper()
	text, failed := s.call(tool, in)
	if failed != fail || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) }) {
		s.Errorf("%s %v: failed is %t, want %t with %q:\n%s", tool, in, failed, fail, parts, text)
	}
	return text
}

func (s *session) says(tool string, in args, parts ...string) string {
	s.Helper()
	return s.expect(false, tool, in, parts)
}

func (s *session) refuses(tool string, in args, parts ...string) {
	s.Helper()
	s.expect(true, tool, in, parts)
}

// finds checks that an answer holds exactly these places.
func (s *session) finds(tool string, in args, want ...string) {
	s.Helper()
	text := s.says(tool, in)
	got := regexp.MustCompile(`\S+:\d+:\d+`).FindAllString(text, -1)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		s.Errorf("%s %v:\n%s\n%s", tool, in, diff, text)
	}
}

func file(path string) args { return args{"file_path": path} }

func named(path, name string, more ...any) args {
	return with(args{"file_path": path, "symbol_name": name}, more)
}

func at(path string, line, character int, more ...any) args {
	return with(args{"file_path": path, "line": line, "character": character}, more)
}

func with(in args, pairs []any) args {
	for pair := range slices.Chunk(pairs, 2) {
		in[pair[0].(string)] = pair[1]
	}
	return in
}
