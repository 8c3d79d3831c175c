package pins

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// pattern finds the user's text.
type pattern struct {
	re       *regexp.Regexp
	groups   []group  // those of re, in order
	literals []string // every match holds each of these
	words    int      // no match has more
}

// match is one occurrence of a pattern.
type match struct {
	values, assets []span
	end            int
}

type span struct {
	group
	start, end int // byte offsets
}

// search is [regexp.Regexp.FindAllSubmatchIndex] that looks only around the rarest literal.
// In a file that many targets share, each would otherwise crawl through all of it.
func (p pattern) search(data []byte) [][]int {
	var rarest []byte
	fewest := 0
	for _, literal := range p.literals {
		n := bytes.Count(data, []byte(literal))
		if rarest == nil || n < fewest {
			rarest, fewest = []byte(literal), n
		}
	}
	if rarest == nil {
		return p.re.FindAllSubmatchIndex(data, -1)
	}
	var found [][]int
	for _, window := range windows(data, rarest, p.words) {
		for _, at := range p.re.FindAllSubmatchIndex(data[window.start:window.end], -1) {
			for i := range at {
				if at[i] >= 0 {
					at[i] += window.start
				}
			}
			found = append(found, at)
		}
	}
	return found
}

// windows returns the stretches of data that lie within some words of a literal.
func windows(data, literal []byte, words int) []span {
	var all []span
	for at := 0; ; at += len(literal) {
		next := bytes.Index(data[at:], literal)
		if next < 0 {
			return all
		}
		at += next
		window := span{start: skipWords(data, at, -1, words) + 1, end: skipWords(data, at, 1, words)}
		last := len(all) - 1
		if last >= 0 && window.start <= all[last].end {
			all[last].end = window.end
		} else {
			all = append(all, window)
		}
		if window.end == len(data) {
			return all
		}
	}
}

// skipWords steps from an offset, forwards or backwards, to the first byte beyond some words.
func skipWords(data []byte, at, step, words int) int {
	const far = 4096 // then a file has few spaces, and it is quicker to take it whole
	wasSpace := false
	for from := at; 0 <= at && at < len(data); at += step {
		isSpace := strings.IndexByte(" \t\r\n\f", data[at]) >= 0
		if isSpace && !wasSpace {
			words--
		}
		if words == 0 {
			return at
		}
		if (at-from)*step > far {
			break
		}
		wasSpace = isSpace
	}
	if step < 0 {
		return -1
	}
	return len(data)
}

// find returns the matches that neither start nor end inside a word. One that starts inside a
// compound, as VERSION does in NODE_VERSION, counts only where no other does.
func (p pattern) find(data []byte) []match {
	var whole, compound []match
	for _, at := range p.search(data) {
		start, end, m := at[0], at[1], p.match(at)
		inCompound := isWord(data, start) && joins(data, start-1, start-2)
		partOfName := slices.ContainsFunc(m.assets, func(a span) bool { // tool, in musl-tool or tool.sig
			return a.start == start && inCompound || a.end == end && joins(data, end, end+1)
		})
		switch {
		case insideWord(data, start) || insideWord(data, end) || partOfName:
		case inCompound:
			compound = append(compound, m)
		default:
			whole = append(whole, m)
		}
	}
	if len(whole) > 0 {
		return whole
	}
	return compound
}

func (p pattern) match(at []int) match {
	m := match{end: at[1]}
	for i, g := range p.groups {
		s := span{g, at[2*i+2], at[2*i+3]}
		switch {
		case s.start < 0:
		case g.kind == assetName:
			m.assets = append(m.assets, s)
		default:
			m.values = append(m.values, s)
		}
	}
	return m
}

func insideWord(data []byte, i int) bool { return isWord(data, i-1) && isWord(data, i) }

// joins reports whether the byte at joint ties on a word that goes on at beyond.
func joins(data []byte, joint, beyond int) bool {
	return isWord(data, beyond) && strings.IndexByte("_-.", data[joint]) >= 0
}

func isWord(data []byte, i int) bool {
	if i < 0 || i >= len(data) {
		return false
	}
	c := data[i]
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
