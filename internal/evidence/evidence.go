// Package evidence is what pinbot has found out about a change, and the verdict that follows from it.
// The packages below it do the finding.
package evidence

import (
	"fmt"
	"slices"
)

// Kind says what a finding means for the verdict.
type Kind string

// The kinds of finding, worst first.
const (
	Danger    Kind = "danger"    // the change is likely to break something, or may not be upstream's own
	Look      Kind = "look"      // a person should judge it
	Passed    Kind = "passed"    // a test or a probe ran on this very change
	Checked   Kind = "checked"   // in order, as far as reading can tell
	Unchecked Kind = "unchecked" // outside what pinbot could check
	Detail    Kind = "detail"    // background for a reviewer
)

// Finding is one fact about a change. It may quote upstream, so it is plain text.
type Finding struct {
	Kind  Kind     `json:"kind"`
	Text  string   `json:"text"`
	Lines []string `json:"lines,omitempty"` // each may start with + or -, as in a diff
}

// Findings is a list of findings.
type Findings []Finding

// Add appends a finding of one sentence.
func (f *Findings) Add(kind Kind, format string, args ...any) {
	*f = append(*f, Finding{Kind: kind, Text: fmt.Sprintf(format, args...)})
}

// AddDetail appends a list with a title, unless it is empty.
func (f *Findings) AddDetail(title string, lines []string) {
	if len(lines) > 0 {
		*f = append(*f, Finding{Kind: Detail, Text: title, Lines: lines})
	}
}

// Of returns the findings of some kinds, in the order of those kinds.
func (f Findings) Of(kinds ...Kind) Findings {
	var found Findings
	for _, kind := range kinds {
		for _, finding := range f {
			if finding.Kind == kind {
				found = append(found, finding)
			}
		}
	}
	return found
}

// Alarms returns the findings that need a person, worst first.
func (f Findings) Alarms() Findings { return f.Of(Danger, Look) }

// Verdict is pinbot's judgement of a change, as --json spells it.
type Verdict string

// The verdicts.
const (
	Safe      Verdict = "safe"
	Untested  Verdict = "untested"
	NeedsLook Verdict = "look"
	Unsafe    Verdict = "unsafe" // only for an open pull request that has gone bad
)

// Verdict judges a change by its findings.
func (f Findings) Verdict() Verdict {
	switch {
	case len(f.Alarms()) > 0:
		return NeedsLook
	case len(f.Of(Passed)) > 0:
		return Safe
	default:
		return Untested
	}
}

// Worst returns the least reassuring of some verdicts.
func Worst(verdicts ...Verdict) Verdict {
	for _, verdict := range []Verdict{Unsafe, NeedsLook, Untested, Safe} {
		if slices.Contains(verdicts, verdict) {
			return verdict
		}
	}
	return ""
}
