package hover

// flow reads a collection in brackets. Until it is closed, indentation says where it ends.
func (c *cursor) flow(m *member) {
	if !c.unclosed {
		before := *c
		if c.collection(m, -1) {
			return
		}
		*c = before
		m.last = nil
		c.unclosed = true
	}
	c.collection(m, m.column)
}

// collection reads from a bracket to its partner, or gives up before a line that is indented
// no further than column.
func (c *cursor) collection(parent *member, column int) (closed bool) {
	sequence := c.at(c.pos) == '['
	for c.pos++; c.nextInFlow(column); {
		switch char := c.text[c.pos]; char {
		case ']', '}':
			c.pos++
			return sequence == (char == ']')
		case ',':
			c.pos++
		default:
			m := parent
			if sequence {
				m = c.add(parent, &member{item: true})
			}
			if !c.element(m, sequence, column) {
				return false
			}
		}
	}
	return false
}

// element reads into m what stands between two commas: a key and its value, or an item.
func (c *cursor) element(m *member, item bool, column int) (ok bool) {
	outer, wantKey, inScalar := m, true, false
	for c.nextInFlow(column) {
		switch char := c.text[c.pos]; {
		case char == ',' || char == ']' || char == '}':
			return true
		case char == '[' || char == '{':
			if m == outer && !item || inScalar { // it belongs to no key, as in {{ template }}
				m = c.add(m, &member{start: -1, end: -1})
			}
			if !c.collection(m, column) {
				return false
			}
		case char == ':' && inScalar:
			c.pos++
			m.bare, inScalar = false, false
		case inScalar:
			c.plain(true)
			if c.found == m && m.bare {
				c.found = nil // it was the first word of a longer text
			}
		case c.atIndicator(':') || c.atIndicator('?'):
			c.pos++
		case char == '&' || char == '!':
			c.anchor(c.properties(), m)
		case char == '*':
			c.alias(m)
		default:
			start := c.pos
			if key, ok := c.key(true); ok && wantKey {
				m = c.add(m, key)
				inScalar = key.bare
			} else {
				c.pos = start
				m.value, _ = c.scalar(true, true)
				inScalar = true
			}
			c.pos = max(c.pos, start+1)
			wantKey = false
		}
	}
	return false
}

// nextInFlow moves to the next token, unless that cannot be inside the brackets.
func (c *cursor) nextInFlow(column int) bool {
	pos, lineStart := c.pos, c.lineStart
	c.skipBlank()
	if c.pos >= len(c.text) {
		return false
	}
	outside := c.column() <= column && c.text[c.pos] != ']' && c.text[c.pos] != '}'
	if c.lineStart != lineStart && (outside || c.atDocumentMarker()) {
		c.pos, c.lineStart = pos, lineStart
		return false
	}
	return true
}
