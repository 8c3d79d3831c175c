package proxy

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/tailscale/hujson"

	"pinbot/internal/plugin/lsp"
)

// columns converts and clamps the positions in one message. It knows a position by its shape,
// so it serves every method. A nil *columns changes nothing.
type columns struct {
	session  *session
	from, to lsp.Encoding
	texts    map[string]*text // by URI; nil where the text is unknown
	changed  bool
}

func (s *session) columns(from, to lsp.Encoding) *columns {
	if !s.quirks.ByteColumns {
		return nil
	}
	return &columns{session: s, from: from, to: to, texts: map[string]*text{}}
}

func (c *columns) text(uri string) *text {
	if _, known := c.texts[uri]; !known {
		if d := c.session.document(uri); d != nil {
			c.texts[uri] = d.sent
		} else {
			c.texts[uri] = textOnDisk(uri)
		}
	}
	return c.texts[uri]
}

// convert returns the payload with its positions converted, or nil if none changes.
// They lie in the document at uri, unless the payload names another.
func (c *columns) convert(payload json.RawMessage, uri string) json.RawMessage {
	if c == nil || !bytes.Contains(payload, []byte(`"character"`)) {
		return nil
	}
	value, err := hujson.Parse(payload)
	if err != nil {
		return nil
	}
	c.walk(&value, uri)
	if !c.changed {
		return nil
	}
	return value.Pack()
}

func (c *columns) walk(v *hujson.Value, uri string) {
	switch v := v.Value.(type) {
	case *hujson.Array:
		for i := range v.Elements {
			c.walk(&v.Elements[i], uri)
		}
	case *hujson.Object:
		c.object(v, uri)
	}
}

func (c *columns) object(o *hujson.Object, outer string) {
	fields := members(o)
	if line, character := fields["line"], fields["character"]; line != nil && character != nil {
		c.position(line, character, outer)
		return
	}
	uri := outer
	document := members(valueOf(fields["textDocument"]))
	for _, v := range []*hujson.Value{fields["uri"], fields["targetUri"], document["uri"]} {
		if literal, ok := valueOf(v).(hujson.Literal); ok {
			uri = literal.String()
		}
	}
	for name, v := range fields {
		switch edits := members(v.Value); {
		case name == "data" || name == "arguments": // the server's own, which come back to it as they left
		case name == "originSelectionRange":
			c.walk(v, outer)
		case name == "changes" && edits != nil:
			for uri, v := range edits {
				c.walk(v, uri)
			}
		default:
			c.walk(v, uri)
		}
	}
}

func (c *columns) position(line, character *hujson.Value, uri string) {
	l, okLine := line.Value.(hujson.Literal)
	ch, okCharacter := character.Value.(hujson.Literal)
	if !okLine || !okCharacter || c.text(uri) == nil {
		return
	}
	before := lsp.Position{Line: int(l.Int()), Character: int(ch.Int())}
	if after := c.text(uri).mapper().Convert(before, c.from, c.to); after != before {
		line.Value = hujson.Literal(strconv.Itoa(after.Line))
		character.Value = hujson.Literal(strconv.Itoa(after.Character))
		c.changed = true
	}
}

// convertTokens is convert for semantic tokens. Each is five numbers, of which the first
// three are its line and column, both relative to the token before, and its length.
func (c *columns) convertTokens(result json.RawMessage, uri string) json.RawMessage {
	var tokens struct{ Data []uint32 }
	if c == nil || c.text(uri) == nil || json.Unmarshal(result, &tokens) != nil {
		return nil
	}
	mapper := c.text(uri).mapper()
	var line, column, previous uint32
	for t := tokens.Data; len(t) >= 5; t = t[5:] {
		if t[0] != 0 {
			column, previous = 0, 0
		}
		line, column = line+t[0], column+t[1]
		at := func(column int) uint32 {
			return uint32(mapper.Convert(lsp.Position{Line: int(line), Character: column}, c.from, c.to).Character)
		}
		start, end := at(int(column)), at(int(column)+int(t[2]))
		c.changed = c.changed || t[1] != start-previous || t[2] != end-start
		t[1], t[2] = start-previous, end-start
		previous = start
	}
	if !c.changed {
		return nil
	}
	return with(result, "data", tokens.Data)
}

func valueOf(v *hujson.Value) hujson.ValueTrimmed {
	if v == nil {
		return nil
	}
	return v.Value
}

// members returns an object's values by name, and nil for anything else.
func members(v hujson.ValueTrimmed) map[string]*hujson.Value {
	o, ok := v.(*hujson.Object)
	if !ok {
		return nil
	}
	fields := make(map[string]*hujson.Value, len(o.Members))
	for i := range o.Members {
		fields[o.Members[i].Name.Value.(hujson.Literal).String()] = &o.Members[i].Value
	}
	return fields
}
