package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
)

const tsserverCommand = "typescript.tsserverRequest"

// FrontsTSServer reports whether the server passes requests on to TypeScript's tsserver.
func (c *Client) FrontsTSServer() bool {
	return slices.Contains(c.Capabilities.ExecuteCommandProvider.Commands, tsserverCommand)
}

func (c *Client) callTSServer(ctx context.Context, reply any, arguments ...any) error {
	return c.Call(ctx, "workspace/executeCommand", struct {
		Command   string `json:"command"`
		Arguments []any  `json:"arguments"`
	}{tsserverCommand, arguments}, reply)
}

// ReloadTSServer has tsserver list each project's files now. Its own watchers take a second.
func (c *Client) ReloadTSServer(ctx context.Context) error {
	// Older releases never answer this. Told not to wait, the server queues it and then reports an error.
	err := c.callTSServer(ctx, nil, "reloadProjects", nil, map[string]bool{"expectsResult": false})
	if _, ok := errors.AsType[*Error](err); ok {
		return nil
	}
	return err
}

// askTSServer asks for each of the three stages that typescript-language-server would publish
// one by one, with no sign of which is the last.
func (c *Client) askTSServer(ctx context.Context, path string) ([]Diagnostic, error) {
	type place struct{ Line, Offset int } // from 1
	severities := map[string]Severity{"warning": SeverityWarning, "suggestion": SeverityHint}
	var found []Diagnostic
	for _, stage := range []string{"syntacticDiagnosticsSync", "semanticDiagnosticsSync", "suggestionDiagnosticsSync"} {
		var reply struct {
			Body []struct {
				Start, End             place
				Text, Category, Source string
				Code                   json.RawMessage
			}
		}
		if err := c.callTSServer(ctx, &reply, stage, map[string]string{"file": URI(path)}); err != nil {
			return nil, err
		}
		if reply.Body == nil {
			return nil, errors.New("tsserver gave no verdict on this file")
		}
		for _, d := range reply.Body {
			start := Position{d.Start.Line - 1, d.Start.Offset - 1}
			end := Position{d.End.Line - 1, d.End.Offset - 1}
			found = append(found, Diagnostic{
				Range:    Range{start, end},
				Severity: cmp.Or(severities[d.Category], SeverityError),
				Code:     d.Code,
				Source:   cmp.Or(d.Source, "typescript"),
				Message:  d.Text,
			})
		}
	}
	return found, nil
}

// noTSServer answers Vue's server, which asks the editor to pass [id, command, arguments] on to
// tsserver and waits for ever for [id, result]. A null result makes it carry on without.
func noTSServer(params json.RawMessage) json.RawMessage {
	var nested [1][1]json.RawMessage // vscode-jsonrpc wraps the array in another
	if json.Unmarshal(params, &nested) == nil {
		return Raw([1][2]any{{nested[0][0]}})
	}
	var flat [1]json.RawMessage
	_ = json.Unmarshal(params, &flat)
	return Raw([2]any{flat[0]})
}
