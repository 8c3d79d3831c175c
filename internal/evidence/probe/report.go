package probe

import (
	"fmt"
	"slices"
	"strings"

	"pinbot/internal/plugin/provenance"
)

// Report is evidence in words. Any of it may quote upstream, so all of it is plain text.
type Report struct {
	Attention []string // what needs a person's eye
	Checked   []string
	Unchecked []string
	Details   []Detail
}

// Detail is a list that a reviewer may want to open. A line may start with + or -, as in a diff.
type Detail struct {
	Title string
	Lines []string
}

// Proof is the verdict of the probe and the tests on one change.
type Proof struct {
	Seal    string // names the change; set only if all passed
	Failure string
	Probed  bool
	Servers []provenance.Session // of the old server, if it ran, and the new one; without their results
	Report
}

// Join returns r followed by other.
func (r Report) Join(other Report) Report {
	return Report{
		slices.Concat(r.Attention, other.Attention), slices.Concat(r.Checked, other.Checked),
		slices.Concat(r.Unchecked, other.Unchecked), slices.Concat(r.Details, other.Details),
	}
}

func add(list *[]string, format string, args ...any) {
	*list = append(*list, fmt.Sprintf(format, args...))
}

func (r *Report) detail(title string, lines []string) {
	if len(lines) > 0 {
		r.Details = append(r.Details, Detail{title, lines})
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// tally says how often each kind occurs, in the order given: "2 added, 1 removed".
func tally(kinds []string, order ...string) string {
	var parts []string
	for _, kind := range order {
		if n := len(slices.DeleteFunc(slices.Clone(kinds), func(k string) bool { return k != kind })); n > 0 {
			add(&parts, "%d %s", n, kind)
		}
	}
	return strings.Join(parts, ", ")
}
