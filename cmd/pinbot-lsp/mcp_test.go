package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"pinbot/internal/base/testenv"
	"pinbot/internal/plugin/plugintest"
)

func TestMCP(t *testing.T) {
	testenv.Program(t, "git")
	f := plugintest.New(t)
	program := build(t, f, "mcp")
	command, expect := program.command, program.expect
	// ask makes one call in a session of its own, which must end well.
	ask := func(tool string, arguments map[string]any, want string, args ...string) {
		t.Helper()
		client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
		session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: command(args...)}, nil)
		if err != nil {
			t.Fatal(err)
		}
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, want) {
			t.Errorf("%s %v: want %q, got:\n%s", tool, arguments, want, text)
		}
		if err := session.Close(); err != nil {
			t.Error(err)
		}
	}

	expect(1, "cclsp.json does not exist")
	expect(1, "found no files", "setup")
	expect(1, "is not a plugin", "--plugin", f.Home)

	config := map[string]any{"file_path": f.Write(".circleci/config.yml", "é: bad")}
	ask("get_diagnostics", config, "config.yml:1:4: error: not good", "--plugin", f.Dir)
	ask("get_diagnostics", map[string]any{"file_path": f.Write("other.yml", "bad")}, "outside the scope",
		"--plugin", f.Dir)
	f.Write(".circleci/config.yml", "CRASH")
	ask("get_diagnostics", config, "not analysed", "--plugin", f.Dir)
	f.Pin("2.0.0", "server", f.StandIn())
	f.Replace("pins.json", `"size": `, `"size": 1`)
	ask("get_diagnostics", config, "wrong size", "--plugin", f.Dir)

	f.Write("main.zig", "")
	f.Write("main.lua", "")
	expect(0, "lua-language-server", "setup", "--dry-run")
	expect(1, "cclsp.json does not exist")
	expect(0, "Wrote cclsp.json", "setup")
	expect(0, "Nothing to add", "setup")
	ask("restart_server", nil, "lua-language-server is not running")

	elsewhere := filepath.Join(f.Home, "servers.json")
	f.Env = append(f.Env, configVariable+"="+elsewhere)
	expect(1, "servers.json does not exist", "--plugin", f.Dir)
	os.WriteFile(elsewhere, []byte(`{"servers": [{"extensions": ["zig"], "command": ["zls"], "colour": 1}]}`), 0o644)
	expect(0, `"colour" is ignored`)
	ask("restart_server", nil, "zls is not running")
}
