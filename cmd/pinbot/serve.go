package main

import (
	"github.com/spf13/cobra"

	"pinbot/internal/plugin/proxy"
)

// serveCommand lets a plugin's launcher run pinbot as pinbot-lsp, so that the probe needs no second program.
func (a *app) serveCommand() *cobra.Command {
	options := proxy.Options{Env: a.env, In: a.stdin, Out: a.ui.stdout, Err: a.ui.stderr}
	cmd := &cobra.Command{
		Use:    "serve --plugin DIR",
		Hidden: true,
		RunE:   func(cmd *cobra.Command, _ []string) error { return proxy.Serve(cmd.Context(), options) },
	}
	cmd.Flags().StringVar(&options.Dir, "plugin", "", "the plugin's folder")
	return cmd
}
