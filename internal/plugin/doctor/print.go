package doctor

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"pinbot/internal/base/plain"
)

// String is the report for a terminal.
func (r *Report) String() string {
	var b strings.Builder
	row := func(label, format string, args ...any) {
		fmt.Fprintf(&b, "%-13s%s\n", label+":", plain.Line(fmt.Sprintf(format, args...)))
	}
	row("verdict", "%s", r.Verdict)
	for _, p := range r.Problems {
		row(string(p.Verdict), "%s", p.Evidence)
		row("  fix", "%s", p.Fix)
	}
	if r.Trial == nil && r.Plugin != "" {
		row("plugin", "%s", r.Plugin)
	}
	if t := r.Trial; t != nil {
		row("plugin", "%s %s in %s", t.Declared.Plugin, t.Declared.PluginVersion, t.Declared.Dir)
		row("pinned", "%s %s, %s, SHA-256 %s",
			t.Declared.Upstream, t.Declared.Version, t.Declared.Asset, t.Declared.SHA256)
		if t.Program.Path != "" {
			row("started", "%s, SHA-256 %s", t.Program.Path, t.Program.SHA256)
		}
		if t.Server != nil {
			row("it reports", "%s %.80s", cmp.Or(t.Server.Name, "no name"), t.Server.Version)
		}
		row("record", "%s", r.Record)
	}
	if l := r.Latest; l != nil {
		row("latest", "a session began at %s in %s", l.Time.Format(time.RFC3339), l.Workspace.Root)
	}
	for _, note := range r.Notes {
		row("note", "%s", note)
	}
	switch f := r.File; {
	case f == nil:
	case !f.InScope:
		row("file", "%s is out of scope, so it is not analysed", f.Path)
	case f.Diagnostics == nil:
		row("file", "%s is in scope, and the server gave no verdict on it", f.Path)
	default:
		row("file", "%s is in scope, SHA-256 %s, findings: %d", f.Path, f.SHA256, len(f.Diagnostics))
		for _, d := range f.Diagnostics {
			at := d.Range.Start
			fmt.Fprintln(&b, plain.Line(fmt.Sprintf("%s:%d:%d: %s: %s",
				f.Path, at.Line+1, at.Character+1, d.Severity, d.Message)))
		}
	}
	return b.String()
}
