package probe

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"time"

	"pinbot/internal/base/plain"
	"pinbot/internal/plugin/lsp"
)

// A change in time is large if it is both this many times, and more than a busy machine's noise.
const (
	largeFactor = 3
	largeTime   = 100 * time.Millisecond
)

// finding is a diagnostic without its severity.
type finding struct {
	line, column int
	message      string
}

// difference is a finding whose severity changed; "" means that it was not there.
type difference struct {
	finding
	old, now string
}

// compare reports how the diagnostics differ as sets, since servers publish them in any order.
func compare(report *Report, list []sample, old, now map[string]lsp.Report) {
	var lines, times []string
	for _, s := range list {
		before, after := old[s.file], now[s.file]
		if changes := differences(before, after); len(changes) > 0 {
			add(&lines, "%s: %d before, %d now", s.path, len(before.Diagnostics), len(after.Diagnostics))
			var kinds []string
			for _, d := range changes {
				sign, kind, severity := "!", "changed severity", d.now+", was "+d.old
				if d.now == "" {
					sign, kind, severity = "-", "vanished", d.old
				} else if d.old == "" {
					sign, kind, severity = "+", "appeared", d.now
				}
				kinds = append(kinds, kind)
				add(&lines, "%s %d:%d %s (%s)", sign, d.line, d.column, d.message, severity)
			}
			add(&report.Attention, "Diagnostics in %s: %s. The first: %.100s", path.Base(s.path),
				tally(kinds, "appeared", "vanished", "changed severity"), changes[0].message)
		}

		a, b := before.Took.Round(time.Millisecond), after.Took.Round(time.Millisecond)
		if before.Took > 0 && after.Took > 0 && max(a, b) >= largeFactor*min(a, b) && (a-b).Abs() >= largeTime {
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

func differences(before, after lsp.Report) []difference {
	set := map[finding]difference{}
	for i, d := range slices.Concat(before.Diagnostics, after.Diagnostics) {
		key := finding{d.Range.Start.Line + 1, d.Range.Start.Character + 1, plain.Line(d.Message)}
		entry := set[key]
		if entry.finding = key; i < len(before.Diagnostics) {
			entry.old = d.Severity.String()
		} else {
			entry.now = d.Severity.String()
		}
		set[key] = entry
	}
	maps.DeleteFunc(set, func(_ finding, d difference) bool { return d.old == d.now })
	return slices.SortedFunc(maps.Values(set), func(a, b difference) int {
		return cmp.Or(a.line-b.line, a.column-b.column, cmp.Compare(a.message, b.message))
	})
}
