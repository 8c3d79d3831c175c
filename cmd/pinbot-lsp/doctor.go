package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"pinbot/internal/plugin/doctor"
)

func doctorCommand() *cobra.Command {
	var options doctor.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor --plugin DIR [FILE]",
		Short: "Say whether this plugin is really analysing your files, and if not, why",
		Long: "Say whether this plugin is really analysing your files, and if not, why.\n" +
			"Run it in your project. Given a file, it also prints that file's diagnostics.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cwd, err := os.Getwd()
			if err != nil {
				return err
			}
			options.Env, options.Project = os.Environ(), cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), cwd)
			options.Self, _ = os.Executable() // without it, the launcher says what it lacks
			options.File = cmp.Or(args...)
			report, err := doctor.Examine(cmd.Context(), options)
			if err != nil {
				return err
			}
			if asJSON {
				out := json.NewEncoder(os.Stdout)
				out.SetIndent("", "  ")
				err = out.Encode(report)
			} else {
				_, err = fmt.Print(report)
			}
			if err == nil && report.Verdict != doctor.OK {
				return errReported
			}
			return err
		},
	}
	pluginFlag(cmd, &options.Dir)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	cmd.Flags().DurationVar(&options.Wait, "timeout", 20*time.Second, "how long the server may take to start, and to analyse the file")
	return cmd
}
