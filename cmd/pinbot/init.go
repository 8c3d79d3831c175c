package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"pinbot/internal/adopt"
	"pinbot/internal/base/git"
	"pinbot/internal/base/hint"
	"pinbot/internal/base/plain"
	"pinbot/internal/base/plan"
	"pinbot/internal/bump"
	"pinbot/internal/evidence"
)

// setup is one run of init or of init plugin.
type setup struct {
	*app
	yes, dryRun bool
	ci, from    string
	upstream    string // of a plugin's server

	job       bump.Job
	files     *plan.Plan
	downloads adopt.Downloads
	answers   *bufio.Reader // nil if nobody is there to ask
	askedFrom bool
	next      []string // what is left for the user to do
}

func (a *app) initCommand() *cobra.Command {
	s := &setup{app: a}
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Find this repository's pins, and write pinbot.yml and the schedule",
		Long: `init looks in the tracked files for the URLs of downloads, and for their versions, hashes and sizes.
It changes none of those files. Run again, it adds only what is new.`,
		Example: `  pinbot init
  pinbot init --dry-run
  pinbot init --yes --schedule actions --from OWNER/pinbot@VERSION`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.run(cmd.Context(), s.adopt) },
	}
	flags := cmd.PersistentFlags()
	flags.BoolVarP(&s.yes, "yes", "y", false, "ask nothing")
	flags.BoolVar(&s.dryRun, "dry-run", false, "print the diff and write nothing")
	flags.StringVar(&s.ci, "schedule", "",
		"write the schedule for `CI`: circleci, actions or none (default: the one in use)")
	flags.StringVar(&s.from, "from", "",
		"where a schedule gets pinbot: its git `URL`, or a release as OWNER/NAME@VERSION")
	cmd.AddCommand(s.pluginCommand(), s.runtimeCommand())
	return cmd
}

// run plans the files, and writes them once the user agrees.
func (s *setup) run(ctx context.Context, planFiles func(context.Context) error) error {
	if err := cmp.Or(checkCI(s.ci), s.connect(&s.job)); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "pinbot-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s.files = &plan.Plan{Root: s.job.Root}
	s.downloads = adopt.Downloads{Hosts: s.job.Hosts, Roots: s.job.Roots, Dir: dir, Progress: s.job.Progress}
	in, isFile := s.stdin.(*os.File)
	isPerson := isFile && term.IsTerminal(int(in.Fd())) && s.env.Get("CI") == ""
	if isPerson && !s.yes {
		s.answers = bufio.NewReader(in)
	}

	if err := planFiles(ctx); err != nil {
		return err
	}
	if err := s.schedule(ctx); err != nil {
		return err
	}
	if len(s.files.Changes) > 0 {
		if agreed, err := s.confirm(ctx); !agreed {
			return err
		}
		if err := s.files.Apply(); err != nil {
			return err
		}
		s.ui.say("wrote " + strings.Join(s.files.Paths(), ", "))
	}
	for _, step := range s.next {
		s.ui.say("next: " + step)
	}
	return nil
}

func (s *setup) confirm(ctx context.Context) (bool, error) {
	if s.yes && !s.dryRun {
		return true, nil
	}
	s.ui.say("\n" + s.files.Diff())
	if s.dryRun {
		return false, nil
	}
	if s.answers == nil {
		return false, hint.Add(bump.Usagef("nothing was written, as there is no terminal to ask at"), "add --yes")
	}
	answer := s.ask(ctx, "Write these files? (y/n)", "y")
	return strings.HasPrefix(strings.ToLower(answer), "y"), nil
}

// ask returns the user's answer, or usual for an empty one. The end of input or an interrupt gives "".
func (s *setup) ask(ctx context.Context, question, usual string) string {
	if s.answers == nil {
		return usual
	}
	fmt.Fprintf(s.ui.stderr, "%s [%s] ", s.ui.clean(question), cmp.Or(usual, "none"))
	answer := make(chan string, 1)
	go func() {
		if line, err := s.answers.ReadString('\n'); err == nil {
			answer <- cmp.Or(strings.TrimSpace(line), usual)
		}
		close(answer)
	}()
	select {
	case text := <-answer:
		return text
	case <-ctx.Done():
		s.answers = nil
		return ""
	}
}

func (s *setup) adopt(ctx context.Context) error {
	tracked, err := git.Open(s.job.Root, s.job.Env).Tracked(ctx)
	if err != nil {
		return hint.Add(bump.Usagef("%w", err), "init reads the files that git tracks; run it in a repository")
	}
	search := adopt.Search{Files: s.files, Tracked: tracked, Downloads: s.downloads}
	report, err := search.Run(ctx)
	if err != nil {
		return err
	}
	for _, found := range report.Found {
		s.show(found)
	}
	for _, left := range report.Left {
		s.ui.say(plain.Line(left.String()))
	}
	kept := report.Known
	for _, found := range report.Found {
		if !found.Joins || kept == 0 {
			kept++
		}
	}
	if len(report.Found) == 0 {
		s.ui.say(fmt.Sprintf("found no new pin in %s", counted(len(tracked), "tracked file", "tracked files")))
	}
	if all := kept + len(report.Left); all > 0 {
		s.ui.say(fmt.Sprintf("keeps %d of %s", kept, counted(all, "download", "downloads")))
	}
	if report.Failed {
		s.status = exitFailed
	}
	return nil
}

func (s *setup) show(found adopt.Found) {
	t := found.Target
	title := fmt.Sprintf("%s: %s %s, %s", t.Name, t.Upstream, found.Version, counted(len(t.Assets), "asset", "assets"))
	if !found.Hashed {
		title += "; no hash protects it"
	}
	s.ui.say(plain.Line(title))
	for _, file := range slices.Sorted(maps.Keys(found.Places)) {
		p := found.Places[file]
		counts := []string{
			counted(p.Versions, "version", "versions"),
			counted(p.Hashes, "hash", "hashes"),
			counted(p.Sizes, "size", "sizes"),
		}
		counts = slices.DeleteFunc(counts, func(count string) bool { return count[0] == '0' })
		s.ui.say("  " + plain.Line(file) + ": " + strings.Join(counts, ", "))
	}
	if name := t.Signer.Identity.Name; name != "" {
		s.ui.say("  signed by " + plain.Line(cmp.Or(t.Signer.Identity.Repository, name)))
	}
	if found.SignerErr != nil {
		s.ui.say("  its signer is not recorded: " + plain.Line(found.SignerErr.Error()))
	}
	if len(found.Unhashed) > 0 {
		s.ui.say("  no hash protects " + plain.Line(evidence.Few(found.Unhashed)))
	}
	if len(found.Looks) > 0 {
		s.ui.say("  a bump will ask for a look at " + plain.Line(evidence.Few(found.Looks)))
	}
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
