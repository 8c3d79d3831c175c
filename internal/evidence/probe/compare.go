package probe

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"pinbot/internal/base/plain"
	"pinbot/internal/evidence"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/provenance"
)

// A change in time is large if it is both this many times, and more than a busy machine's noise.
const (
	largeFactor = 3
	largeTime   = 100 * time.Millisecond
)

// diagnostic identifies a diagnostic, whatever its severity.
type diagnostic struct {
	line, column int
	message      string
}

// difference is a diagnostic whose severity changed; "" means that it was not there.
type difference struct {
	diagnostic
	old, now string
}

// describe returns what happened to the diagnostic, and a line for a diff.
func (d difference) describe() (kind, line string) {
	text := fmt.Sprintf("%d:%d %s", d.line, d.column, d.message)
	switch {
	case d.now == "":
		return "vanished", fmt.Sprintf("- %s (%s)", text, d.old)
	case d.old == "":
		return "appeared", fmt.Sprintf("+ %s (%s)", text, d.now)
	default:
		return "changed severity", fmt.Sprintf("! %s (%s, was %s)", text, d.now, d.old)
	}
}

// compare reports how the diagnostics differ as sets, since servers publish them in any order.
func compare(list []Sample, old, now map[string]lsp.Report) evidence.Findings {
	var findings evidence.Findings
	var lines, times []string
	for _, s := range list {
		before, after := old[s.Path], now[s.Path]
		if changes := differences(before, after); len(changes) > 0 {
			counts := fmt.Sprintf("%s: %d before, %d now", s.Path, len(before.Diagnostics), len(after.Diagnostics))
			lines = append(lines, counts)
			var kinds []string
			for _, d := range changes {
				kind, line := d.describe()
				kinds = append(kinds, kind)
				lines = append(lines, line)
			}
			tally := evidence.Tally(kinds, "appeared", "vanished", "changed severity")
			findings.Add(evidence.Look, "Diagnostics in %s: %s. The first: %.100s",
				path.Base(s.Path), tally, changes[0].message)
		}

		was := before.Took.Round(time.Millisecond)
		is := after.Took.Round(time.Millisecond)
		isLarge := max(was, is) >= largeFactor*min(was, is) && (was-is).Abs() >= largeTime
		if before.Took > 0 && after.Took > 0 && isLarge {
			times = append(times, fmt.Sprintf("%s: %s before, %s now", s.Path, was, is))
			if is > was {
				findings.Add(evidence.Look, "Slower on %s: %s, from %s.", path.Base(s.Path), is, was)
			}
		}
	}
	switch {
	case len(list) == 0:
		findings.Add(evidence.Unchecked, "The diagnostics: the probe has no samples.")
	case len(lines) == 0:
		findings.Add(evidence.Checked, "The old and the new server give the same diagnostics on %s.",
			evidence.Count(len(list), "sample"))
	default:
		findings.Add(evidence.Checked, "The old and the new server were compared on %s.",
			evidence.Count(len(list), "sample"))
	}
	findings.AddDetail("Diagnostics that vanished (-), appeared (+) or changed severity (!)", lines)
	findings.AddDetail("Large changes in time, from one run each", times)
	return findings
}

// cite returns the record of each server that ran.
func cite(servers []provenance.Session) []string {
	var lines []string
	for _, s := range servers {
		lines = append(lines, fmt.Sprintf("%s %s, from the plugin %s %s",
			s.Declared.Upstream, s.Declared.Version, s.Declared.Plugin, s.Declared.PluginVersion))
		if s.Server != nil {
			lines = append(lines, fmt.Sprintf("  reports itself as  %s %s", s.Server.Name, s.Server.Version))
		}
		lines = append(lines, fmt.Sprintf("  pinned asset       %s %s", s.Declared.SHA256, s.Declared.Asset))
		lines = append(lines, fmt.Sprintf("  program that ran   %s", s.Program.SHA256))
		lines = append(lines, fmt.Sprintf("  configuration      %s", s.Config.SHA256))
		lines = append(lines, fmt.Sprintf("  diagnostics on     %t", s.Declared.Diagnostics))
		for _, w := range s.Warnings {
			lines = append(lines, fmt.Sprintf("  %s warning: %s", w.Kind, w.Message))
		}
	}
	return lines
}

func differences(before, after lsp.Report) []difference {
	set := map[diagnostic]difference{}
	for i, d := range slices.Concat(before.Diagnostics, after.Diagnostics) {
		key := diagnostic{d.Range.Start.Line + 1, d.Range.Start.Character + 1, plain.Line(d.Message)}
		entry := set[key]
		entry.diagnostic = key
		if i < len(before.Diagnostics) {
			entry.old = d.Severity.String()
		} else {
			entry.now = d.Severity.String()
		}
		set[key] = entry
	}
	maps.DeleteFunc(set, func(_ diagnostic, d difference) bool { return d.old == d.now })
	return slices.SortedFunc(maps.Values(set), func(a, b difference) int {
		return cmp.Or(a.line-b.line, a.column-b.column, cmp.Compare(a.message, b.message))
	})
}
