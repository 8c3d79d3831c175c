package probe

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"pinbot/internal/base/archive"
	"pinbot/internal/base/plain"
	"pinbot/internal/config"
	"pinbot/internal/evidence/inspect"
	"pinbot/internal/hovergen"
	"pinbot/internal/upstream"
)

const parallelDownloads = 8

// Review says what can be seen of r without running it, beside the release old, which may be nil.
// It fails if r's schema misjudges a sample under root.
func (r *Release) Review(ctx context.Context, old *upstream.Release, fetcher upstream.Fetcher, root string) (Report, error) {
	var report Report
	if err := r.validate(&report, root); err != nil {
		return report, err
	}
	r.describe(&report)
	if old == nil {
		return report, nil
	}
	r.compareTags(&report, old)
	before, err := r.fetchOld(ctx, old, fetcher)
	if err != nil { // which is no reason to stay with it
		add(&report.Attention, "Not all was compared with %s: %v", old.Version, err)
	}
	r.comparePrograms(&report, before)
	if before.Schema != nil {
		compareSchemas(&report, before.Schema, r.Schema)
	}
	return report, ctx.Err()
}

func (r *Release) validate(report *Report, root string) error {
	list, err := samples(r.target.Probe, root)
	if err != nil || r.Schema == nil {
		return err
	}
	marked := slices.DeleteFunc(list, func(s sample) bool { return s.mark == unmarked })
	for _, s := range marked {
		switch err := r.Schema.Validate([]byte(s.text)); {
		case err != nil && s.mark == valid:
			return fmt.Errorf("the schema of %s refuses %s, which is marked as valid: %w", r.Version, s.path, err)
		case err == nil && s.mark == broken:
			return fmt.Errorf("the schema of %s accepts %s, which is marked as broken", r.Version, s.path)
		}
	}
	if len(marked) == 0 {
		add(&report.Checked, "The schema compiles.")
	} else {
		add(&report.Checked, "The schema compiles, and judges %s as marked.", count(len(marked), "valid or broken sample"))
	}
	return nil
}

// describe says which assets hold programs, and which of those no probe here could run.
func (r *Release) describe(report *Report) {
	var inspected, foreign, other []string
	local := r.Local().Name
	for i, f := range r.Files {
		if odd := inspect.Foreign(f.Name, r.programs[i]); len(odd) > 0 {
			list := &report.Unchecked
			if len(odd) == len(r.programs[i]) {
				list = &report.Attention
			}
			add(list, "%s bundles %s for another platform, such as %s for %s.", f.Name, count(len(odd), "program"), odd[0].Path, odd[0].Platform())
		}
		switch {
		case r.target.Assets[i] == r.target.Hover.Schema:
		case len(r.programs[i]) == 0:
			other = append(other, f.Name)
		default:
			if inspected = append(inspected, f.Name); f.Name != local {
				foreign = append(foreign, f.Name)
			}
		}
	}
	if len(inspected) > 0 {
		add(&report.Checked, "The main programs in %s are for the system and architecture in their names.", count(len(inspected), "asset"))
	}
	if len(foreign) > 0 && r.target.Probe.Runs() {
		add(&report.Unchecked, "Only inspected, not run: %s.", strings.Join(foreign, ", "))
	}
	if len(other) > 0 {
		add(&report.Unchecked, "Not inspected, as they hold no ELF, Mach-O or PE program: %s.", strings.Join(other, ", "))
	}
}

// compareTags warns of what patterns cannot follow: the text around {version} stays as it is.
func (r *Release) compareTags(report *Report, old *upstream.Release) {
	patterns := slices.ContainsFunc(r.target.Pins, func(p config.Pin) bool { return !p.IsLock() })
	if patterns && strings.TrimSuffix(old.Tag, old.Version.String()) != strings.TrimSuffix(r.Tag, r.Version.String()) && r.target.Tag == "" {
		add(&report.Attention, "The tag changed its form, from %s to %s. A URL that is built from the version may now be wrong.", old.Tag, r.Tag)
	}
}

// fetchOld downloads what there is to compare. Its files and programs line up with r's, and are zero where old has none.
func (r *Release) fetchOld(ctx context.Context, old *upstream.Release, fetcher upstream.Fetcher) (*Release, error) {
	before := &Release{Release: old, target: r.target, Files: make([]upstream.File, len(r.Files)), programs: make([][]inspect.Program, len(r.Files))}
	anyProgram := slices.ContainsFunc(r.programs, func(p []inspect.Program) bool { return len(p) > 0 })
	var group errgroup.Group
	group.SetLimit(parallelDownloads)
	for i, asset := range r.target.Assets {
		listed, ok := old.Asset(old.Name(asset))
		before.Files[i].Size = listed.Size
		if ok && (anyProgram || archive.Packed(listed.Name) || asset == r.target.Hover.Schema) {
			group.Go(func() error {
				files, err := fetcher.Files(ctx, old, []string{listed.Name})
				if err != nil {
					return err
				}
				return before.read(i, files[0])
			})
		}
	}
	return before, group.Wait()
}

// comparePrograms gives each finding once, with all the assets that have it.
func (r *Release) comparePrograms(report *Report, before *Release) {
	var findings []inspect.Finding
	assets := map[inspect.Finding][]string{}
	compared := 0
	for i, f := range r.Files {
		found := inspect.Compare(before.programs[i], r.programs[i])
		if len(before.programs[i]) > 0 {
			compared++
		} else if was := before.Files[i].Size; was > 0 && r.target.Assets[i] != r.target.Hover.Schema {
			found = append(found, inspect.CompareSize(was, f.Size)...)
		}
		for _, finding := range found {
			if assets[finding] == nil {
				findings = append(findings, finding)
			}
			assets[finding] = append(assets[finding], f.Name)
		}
	}
	var lines []string
	for _, f := range findings {
		where := strings.Join(assets[f], ", ")
		if n := len(assets[f]); n > 2 && n == compared {
			where = "all programs"
		}
		if add(&lines, "%s: %s", where, f.Text); f.Attention {
			add(&report.Attention, "%s: %s.", where, f.Text)
		}
	}
	if compared > 0 {
		add(&report.Checked, "Their glibc floor, shared libraries, size and Go dependencies were compared with %s: %s.", before.Version, count(len(findings), "difference"))
	}
	report.detail("Changes in the programs", lines)
}

func compareSchemas(report *Report, before, after *hovergen.Schema) {
	changes := hovergen.Diff(before, after)
	var kinds, lines, breaking []string
	signs := map[string]string{hovergen.Added: "+", hovergen.Removed: "-", hovergen.Required: "!"}
	for _, kind := range []string{hovergen.Removed, hovergen.Required, hovergen.Added, hovergen.Described} {
		for _, c := range changes {
			if c.Kind != kind {
				continue
			}
			kinds = append(kinds, kind)
			if kind == hovergen.Described {
				add(&lines, "  %s %s:", plain.Line(c.Path), kind)
				lines = slices.Concat(lines, linesOnlyIn("-", c.Was, c.Text), linesOnlyIn("+", c.Text, c.Was))
				continue
			}
			add(&lines, "%s %s", signs[kind], strings.TrimSuffix(plain.Line(fmt.Sprintf("%s %s: %.200s", c.Path, kind, c.Text)), ":"))
			if kind == hovergen.Removed || kind == hovergen.Required {
				add(&breaking, "%s is %s", c.Path, kind)
			}
		}
	}
	if len(changes) == 0 {
		add(&report.Checked, "No key of the schema was added, removed, newly required or described anew.")
		return
	}
	if len(breaking) > 0 {
		add(&report.Attention, "In the schema, %s.", strings.Join(breaking, "; "))
	}
	report.detail("Keys of the schema: "+tally(kinds, hovergen.Removed, hovergen.Required, hovergen.Added, hovergen.Described), lines)
}

// linesOnlyIn shows where a long description changed.
func linesOnlyIn(sign, text, other string) (lines []string) {
	others := strings.Split(other, "\n")
	for line := range strings.SplitSeq(text, "\n") {
		if strings.TrimSpace(line) != "" && !slices.Contains(others, line) {
			add(&lines, "%s     %s", sign, plain.Line(line))
		}
	}
	return lines
}
