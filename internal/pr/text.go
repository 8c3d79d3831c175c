package pr

import (
	"fmt"
	"strings"
	"text/template"

	"pinbot/internal/config"
	"pinbot/internal/evidence/probe"
	"pinbot/internal/pins"
	"pinbot/internal/upstream"
	"pinbot/templates"
)

const (
	maxBody     = 58_000 // leaves room for the record within GitHub's limit
	maxReleases = 100
	maxItems    = 15
	maxDetails  = 6
)

// Proposal is what a commit and its pull request tell a reviewer.
type Proposal struct {
	Target        config.Target
	From, Version string // From is empty for a first pin
	Alert         string // what is wrong with the current pin
	Notes         []string
	Files         []upstream.File
	Own           pins.Own
	Releases      []*upstream.Release // highest first
	Review        probe.Report
	Proof         probe.Proof
}

// Title ends in the version.
func (p Proposal) Title() string {
	switch p.From {
	case "":
		return fmt.Sprintf("Pin %s to %s", p.Target.Name, p.Version)
	case p.Version:
		return fmt.Sprintf("Refresh the pins of %s %s", p.Target.Name, p.Version)
	default:
		return fmt.Sprintf("Update %s from %s to %s", p.Target.Name, p.From, p.Version)
	}
}

// Message is the commit's message.
func (p Proposal) Message() string { return render(templates.CommitMessage, p) }

// Body cuts the release notes until it fits, and never the pin table.
func (p Proposal) Body() string {
	view := body{Proposal: p, Report: p.report(), Omitted: max(0, len(p.Releases)-maxReleases)}
	view.Releases = p.Releases[:len(p.Releases)-view.Omitted]
	for view.NotesLimit = maxBody; ; {
		text := render(templates.PullRequest, view)
		if len(text) <= maxBody || view.NotesLimit == 0 {
			return text
		}
		view.NotesLimit = int(float64(view.NotesLimit) * min(0.9, maxBody/float64(len(text))))
	}
}

// report joins the evidence, with a bound on each list: the proof comes from a job that upstream's program ran in.
func (p Proposal) report() probe.Report {
	r := p.Review.Join(p.Proof.Report).Join(p.Proof.Provenance())
	r.Attention, r.Checked, r.Unchecked = first(r.Attention), first(r.Checked), first(r.Unchecked)
	r.Details = r.Details[:min(len(r.Details), maxDetails)]
	return r
}

func first(list []string) []string {
	if len(list) <= maxItems {
		return list
	}
	return append(list[:maxItems:maxItems], fmt.Sprintf("And %d more.", len(list)-maxItems))
}

// ProbeLeftOut reports whether the target has a probe that did not run.
func (p Proposal) ProbeLeftOut() bool { return p.Target.Probe.Runs() && !p.Proof.Probed }

// Unsafe is the comment for a pull request that has turned out not to be safe. detail is outside text.
func Unsafe(why, detail string) string {
	return "**Do not merge this.** " + why + "\n\n" + block(blockLimit, "text", detail)
}

type body struct {
	Proposal
	probe.Report
	Omitted, NotesLimit int
}

// render panics, as only a mistake in our own template can make it fail.
func render(text string, data any) string {
	var b strings.Builder
	t := template.New("").Funcs(template.FuncMap{
		"code": code, "cell": cell, "link": link, "prose": prose, "summary": summary, "notes": block,
		"fenced": func(language, text string) string { return block(blockLimit, language, text) },
		"lines":  func(lines []string) string { return strings.Join(lines, "\n") },
	})
	if err := template.Must(t.Parse(text)).Execute(&b, data); err != nil {
		panic(err)
	}
	return b.String()
}
