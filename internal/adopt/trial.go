package adopt

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/evidence"
	"pinbot/internal/pins"
	"pinbot/internal/pins/leftover"
	"pinbot/internal/upstream/version"
)

// The last stage proves each target by a bump to a made-up release, with the checks of a real one.

// trial is what a bump would find.
type trial struct {
	problem *problem // it would stop
	looks   []string // the places that would need a look
}

func tryAll(ctx context.Context, proposals []*proposal, c config.Config, files *plan.Plan, t *tree) []trial {
	if len(proposals) == 0 {
		return nil
	}
	var moving []leftover.Pin
	c.Targets = slices.Clone(c.Targets)
	for _, p := range proposals {
		c.Targets = slices.DeleteFunc(c.Targets, func(t config.Target) bool { return t.Name == p.target.Name })
		c.Targets = append(c.Targets, p.target)
		moving = append(moving, leftover.Pin{Target: p.target, Old: p.describe(p.release.Version)})
	}
	owners := pins.NewOwners(c.Targets, files)
	search, _ := leftover.New(c, owners, moving, func(keep func(string) bool, visit func(string, []byte)) error {
		kept := make([]bool, len(t.names))
		for i, name := range t.names {
			kept[i] = keep(name)
		}
		t.each(ctx, func(i int, data []byte) {
			if kept[i] {
				visit(t.names[i], bytes.Clone(data))
			}
		})
		return nil
	})

	trials := make([]trial, len(proposals))
	for i, p := range proposals {
		findings, err := p.try(files, owners, search)
		if err != nil {
			reason := oneLine(strings.TrimPrefix(err.Error(), config.Line(0).Where()+": "))
			trials[i].problem = problemAt(p.downloads[0].Spot, "a bump would stop: "+reason,
				"fix that place, or add its file to `exclude`")
			trials[i].problem.what = p.downloads[0].title()
		}
		for _, f := range findings.Alarms() {
			for _, line := range f.Lines {
				if where, _, isPlace := strings.Cut(line, ": "); isPlace {
					trials[i].looks = append(trials[i].looks, where)
				}
			}
		}
	}
	return trials
}

var lastNumber = regexp.MustCompile(`(\d{1,9})(\D*)$`)

func (p *proposal) try(files *plan.Plan, owners *pins.Owners, search *leftover.Search) (evidence.Findings, error) {
	if _, err := pins.Read(p.target, files); err != nil {
		return nil, err
	}
	if err := owners.CheckAlone(p.target); err != nil {
		return nil, err
	}
	m := lastNumber.FindStringSubmatch(p.version())
	number, _ := strconv.Atoi(m[1])
	v, _ := version.Parse(strings.TrimSuffix(p.version(), m[0]) + fmt.Sprintf("%0*d", len(m[1]), number+1) + m[2])
	next := p.describe(v)

	release := pins.Release{Version: v, Tag: next.Tag, Assets: map[string]pins.Asset{}}
	for i, asset := range p.target.Assets {
		release.Assets[asset] = pins.Asset{
			Name:   strings.Replace(version.Expand(asset, v.String(), next.Tag), version.Wildcard, "1", 1),
			Size:   int64(1 + i),
			SHA256: fmt.Sprintf("a%063d", i),
			SHA512: fmt.Sprintf("a%0127d", i),
		}
	}
	if err := pins.Write(p.target, files.Clone(), release); err != nil {
		return nil, err
	}
	bump := search.Bump(p.target.Name, next, nil)
	bump.Exists = func(name string) bool {
		return slices.ContainsFunc(p.target.Pins, func(pin config.Pin) bool {
			return version.Expand(pin.Template, v.String(), next.Tag) == name
		})
	}
	return bump.Check()
}

// describe returns the pinned release, or how it would be in another version.
func (p *proposal) describe(v version.Version) leftover.Release {
	rename := func(name string) string {
		return version.Expand(Template(name, p.release.Version), v.String(), "")
	}
	r := leftover.Release{Version: v, Tag: rename(p.release.Tag)}
	for _, a := range p.release.Assets {
		asset := leftover.Asset{Name: rename(a.Name)}
		if v == p.release.Version {
			asset.Size, asset.Digests = a.Size, strings.Fields(a.SHA256+" "+a.SHA512)
		}
		r.Assets = append(r.Assets, asset)
	}
	return r
}
