package pr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"time"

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
	Base      string // empty for the default branch
	Bumps     []Bump
	Manifests []pins.ManifestBump
	Generated []string // the files that generators wrote
	LeftOut   []string // the members of its group that wait or have failed, each with the reason
	Now       time.Time
}

// Bump is one target's part in a proposal.
type Bump struct {
	Target        config.Target
	From, Version string // From is empty for a first pin
	Files         []upstream.File
	Releases      []*upstream.Release // from Version down to just above From
	Findings      evidence.Findings
	Step          string // patch, minor or major; empty if it is none of those
	Comparison    string // a URL; may be empty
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
	if i := slices.IndexFunc(p.Bumps, func(b Bump) bool { return b.Target.Title != "" }); i >= 0 {
		return p.fill(p.Bumps[i].Target.Title)
	}
	if len(p.Bumps) == 1 {
		return p.Bumps[0].Title()
	}
	var names []string
	for _, b := range p.Bumps {
		names = append(names, b.Target.Name)
	}
	return fmt.Sprintf("Update %s: %s", p.Unit, evidence.Few(names))
}

// fill fills in the user's title. Several targets go by their group's name, and each version has its target's.
func (p Proposal) fill(title string) string {
	name := p.Bumps[0].Target.Name
	from := cmp.Or(p.Bumps[0].From, "nothing")
	to := p.Bumps[0].Version
	if len(p.Bumps) > 1 {
		var froms, tos []string
		for _, b := range p.Bumps {
			froms = append(froms, b.Target.Name+" "+cmp.Or(b.From, "nothing"))
			tos = append(tos, b.Target.Name+" "+b.Version)
		}
		name, from, to = p.Unit, evidence.Few(froms), evidence.Few(tos)
	}
	const longest = 240 // GitHub's limit is 256
	return cut(strings.NewReplacer("{name}", name, "{from}", from, "{to}", to).Replace(title), longest)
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

// Text is pinbot's part of the body. Release notes and details are cut until it
// fits, and in a very large group the pins too.
func (p Proposal) Text() string {
	view := page{Proposal: p, Room: maxBody}
	for {
		text := render(templates.PullRequest, view)
		switch {
		case len(text) <= maxBody:
			return text
		case view.Room == 0 && view.Brief:
			return cut(text, maxBody)
		case view.Room == 0:
			view.Brief = true
		}
		view.Room = int(float64(view.Room) * min(0.9, maxBody/float64(len(text))))
	}
}

// page is a proposal as the template sees it.
type page struct {
	Proposal
	Room  int  // for each release's notes, and for each detail
	Brief bool // it has only the alarms and a line for each target
}

// Age says how old a release was when the body was written. It is empty if that is not known.
func (p page) Age(r *upstream.Release) string {
	age := p.Now.Sub(r.Date())
	switch {
	case r.Date().IsZero() || p.Now.IsZero():
		return ""
	case age < 48*time.Hour:
		return evidence.Count(max(0, int(age.Hours())), "hour")
	default:
		return evidence.Count(int(age.Hours()/24), "day")
	}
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

// HasNotes reports whether any of the releases has some.
func (b Bump) HasNotes() bool {
	return slices.ContainsFunc(b.Releases, func(r *upstream.Release) bool { return r.Notes != "" })
}

// Omitted counts the others.
func (b Bump) Omitted() int { return len(b.Releases) - len(b.Shown()) }

// render panics, as only a mistake in our own template can make it fail.
func render(text string, data any) string {
	var b strings.Builder
	t := template.New("").Funcs(template.FuncMap{
		"code": code, "cell": cell, "link": link, "prose": prose, "summary": summary, "fenced": block,
		"headline": headline, "notes": notes, "inWords": inWords,
	})
	if err := template.Must(t.Parse(text)).Execute(&b, data); err != nil {
		panic(err)
	}
	return b.String()
}

// inWords is a target's own verdict. It is not a headline, which only the whole pull request has.
func inWords(v evidence.Verdict) string {
	return map[evidence.Verdict]string{
		evidence.Safe: "safe", evidence.Untested: "verified, not tested", evidence.NeedsLook: "needs a look",
	}[v]
}

// Table returns rows of outside text as Markdown. The first row is the head.
func Table(rows [][]string) string {
	var lines []string
	for i, row := range rows {
		var cells []string
		for _, text := range row {
			cells = append(cells, prose(text))
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |\n")
		if i == 0 {
			lines = append(lines, strings.Repeat("|---", len(row))+"|\n")
		}
	}
	return strings.Join(lines, "")
}
