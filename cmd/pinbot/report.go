package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plain"
	"pinbot/internal/bump"
	"pinbot/internal/evidence"
	"pinbot/internal/pr"
	"pinbot/internal/upstream"
)

// jsonReport is what --json prints.
type jsonReport struct {
	Targets []jsonTarget `json:"targets"`
	Notes   []string     `json:"notes"`
	Error   string       `json:"error"`
}

type jsonTarget struct {
	Name       string            `json:"name"`
	Status     bump.Status       `json:"status"`
	Pinned     string            `json:"pinned"`
	Latest     string            `json:"latest"`
	Missing    []string          `json:"missing"`
	PassedOver []upstream.Skip   `json:"passed_over"`
	PR         string            `json:"pr"`
	Verdict    evidence.Verdict  `json:"verdict"`
	Findings   evidence.Findings `json:"findings"`
	Notes      []string          `json:"notes"`
	Error      string            `json:"error"`
}

// report prints diffs and pull requests, then where each target stands, then the errors.
func (u *ui) report(report bump.Report, asJSON bool) error {
	details := u
	if asJSON {
		details = &ui{stdout: u.stderr, secrets: u.secrets}
	}
	for _, r := range report.Results {
		if r.Status != bump.Updated || details.table {
			details.diff(r.Diff)
		}
		details.pullRequest(r.Title, r.Body)
	}

	var err error
	switch {
	case asJSON:
		err = u.printJSON(report)
	case u.table:
		u.printTable(report.Results)
	default:
		for _, r := range report.Results {
			u.say(line(r))
			u.printRemarks(r)
		}
	}
	if !asJSON {
		for _, note := range report.Notes {
			u.say(note)
		}
	}
	u.printErrors(report)
	return err
}

func (u *ui) printErrors(report bump.Report) {
	said := map[string]bool{} // a bad token fails every target in the same way
	for _, r := range report.Results {
		if r.Err == nil {
			continue
		}
		text := hint.Text(r.Err)
		if said[text] {
			text, _, _ = strings.Cut(text, "\n")
		}
		said[text] = true
		u.log(fmt.Sprintf("pinbot: %s: %s", r.Name, text))
	}
	if report.Err != nil {
		u.log("pinbot: " + hint.Text(report.Err))
	}
}

// notes returns what a person should read about a target, the reasons for a look first.
func notes(r bump.Result) []string {
	var all []string
	for _, f := range r.Findings.Alarms() {
		all = append(all, "look: "+strings.Join(append([]string{plain.Line(f.Text)}, f.Lines...), "\n  "))
	}
	if r.PR == "" && r.Body == "" { // or else the pull request has them
		for _, f := range r.Findings.Of(evidence.Unchecked) {
			all = append(all, "not checked: "+strings.Join(append([]string{plain.Line(f.Text)}, f.Lines...), "\n  "))
		}
	}
	return append(all, r.Notes...)
}

// printRemarks prints a target's notes, and the releases that it passed over, under its line.
func (u *ui) printRemarks(r bump.Result) {
	remarks := notes(r)
	var reasons []string
	tags := map[string][]string{}
	for _, skip := range r.PassedOver {
		if tags[skip.Reason] == nil {
			reasons = append(reasons, skip.Reason)
		}
		tags[skip.Reason] = append(tags[skip.Reason], plain.Line(skip.Tag))
	}
	for _, reason := range reasons {
		remarks = append(remarks, fmt.Sprintf("passed over %s: %s", evidence.Few(tags[reason]), reason))
	}
	for _, remark := range remarks {
		u.say("  " + strings.ReplaceAll(remark, "\n", "\n  "))
	}
}

func (u *ui) printJSON(report bump.Report) error {
	errorText := func(err error) string {
		if err == nil {
			return ""
		}
		return plain.Text(hint.Text(err))
	}
	// Each list starts empty, so that it is never null.
	out := jsonReport{[]jsonTarget{}, append([]string{}, report.Notes...), errorText(report.Err)}
	for _, r := range report.Results {
		out.Targets = append(out.Targets, jsonTarget{
			Name:       r.Name,
			Status:     r.Status,
			Pinned:     r.Pinned,
			Latest:     r.Latest,
			Missing:    append([]string{}, r.Missing...),
			PassedOver: append([]upstream.Skip{}, r.PassedOver...),
			PR:         r.PR,
			Verdict:    r.Verdict,
			Findings:   append(evidence.Findings{}, r.Findings...),
			Notes:      append([]string{}, notes(r)...),
			Error:      errorText(r.Err),
		})
	}
	data, err := json.MarshalIndent(out, "", "  ")
	if err != nil {
		return err
	}
	text := plain.Redact(string(data), u.secrets...)
	_, err = fmt.Fprintln(u.stdout, unsafeInJSON.ReplaceAllStringFunc(text, escapeRune))
	return err
}

// unsafeInJSON matches what JSON leaves as it is, and a terminal would act on.
var unsafeInJSON = regexp.MustCompile(`[\x{7f}-\x{9f}\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

func escapeRune(text string) string { return fmt.Sprintf(`\u%04x`, []rune(text)[0]) }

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
	parts := []string{r.Reason, string(r.Verdict), r.PR}
	if r.Status == bump.Failed {
		parts = parts[1:]
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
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
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n",
			r.Name, cmp.Or(r.Pinned, "-"), cmp.Or(r.Latest, "-"), r.Status, plain.Line(u.clean(detail(r))))
	}
	_ = table.Flush() // into memory
	// Colour goes on afterwards, as it would count towards a column's width.
	rows := strings.Split(text.String(), "\n")
	column := strings.Index(rows[0], "STATUS")
	fmt.Fprintln(u.stdout, u.paint(bold, strings.TrimSpace(rows[0])))
	for i, r := range results {
		row := strings.TrimSpace(rows[i+1])
		fmt.Fprintln(u.stdout, row[:column]+u.paint(colours[r.Status], string(r.Status))+row[column+len(r.Status):])
		u.printRemarks(r)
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

// writeSummary adds the table to the file that GitHub Actions shows on a job's page.
func (u *ui) writeSummary(path string, report bump.Report) error {
	rows := [][]string{{"Target", "Status", "Pinned", "Latest", "Detail"}}
	var links []string
	for _, r := range report.Results {
		text := strings.TrimSpace(string(r.Verdict) + " " + r.Reason)
		if r.Err != nil {
			text, _, _ = strings.Cut(r.Err.Error(), "\n") // the rest may be a command's output
		}
		rows = append(rows, []string{r.Name, string(r.Status), r.Pinned, r.Latest, u.clean(text)})
		link := "\n<" + plain.Line(r.PR) + ">\n"
		if r.PR != "" && !slices.Contains(links, link) {
			links = append(links, link)
		}
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(pr.Table(rows) + strings.Join(links, ""))
	return errors.Join(err, file.Close())
}
