// Package doctor says whether a plugin is really analysing files, and if not, why.
package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pinbot/internal/base/hint"
	"pinbot/internal/plugin"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/provenance"
)

// Verdict names a way in which a plugin fails quietly.
type Verdict string

// The verdicts. Where several hold, the first in this order is the report's.
const (
	Suppressed  Verdict = "suppressed"  // the manifest turns diagnostics off
	Absent      Verdict = "absent"      // the server never starts or stays dead
	Substituted Verdict = "substituted" // the program that runs is not the pinned one
	Contested   Verdict = "contested"   // another enabled plugin claims the same extension
	OK          Verdict = "ok"
)

// Options say what to examine.
type Options struct {
	Dir     string // the plugin's folder
	File    string // optional: a file to analyse
	Project string // the folder in which Claude Code runs
	Env     plugin.Env
	Wait    time.Duration // for the server to start, a download apart, and again for the file's diagnostics
}

// Report is a verdict with its evidence.
type Report struct {
	Verdict  Verdict             `json:"verdict"`
	Plugin   string              `json:"plugin,omitempty"`
	Problems []Problem           `json:"problems"`
	Notes    []string            `json:"notes"`            // worth knowing, and no ground for a verdict
	Record   string              `json:"record,omitempty"` // the path of provenance.jsonl
	Trial    *provenance.Session `json:"trial,omitempty"`  // the start that was made just now
	Latest   *provenance.Session `json:"latest,omitempty"` // an editor's last, with its last result only
	File     *File               `json:"file,omitempty"`

	ours bool // pinbot made the plugin, so it has pins and a record
}

// Problem is one ground for a verdict.
type Problem struct {
	Verdict  Verdict `json:"verdict"`
	Evidence string  `json:"evidence"`
	Fix      string  `json:"fix"`
}

// File is what the plugin makes of one file.
type File struct {
	Path        string           `json:"path"`
	SHA256      string           `json:"sha256"`
	InScope     bool             `json:"inScope"`
	Diagnostics []lsp.Diagnostic `json:"diagnostics"` // nil unless the server gave its verdict
	text        string
}

// Examine reads all that bears on the plugin and starts its server once.
// It fails only if it has nothing to examine.
func Examine(ctx context.Context, o Options) (*Report, error) {
	r := &Report{Problems: []Problem{}, Notes: []string{}}
	o.Env = plugin.EditorEnv(o.Env, o.Project)
	p, ours, err := load(o)
	if err != nil {
		r.absent(hint.Text(err), "fix that file, or reinstall the plugin")
		return r.decide(), nil
	}
	standing, err := p.Standing(o.Env, o.Project)
	if err != nil {
		r.note("some of Claude Code's plugins are unknown: %v", err)
	}
	if standing.Self != nil && len(p.Servers) == 0 {
		p.Manifest = standing.Self.Manifest // the marketplace's entry may declare them
	}
	if p.Name == "" {
		return nil, fmt.Errorf("%s is not a plugin: it has no .claude-plugin/plugin.json, and is not installed", o.Dir)
	}
	r.Plugin, r.ours = p.Name, ours
	dataDir, err := findData(p, standing.Self, o.Env)
	if err != nil {
		return nil, err
	}
	if ours {
		r.Record = filepath.Join(dataDir, provenance.File)
	}

	r.checkManifest(p, standing.Self)
	if err := r.try(ctx, p, o, dataDir); err != nil {
		return nil, err
	}
	if ours {
		r.checkLatest(p, o.Project, dataDir)
		r.checkHelpers(ctx, p, o.Env)
	}
	r.checkRivals(standing.Rivals)
	return r.decide(), nil
}

// findData prefers the folder that Claude Code has given the plugin, which a shell does not export.
func findData(p *plugin.Plugin, self *plugin.Installed, env plugin.Env) (string, error) {
	if self != nil && env.Get("CLAUDE_PLUGIN_DATA") == "" {
		return self.DataDir, nil
	}
	return plugin.DataDir(p.Name, env)
}

func (r *Report) checkManifest(p *plugin.Plugin, self *plugin.Installed) {
	const unsuppress = `remove "diagnostics": false from lspServers, then run /reload-plugins`
	if !p.Diagnostics() {
		r.problem(Suppressed, "the manifest in "+p.Dir+" turns diagnostics off", unsuppress)
	} else if self != nil && !self.Diagnostics() {
		r.problem(Suppressed, "the installed manifest in "+self.Dir+" turns diagnostics off", unsuppress)
	}
	switch {
	case self == nil:
		r.note("Claude Code has not installed this plugin for this project")
	case !self.Enabled:
		r.absent(self.ID+" is installed but not enabled", "run: claude plugin enable "+self.ID)
	case self.Version != p.Version:
		r.note("Claude Code runs version %s from %s, and this is %s: examine that folder too",
			self.Version, self.Dir, p.Version)
	}
}

// checkLatest looks at the editors' sessions, whose environment may differ from ours.
// A session that has ended only gives notes. One that still runs counts for the verdict.
func (r *Report) checkLatest(p *plugin.Plugin, project, dataDir string) {
	sessions, err := provenance.Read(dataDir)
	if err != nil {
		r.note("cannot read the record: %v", err)
	}
	sessions = slices.DeleteFunc(sessions, func(s provenance.Session) bool {
		return s.Declared.Plugin != p.Name || strings.HasPrefix(s.ID, trialPrefix)
	})
	if len(sessions) == 0 {
		r.note("no editor has started this plugin yet, as far as the record shows")
		return
	}
	for _, s := range sessions {
		if substitute(s) && !s.Ended && running(s.PID) {
			r.problem(Substituted, fmt.Sprintf("process %d in %s runs %s", s.PID, s.Workspace.Root, describe(s)),
				fmt.Sprintf("unset %s where the editor is started, then restart it", s.Program.Override))
		}
	}
	last := sessions[len(sessions)-1]
	for _, s := range sessions {
		if s.Workspace.Root == project {
			last = s
		}
	}
	last.Results = last.Results[max(0, len(last.Results)-1):]
	r.Latest = &last
	if substitute(last) {
		r.note("the latest session ran %s", describe(last))
	}
	// A start can go well and the server still die on its work, so the same program's last session counts.
	crashes := last.Crashes()
	runsInVain := !last.Ended && len(last.Results) == 0 && running(last.PID)
	dead := len(crashes) > 0 && (last.Failure != "" || runsInVain)
	switch {
	case dead && r.Trial != nil && r.Trial.Program.SHA256 == last.Program.SHA256:
		evidence := fmt.Sprintf("in the latest session it stayed dead after %d crashes, the last being: %s",
			len(crashes), crashes[len(crashes)-1])
		r.problem(Absent, evidence,
			"run /reload-plugins or restart the editor; if it dies again, tell the plugin's maintainer")
	case last.Failure != "":
		r.note("the latest session failed: %s", last.Failure)
	case len(crashes) > 0:
		r.note("crashes in the latest session: %d", len(crashes))
	}
}

// checkHelpers notes what the plugin works without, but less well.
func (r *Report) checkHelpers(ctx context.Context, p *plugin.Plugin, env plugin.Env) {
	if _, err := os.Stat(filepath.Join(p.Dir, "hover.json")); err != nil {
		source := "the server"
		if _, pinned := p.Pins.Assets[p.Server.Schema]; pinned {
			source = "the pinned " + p.Server.Schema + ", which is downloaded on first use"
		}
		r.note("the plugin has no hover table, so hover comes from %s", source)
	}
	for _, lookup := range p.Server.Lookups {
		if err := p.Reach(ctx, env, lookup); err != nil {
			r.note("%v, so %s are not checked", err, lookup.What)
		}
	}
}

func (r *Report) checkRivals(rivals []plugin.Claim) {
	claims := map[string][]string{}
	var ids []string
	for _, claim := range rivals {
		if claims[claim.Plugin] == nil {
			ids = append(ids, claim.Plugin)
		}
		claims[claim.Plugin] = append(claims[claim.Plugin], claim.Extension)
	}
	shown := "the record does not show which"
	if r.Latest != nil && len(r.Latest.Results) > 0 {
		result := r.Latest.Results[0]
		shown = fmt.Sprintf("the record shows only that this plugin analysed %s at %s",
			result.URI, result.Time.Format(time.RFC3339))
	}
	for _, id := range ids {
		evidence := fmt.Sprintf("%s also claims %s; Claude Code uses one server for an extension, and %s",
			id, strings.Join(claims[id], " and "), shown)
		r.problem(Contested, evidence, "keep one of the two, for example with: claude plugin disable "+id)
	}
}

func substitute(s provenance.Session) bool { return s.Program.Path != "" && !s.Program.Pinned }

func describe(s provenance.Session) string {
	return fmt.Sprintf("%s (SHA-256 %s), named by %s, in place of the pinned %s %s (SHA-256 %s)",
		s.Program.Path, s.Program.SHA256, s.Program.Override, s.Declared.Asset, s.Declared.Version, s.Declared.SHA256)
}

func (r *Report) problem(v Verdict, evidence, fix string) {
	r.Problems = append(r.Problems, Problem{v, evidence, fix})
}

// absent prefers the hint in evidence to fix. The evidence may come from the record, where an error is only text.
func (r *Report) absent(evidence, fix string) {
	if cause, remedy, ok := strings.Cut(evidence, "\nhint: "); ok {
		evidence, fix = cause, remedy
	}
	r.problem(Absent, evidence, fix)
}

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Report) decide() *Report {
	order := []Verdict{Suppressed, Absent, Substituted, Contested}
	slices.SortStableFunc(r.Problems, func(a, b Problem) int {
		return slices.Index(order, a.Verdict) - slices.Index(order, b.Verdict)
	})
	r.Verdict = OK
	if len(r.Problems) > 0 {
		r.Verdict = r.Problems[0].Verdict
	}
	return r
}
