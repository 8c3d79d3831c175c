// Command pinbot-lsp runs a plugin's pinned language server for an editor or an agent.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plain"
)

// version is stamped in by a release build.
var version = "dev"

// errReported is a failure that the command's own output has explained.
var errReported = errors.New("already reported")

func main() { os.Exit(run()) }

// run returns the exit status: 0 done, 1 failed, 2 bad usage.
func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// Without this, writing to a client that has gone would end us before we have ended the server.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	started := false
	root := &cobra.Command{
		Use:           "pinbot-lsp",
		Short:         "Run a plugin's pinned language server",
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := cmd.ValidateRequiredFlags()
			started = err == nil
			return err
		},
	}
	root.AddCommand(
		serveCommand(),
		doctorCommand(),
		mcpCommand(),
		hookCommand(),
	)

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case !started:
		printError(hint.Add(err, "see %s --help", cmd.CommandPath()))
		return 2
	case !errors.Is(err, errReported):
		printError(err)
	}
	return 1
}

func printError(err error) {
	fmt.Fprintf(os.Stderr, "pinbot-lsp: %s\n", plain.Text(hint.Text(err)))
}
