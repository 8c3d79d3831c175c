package proxy_test

import (
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"pinbot/internal/base/testenv"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/plugintest"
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

// From an edit to its diagnostics. Alone, the stand-in gets the open that the proxy would send it.
func BenchmarkEdit(b *testing.B) {
	f, server := built(b)
	const line = "      - run: echo \"a line of the usual length\"\n"
	const document = `"params":{"textDocument":{"uri":"` + config + `"`
	edit := func(c lsp.Change) []byte {
		return fmt.Appendf(nil, `{"method":"textDocument/didChange",%s},"contentChanges":[%s]}}`, document, lsp.Raw(c))
	}
	for _, kB := range []int{30, 1000, 10_000} {
		text := strings.Repeat(line, kB*1000/len(line))
		open := fmt.Appendf(nil, `{"method":"textDocument/didOpen",%s,"text":%s}}}`, document, lsp.Raw(text))
		run := func(name string, body []byte, program string, args ...string) {
			b.Run(fmt.Sprintf("%dkB/%s", kB, name), func(b *testing.B) {
				w := dial(b, f, program, args...)
				defer w.close()
				w.exchange(open)
				for b.Loop() {
					w.exchange(body)
				}
			})
		}
		run("alone", open, server, "-stdio")
		run("whole", edit(lsp.Change{Text: text}), f.Launch())
		run("ranged", edit(lsp.Change{Range: new(span(9, 0, 1)), Text: " "}), f.Launch())
	}
}
