package review

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"pinbot/internal/base/archive"
	"pinbot/internal/evidence"
	"pinbot/internal/evidence/inspect"
	"pinbot/internal/upstream"
)

const parallelDownloads = 8

// Compare says how r's files differ from those of the release old.
func (r *Release) Compare(ctx context.Context, old *upstream.Release, fetcher upstream.Fetcher) evidence.Findings {
	var findings evidence.Findings
	before, err := r.fetchOld(ctx, old, fetcher)
	if err != nil { // which is no reason to stay with it
		findings.Add(evidence.Look, "Not all was compared with %s: %v", old.Version, err)
	}
	findings = append(findings, r.comparePrograms(before)...)
	if before.Schema != nil {
		findings = append(findings, compareSchemas(before.Schema, r.Schema)...)
	}
	return findings
}

// fetchOld downloads what there is to compare. Its files and programs line up with r's, and are zero where old has none.
func (r *Release) fetchOld(ctx context.Context, old *upstream.Release, fetcher upstream.Fetcher) (*Release, error) {
	before := &Release{Release: old, target: r.target}
	before.Files = make([]upstream.File, len(r.Files))
	before.programs = make([][]inspect.Program, len(r.Files))
	anyProgram := slices.ContainsFunc(r.programs, func(p []inspect.Program) bool { return len(p) > 0 })
	var group errgroup.Group
	group.SetLimit(parallelDownloads)
	for i, asset := range r.target.Assets {
		listed, ok := old.Asset(old.Name(asset))
		before.Files[i].Asset = listed
		if !ok || !anyProgram && !archive.Packed(listed.Name) && !r.isSchema(i) {
			continue
		}
		group.Go(func() error {
			files, err := fetcher.Files(ctx, old, []string{listed.Name})
			if err != nil {
				return err
			}
			before.Files[i] = files[0]
			return before.read(i, files[0])
		})
	}
	return before, group.Wait()
}

// comparePrograms gives each difference once, with all the assets that have it.
func (r *Release) comparePrograms(before *Release) evidence.Findings {
	var differences evidence.Findings
	assets := map[string][]string{} // by difference
	compared := 0
	for i, f := range r.Files {
		found := inspect.Compare(before.programs[i], r.programs[i])
		if len(before.programs[i]) > 0 {
			compared++
		} else if before.Files[i].Size > 0 && !r.isSchema(i) {
			found = append(found, inspect.CompareSize(before.Files[i].Size, f.Size)...)
		}
		for _, difference := range found {
			if assets[difference.Text] == nil {
				differences = append(differences, difference)
			}
			assets[difference.Text] = append(assets[difference.Text], f.Name)
		}
	}

	var findings evidence.Findings
	var lines []string
	for _, d := range differences {
		where := strings.Join(assets[d.Text], ", ")
		if len(assets[d.Text]) == compared && compared > 2 {
			where = "all programs"
		}
		lines = append(lines, where+": "+d.Text)
		if d.Kind != evidence.Detail {
			findings.Add(d.Kind, "%s: %s.", where, d.Text)
		}
	}
	if compared > 0 {
		findings.Add(evidence.Checked, "What they need of a system, their size and their Go dependencies were compared with %s: %s.",
			before.Version, evidence.Count(len(differences), "difference"))
	}
	findings.AddDetail("Changes in the programs", lines)
	return findings
}
