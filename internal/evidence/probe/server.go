package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"pinbot/internal/plugin"
	"pinbot/internal/plugin/launch"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/provenance"
	"pinbot/internal/upstream/version"
)

const (
	platform    = launch.Platform
	startLimit  = time.Minute // the launcher downloads the server first
	sampleLimit = 30 * time.Second
	quiet       = 1500 * time.Millisecond // after which no further stage of diagnostics is expected
)

// session is what one release's server did with the samples.
type session struct {
	provenance.Session
	reports map[string]lsp.Report // by path; none for a sample on which the server said nothing
}

// servers runs the old and the new server on the same samples.
func (t Trial) servers(ctx context.Context, proof *Proof) error {
	list, err := samples(t.Target.Probe, t.Shell.Dir)
	if err != nil {
		return err
	}
	var old *session
	var both sync.WaitGroup
	if t.OldPlugin != "" {
		both.Go(func() {
			var err error
			if old, err = t.session(ctx, t.OldPlugin, t.From, list); err != nil { // which may be why it is replaced
				add(&proof.Attention, "The diagnostics were not compared, as %s failed: %v", t.From, err)
			}
		})
	}
	now, err := t.session(ctx, filepath.Join(t.Shell.Dir, t.Target.Probe.Plugin.Value), t.Version, list)
	if both.Wait(); err != nil {
		return fmt.Errorf("%s: %w", t.Version, err)
	}

	switch {
	case now.claims(t.Version):
		add(&proof.Checked, "The new server started through the plugin's launcher and proxy on %s, and reported %s.", platform, t.Version)
	case now.Server.Version == "" && old == nil || old != nil && !old.claims(t.From):
		add(&proof.Unchecked, "The version: this server does not report its release. It started through the plugin on %s.", platform)
	default:
		return fmt.Errorf("the server of %s reports the version %.100q", t.Version, now.Server.Version)
	}
	for _, s := range list {
		report, answered := now.reports[s.file]
		if s.mark == broken && len(report.Diagnostics) == 0 {
			return fmt.Errorf("%s finds nothing in %s, which is marked as broken", t.Version, s.path)
		} else if !answered && (now.reportsClean() || old.reportsClean()) {
			return fmt.Errorf("%s: on %s: %w", t.Version, s.path, lsp.ErrTimeout)
		}
	}
	if old != nil {
		compare(&proof.Report, list, old.reports, now.reports)
		proof.Servers = append(proof.Servers, old.Session)
	}
	proof.Servers = append(proof.Servers, now.Session)
	return nil
}

// reportsClean tells a server that publishes an empty list from one that says nothing of a clean file.
func (s *session) reportsClean() bool {
	return s != nil && slices.ContainsFunc(slices.Collect(maps.Values(s.reports)), func(r lsp.Report) bool { return len(r.Diagnostics) == 0 })
}

func (s *session) claims(release string) bool {
	v, _ := version.Parse(release)
	return v.In(s.Server.Version)
}

// session starts a plugin as an editor would, with a cache and a record of its own.
func (t Trial) session(ctx context.Context, dir, release string, list []sample) (*session, error) {
	p, err := plugin.Load(dir)
	if err != nil {
		return nil, err
	}
	t.Shell.Log("starting the server of %s", release)
	data := filepath.Join(t.Dir, "data-"+release)
	// The user's own variables could put another server in its place.
	env := slices.DeleteFunc(slices.Clone(t.Shell.Env), func(entry string) bool { return strings.HasPrefix(entry, p.Variable("")) })
	env = append(env, "PINBOT_LSP="+t.Runtime, "CLAUDE_PLUGIN_ROOT="+p.Dir, "CLAUDE_PLUGIN_DATA="+data,
		"CLAUDE_PROJECT_DIR="+t.Shell.Dir, p.Variable("SCOPE")+"=off")
	reports, failure := t.open(ctx, lsp.Command{Args: []string{filepath.Join(p.Dir, "libexec", "launch")}, Dir: t.Shell.Dir, Env: env}, list)

	// The proxy restarts a server that dies, so only the record shows a crash.
	records, err := provenance.Read(data)
	switch {
	case len(records) > 0 && len(records[0].Crashes()) > 0:
		return nil, errors.New(records[0].Crashes()[0])
	case failure != nil || err != nil:
		return nil, cmp.Or(failure, err)
	case len(records) == 0 || records[0].Server == nil || records[0].Declared.Version != release:
		return nil, t.Target.Probe.Plugin.Errorf("the plugin left no record of starting %s\nhint: its pins.json must be one of this target's locks", release)
	}
	records[0].Results = nil
	return &session{records[0], reports}, nil
}

// open starts a server and returns its report on each sample.
func (t Trial) open(ctx context.Context, command lsp.Command, list []sample) (map[string]lsp.Report, error) {
	starting, cancel := context.WithTimeout(ctx, min(t.Target.Timeout, startLimit))
	defer cancel()
	client, err := lsp.Start(starting, command)
	if err != nil {
		return nil, fmt.Errorf("starting: %w", err)
	}
	defer client.Close()
	limit := min(t.Target.Timeout, sampleLimit)
	reports := map[string]lsp.Report{}
	for _, sample := range list {
		waiting, cancel := context.WithTimeout(ctx, limit)
		report, err := client.Diagnostics(waiting, sample.file, sample.text)
		if cancel(); err == nil {
			reports[sample.file] = report
		} else if !errors.Is(err, lsp.ErrTimeout) || !client.Responds(ctx) {
			return nil, fmt.Errorf("on %s: %w", sample.path, err)
		}
	}
	waiting, cancel := context.WithTimeout(ctx, limit+quiet)
	defer cancel()
	return reports, client.Settled(waiting, quiet, reports)
}
