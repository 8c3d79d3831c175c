package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plan"
	"pinbot/internal/evidence"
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
func (t Trial) servers(ctx context.Context, findings *evidence.Findings) error {
	list, err := Samples(t.Target.Probe, &plan.Plan{Root: t.Shell.Dir})
	if err != nil {
		return err
	}
	var old *session
	var both sync.WaitGroup
	if t.OldPlugin != "" {
		both.Go(func() {
			var err error
			old, err = t.session(ctx, t.OldPlugin, t.From, list)
			if err != nil { // the new release may be the fix for that, so it goes on
				findings.Add(evidence.Look, "The diagnostics were not compared, as %s failed: %v", t.From, err)
			}
		})
	}
	now, err := t.session(ctx, filepath.Join(t.Shell.Dir, t.Target.Probe.Plugin.Value), t.Version, list)
	both.Wait()
	if err != nil {
		return fmt.Errorf("%s: %w", t.Version, err)
	}

	neverReports := old == nil && now.Server.Version == "" || old != nil && !old.claims(t.From)
	switch {
	case now.claims(t.Version):
		findings.Add(evidence.Passed,
			"The new server started through the plugin's launcher and proxy on %s, and reported %s.",
			platform, t.Version)
	case neverReports:
		findings.Add(evidence.Passed, "The new server started through the plugin's launcher and proxy on %s.", platform)
		findings.Add(evidence.Unchecked, "The version: this server does not report its release.")
	default:
		return fmt.Errorf("the server of %s reports the version %.100q", t.Version, now.Server.Version)
	}
	for _, s := range list {
		report, answered := now.reports[s.Path]
		if s.Mark == Broken && len(report.Diagnostics) == 0 {
			return fmt.Errorf("%s finds nothing in %s, which is marked as broken", t.Version, s.Path)
		}
		if !answered && (now.reportsClean() || old.reportsClean()) {
			return fmt.Errorf("%s: on %s: %w", t.Version, s.Path, lsp.ErrTimeout)
		}
	}
	ran := []provenance.Session{now.Session}
	if old != nil {
		*findings = append(*findings, compare(list, old.reports, now.reports)...)
		ran = []provenance.Session{old.Session, now.Session}
	}
	findings.AddDetail("Which servers ran, from provenance.jsonl", cite(ran))
	return nil
}

// reportsClean tells a server that publishes an empty list from one that says nothing of a clean file.
func (s *session) reportsClean() bool {
	return s != nil && slices.ContainsFunc(slices.Collect(maps.Values(s.reports)), func(r lsp.Report) bool {
		return len(r.Diagnostics) == 0
	})
}

func (s *session) claims(release string) bool {
	v, _ := version.Parse(release)
	return v.In(s.Server.Version)
}

// session starts a plugin as an editor would, with a cache and a record of its own.
func (t Trial) session(ctx context.Context, dir, release string, list []Sample) (*session, error) {
	p, err := plugin.Load(dir)
	if err != nil {
		return nil, err
	}
	t.Shell.Log("starting the server of %s", release)
	data := filepath.Join(t.Dir, "data-"+release)
	env := append(slices.Clip(t.Shell.Env),
		"PINBOT_LSP="+t.Runtime,
		"CLAUDE_PLUGIN_ROOT="+p.Dir,
		"CLAUDE_PLUGIN_DATA="+data,
		"CLAUDE_PROJECT_DIR="+t.Shell.Dir,
		p.Variable("SCOPE")+"=off")
	launcher := t.Shell.Wrapper.Wrap(filepath.Join(p.Dir, "libexec", "launch"))
	reports, failure := t.open(ctx, lsp.Command{Args: launcher, Dir: t.Shell.Dir, Env: env}, list)

	// The proxy restarts a server that dies, so only the record shows a crash.
	records, err := provenance.Read(data)
	switch {
	case len(records) > 0 && len(records[0].Crashes()) > 0:
		return nil, errors.New(records[0].Crashes()[0])
	case failure != nil || err != nil:
		return nil, cmp.Or(failure, err)
	case len(records) == 0 || records[0].Server == nil || records[0].Declared.Version != release:
		return nil, hint.Add(t.Target.Probe.Plugin.Errorf("the plugin left no record of starting %s", release),
			"its pins.json must be one of this target's locks")
	}
	records[0].Results = nil
	return &session{records[0], reports}, nil
}

// open starts a server and returns its report on each sample.
func (t Trial) open(ctx context.Context, command lsp.Command, list []Sample) (map[string]lsp.Report, error) {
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
		file := filepath.Join(t.Shell.Dir, sample.Path)
		report, err := client.Diagnostics(waiting, file, sample.Text)
		cancel()
		if err == nil {
			reports[file] = report
		} else if !errors.Is(err, lsp.ErrTimeout) || !client.Responds(ctx) {
			return nil, fmt.Errorf("on %s: %w", sample.Path, err)
		}
	}
	waiting, cancel := context.WithTimeout(ctx, limit+quiet)
	defer cancel()
	err = client.Settled(waiting, quiet, reports)
	bySample := map[string]lsp.Report{}
	for _, sample := range list {
		if report, ok := reports[filepath.Join(t.Shell.Dir, sample.Path)]; ok {
			bySample[sample.Path] = report
		}
	}
	return bySample, err
}
