package hover

import (
	"strconv"
	"strings"
)

// key reads a scalar on one line and its colon, if it has one.
func (c *cursor) key(flow bool) (*member, bool) {
	if c.atLineEnd() || strings.IndexByte("[{|>", c.text[c.pos]) >= 0 {
		return nil, false
	}
	start := c.pos
	name, ok := c.scalar(false, flow)
	if !ok {
		return nil, false
	}
	m := &member{name: name, start: start, end: c.pos, merge: c.text[start:c.pos] == "<<"}
	c.skipSpace()
	if c.at(c.pos) == ':' {
		c.pos++
		return m, true
	}
	m.bare = true
	return m, c.text[start] != '*'
}

func (c *cursor) scalar(multiline, flow bool) (string, bool) {
	if char := c.at(c.pos); char == '"' || char == '\'' {
		return c.quoted(multiline)
	}
	return c.plain(flow), true
}

// plain reads as much of an unquoted scalar as is on this line.
func (c *cursor) plain(flow bool) string {
	ends := func(char byte) bool { return flow && strings.IndexByte(",[]{}", char) >= 0 }
	start := c.pos
	for i := start; ; i++ {
		char := c.at(i)
		endsKey := char == ':' && (isBlank(c.at(i+1)) || ends(c.at(i+1)))
		startsComment := char == '#' && i > c.pos
		if isBreak(char) || ends(char) || endsKey || startsComment {
			return c.text[start:c.pos]
		}
		if !isBlank(char) {
			c.pos = i + 1
		}
	}
}

// quoted reads a scalar in quotes. If they are not closed, it stays where it is.
func (c *cursor) quoted(multiline bool) (string, bool) {
	start, quote := c.pos, c.text[c.pos]
	for i := start + 1; i < len(c.text) && (multiline || !isBreak(c.text[i])); i++ {
		switch char := c.text[i]; {
		case quote == '"' && char == '\\' && !isBreak(c.at(i+1)):
			i++
		case quote == '\'' && char == quote && c.at(i+1) == quote:
			i++
		case char == quote:
			c.pos = i + 1
			if quote == '\'' {
				return strings.ReplaceAll(c.text[start+1:i], "''", "'"), true
			}
			if text, err := strconv.Unquote(c.text[start:c.pos]); err == nil {
				return text, true
			}
			return c.text[start+1 : i], true
		}
	}
	return "", false
}

// properties passes a value's tag and anchor, and returns the anchor's name.
func (c *cursor) properties() (anchor string) {
	for c.skipSpace(); c.at(c.pos) == '&' || c.at(c.pos) == '!'; c.skipSpace() {
		if word := c.word(); word[0] == '&' {
			anchor = word[1:]
		}
	}
	return anchor
}

func (c *cursor) word() string {
	start := c.pos
	for !isBlank(c.at(c.pos)) && strings.IndexByte(",[]{}", c.text[c.pos]) < 0 {
		c.pos++
	}
	return c.text[start:c.pos]
}

func (c *cursor) skipSpace() {
	for c.at(c.pos) == ' ' || c.at(c.pos) == '\t' {
		c.pos++
	}
}

// skipLine moves to the end of the line.
func (c *cursor) skipLine() {
	for !isBreak(c.at(c.pos)) {
		c.pos++
	}
}

// skipBlank passes white space, comments and line ends.
func (c *cursor) skipBlank() {
	for c.skipSpace(); c.atLineEnd(); c.skipSpace() {
		c.skipLine()
		if c.pos >= len(c.text) {
			return
		}
		c.pos++
		c.lineStart = c.pos
	}
}

// skipDeeper passes this line and those after it that are indented further than column.
func (c *cursor) skipDeeper(column int) {
	for {
		c.skipLine()
		end := c.pos
		c.skipBlank()
		if c.pos >= len(c.text) || c.column() <= column || c.atDocumentMarker() {
			c.pos = end
			return
		}
	}
}

func (c *cursor) column() int { return c.pos - c.lineStart }

// at returns the byte at i, and a line feed past the end.
func (c *cursor) at(i int) byte {
	if i >= len(c.text) {
		return '\n'
	}
	return c.text[i]
}

func (c *cursor) atLineEnd() bool { return isBreak(c.at(c.pos)) || c.at(c.pos) == '#' }

func (c *cursor) atIndicator(char byte) bool { return c.at(c.pos) == char && isBlank(c.at(c.pos+1)) }

func (c *cursor) atDocumentMarker() bool {
	rest := c.text[c.pos:]
	isMarker := strings.HasPrefix(rest, "---") || strings.HasPrefix(rest, "...")
	return c.column() == 0 && isMarker && isBlank(c.at(c.pos+3))
}

func isBreak(char byte) bool { return char == '\n' || char == '\r' }

func isBlank(char byte) bool { return char == ' ' || char == '\t' || isBreak(char) }
