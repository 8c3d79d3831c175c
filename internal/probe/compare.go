package probe

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"pinbot/internal/lsp"
	"pinbot/internal/plain"
)

// A change in time is large if it is both this many times, and more than a busy machine's noise.
const (
	largeFactor = 3
	largeTime   = 100 * time.Millisecond
)

// compare reports how the diagnostics differ as sets, since servers publish them in any order.
func compare(report *Report, list []sample, before, after []lsp.Report) {
	var lines, times []string
	for i, s := range list {
		old, now := severities(before[i]), severities(after[i])
		var kinds, changes []string
		for _, key := range slices.Sorted(maps.Keys(old)) {
			if severity, stays := now[key]; !stays {
				kinds, changes = append(kinds, "vanished"), append(changes, fmt.Sprintf("- %s (%s)", key, old[key]))
			} else if severity != old[key] {
				kinds, changes = append(kinds, "changed severity"), append(changes, fmt.Sprintf("! %s (%s, was %s)", key, severity, old[key]))
			}
		}
		for _, key := range slices.Sorted(maps.Keys(now)) {
			if _, was := old[key]; !was {
				kinds, changes = append(kinds, "appeared"), append(changes, fmt.Sprintf("+ %s (%s)", key, now[key]))
			}
		}
		if len(changes) > 0 {
			add(&lines, "%s: %d before, %d now", s.path, len(old), len(now))
			lines = append(lines, changes...)
			add(&report.Attention, "Diagnostics in %s: %s.", path.Base(s.path), tally(kinds, "appeared", "vanished", "changed severity"))
		}

		a, b := before[i].Took.Round(time.Millisecond), after[i].Took.Round(time.Millisecond)
		if max(a, b) >= largeFactor*min(a, b) && (a-b).Abs() >= largeTime {
			add(&times, "%s: %s before, %s now", s.path, a, b)
			if b > a {
				add(&report.Attention, "Slower on %s: %s, from %s.", path.Base(s.path), b, a)
			}
		}
	}
	switch {
	case len(list) == 0:
		add(&report.Unchecked, "The diagnostics: the probe has no samples.")
	case len(lines) == 0:
		add(&report.Checked, "The old and the new server give the same diagnostics on %s.", count(len(list), "sample"))
	default:
		add(&report.Checked, "The old and the new server were compared on %s.", count(len(list), "sample"))
	}
	report.detail("Diagnostics that vanished (-), appeared (+) or changed severity (!)", lines)
	report.detail("Large changes in time, from one run each", times)
}

// Provenance cites the record of each server that ran.
func (p Proof) Provenance() (r Report) {
	var lines []string
	for _, s := range p.Servers {
		add(&lines, "%s %s, from the plugin %s %s", s.Declared.Upstream, s.Declared.Version, s.Declared.Plugin, s.Declared.PluginVersion)
		if s.Server != nil {
			add(&lines, "  reports itself as  %s %s", s.Server.Name, s.Server.Version)
		}
		add(&lines, "  pinned asset       %s %s", s.Declared.SHA256, s.Declared.Asset)
		add(&lines, "  program that ran   %s", s.Program.SHA256)
		add(&lines, "  configuration      %s", s.Config.SHA256)
		add(&lines, "  diagnostics on     %t", s.Declared.Diagnostics)
		for _, w := range s.Warnings {
			add(&lines, "  %s warning: %s", w.Kind, w.Message)
		}
	}
	r.detail("Which servers ran, from provenance.jsonl", lines)
	return r
}

func severities(r lsp.Report) map[string]string {
	set := map[string]string{}
	for _, d := range r.Diagnostics {
		set[fmt.Sprintf("%4d:%-3d %s", d.Range.Start.Line+1, d.Range.Start.Character+1, plain.Line(d.Message))] = d.Severity.String()
	}
	return set
}
