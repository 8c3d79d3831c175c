package hover

import "strings"

// maxDepth is the nesting at which reading stops.
const maxDepth = 200

// A member is a key of a mapping, an item of a sequence, or a whole document.
type member struct {
	parent, previous *member
	last             *member   // the last member of its value
	aliases          []*member // those whose value is an alias of this one's
	name, value      string    // value is set for a scalar on the key's line
	start, end       int       // the byte range of a key
	column           int       // in block style
	index, depth     int
	item             bool
	bare             bool // a word with no colon: half typed, or a short form as in "- checkout"
	merge            bool // the key <<
}

// A cursor outlines YAML that may be half typed, which a real parser would refuse. It trusts
// indentation, so a mistake spoils only the lines indented under it.
type cursor struct {
	text      string
	pos       int
	lineStart int
	open      *member // the innermost member in block style
	anchors   map[string]*member
	unclosed  bool // a bracket was left open

	offset int
	found  *member
}

// keyAt returns the key that touches offset, linked into the outline of its document, or nil.
func keyAt(text string, offset int) *member {
	c := cursor{text: text, offset: offset, open: &member{column: -1}, anchors: map[string]*member{}}
	if strings.HasPrefix(text, "\uFEFF") {
		c.pos, c.lineStart = 3, 3
	}
	for c.skipBlank(); c.pos < len(text); c.skipBlank() {
		if c.atDocumentMarker() {
			c.pos += 3
			c.open = &member{column: -1}
			clear(c.anchors)
			c.value(c.open)
		} else {
			c.line()
		}
		c.skipLine()
	}
	return c.found
}

// line reads a line in block style, and any further lines that its value takes.
func (c *cursor) line() {
	first := true
	for ; c.atIndicator('-'); first = false {
		// A sequence may stand at the indentation of its key.
		for c.open.column > c.column() || c.open.column == c.column() && c.open.item {
			c.open = c.open.parent
		}
		c.open = c.add(c.open, &member{item: true, column: c.column()})
		c.pos = min(c.pos+1, len(c.text))
		c.skipSpace()
	}
	if c.atIndicator(':') && c.open.column == c.column() { // the value of a "? key"
		c.pos++
		c.skipSpace()
		if !c.atIndicator(':') {
			c.line()
		}
		return
	}
	if !first && c.atLineEnd() {
		return
	}

	start, column := c.pos, c.column()
	for c.open.column >= column {
		c.open = c.open.parent
	}
	explicit := c.atIndicator('?')
	if explicit {
		c.pos++
	}
	anchor := c.properties()
	key, ok := c.key(false)
	switch {
	case ok && (!key.bare || explicit):
		key.column, key.bare = column, false
		c.open = c.add(c.open, key)
		c.value(key)
	case ok && c.atLineEnd() && (c.open.last != nil || !c.continues()):
		c.anchor(anchor, c.open)
		key.column = column
		c.open = c.add(c.open, key)
	case c.open.last == nil:
		c.pos = start
		c.value(c.open)
	}
}

// continues reports whether the next lines go on with a plain scalar that began on this one.
// If they end in a key, they are keys that are yet to get their colon.
func (c *cursor) continues() (more bool) {
	for ahead := *c; ; more = true {
		ahead.skipLine()
		ahead.skipBlank()
		atEnd := ahead.pos == len(c.text) || ahead.atDocumentMarker()
		if atEnd || ahead.column() <= c.open.column || ahead.atIndicator('-') {
			return more
		}
		if key, ok := ahead.key(false); ok && !key.bare {
			return false
		}
	}
}

// value reads the value of m, if that starts on this line.
func (c *cursor) value(m *member) {
	c.anchor(c.properties(), m)
	if c.atLineEnd() {
		return
	}
	switch c.text[c.pos] {
	case '[', '{':
		c.flow(m)
		return
	case '*':
		c.alias(m)
		return
	case '"', '\'':
		start := c.pos
		if text, ok := c.quoted(true); ok {
			c.skipSpace()
			if c.atLineEnd() {
				m.value = text
				return
			}
		}
		c.pos = start // the closing quote is yet to be typed
	default:
		m.value = c.plain(false)
	}
	c.skipDeeper(m.column)
}

// add puts m last in parent's value.
func (c *cursor) add(parent, m *member) *member {
	m.parent, m.previous, m.depth = parent, parent.last, parent.depth+1
	if m.previous != nil {
		m.index = m.previous.index + 1
	}
	parent.last = m
	if !m.item && m.start <= c.offset && c.offset <= m.end {
		c.found = m
	}
	if m.depth > maxDepth {
		c.pos = len(c.text)
	}
	return m
}

func (c *cursor) anchor(name string, m *member) {
	if name != "" {
		c.anchors[name] = m
	}
}

func (c *cursor) alias(m *member) {
	if target := c.anchors[c.word()[1:]]; target != nil {
		target.aliases = append(target.aliases, m)
	}
}
