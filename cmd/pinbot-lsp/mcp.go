package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plain"
	"pinbot/internal/plugin"
	"pinbot/internal/plugin/bridge"
)

const configVariable = "CCLSP_CONFIG_PATH"

func mcpCommand() *cobra.Command {
	var plugins []string
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer language servers as MCP tools on stdio",
		Long: "Offer language servers as MCP tools on stdio.\n\nThe servers are those of $" + configVariable +
			", else of ./cclsp.json, and the plugins.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runMCP(cmd.Context(), plugins) },
	}
	cmd.Flags().StringArrayVar(&plugins, "plugin", nil, "add the pinned plugin in `DIR`; may be repeated")

	var dryRun bool
	setup := &cobra.Command{
		Use:   "setup",
		Short: "Add the usual servers for this project's files to cclsp.json",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return runSetup(cmd.Context(), dryRun) },
	}
	setup.Flags().BoolVar(&dryRun, "dry-run", false, "propose the servers and write nothing")
	setup.Flags().BoolP("yes", "y", false, "accepted for scripts; setup asks nothing")
	cmd.AddCommand(setup)
	return cmd
}

// readServers returns the working folder, and the path and the servers of cclsp.json.
func readServers() (dir, path string, servers []bridge.Server, err error) {
	dir, err = os.Getwd()
	if err != nil {
		return "", "", nil, err
	}
	path = cmp.Or(os.Getenv(configVariable), "cclsp.json")
	servers, warning, err := bridge.ReadConfig(path, dir)
	if warning != "" {
		fmt.Fprintf(os.Stderr, "pinbot-lsp: %s\n", plain.Line(warning))
	}
	return dir, path, servers, err
}

func runMCP(ctx context.Context, plugins []string) error {
	dir, path, servers, err := readServers()
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case missing && (len(plugins) == 0 || os.Getenv(configVariable) != ""):
		return hint.Add(fmt.Errorf("%s does not exist", path),
			"run pinbot-lsp mcp setup, point %s at your file, or add --plugin DIR", configVariable)
	case err != nil && !missing:
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for _, folder := range plugins {
		p, err := plugin.Load(folder)
		if err != nil {
			return err
		}
		scope, warning := p.Scope(os.Environ())
		if warning != nil {
			fmt.Fprintf(os.Stderr, "pinbot-lsp: %s\n", plain.Line(warning.Error()))
		}
		servers = append(servers, bridge.PluginServer(p, scope, self, dir))
	}
	if len(servers) == 0 {
		return hint.Add(fmt.Errorf("%s lists no servers", path), "run pinbot-lsp mcp setup")
	}
	debug.SetGCPercent(25) // the bridge lives long and mostly waits, so memory counts for more than time
	return bridge.Serve(ctx, &mcp.StdioTransport{}, bridge.Options{Servers: servers, Dir: dir, Version: version})
}

func runSetup(ctx context.Context, dryRun bool) error {
	dir, path, have, err := readServers()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	proposals, err := bridge.Propose(ctx, dir, have)
	if err != nil {
		return err
	}
	for _, p := range proposals {
		state := "installed"
		if p.Install != "" {
			state = "not installed: " + p.Install
		}
		fmt.Printf("%s (%s)\n  files with %s: %d\n",
			strings.Join(p.Command, " "), state, strings.Join(p.Extensions, ", "), p.Files)
	}
	switch {
	case len(proposals) == 0 && len(have) == 0:
		return hint.Add(errors.New("found no files of a language with a usual server"),
			"run it in the project's folder, or write %s yourself", path)
	case len(proposals) == 0:
		fmt.Printf("Nothing to add to %s.\n", path)
	case !dryRun:
		if err := bridge.AddServers(path, proposals); err != nil {
			return err
		}
		fmt.Printf("Wrote %s. Give your agent the command: pinbot-lsp mcp\n", path)
	}
	return nil
}
