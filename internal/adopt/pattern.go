package adopt

import (
	"path"
	"slices"
	"strings"

	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/pins/source"
)

// writer finds the patterns for the places in one file.
type writer struct {
	*claim
	target config.Target
	file   *source.File
	marks  []place // the places, and the assets' names, that patterns show as placeholders
	// templates has the names of the target's assets in pinbot.yml, by their names in the release.
	templates map[string]string
}

// pinsFor returns patterns that match all of c's places in f and nothing else.
func (c *claim) pinsFor(target config.Target, f *source.File) ([]config.Pin, *problem) {
	w := newWriter(c, target, f)
	type choice struct {
		config.Pin
		values []pins.Value
	}
	var chosen []choice
	done := map[int]bool{}
	// The pattern for a size often holds a hash too, and that for a hash a version.
	byRank := func(a, b place) int { return rank(a) - rank(b) }
	for _, p := range slices.SortedStableFunc(slices.Values(c.places[f]), byRank) {
		if done[p.At] {
			continue
		}
		pin, values := w.pin(p)
		if values == nil {
			return nil, problemAt(p.Spot, "no text near this "+string(p.kind)+" tells it from the others",
				"put a name beside it")
		}
		for _, v := range values {
			done[v.Start] = true
		}
		isNeedless := func(old choice) bool { // the new pattern matches all that it does
			return !slices.ContainsFunc(old.values, func(v pins.Value) bool { return !slices.Contains(values, v) })
		}
		chosen = slices.DeleteFunc(chosen, isNeedless)
		chosen = append(chosen, choice{pin, values})
	}

	var found []config.Pin // one for each asset, and first the one for none
	slices.SortStableFunc(chosen, func(a, b choice) int { return strings.Compare(a.Asset, b.Asset) })
	for _, c := range chosen {
		last := len(found) - 1
		if last >= 0 && found[last].Asset == c.Asset {
			found[last].Patterns = append(found[last].Patterns, c.Patterns...)
		} else {
			found = append(found, c.Pin)
		}
	}
	return found, nil
}

func rank(p place) int {
	switch {
	case p.kind == pins.Size:
		return 0
	case p.isHash():
		return 1
	default:
		return 2
	}
}

// assetName marks where a file names an asset.
const assetName pins.Kind = "asset"

func (p place) placeholder() string {
	if p.kind == pins.Version {
		return p.spelling.Placeholder()
	}
	return "{" + string(p.kind) + "}"
}

func newWriter(c *claim, target config.Target, f *source.File) *writer {
	w := &writer{claim: c, target: target, file: f, templates: map[string]string{}}
	longestFirst := func(a, b string) int { return len(b) - len(a) }
	for _, asset := range slices.SortedStableFunc(slices.Values(target.Assets), longestFirst) {
		name := c.release.Name(asset)
		w.templates[name] = asset
		for _, alias := range pins.Aliases(asset, target) {
			written := c.release.Name(alias)
			for _, s := range f.Find(written) {
				end := s.At + len(written)
				// A bare name such as "tool" is as likely to be the command.
				if len(source.SplitName(written)) > 1 && !inWord(f.Code, s.At) && !inWord(f.Code, end) {
					w.mark(place{Spot: s, end: end, kind: assetName, asset: name})
				}
			}
		}
	}
	for _, p := range c.places[f] {
		w.mark(p)
	}
	slices.SortFunc(w.marks, func(a, b place) int { return a.At - b.At })
	return w
}

func (w *writer) mark(p place) {
	if !slices.ContainsFunc(w.marks, func(m place) bool { return m.At < p.end && p.At < m.end }) {
		w.marks = append(w.marks, p)
	}
}

// pin returns the cheapest pattern that matches p and only the tool's other places, with all that it matches.
func (w *writer) pin(p place) (config.Pin, []pins.Value) {
	for c := range w.candidates(p) {
		pin := config.Pin{File: config.Text{Value: w.file.Name}, Patterns: []config.Text{{Value: c.text}}}
		if !c.asset && len(w.target.Assets) > 1 {
			pin.Asset = w.templates[c.owner]
		}
		if isNamedAfter(path.Base(w.file.Name), w.release.Version) {
			pin.Template = Template(w.file.Name, w.release.Version)
		}
		values, err := pins.Locate(w.target, pin, w.file.Data)
		isP := func(v pins.Value) bool { return v.Start == p.At }
		if err == nil && slices.ContainsFunc(values, isP) && !slices.ContainsFunc(values, w.isForeign) {
			return pin, values
		}
	}
	return config.Pin{}, nil
}

// isForeign reports whether a pattern has matched something that is not one of the places.
func (w *writer) isForeign(v pins.Value) bool {
	places := w.places[w.file]
	i, ok := slices.BinarySearchFunc(places, v.Start, func(p place, at int) int { return p.At - at })
	if !ok {
		return true
	}
	p := places[i]
	sameAsset := v.Asset == w.templates[p.asset] || p.kind == pins.Stamp // assets may share a stamp
	return p.end != v.End || p.kind != v.Kind || p.spelling != v.Spelling || !sameAsset
}
