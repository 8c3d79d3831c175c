package pr

import (
	"fmt"
	"strings"
	"text/template"

	"pinbot/internal/config"
	"pinbot/internal/evidence"
	"pinbot/internal/pins"
	"pinbot/internal/upstream"
	"pinbot/templates"
)

const (
	maxBody     = 53_000 // leaves room for the record and a notice within GitHub's limit
	maxReleases = 100
	maxItems    = 15
	maxDetails  = 6
)

// Proposal is what a commit and its pull request tell a reviewer.
type Proposal struct {
	Unit      string
	Bumps     []Bump
	Manifests []pins.ManifestBump
	Generated []string // the files that generators wrote
}

// Bump is one target's part in a proposal.
type Bump struct {
	Target        config.Target
	From, Version string // From is empty for a first pin
	Files         []upstream.File
	Releases      []*upstream.Release // from Version down to just above From
	Findings      evidence.Findings
}

// Title ends in the version.
func (b Bump) Title() string {
	switch b.From {
	case "":
		return fmt.Sprintf("Pin %s to %s", b.Target.Name, b.Version)
	case b.Version:
		return fmt.Sprintf("Refresh the pins of %s %s", b.Target.Name, b.Version)
	default:
		return fmt.Sprintf("Update %s from %s to %s", b.Target.Name, b.From, b.Version)
	}
}

// Title is that of the pull request, and the subject of its commit.
func (p Proposal) Title() string {
	if len(p.Bumps) == 1 {
		return p.Bumps[0].Title()
	}
	var names []string
	for _, b := range p.Bumps {
		names = append(names, b.Target.Name)
	}
	return fmt.Sprintf("Update %s: %s", p.Unit, evidence.Few(names))
}

// Message is the commit's message.
func (p Proposal) Message() string { return render(templates.CommitMessage, p) }

// Verdict is the worst of the bumps' verdicts.
func (p Proposal) Verdict() evidence.Verdict {
	var verdicts []evidence.Verdict
	for _, b := range p.Bumps {
		verdicts = append(verdicts, b.Findings.Verdict())
	}
	return evidence.Worst(verdicts...)
}

// Text is pinbot's part of the body. Release notes and details are cut until it fits, and never the pins.
func (p Proposal) Text() string {
	view := page{Proposal: p, Room: maxBody}
	for {
		text := render(templates.PullRequest, view)
		if len(text) <= maxBody || view.Room == 0 {
			return text
		}
		view.Room = int(float64(view.Room) * min(0.9, maxBody/float64(len(text))))
	}
}

// page is a proposal as the template sees it.
type page struct {
	Proposal
	Room int // for each release's notes, and for each detail
}

// Sentences returns the first findings of some kinds. Each list has a
// bound, as some findings come from a job that upstream's program ran in.
func (page) Sentences(f evidence.Findings, kinds ...evidence.Kind) evidence.Findings {
	found := f.Of(kinds...)
	if len(found) > maxItems {
		more := len(found) - maxItems
		found = found[:maxItems]
		found.Add(kinds[0], "And %d more.", more)
	}
	return found
}

// Details returns the first findings that are lists.
func (page) Details(f evidence.Findings) evidence.Findings {
	found := f.Of(evidence.Detail)
	return found[:min(len(found), maxDetails)]
}

// Fenced returns a finding's lines as a block.
func (p page) Fenced(language string, lines []string) string {
	return block(min(p.Room, blockLimit), language, strings.Join(lines, "\n"))
}

// Shown returns the releases whose notes the body has.
func (b Bump) Shown() []*upstream.Release { return b.Releases[:min(len(b.Releases), maxReleases)] }

// Omitted counts the others.
func (b Bump) Omitted() int { return len(b.Releases) - len(b.Shown()) }

// render panics, as only a mistake in our own template can make it fail.
func render(text string, data any) string {
	var b strings.Builder
	t := template.New("").Funcs(template.FuncMap{
		"code": code, "cell": cell, "link": link, "prose": prose, "summary": summary, "fenced": block,
		"headline": headline,
	})
	if err := template.Must(t.Parse(text)).Execute(&b, data); err != nil {
		panic(err)
	}
	return b.String()
}
