// Server is the demo's language server with faults. The last line of its
// own executable gives its version and its fault, so one build serves all.
package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"pinbot/internal/demo"
	"pinbot/internal/plugin/lsp"
)

// faulty acts on the message that holds a sample.
type faulty string

func (fault faulty) Read(p []byte) (int, error) {
	n, err := os.Stdin.Read(p)
	if bytes.Contains(p[:n], []byte("oven: 180")) {
		switch fault {
		case "crash":
			os.Exit(0) // as a panic of the real server can
		case "hang":
			time.Sleep(time.Hour)
		case "staged":
			uri := regexp.MustCompile(`file:[^"]+`).Find(p[:n])
			first := lsp.Message{
				Method: "textDocument/publishDiagnostics", Params: lsp.Raw(lsp.PublishDiagnostics{URI: string(uri)}),
			}
			_ = lsp.NewWriter(os.Stdout).Write(first.Encode())
			time.Sleep(800 * time.Millisecond)
		case "silent":
			copy(p[bytes.Index(p, []byte("oven: 180")):], "steps: []")
		}
	}
	return n, err
}

func main() {
	self, _ := os.Executable()
	data, _ := os.ReadFile(self)
	version, fault, _ := strings.Cut(string(data[bytes.LastIndexByte(data, '\n')+1:]), " ")
	// The test learns from this who ran, and with what in reach.
	parent, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", os.Getppid()))
	_ = os.WriteFile(filepath.Join(os.Getenv("HOME"), "ran", fmt.Sprint(os.Getpid())), fmt.Append(parent, os.Environ()),
		0o644)
	if len(os.Args) > 1 {
		fmt.Println("server", version)
	} else if err := demo.Serve(version, faulty(fault), os.Stdout); err != nil {
		os.Exit(1)
	}
}
