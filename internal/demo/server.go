package demo

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"pinbot/internal/plugin/lsp"
)

// Serve is the made-up language server. Its two versions judge recipes differently.
func Serve(version string, in io.Reader, out io.Writer) error {
	reader, writer := lsp.NewReader(in), lsp.NewWriter(out)
	for {
		body, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		m, err := lsp.Parse(body)
		if err != nil {
			return err
		}
		reply := lsp.Message{ID: m.ID}
		switch {
		case m.Method == "exit":
			return nil
		case m.Method == "initialize":
			reply.Result = json.RawMessage(`{"capabilities": {"textDocumentSync": 1}, "serverInfo": ` +
				string(lsp.Raw(lsp.ServerInfo{Name: "recipe-server", Version: version})) + `}`)
		case m.Method == "textDocument/didOpen":
			var p struct {
				TextDocument struct {
					URI, Text string
					Version   *int
				}
			}
			if err := json.Unmarshal(m.Params, &p); err != nil {
				return err
			}
			d := p.TextDocument
			reply.Method = "textDocument/publishDiagnostics"
			found := judge(version, d.Text)
			reply.Params = lsp.Raw(lsp.PublishDiagnostics{URI: d.URI, Version: d.Version, Diagnostics: found})
		case !m.IsRequest():
			continue
		}
		if err := writer.Write(reply.Encode()); err != nil {
			return err
		}
	}
}

func judge(version, text string) []lsp.Diagnostic {
	found := []lsp.Diagnostic{}
	report := func(line int, severity lsp.Severity, message string) {
		at := lsp.Range{Start: lsp.Position{Line: line}, End: lsp.Position{Line: line}}
		found = append(found, lsp.Diagnostic{Range: at, Severity: severity, Message: message})
	}
	if !strings.Contains(text, "steps:") {
		report(0, lsp.SeverityError, "a recipe needs steps")
	}
	for i, line := range strings.Split(text, "\n") {
		switch empty := strings.TrimSpace(line) == `- ""`; {
		case empty && version == from:
			report(i, lsp.SeverityWarning, "this step is empty")
		case empty:
			report(i, lsp.SeverityError, "this step is empty")
		case strings.HasPrefix(line, "oven: 900") && version == from:
			report(i, lsp.SeverityError, "no oven gets that hot")
		}
	}
	return found
}
