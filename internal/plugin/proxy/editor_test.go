package proxy_test

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pinbot/internal/base/proc"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/plugintest"
	"pinbot/internal/plugin/provenance"
	"pinbot/internal/plugin/proxy"
)

func TestMain(m *testing.M) { plugintest.Main(m) }

const (
	config   = "file:///project/.circleci/config.yml"
	compose  = "file:///project/docker-compose.yml"
	patience = 30 * time.Second // only a failing test waits this long
)

// editor drives a proxy message by message, also in ways that [lsp.Client] never would.
type editor struct {
	t       *testing.T
	f       *plugintest.Fixture
	stdin   *io.PipeWriter
	bodies  chan []byte
	stderr  proc.Tail
	wait    func() error
	serial  int
	skipped []lsp.Message // what came while it waited for something else
}

func connect(t *testing.T, f *plugintest.Fixture) *editor {
	in, stdin := io.Pipe()
	stdout, out := io.Pipe()
	e := &editor{t: t, f: f, stdin: stdin, bodies: make(chan []byte, 1<<14)}
	ended := make(chan error, 1)
	go func() {
		ended <- proxy.Serve(t.Context(), proxy.Options{Dir: f.Dir, Env: f.Env, In: in, Out: out, Err: &e.stderr})
		in.Close()
		out.Close()
	}()
	go func() {
		defer close(e.bodies)
		for frames := lsp.NewReader(stdout); ; {
			body, err := frames.Read()
			if err != nil {
				return
			}
			e.bodies <- body
		}
	}()
	e.wait = sync.OnceValue(func() error { return <-ended })
	t.Cleanup(func() { e.wait() })
	return e
}

func start(t *testing.T, f *plugintest.Fixture) *editor {
	e := connect(t, f)
	if m := e.call("initialize", `{"rootUri":%q}`, lsp.URI(f.Project)); m.Error != nil {
		t.Fatal(m.Error)
	}
	e.notify("initialized", `{}`)
	return e
}

func (e *editor) send(body string) { lsp.NewWriter(e.stdin).Write([]byte(body)) }

func (e *editor) notify(method, format string, args ...any) {
	e.send(string(lsp.Message{Method: method, Params: fmt.Appendf(nil, format, args...)}.Encode()))
}

func (e *editor) request(method, format string, args ...any) (id string) {
	e.serial++
	m := lsp.Message{ID: lsp.Raw(e.serial), Method: method, Params: fmt.Appendf(nil, format, args...)}
	e.send(string(m.Encode()))
	return fmt.Sprint(e.serial)
}

func (e *editor) call(method, format string, args ...any) lsp.Message {
	e.t.Helper()
	return e.answer(e.request(method, format, args...))
}

func (e *editor) next() []byte {
	e.t.Helper()
	select {
	case body, ok := <-e.bodies:
		if ok {
			return body
		}
	case <-time.After(patience):
	}
	e.t.Fatalf("no more messages\n%s", e.stderr.String())
	return nil
}

func (e *editor) await(wanted func(lsp.Message) bool) lsp.Message {
	e.t.Helper()
	for {
		m, err := lsp.Parse(e.next())
		if err != nil {
			e.t.Fatal(err)
		}
		if wanted(m) {
			return m
		}
		e.skipped = append(e.skipped, m)
	}
}

func (e *editor) answer(id string) lsp.Message {
	e.t.Helper()
	return e.await(func(m lsp.Message) bool { return m.IsResponse() && string(m.ID) == id })
}

func (e *editor) published() (p lsp.PublishDiagnostics) {
	e.t.Helper()
	m := e.await(func(m lsp.Message) bool { return m.Method == "textDocument/publishDiagnostics" })
	json.Unmarshal(m.Params, &p)
	return p
}

func (e *editor) open(uri, text string) {
	e.notify("textDocument/didOpen", `{"textDocument":{"uri":%s,"languageId":"yaml","version":1,"text":%s}}`,
		lsp.Raw(uri), lsp.Raw(text))
}

// change repeats the version, as some clients do.
func (e *editor) change(uri string, changes ...lsp.Change) {
	e.notify("textDocument/didChange", `{"textDocument":{"uri":%q,"version":1},"contentChanges":%s}`, uri,
		lsp.Raw(changes))
}

// serverSends has the server send bodies, and returns what of them reaches the editor.
func (e *editor) serverSends(bodies ...string) []lsp.Message {
	e.t.Helper()
	e.inside()
	e.skipped = nil
	e.call("test/send", "%s", lsp.Raw(bodies))
	return e.skipped
}

func (e *editor) inside() (inside plugintest.Inside) {
	e.t.Helper()
	if err := json.Unmarshal(e.call("test/inside", "{}").Result, &inside); err != nil {
		e.t.Fatal(err)
	}
	return inside
}

// received returns the messages that the running server has got, other than the tests' own.
func (e *editor) received() (all []lsp.Message) {
	e.t.Helper()
	for _, body := range e.inside().Received {
		if m, _ := lsp.Parse([]byte(body)); !strings.HasPrefix(m.Method, "test/") {
			all = append(all, m)
		}
	}
	return all
}

type item struct {
	URI, Text string
	Version   int
}

func opens(messages []lsp.Message) (items []item) {
	for _, m := range messages {
		var p struct{ TextDocument item }
		if m.Method == "textDocument/didOpen" && json.Unmarshal(m.Params, &p) == nil {
			items = append(items, p.TextDocument)
		}
	}
	return items
}

func methods(messages []lsp.Message) (names []string) {
	for _, m := range messages {
		names = append(names, m.Method)
	}
	return names
}

// leave ends the input, and returns the session's record.
func (e *editor) leave() provenance.Session {
	e.t.Helper()
	e.stdin.Close()
	e.wait()
	sessions, err := provenance.Read(e.f.DataDir)
	if err != nil || len(sessions) == 0 {
		e.t.Fatalf("no record: %v", err)
	}
	return sessions[len(sessions)-1]
}

func span(line, from, to int) lsp.Range {
	return lsp.Range{Start: lsp.Position{Line: line, Character: from}, End: lsp.Position{Line: line, Character: to}}
}

func addHover(f *plugintest.Fixture) {
	f.Write(filepath.Join(f.Dir, "hover.json"),
		`{"format":1,"nodes":{".":{"keys":{"version":{"doc":"The format's version."}}}}}`)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprintf("%s", got); !strings.Contains(text, want) {
		t.Errorf("%q is not in:\n%s", want, text)
	}
}
