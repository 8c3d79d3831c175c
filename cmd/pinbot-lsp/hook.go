package main

import (
	"os"

	"github.com/spf13/cobra"

	"pinbot/internal/plugin"
)

func hookCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:    "hook --plugin DIR",
		Short:  "Give the model the plugin's instruction, if the edit on standard input is in scope",
		Hidden: true, // only the plugin's own hook calls it
		Args:   cobra.NoArgs,
		RunE:   func(*cobra.Command, []string) error { return plugin.Instruct(dir, os.Environ(), os.Stdin, os.Stdout) },
	}
	pluginFlag(cmd, &dir)
	return cmd
}
