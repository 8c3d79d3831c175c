package adopt

import (
	"slices"
	"strings"

	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/pins/source"
)

// writer finds the patterns for the places in one file.
type writer struct {
	*tool
	target config.Target
	file   *source.File
	marks  []place // the places, and the assets' names, that patterns show as placeholders
}

// pins returns patterns that match all of the tool's places in f and nothing else.
func (t *tool) pins(target config.Target, f *source.File) ([]config.Pin, *doubt) {
	w := newWriter(t, target, f)
	type choice struct {
		config.Pin
		values []pins.Value
	}
	var chosen []choice
	done := map[int]bool{}
	// The pattern for a size often holds a hash too, and that for a hash a version.
	for _, p := range slices.SortedStableFunc(slices.Values(t.places[f]), func(a, b place) int { return rank(a) - rank(b) }) {
		if done[p.At] {
			continue
		}
		pin, values := w.pin(p)
		if values == nil {
			return nil, doubtf(p.Spot, "left out: no text near this %s tells it from the others in the file", strings.Trim(p.placeholder, "{}"))
		}
		for _, v := range values {
			done[v.Start] = true
		}
		chosen = append(slices.DeleteFunc(chosen, func(old choice) bool {
			return !slices.ContainsFunc(old.values, func(v pins.Value) bool { return !slices.Contains(values, v) })
		}), choice{pin, values})
	}

	var found []config.Pin // one for each asset, and first the one for none
	for _, c := range slices.SortedStableFunc(slices.Values(chosen), func(a, b choice) int { return strings.Compare(a.Asset, b.Asset) }) {
		if last := len(found) - 1; last >= 0 && found[last].Asset == c.Asset {
			found[last].Patterns = append(found[last].Patterns, c.Patterns...)
		} else {
			found = append(found, c.Pin)
		}
	}
	return found, nil
}

func rank(p place) int {
	return slices.Index([]bool{p.placeholder == sizePlace, p.isHash(), true}, true)
}

func newWriter(t *tool, target config.Target, f *source.File) *writer {
	w := &writer{tool: t, target: target, file: f}
	for _, asset := range slices.SortedStableFunc(slices.Values(target.Assets), func(a, b string) int { return len(b) - len(a) }) {
		name := t.release.Name(asset)
		for _, s := range f.Find(name) {
			// A bare name such as "tool" is as likely to be the command.
			if end := s.At + len(name); len(source.SplitName(name)) > 1 && !inWord(f.Code, s.At) && !inWord(f.Code, end) {
				w.mark(place{s, end, "{asset}", name})
			}
		}
	}
	for _, p := range t.places[f] {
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
			pin.Asset = w.template(c.owner)
		}
		values, err := pins.Locate(w.target, pin, w.file.Data)
		if err == nil && slices.Contains(values, w.value(p)) && !slices.ContainsFunc(values, func(v pins.Value) bool {
			i, ok := slices.BinarySearchFunc(w.places[w.file], v.Start, func(p place, at int) int { return p.At - at })
			return !ok || w.value(w.places[w.file][i]) != v
		}) {
			return pin, values
		}
	}
	return config.Pin{}, nil
}

func (w *writer) value(p place) pins.Value {
	return pins.Value{Start: p.At, End: p.end, Kind: strings.Trim(p.placeholder, "{}"), Asset: w.template(p.asset)}
}
