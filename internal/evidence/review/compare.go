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
	"pinbot/internal/upstream/version"
)

const parallelDownloads = 8

// Compare says how r's files differ from those of the release old, which r remembers for its other checks.
func (r *Release) Compare(ctx context.Context, old *upstream.Release, fetcher upstream.Fetcher) evidence.Findings {
	var findings evidence.Findings
	before, err := r.fetchOld(ctx, old, fetcher)
	if err != nil { // a fault of the old release must not block the new one
		findings.Add(evidence.Look, "Not all was compared with %s: %v", old.Version, err)
	}
	r.old = before
	findings = append(findings, r.unchanged()...)
	findings = append(findings, r.comparePrograms(before)...)
	if before.Schema != nil {
		findings = append(findings, compareSchemas(before.Schema, r.Schema)...)
	}
	return findings
}

// fetchOld downloads what there is to compare. Its files and programs line up
// with r's, and are zero where old has none.
func (r *Release) fetchOld(ctx context.Context, old *upstream.Release, fetcher upstream.Fetcher) (*Release, error) {
	before := &Release{Release: old, target: r.target}
	before.Files = make([]upstream.File, len(r.Files))
	before.contents = make([]inspect.Contents, len(r.Files))
	anyProgram := slices.ContainsFunc(r.contents, func(c inspect.Contents) bool { return len(c.Programs) > 0 })
	var group errgroup.Group
	group.SetLimit(parallelDownloads)
	for i, asset := range r.target.Assets {
		listed, ok := old.Asset(old.Name(asset))
		before.Files[i].Asset = listed
		// Without a digest, only a download tells whether a file of the same size is the same file.
		mayBeSame := listed.SHA256 == "" && (listed.Size < 0 || listed.Size == r.Files[i].Size)
		hasContents := anyProgram || archive.Packed(listed.Name) || r.isSchema(i)
		isNeeded := hasContents || mayBeSame || version.IsURL(listed.Name)
		if !ok || !isNeeded {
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
		found := inspect.Compare(before.contents[i].Programs, r.contents[i].Programs)
		found = append(found, inspect.CompareLayout(before.layout(i), r.layout(i))...)
		if len(before.contents[i].Programs) > 0 {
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
		findings.Add(evidence.Checked,
			"Their place, what they need of a system, their size and their Go dependencies were compared with %s: %s.",
			before.Version, evidence.Count(len(differences), "difference"))
	}
	findings.AddDetail("Changes in the programs", lines)
	return findings
}

func (r *Release) layout(i int) inspect.Layout {
	return inspect.Layout{Contents: r.contents[i], Version: r.Version}
}

// KeepsPin says that r is the pinned release itself, so that nothing about it counts as a change.
func (r *Release) KeepsPin() { r.old = r }

// Downloaded returns a file of the old release, if the comparison has fetched it.
func (r *Release) Downloaded(name string) (upstream.File, bool) {
	if r.old == nil {
		return upstream.File{}, false
	}
	i := slices.IndexFunc(r.old.Files, func(f upstream.File) bool { return f.Name == name && f.Path != "" })
	if i < 0 {
		return upstream.File{}, false
	}
	return r.old.Files[i], true
}

// unchanged finds the old build under a new tag. A script or a data file may well stay as it is, unless all do.
func (r *Release) unchanged() evidence.Findings {
	var builds, others []string
	total := 0
	for i, f := range r.Files {
		if r.isSchema(i) {
			continue
		}
		total++
		if f.SHA256 != r.old.Files[i].SHA256 && !inspect.SameBuild(r.old.contents[i], r.contents[i]) {
			continue
		}
		if _, arch := inspect.Platform(f.Name); arch != "" || len(r.contents[i].Programs) > 0 {
			builds = append(builds, f.Name)
		} else {
			others = append(others, f.Name)
		}
	}
	if len(builds)+len(others) == total {
		builds = append(builds, others...)
	}
	var findings evidence.Findings
	if len(builds) > 0 {
		findings.Add(evidence.Look,
			"%s: the same as in %s. Upstream may have published the old build under the new tag.",
			evidence.Few(builds), r.old.Version)
	}
	return findings
}
