package proxy_test

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"pinbot/internal/lsp"
	"pinbot/internal/plugin/plugintest"
	"pinbot/internal/testenv"
)

// wire is the built program, or the server alone, behind real pipes.
type wire struct {
	b     *testing.B
	cmd   *exec.Cmd
	stdin io.Closer
	in    *lsp.Reader
	out   *lsp.Writer
}

func dial(b *testing.B, f *plugintest.Fixture, name string, args ...string) *wire {
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Dir = f.Env, f.Project
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	w := &wire{b, cmd, stdin, lsp.NewReader(stdout), lsp.NewWriter(stdin)}
	w.exchange([]byte(`{"id":1,"method":"initialize","params":{}}`))
	return w
}

func (w *wire) exchange(body []byte) {
	w.out.Write(body)
	if _, err := w.in.Read(); err != nil {
		w.b.Fatal(err)
	}
}

func (w *wire) close() {
	w.stdin.Close()
	w.cmd.Wait()
}

// built pins a server of 20 MB, the size of CircleCI's, and returns its path.
func built(b *testing.B) (*plugintest.Fixture, string) {
	f := plugintest.New(b)
	f.Env = append(f.Env, "PINBOT_LSP="+testenv.Build(b, "./cmd/pinbot-lsp"))
	server := string(f.StandIn()) + strings.Repeat("\n", 20e6)
	f.Pin("1.0.0", "server", []byte(server))
	return f, f.Write("server", server)
}

// The difference between the two is what the launcher, the hash and the proxy add.
func BenchmarkStart(b *testing.B) {
	f, server := built(b)
	dial(b, f, f.Launch()).close()
	for _, c := range [][]string{{"alone", server, "-stdio"}, {"plugin", f.Launch()}} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				w := dial(b, f, c[1], c[2:]...)
				b.StopTimer()
				w.close()
				b.StartTimer()
			}
		})
	}
}

// From an edit to its diagnostics, with the stand-in's own time.
func BenchmarkEdit(b *testing.B) {
	f, _ := built(b)
	for name, size := range map[string]int{"30kB": 30e3, "1MB": 1e6, "10MB": 10e6} {
		const line = "      - run: echo \"a line of the usual length\"\n"
		text := strings.Repeat(line, size/len(line))
		for kind, change := range map[string]lsp.Change{"whole": {Text: text}, "ranged": {Range: new(span(9, 0, 1)), Text: " "}} {
			b.Run(name+"/"+kind, func(b *testing.B) {
				w := dial(b, f, f.Launch())
				defer w.close()
				document := `"params":{"textDocument":{"uri":"` + config + `"`
				w.exchange([]byte(`{"method":"textDocument/didOpen",` + document + `,"text":` + string(lsp.Raw(text)) + `}}}`))
				body := []byte(`{"method":"textDocument/didChange",` + document + `},"contentChanges":[` + string(lsp.Raw(change)) + `]}}`)
				for b.Loop() {
					w.exchange(body)
				}
			})
		}
	}
}
