package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"pinbot/internal/bump"
)

func (a *app) commands() *cobra.Command {
	root := &cobra.Command{
		Use:   "pinbot",
		Short: "Keep pinned release binaries current",
		Long: `pinbot keeps pinned release binaries current, and proposes each bump as a pull request.
It reads pinbot.yml at the top of the repository.

Environment: GITHUB_TOKEN or GH_TOKEN; GITHUB_API_URL for GitHub Enterprise or Gitea,
and then GITHUB_COM_TOKEN for upstreams on github.com; NO_COLOR.
Exit status: 0 done or nothing to do, 1 a target failed, 2 bad usage or configuration.`,
		Example: `  pinbot demo      # watch the whole job in a sandbox
  pinbot init      # find this repository's pins
  pinbot check     # see where they stand`,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(a.ui.stdout)
	root.SetErr(a.ui.stderr)
	root.AddCommand(
		a.checkCommand(),
		a.updateCommand(),
		a.runCommand(),
		a.proveCommand(),
		a.verifyCommand(),
		a.initCommand(),
		a.demoCommand(),
		a.serveCommand(),
	)
	return root
}

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [target...]",
		Short: "Say where each pin stands",
		Example: `  pinbot check
  pinbot check --json tool
  pinbot check --exit-code; test $? = 100 && echo "an update is ready"`,
	}
	exitCode := cmd.Flags().Bool("exit-code", false, "exit with 100 when an update is ready")
	a.targetCommand(cmd, func(job *bump.Job, ctx context.Context) (bump.Report, error) {
		report, err := job.Check(ctx)
		isReady := func(r bump.Result) bool { return r.Status == bump.Ready }
		if *exitCode && slices.ContainsFunc(report.Results, isReady) {
			a.status = exitReady
		}
		return report, err
	})
	return cmd
}

func (a *app) updateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "update [target...]",
		Short: "Rewrite the pins in the working tree",
		Example: `  pinbot update --dry-run        # print the diff
  pinbot update --to 1.4.2 tool  # pick a release, even an older one
  pinbot update --repin tool     # accept bytes that upstream changed`,
	}
	job := a.targetCommand(cmd, (*bump.Job).Update)
	changeFlags(cmd, job, "print the diff and write nothing")
	unconfinedFlag(cmd, job)
	return cmd
}

var branchName = regexp.MustCompile(`^\w[\w./+-]*$`)

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [target...]",
		Short: "Update, probe and test on a copy of the base branch, and open pull requests",
		Long: `run does the whole job on a temporary work tree of origin's default branch.
It leaves your checkout alone, and never merges.
With a token it leaves the probe out; to have both, split it over three jobs.`,
		Example: `  pinbot run
  pinbot run --dry-run              # print the diff and the pull request

  pinbot run --prepare /tmp/pinbot  # job 1, with the token
  pinbot prove /tmp/pinbot          # job 2, without it
  pinbot run --proven /tmp/pinbot   # job 3, with the token`,
	}
	job := a.targetCommand(cmd, func(job *bump.Job, ctx context.Context) (bump.Report, error) {
		report, err := job.Run(ctx)
		summary := a.variable("GITHUB_STEP_SUMMARY")
		if err == nil && summary != "" && job.Prepare == "" {
			if err := a.ui.writeSummary(summary, report); err != nil {
				report.Notes = append(report.Notes, "warning: the job's summary was not written: "+err.Error())
			}
		}
		return report, err
	})
	cmd.Flags().StringVar(&job.Base, "base", "", "propose to this `BRANCH`, by its own pinbot.yml")
	changeFlags(cmd, job, "print the diff and the pull request, and push nothing")
	unconfinedFlag(cmd, job)
	cmd.Flags().StringVar(&job.Prepare, "prepare", "", "save the changes in `DIR` for prove, and push nothing")
	cmd.Flags().StringVar(&job.Proven, "proven", "", "take the verdicts from `DIR`, and run no command")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if job.Prepare != "" && (job.Proven != "" || job.DryRun) {
			return bump.Usagef("--prepare goes with neither --proven nor --dry-run")
		}
		if cmd.Flags().Changed("base") && !branchName.MatchString(job.Base) {
			return bump.Usagef("--base %q is not a branch's name", job.Base)
		}
		// An unset variable must not turn one job of the pipeline into the whole run.
		for _, name := range []string{"prepare", "proven"} {
			if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
				return bump.Usagef("--%s needs a folder", name)
			}
		}
		return nil
	}
	return cmd
}

func (a *app) proveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prove DIR",
		Short: "Generate, probe and test what run --prepare saved, without a token",
		Long: "prove writes DIR/proofs.json. " +
			"A failed probe or test is a verdict: it is `run --proven` that fails on it.",
		Example: "  pinbot prove /tmp/pinbot",
		Args:    cobra.ExactArgs(1),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var job bump.Job
		if err := a.connect(&job); err != nil {
			return err
		}
		report, err := job.Prove(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return a.ui.report(report, *asJSON)
	}
	return cmd
}

func (a *app) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "verify [target...]",
		Short:   "Download the pinned release and derive every pin and generated file again",
		Example: "  pinbot verify\n  pinbot verify --json tool",
	}
	unconfinedFlag(cmd, a.targetCommand(cmd, (*bump.Job).Verify))
	return cmd
}

// targetCommand makes cmd run one of the job's commands on the targets named. It returns the job for more flags.
func (a *app) targetCommand(cmd *cobra.Command, do func(*bump.Job, context.Context) (bump.Report, error)) *bump.Job {
	job := &bump.Job{}
	asJSON := jsonFlag(cmd)
	cmd.Flags().Func("shard", "take every Nth target, as runner `I/N`; I counts from 0", func(s string) error {
		_, err := fmt.Sscanf(s+"\n", "%d/%d\n", &job.Shard, &job.Shards)
		if err != nil || job.Shards < 1 || job.Shard < 0 || job.Shard > job.Shards {
			return errors.New("write it as 0/4")
		}
		job.Shard %= job.Shards // so that runners numbered from 1 cover every target too
		return nil
	})
	cmd.ValidArgsFunction = func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		root, _ := findRoot()
		return bump.Names(root), cobra.ShellCompDirectiveNoFileComp
	}
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		job.Names = names
		if err := a.connect(job); err != nil {
			return err
		}
		report, err := do(job, cmd.Context())
		if err != nil {
			return err
		}
		failure := exitStatus(report.Err)
		for _, r := range report.Results {
			failure = max(failure, exitStatus(r.Err))
		}
		// If --prepare failed, CI would skip the next jobs for all targets. `run --proven` reports the same failure.
		if job.Prepare == "" {
			a.status = cmp.Or(failure, a.status)
		}
		return a.ui.report(report, *asJSON)
	}
	return job
}

func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print the result as JSON")
}

func unconfinedFlag(cmd *cobra.Command, job *bump.Job) {
	cmd.Flags().BoolVar(&job.Unconfined, "unconfined", false, "run your commands where they could read the token")
}

func changeFlags(cmd *cobra.Command, job *bump.Job, dryRun string) {
	cmd.Flags().BoolVar(&job.DryRun, "dry-run", false, dryRun)
	cmd.Flags().StringVar(&job.To, "to", "", "move to this `VERSION`, even an older one")
	cmd.Flags().BoolVar(&job.Repin, "repin", false, "accept bytes that changed since they were pinned")
}
