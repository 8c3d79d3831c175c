package review

import (
	"fmt"
	"slices"
	"strings"

	"pinbot/internal/base/plain"
	"pinbot/internal/base/plan"
	"pinbot/internal/evidence"
	"pinbot/internal/evidence/probe"
	"pinbot/internal/hovergen"
)

// CheckSamples fails if r's schema misjudges one of the probe's samples.
func (r *Release) CheckSamples(files *plan.Plan) (evidence.Findings, error) {
	samples, err := probe.Samples(r.target.Probe, files)
	if err != nil || r.Schema == nil {
		return nil, err
	}
	marked := slices.DeleteFunc(samples, func(s probe.Sample) bool { return s.Mark == probe.Unmarked })
	for _, s := range marked {
		err := r.Schema.Validate([]byte(s.Text))
		if err != nil && s.Mark == probe.Valid {
			return nil, fmt.Errorf("the schema of %s refuses %s, which is marked as valid: %w", r.Version, s.Path, err)
		}
		if err == nil && s.Mark == probe.Broken {
			return nil, fmt.Errorf("the schema of %s accepts %s, which is marked as broken", r.Version, s.Path)
		}
	}
	var findings evidence.Findings
	if len(marked) == 0 {
		findings.Add(evidence.Checked, "The schema compiles.")
	} else {
		findings.Add(evidence.Checked, "The schema compiles, and judges %s as marked.",
			evidence.Count(len(marked), "valid or broken sample"))
	}
	return findings, nil
}

func compareSchemas(before, after *hovergen.Schema) evidence.Findings {
	var findings evidence.Findings
	changes := hovergen.Diff(before, after)
	if len(changes) == 0 {
		findings.Add(evidence.Checked, "No key of the schema was added, removed, newly required or described anew.")
		return findings
	}
	order := []string{hovergen.Removed, hovergen.Required, hovergen.Added, hovergen.Described}
	signs := map[string]string{hovergen.Added: "+", hovergen.Removed: "-", hovergen.Required: "!"}
	slices.SortStableFunc(changes, func(a, b hovergen.Change) int {
		return slices.Index(order, a.Kind) - slices.Index(order, b.Kind)
	})
	var kinds, lines, breaking []string
	for _, c := range changes {
		kinds = append(kinds, c.Kind)
		if c.Kind == hovergen.Described {
			lines = append(lines, fmt.Sprintf("  %s %s:", plain.Line(c.Path), c.Kind))
			lines = slices.Concat(lines, linesOnlyIn("-", c.Was, c.Text), linesOnlyIn("+", c.Text, c.Was))
			continue
		}
		line := plain.Line(fmt.Sprintf("%s %s %s: %.200s", signs[c.Kind], c.Path, c.Kind, c.Text))
		lines = append(lines, strings.TrimSuffix(line, ":"))
		if c.Kind != hovergen.Added {
			breaking = append(breaking, c.Path+" is "+c.Kind)
		}
	}
	if len(breaking) > 0 {
		findings.Add(evidence.Look, "In the schema, %s.", strings.Join(breaking, "; "))
	}
	findings.AddDetail("Keys of the schema: "+evidence.Tally(kinds, order...), lines)
	return findings
}

// linesOnlyIn shows where a long description changed.
func linesOnlyIn(sign, text, other string) (lines []string) {
	others := strings.Split(other, "\n")
	for line := range strings.SplitSeq(text, "\n") {
		if strings.TrimSpace(line) != "" && !slices.Contains(others, line) {
			lines = append(lines, sign+"     "+plain.Line(line))
		}
	}
	return lines
}
