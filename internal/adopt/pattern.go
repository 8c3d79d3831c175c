package adopt

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"pinbot/internal/adopt/source"
	"pinbot/internal/config"
	"pinbot/internal/pins"
)

// How far a pattern may reach from its value, in words.
const (
	wordsBefore = 60
	wordsAfter  = 20
)

// writer finds the patterns for the places in one file.
type writer struct {
	*tool
	target config.Target
	file   *source.File
	marks  []place  // the places, and the assets' names, that patterns show as placeholders
	words  [][2]int // where a pattern may start and end
}

var (
	wordShapeInFile = regexp.MustCompile(`[^\s,]*?/releases/|[^\s,]*,|[^\s,]+`)
	// volatile is what someone else will change, after which a pattern with it would match no more.
	volatile    = regexp.MustCompile(`\d\.\d+\.\d|[0-9a-fA-F]{32}|sha\d+-[0-9A-Za-z+/]{20}|\d{6}|\pC`)
	placeholder = regexp.MustCompile(`(^|[^$#{])\{(?:version|asset|sha256|sri|size)\}`)
)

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
			if end := s.At + len(name); len(words(name)) > 1 && !inWord(f.Code, s.At) && !inWord(f.Code, end) {
				w.mark(place{s, end, "{asset}", name})
			}
		}
	}
	for _, p := range t.places[f] {
		w.mark(p)
	}
	slices.SortFunc(w.marks, func(a, b place) int { return a.At - b.At })
	for _, m := range wordShapeInFile.FindAllIndex(f.Data, -1) {
		w.words = append(w.words, [2]int{m[0], m[1]})
	}
	if len(w.words) > 0 && strings.HasPrefix(string(f.Data), "\uFEFF") {
		w.words[0][0] = len("\uFEFF")
	}
	return w
}

func (w *writer) mark(p place) {
	if !slices.ContainsFunc(w.marks, func(m place) bool { return m.At < p.end && p.At < m.end }) {
		w.marks = append(w.marks, p)
	}
}

// candidate is a pattern, and how much a reader or a later edit would mind it.
type candidate struct {
	text  string
	asset bool   // it says whose its hash is
	owner string // the asset whose hash or size it holds
	cost  int
}

// pin returns the cheapest pattern that matches p and only the tool's other places, with all that it matches.
func (w *writer) pin(p place) (config.Pin, []pins.Value) {
	for _, c := range w.candidates(p) {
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
	return pins.Value{Start: p.At, End: p.end, Asset: w.template(p.asset)}
}

func (w *writer) candidates(p place) []candidate {
	own, _ := slices.BinarySearchFunc(w.words, p.At+1, func(word [2]int, at int) int { return word[1] - at })
	var found []candidate
	for first := own; first >= max(0, own-wordsBefore); first-- {
		for last := own; last < min(len(w.words), own+wordsAfter); last++ {
			if c, ok := w.candidate(p, w.words[first][0], w.words[last][1]); ok {
				found = append(found, c)
			}
		}
	}
	// The last resort, for a word that also holds something volatile.
	for _, reach := range []int{8, 16, 32} {
		if c, ok := w.candidate(p, max(w.words[own][0], p.At-reach), min(w.words[own][1], p.end+1)); ok {
			c.cost += 1000
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return a.cost - b.cost })
	return found
}

// candidate returns the file's text from start to end as a pattern for p.
func (w *writer) candidate(p place, start, end int) (c candidate, ok bool) {
	var text, literal strings.Builder
	done, owner := start, p.asset
	first, _ := slices.BinarySearchFunc(w.marks, start, func(m place, at int) int { return m.At - at })
	for _, m := range w.marks[first:] {
		if m.At >= end {
			break
		} else if owner = cmp.Or(owner, m.asset); m.end > end || m.asset != "" && m.asset != owner {
			return c, false
		}
		if m.placeholder == "{asset}" {
			c.asset = true
		} else if m.asset != "" {
			c.owner = owner
		}
		literal.Write(w.file.Data[done:m.At])
		literal.WriteByte(' ')
		text.Write(w.file.Data[done:m.At])
		text.WriteString(m.placeholder)
		done = m.end
	}
	literal.Write(w.file.Data[done:end])
	text.Write(w.file.Data[done:end])
	around := strings.Join(strings.Fields(literal.String()), " ")
	if volatile.MatchString(around) || placeholder.MatchString(around) {
		return c, false
	}
	c.text = strings.Join(strings.Fields(text.String()), " ")
	c.cost = len(c.text) + w.penalty(p, c, around, start, end)
	c.text = strings.TrimRight(c.text, ",")
	return c, true
}

// penalty is in characters. It favours a pattern that says what it is, and that still has one
// meaning after another tool is added to the file.
func (w *writer) penalty(p place, c candidate, around string, start, end int) (cost int) {
	from, to := source.Spot{File: w.file, At: start}, source.Spot{File: w.file, At: end - 1}
	cost += 15*(to.Line()-from.Line()) + 10*(to.Line()-p.Line())
	if w.file.Code[start:end] != string(w.file.Data[start:end]) { // a comment
		cost += 200
	}
	if !c.asset && len(words(around)) == 0 || start >= p.At-2 && strings.TrimSpace(from.Before()) != "" && !c.asset {
		cost += 300
	}
	if before := strings.TrimSpace(from.Before()); before != "" && (strings.ContainsAny(before[len(before)-1:], "=:") || strings.ContainsAny(c.text[:1], "=:?")) {
		cost += 25 // it parts a value from its key
	}
	if strings.HasSuffix(c.text, "/releases/") { // half a URL
		cost += 100
	}
	if p.placeholder == sizePlace && !strings.Contains(c.text, "{sha256}") {
		cost += 60
	}
	switch {
	case c.asset || w.names.in(around) && p.asset == "":
	case p.asset != "" && len(w.target.Assets) > 1:
		if cost += 120; unmentioned(p.asset, strings.ToLower(around)) == len(words(p.asset)) {
			cost += 60
		}
	case p.Indent() > 0 && !w.names.in(around):
		cost += 35
	}
	return cost
}
