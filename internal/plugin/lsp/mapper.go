package lsp

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Encoding is the unit in which a position counts its column.
type Encoding string

// The encodings, as the protocol spells them.
const (
	UTF8  Encoding = "utf-8" // bytes
	UTF16 Encoding = "utf-16"
	UTF32 Encoding = "utf-32"
)

// width is the number of columns of a character that takes size bytes.
func (e Encoding) width(r rune, size int) int {
	switch e {
	case UTF8:
		return size
	case UTF32:
		return 1
	}
	return utf16.RuneLen(r)
}

// Mapper converts between positions and byte offsets in one text. A line ends at LF, CRLF or CR.
// What lies outside the text, or inside a character or a line end, moves to the nearest place before.
type Mapper struct {
	text   string
	starts []int // the offset of each line
}

// NewMapper indexes the lines of text.
func NewMapper(text string) *Mapper {
	starts := make([]int, 1, 1+strings.Count(text, "\n"))
	at := 0
	for line := range strings.Lines(text) {
		body := strings.TrimSuffix(line, "\r\n")
		for cr := 0; strings.Contains(body[cr:], "\r"); {
			cr += strings.IndexByte(body[cr:], '\r') + 1
			starts = append(starts, at+cr)
		}
		at += len(line)
		if strings.HasSuffix(line, "\n") {
			starts = append(starts, at)
		}
	}
	return &Mapper{text, starts}
}

// line returns line n without its end.
func (m *Mapper) line(n int) string {
	if n+1 == len(m.starts) {
		return m.text[m.starts[n]:]
	}
	return strings.TrimRight(m.text[m.starts[n]:m.starts[n+1]], "\r\n")
}

// Offset returns the byte offset of p.
func (m *Mapper) Offset(p Position, e Encoding) int {
	if p.Line < 0 {
		return 0
	}
	if p.Line >= len(m.starts) {
		return len(m.text)
	}
	line, at := m.line(p.Line), 0
	for column := 0; at < len(line); {
		r, size := utf8.DecodeRuneInString(line[at:])
		column += e.width(r, size)
		if column > p.Character {
			break
		}
		at += size
	}
	return m.starts[p.Line] + at
}

// Position returns the position of a byte offset.
func (m *Mapper) Position(offset int, e Encoding) Position {
	n, found := slices.BinarySearch(m.starts, max(offset, 0))
	if !found {
		n--
	}
	line, column := m.line(n), 0
	for at := 0; at < len(line); {
		r, size := utf8.DecodeRuneInString(line[at:])
		at += size
		if m.starts[n]+at > offset {
			break
		}
		column += e.width(r, size)
	}
	return Position{n, column}
}

// Convert returns the same place as p, counted in another encoding.
func (m *Mapper) Convert(p Position, from, to Encoding) Position {
	return m.Position(m.Offset(p, from), to)
}

// Apply returns the text after one change.
func (m *Mapper) Apply(c Change, e Encoding) string {
	if c.Range == nil {
		return c.Text
	}
	a := m.Offset(c.Range.Start, e)
	b := m.Offset(c.Range.End, e)
	return m.text[:min(a, b)] + c.Text + m.text[max(a, b):]
}
