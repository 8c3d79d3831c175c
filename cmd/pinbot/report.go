package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"pinbot/internal/base/plain"
	"pinbot/internal/bump"
)

// jsonTarget is a target as --json prints it.
type jsonTarget struct {
	Name    string      `json:"name"`
	Status  bump.Status `json:"status"`
	Pinned  string      `json:"pinned"`
	Latest  string      `json:"latest"`
	Missing []string    `json:"missing"`
	PR      string      `json:"pr"`
	Error   string      `json:"error"`
}

// report prints diffs and pull requests, then where each target stands, then notes and errors.
func (u *ui) report(results []bump.Result, asJSON bool) error {
	details := u
	if asJSON {
		details = &ui{stdout: u.stderr, secrets: u.secrets}
	}
	for _, r := range results {
		if r.Status != bump.Updated || details.table {
			details.diff(r.Diff)
		}
		details.pullRequest(r.Title, r.Body)
	}

	var err error
	switch {
	case asJSON:
		err = u.printJSON(results)
	case u.table:
		u.printTable(results)
	default:
		for _, r := range results {
			u.say(line(r))
		}
	}

	said := map[string]bool{} // a bad token fails every target in the same way
	for _, r := range results {
		for _, note := range r.Notes {
			u.log(r.Name + ": " + note)
		}
		if r.Err == nil {
			continue
		}
		text := r.Err.Error()
		if said[text] {
			text, _, _ = strings.Cut(text, "\n")
		}
		said[text] = true
		u.log(fmt.Sprintf("pinbot: %s: %s", r.Name, text))
	}
	return err
}

func (u *ui) printJSON(results []bump.Result) error {
	targets := []jsonTarget{}
	for _, r := range results {
		t := jsonTarget{r.Name, r.Status, r.Pinned, r.Latest, append([]string{}, r.Missing...), u.clean(r.PR), ""}
		if r.Err != nil {
			t.Error = u.clean(r.Err.Error())
		}
		targets = append(targets, t)
	}
	out := json.NewEncoder(u.stdout)
	out.SetIndent("", "  ")
	return out.Encode(map[string][]jsonTarget{"targets": targets})
}

func line(r bump.Result) string {
	text := fmt.Sprintf("%s: %s", r.Name, r.Status)
	if r.Latest != r.Pinned && r.Latest != "" {
		text += fmt.Sprintf(" %s -> %s", cmp.Or(r.Pinned, "nothing"), r.Latest)
	} else if r.Pinned != "" {
		text += " at " + r.Pinned
	}
	if detail(r) != "" {
		text += " (" + detail(r) + ")"
	}
	return text
}

func detail(r bump.Result) string {
	if r.Reason == "" || r.Status == bump.Failed {
		return r.PR
	}
	return strings.TrimSuffix(r.Reason+"; "+r.PR, "; ")
}

func (u *ui) printTable(results []bump.Result) {
	colours := map[bump.Status]string{
		bump.Current: green, bump.Ready: cyan, bump.Updated: cyan, bump.Proposed: cyan,
		bump.Waiting: yellow, bump.Declined: yellow, bump.Held: yellow, bump.Failed: red,
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "TARGET\tPINNED\tLATEST\tSTATUS\t")
	for _, r := range results {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", r.Name, cmp.Or(r.Pinned, "-"), cmp.Or(r.Latest, "-"), r.Status, plain.Line(u.clean(detail(r))))
	}
	_ = table.Flush() // into memory
	// Colour goes on afterwards, as it would count towards a column's width.
	rows := strings.Split(text.String(), "\n")
	column := strings.Index(rows[0], "STATUS")
	fmt.Fprintln(u.stdout, u.paint(bold, strings.TrimSpace(rows[0])))
	for i, r := range results {
		row := strings.TrimSpace(rows[i+1])
		fmt.Fprintln(u.stdout, row[:column]+u.paint(colours[r.Status], string(r.Status))+row[column+len(r.Status):])
	}
}

// diff keeps each line's end, so that a saved diff of a CRLF file still applies.
func (u *ui) diff(diff string) {
	for line := range strings.Lines(diff) {
		text := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		colour := map[byte]string{'+': green, '-': red, '@': cyan}[line[0]]
		if strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "--- ") {
			colour = bold
		}
		_, _ = io.WriteString(u.stdout, u.paint(colour, u.clean(text))+line[len(text):])
	}
}

func (u *ui) pullRequest(title, body string) {
	if title != "" {
		fmt.Fprintf(u.stdout, "\n%s\n\n", u.paint(bold, "# "+u.clean(title)))
		u.say(body)
	}
}
