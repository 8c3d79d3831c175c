package bridge

import (
	"context"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plain"
)

// The tools' arguments. The SDK makes each tool's schema from these, and checks calls against it.
type (
	fileArgs struct {
		FilePath string `json:"file_path" jsonschema:"absolute, or relative to the project"`
	}
	positionArgs struct {
		fileArgs
		Line      int `json:"line" jsonschema:"counted from 1"`
		Character int `json:"character" jsonschema:"counted from 1, in UTF-16 code units"`
	}
	symbolArgs struct {
		fileArgs
		Name string `json:"symbol_name" jsonschema:"such as run, or Server.run for a member"`
		Kind string `json:"symbol_kind,omitempty" jsonschema:"such as function, method, class, struct, variable or field"`
	}
	referenceArgs struct {
		symbolArgs
		IncludeDeclaration *bool `json:"include_declaration,omitempty" jsonschema:"true unless set"`
	}
	renameArgs struct {
		NewName string `json:"new_name"`
		DryRun  bool   `json:"dry_run,omitempty" jsonschema:"show the diff and change nothing"`
	}
	renameSymbolArgs struct {
		symbolArgs
		renameArgs
	}
	renameAtArgs struct {
		positionArgs
		renameArgs
	}
	queryArgs struct {
		Query string `json:"query" jsonschema:"a name, or part of one"`
	}
	restartArgs struct {
		Extensions []string `json:"extensions,omitempty" jsonschema:"such as ts or go; without any, all that are running"`
	}
)

func (b *bridge) addTools(s *mcp.Server) {
	reads, writes := &mcp.ToolAnnotations{ReadOnlyHint: true}, &mcp.ToolAnnotations{}
	add(s, "find_definition", b.findDefinition, reads, "Where a symbol that a file declares or uses is defined.")
	add(s, "find_references", b.findReferences, reads,
		"Every use, in the whole workspace, of a symbol that a file declares or uses.")
	add(s, "find_implementation", b.findImplementation, reads,
		"What implements the interface or abstract method at a position.")
	add(s, "find_workspace_symbols", b.findWorkspaceSymbols, reads,
		"Search the declarations of the whole workspace by name.")
	add(s, "get_diagnostics", b.getDiagnostics, reads,
		"The errors, warnings and hints in a file or a folder, as it is on disk now.")
	add(s, "get_hover", b.getHover, reads, "The type and documentation of what is at a position.")
	add(s, "prepare_call_hierarchy", b.prepareCallHierarchy, reads,
		"The function or method at a position, as the call tools see it.")
	add(s, "get_incoming_calls", b.getIncomingCalls, reads, "The callers of the function at a position.")
	add(s, "get_outgoing_calls", b.getOutgoingCalls, reads, "What the function at a position calls.")
	add(s, "rename_symbol", b.renameSymbol, writes,
		"Rename a symbol that a file declares, in every file that uses it. "+
			"If several have the name, it lists them and changes nothing.")
	add(s, "rename_symbol_strict", b.renameAt, writes, "Rename the symbol at a position, in every file that uses it.")
	add(s, "restart_server", b.restartServers, &mcp.ToolAnnotations{DestructiveHint: new(false)},
		"Restart language servers, such as one that hangs. Changes on disk need no restart.")
}

// add offers f as a tool. An answer that comes with an error is the part that did work.
func add[In any](
	s *mcp.Server, name string, f func(context.Context, In) (string, error), hints *mcp.ToolAnnotations,
	description string,
) {
	handle := func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		text, err := f(ctx, in)
		if err != nil {
			text = strings.TrimSpace(hint.Text(err) + "\n\n" + text)
		}
		content := []mcp.Content{&mcp.TextContent{Text: plain.Text(text)}}
		return &mcp.CallToolResult{IsError: err != nil, Content: content}, nil, nil
	}
	mcp.AddTool(s, &mcp.Tool{Name: name, Description: description, Annotations: hints}, handle)
}

// list spells an answer of one line for each result.
func list(noun, subject string, lines []string) string {
	switch len(lines) {
	case 0:
		return fmt.Sprintf("No %ss %s.", noun, subject)
	case 1:
		return fmt.Sprintf("1 %s %s:\n%s", noun, subject, lines[0])
	}
	return fmt.Sprintf("%d %ss %s:\n%s", len(lines), noun, subject, strings.Join(lines, "\n"))
}

// distinct drops the lines that repeat an earlier one.
func distinct(lines []string) (kept []string) {
	seen := map[string]bool{}
	for _, line := range lines {
		if !seen[line] {
			seen[line] = true
			kept = append(kept, line)
		}
	}
	return kept
}
