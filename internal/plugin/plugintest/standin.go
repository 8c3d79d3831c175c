package plugintest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"pinbot/internal/plugin/lsp"
)

// Inside is what the stand-in answers to test/inside.
type Inside struct {
	PID      int
	Env      []string
	Received []string // each body since it started
}

// standIn is a server with the faults of CircleCI's, and with faults to order. It reports each
// line's first "bad" in byte columns. A text that holds CRASH or ends in "open kills it,
// and one with SILENT gets no report, nor one with WAIT unless a host is cut off.
// "# SAY " reports the rest of its line.
// test/send makes it send each of the given bodies, test/echo returns its parameters,
// test/crash kills it, test/ignore gets no answer and test/hang stops it for good.
func standIn() {
	in := lsp.NewReader(os.Stdin)
	out := lsp.NewWriter(os.Stdout)
	send := func(body []byte) { _ = out.Write(body) } // with no reader, the signal ends us
	inside := Inside{PID: os.Getpid(), Env: os.Environ()}
	for {
		body, err := in.Read()
		if err != nil {
			panic(err)
		}
		if len(body) < 1<<20 {
			inside.Received = append(inside.Received, string(body))
			fmt.Fprintf(os.Stderr, "got %.200s\n", body)
		}
		m, _ := lsp.Parse(body)
		reply := lsp.Message{ID: m.ID}
		switch m.Method {
		case "initialize":
			reply.Result = json.RawMessage(`{"capabilities":{"textDocumentSync":2},"serverInfo":{"name":"stand-in",` +
				`"version":"1.0.0"}}`)
		case "textDocument/didOpen":
			if found := analyse(m.Params); found != nil {
				send(lsp.Message{Method: "textDocument/publishDiagnostics", Params: found}.Encode())
			}
		case "textDocument/hover":
			reply.Result = json.RawMessage(`{"contents":"from the server"}`)
		case "textDocument/semanticTokens/full":
			reply.Result = json.RawMessage(`{"data":[0,0,2,1,0, 0,4,4,1,0, 1,3,1,1,0]}`)
		case "test/send":
			var bodies []string
			_ = json.Unmarshal(m.Params, &bodies)
			for _, body := range bodies {
				send([]byte(body))
			}
		case "test/echo", "textDocument/echo":
			reply.Result = m.Params
		case "test/inside":
			reply.Result = lsp.Raw(inside)
		case "test/ignore":
			continue
		case "test/hang":
			time.Sleep(time.Hour)
		case "exit", "test/crash":
			os.Exit(0)
		}
		if m.IsRequest() {
			send(reply.Encode())
		}
	}
}

func analyse(params json.RawMessage) json.RawMessage {
	var p struct{ TextDocument struct{ URI, Text string } }
	_ = json.Unmarshal(params, &p)
	text := p.TextDocument.Text
	_, err := lsp.Path(p.TextDocument.URI)
	if err != nil || strings.Contains(text, "CRASH") || strings.HasSuffix(text, `"open`) {
		panic("the stand-in crashes")
	}
	if strings.Contains(text, "SILENT") || strings.Contains(text, "WAIT") && os.Getenv("HTTPS_PROXY") == "" {
		return nil
	}
	found := lsp.PublishDiagnostics{URI: p.TextDocument.URI}
	for n, line := range strings.Split(text, "\n") {
		if _, message, ok := strings.Cut(line, "# SAY "); ok {
			where := lsp.Range{Start: lsp.Position{Line: n}, End: lsp.Position{Line: n}}
			found.Diagnostics = append(found.Diagnostics,
				lsp.Diagnostic{Range: where, Severity: lsp.SeverityError, Message: message})
		}
		if at := strings.Index(line, "bad"); at >= 0 {
			where := lsp.Range{
				Start: lsp.Position{Line: n, Character: at}, End: lsp.Position{Line: n, Character: at + 3},
			}
			found.Diagnostics = append(found.Diagnostics,
				lsp.Diagnostic{Range: where, Severity: lsp.SeverityError, Message: "not good"})
		}
	}
	return lsp.Raw(found)
}
