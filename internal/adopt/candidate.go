package adopt

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"

	"pinbot/internal/base/plain"
	"pinbot/internal/pins"
	"pinbot/internal/pins/source"
)

// reach is how far a pattern may go from its value, in bytes.
const reach = 1000

var (
	patternWord = regexp.MustCompile(`[^\s,]*?/releases/|[^\s,]*,|[^\s,]+`)
	// volatile is what someone else will change, after which a pattern with it would match no more.
	volatile = regexp.MustCompile(`\d\.\d+\.\d|[0-9a-fA-F]{32}|sha\d+-[0-9A-Za-z+/]{20}|\d{6}|\pC`)
)

// candidate is a pattern. Its cost is higher the harder it is to read, or the easier for a later edit to break.
type candidate struct {
	text  string
	asset bool   // it says whose its hash is
	owner string // the asset whose hash or size it holds
	cost  int
}

// candidates returns the patterns for p that are made of whole words, cheapest first.
func (w *writer) candidates(p place) iter.Seq[candidate] {
	data := w.file.Data
	from := max(p.At-reach, len(data)-len(plain.TrimBOM(data)))
	var starts, ends []int
	for _, m := range patternWord.FindAllIndex(data[from:min(len(data), p.end+reach)], -1) {
		if from+m[0] <= p.At {
			starts = append(starts, from+m[0])
		}
		if from+m[1] >= p.end {
			ends = append(ends, from+m[1])
		}
	}
	slices.Reverse(starts)
	return func(yield func(candidate) bool) {
		// Nearly always a short one will do, and there are many long ones.
		shortest := 0
		for _, longest := range []int{p.end - p.At + 200, 2 * reach} {
			found := w.between(p, starts, ends, shortest, longest)
			slices.SortStableFunc(found, func(a, b candidate) int { return a.cost - b.cost })
			for _, c := range found {
				if !yield(c) {
					return
				}
			}
			shortest = longest
		}
		// The last resort, for a word that also holds something volatile.
		for _, before := range []int{32, 16, 8} {
			if c, ok := w.candidate(p, max(starts[0], p.At-before), min(ends[0], p.end+1)); ok && !yield(c) {
				return
			}
		}
	}
}

func (w *writer) between(p place, starts, ends []int, shortest, longest int) (found []candidate) {
	for _, start := range starts {
		for _, end := range ends {
			if end-start > longest {
				break
			}
			if end-start <= shortest {
				continue
			}
			c, ok := w.candidate(p, start, end)
			if !ok { // nor would a longer one be
				break
			}
			found = append(found, c)
		}
	}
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
		}
		owner = cmp.Or(owner, m.asset)
		if m.end > end || m.asset != "" && m.asset != owner {
			return c, false
		}
		if m.kind == assetName {
			c.asset = true
		} else if m.asset != "" {
			c.owner = owner
		}
		literal.Write(w.file.Data[done:m.At])
		literal.WriteByte(' ')
		text.Write(w.file.Data[done:m.At])
		text.WriteString(m.placeholder())
		done = m.end
	}
	literal.Write(w.file.Data[done:end])
	text.Write(w.file.Data[done:end])
	around := strings.Join(strings.Fields(literal.String()), " ")
	if volatile.MatchString(around) || pins.HasPlaceholder(around) {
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
	from := source.Spot{File: w.file, At: start}
	to := source.Spot{File: w.file, At: end - 1}
	cost += 15*(to.Line()-from.Line()) + 10*(to.Line()-p.Line())
	if w.file.Code[start:end] != string(w.file.Data[start:end]) { // a comment
		cost += 200
	}
	before := strings.TrimSpace(from.Before())
	hasNoWords := len(source.SplitName(around)) == 0
	startsAtValue := start >= p.At-2 && before != ""
	if !c.asset && (hasNoWords || startsAtValue) {
		cost += 300
	}
	followsKey := strings.HasSuffix(before, "=") || strings.HasSuffix(before, ":")
	startsAtSign := before != "" && strings.ContainsAny(c.text[:1], "=:?")
	if followsKey || startsAtSign {
		cost += 25 // it parts a value from its key
	}
	if strings.HasSuffix(c.text, "/releases/") { // half a URL
		cost += 100
	}
	if p.kind == pins.Size && !strings.Contains(c.text, "{sha256}") {
		cost += 60
	}
	switch {
	case c.asset || w.names.In(around) && p.asset == "": // it says whose value it is
	case p.asset != "" && len(w.target.Assets) > 1:
		cost += 120
		if unmentioned(p.asset, strings.ToLower(around)) == len(source.SplitName(p.asset)) {
			cost += 60
		}
	case p.Indent() > 0 && !w.names.In(around):
		cost += 35
	}
	return cost
}
