package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"pinbot/internal/plugin/doctor"
)

func doctorCommand() *cobra.Command {
	var options doctor.Options
	var name string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor [PLUGIN] [FILE]",
		Short: "Say whether a plugin is really analysing your files, and if not, why",
		Long: "Say whether a plugin is really analysing your files, and if not, why.\n" +
			"Run it in your project. Without a plugin's name, it examines each enabled plugin that has a server.\n" +
			"Given a file, it also prints that file's diagnostics.",
		Args: cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			cwd, err := os.Getwd()
			if err != nil {
				return err
			}
			options.Env = os.Environ()
			options.Project = cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), cwd)
			startsWithPlugin := len(args) == 2 || len(args) == 1 && !isFile(args[0])
			if name == "" && startsWithPlugin {
				name, args = args[0], args[1:]
			}
			if len(args) > 1 {
				return fmt.Errorf("doctor takes one file, and got %q", args)
			}
			options.File = cmp.Or(args...)
			return examine(cmd.Context(), name, options, asJSON)
		},
	}
	cmd.Flags().StringVar(&name, "plugin", "", "the plugin's name, or its folder `DIR`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each report as JSON")
	cmd.Flags().DurationVar(&options.Wait, "timeout", 20*time.Second,
		"how long the server may take to start, and to analyse the file")
	return cmd
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// examine prints a report on each plugin that name means.
func examine(ctx context.Context, name string, options doctor.Options, asJSON bool) error {
	dirs, err := doctor.Find(name, options.Env, options.Project)
	if err != nil {
		return err
	}
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	var outcome error
	for i, dir := range dirs {
		options.Dir = dir
		report, err := doctor.Examine(ctx, options)
		if err != nil {
			return err
		}
		switch {
		case asJSON:
			err = out.Encode(report)
		case i > 0:
			_, err = fmt.Print("\n", report)
		default:
			_, err = fmt.Print(report)
		}
		if err != nil {
			return err
		}
		if report.Verdict != doctor.OK {
			outcome = errReported
		}
	}
	return outcome
}
