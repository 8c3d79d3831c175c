package main

import (
	"os"

	"github.com/spf13/cobra"

	"pinbot/internal/plugin/proxy"
)

func serveCommand() *cobra.Command {
	options := proxy.Options{Env: os.Environ(), In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	cmd := &cobra.Command{
		Use:   "serve --plugin DIR",
		Short: "Get and verify the pinned server, start it, and proxy LSP on stdio",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return proxy.Serve(cmd.Context(), options) },
	}
	pluginFlag(cmd, &options.Dir)
	return cmd
}

func pluginFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "plugin", "", "the plugin's folder `DIR`")
	_ = cmd.MarkFlagRequired("plugin") // it was defined just above
}
