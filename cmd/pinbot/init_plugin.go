package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pinbot/internal/adopt/scaffold"
	"pinbot/internal/base/hint"
	"pinbot/internal/bump"
	"pinbot/internal/config"
	"pinbot/internal/pins/source"
)

func (s *setup) pluginCommand() *cobra.Command {
	var spec scaffold.Plugin
	var extensions []string
	cmd := &cobra.Command{
		Use:   "plugin OWNER/NAME[@VERSION] | URL",
		Short: "Create a Claude Code plugin for a language server",
		Long: `plugin writes the marketplace, the manifest, the launcher, server.json, the pins and the target.
With --from, the launcher also downloads pinbot-lsp, so that the plugin's users install nothing else.`,
		Example: `  pinbot init plugin OWNER/NAME --ext .go
  pinbot init plugin https://HOST/1.2.3/server-linux-amd64.zip --upstream OWNER/NAME --ext .tf
  pinbot init plugin OWNER/NAME --ext .yml=yaml --ext .yaml --arg=--stdio --from OWNER/pinbot@VERSION`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.run(cmd.Context(), func(ctx context.Context) error {
				return s.plugin(ctx, &spec, args[0], extensions)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&extensions, "ext", nil, "a file extension that the server is for, as `.EXT[=LANGUAGE]`")
	flags.StringArrayVar(&spec.Server.Args, "arg", nil,
		"an `ARGUMENT` that makes the server use standard input and output")
	flags.StringVar(&s.upstream, "upstream", "",
		"where the versions of a server's URL come from, as that `KEY` in pinbot.yml")
	flags.StringVar(&spec.Name, "name", "", "the plugin's `NAME` (default: the server's repository's)")
	flags.StringVar(&spec.Owner, "owner", "", "the `NAME` of its author (default: this folder's)")
	flags.StringToStringVar(&spec.Server.Assets, "asset", nil,
		"a platform's asset, as `OS/ARCH=NAME`, where the guess is wrong")
	flags.StringVar(&spec.Server.Program, "program", "", "the server's `FILE` in an archive with several programs")
	flags.StringVar(&spec.Server.Scope, "scope", "", "a regular `EXPRESSION` for the paths that the server may see")
	flags.StringVar(&spec.Schema, "schema", "", "the `ASSET` with a JSON Schema for hover text, or none")
	return cmd
}

func (s *setup) plugin(ctx context.Context, spec *scaffold.Plugin, server string, extensions []string) (err error) {
	if len(extensions) == 0 {
		answer := s.ask(ctx, "Which file extensions is the server for, as .EXT or .EXT=LANGUAGE?", "")
		extensions = strings.Fields(answer)
	}
	spec.Languages, err = languages(extensions)
	if err != nil {
		return err
	}
	for platform := range spec.Server.Assets {
		if !regexp.MustCompile(`^[a-z]+/[a-z0-9]+$`).MatchString(platform) {
			return hint.Add(bump.Usagef("%q is not a platform", platform), "write --asset linux/amd64=NAME")
		}
	}
	spec.Release, err = s.findServer(ctx, server)
	if err != nil {
		return err
	}
	pinbot, err := s.pinbot(ctx)
	if err != nil {
		return err
	}
	if pinbot != nil {
		spec.Pinbot = pinbot.Release
	}
	folder := filepath.Base(s.job.Root)
	spec.Name = cmp.Or(spec.Name, scaffold.Kebab(cmp.Or(spec.Upstream.Name(), source.ToolIn(path.Base(server)))))
	spec.Owner = cmp.Or(spec.Owner, folder)
	spec.Marketplace = cmp.Or(scaffold.Kebab(folder), spec.Name)
	if err := s.project().Plugin(ctx, spec); err != nil {
		return err
	}

	s.ui.say(fmt.Sprintf("%s: %s %s", spec.Name, spec.Upstream, spec.Version))
	for _, platform := range slices.Sorted(maps.Keys(spec.Server.Assets)) {
		s.ui.say(fmt.Sprintf("  %-14s %s", platform, spec.Release.Name(spec.Server.Assets[platform])))
	}
	if spec.Pinbot == nil {
		s.next = append(s.next,
			"The plugin's users need pinbot-lsp on their PATH. With --from, the launcher would download it.")
	}
	s.next = append(s.next,
		fmt.Sprintf("In Claude Code: /plugin marketplace add %s, /plugin install %s@%s, /reload-plugins.",
			s.job.Root, spec.Name, spec.Marketplace))
	return nil
}

// findServer reads the argument: a repository, or the URL of one of the server's files.
func (s *setup) findServer(ctx context.Context, server string) (scaffold.Release, error) {
	repository, _, _ := strings.Cut(server, "@")
	_, isRepository := config.ParseUpstream(repository)
	holdsVersion := regexp.MustCompile(`^\w+://[^/]+/.*\d\.\d`).MatchString(repository)
	isRepositoryURL := isRepository && !holdsVersion && s.upstream == ""
	if isRepositoryURL || !strings.Contains(server, "://") {
		return s.project().Find(ctx, server)
	}
	var from config.Upstream
	if s.upstream != "" {
		var err error
		from, err = config.ReadUpstream(s.upstream)
		if err != nil {
			return scaffold.Release{}, bump.Usagef("--upstream: %w", err)
		}
	}
	return s.project().FindByURL(ctx, server, from)
}

func languages(extensions []string) (map[string]string, error) {
	languages := map[string]string{}
	for _, text := range extensions {
		m := regexp.MustCompile(`^\*?\.?(\w[\w.+-]*)(?:=(\w[\w.+#-]*))?$`).FindStringSubmatch(text)
		if m == nil {
			return nil, hint.Add(bump.Usagef("%q is not an extension", text), "write --ext .go, or --ext .rs=rust")
		}
		languages["."+m[1]] = cmp.Or(m[2], m[1])
	}
	if len(languages) == 0 {
		return nil, hint.Add(bump.Usagef("which files is the server for?"), "add --ext .go, or --ext .rs=rust")
	}
	return languages, nil
}

func (s *setup) runtimeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "runtime DIR --from OWNER/NAME[@VERSION]",
		Short:   "Make a plugin download pinbot-lsp, so that its users install nothing else",
		Example: "  pinbot init runtime plugins/circleci-yaml-lsp --from OWNER/pinbot",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.run(cmd.Context(), func(ctx context.Context) error {
				if s.from == "" {
					return hint.Add(bump.Usagef("which release has pinbot-lsp?"), "add --from OWNER/NAME")
				}
				release, err := s.project().Find(ctx, s.from)
				if err != nil {
					return err
				}
				s.ci = cmp.Or(s.ci, "none")
				return s.project().Runtime(ctx, filepath.ToSlash(args[0]), release)
			})
		},
	}
}
