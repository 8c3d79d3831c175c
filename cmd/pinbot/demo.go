package main

import (
	"os"

	"github.com/spf13/cobra"

	"pinbot/internal/bump"
	"pinbot/internal/demo"
)

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "Watch the whole job in a sandbox, with no token and no network",
		Example: "  pinbot demo",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			a.ui.say("This is a sandbox: pinbot's real code, a mock of GitHub on this machine, " +
				"and a made-up language server.")
			outcome, err := demo.Run(cmd.Context(), demo.Stage{
				Self: self, Path: a.env.Get("PATH"),
				Scene: a.ui.heading,
				Show:  func(report bump.Report) error { return a.ui.report(report, false) },
			})
			if err != nil {
				return err
			}
			a.ui.heading("The diff")
			a.ui.diff(outcome.Diff)
			a.ui.heading("The pull request")
			a.ui.pullRequest(outcome.Title, outcome.Body)
			a.ui.say("\nThe sandbox is gone, and nothing was merged. For your own repository: `pinbot init`.")
			return nil
		},
	}
	cmd.AddCommand(&cobra.Command{
		Use:    "server VERSION",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE:   func(_ *cobra.Command, args []string) error { return demo.Serve(args[0], a.stdin, a.ui.stdout) },
	})
	return cmd
}
