package proxy

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"pinbot/internal/plugin"
	"pinbot/internal/plugin/hover"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/provenance"
)

// findTable returns the loader of the plugin's hover table, or nil if it has none.
// The loader returns nil for a table that cannot be read.
func (s *session) findTable() func() *hover.Table {
	path := filepath.Join(s.plugin.Dir, "hover.json")
	if _, err := os.Stat(path); err != nil {
		return nil
	}
	return sync.OnceValue(func() (table *hover.Table) {
		data, err := plugin.ReadFile(path)
		if err == nil {
			table, err = hover.Load(data)
		}
		if err != nil {
			s.warn(provenance.Startup, fmt.Sprintf("hover goes to the server, as %s cannot be read: %v", path, err))
			return nil
		}
		return table
	})
}

// withHover returns the result of initialize with hover on offer, and whether that is a change.
func (s *session) withHover(result json.RawMessage) (json.RawMessage, bool) {
	var whole struct{ Capabilities json.RawMessage }
	var offers struct{ HoverProvider json.RawMessage }
	_ = json.Unmarshal(result, &whole) // all of it is optional
	_ = json.Unmarshal(whole.Capabilities, &offers)
	if s.table == nil || !isNull(offers.HoverProvider) && string(offers.HoverProvider) != "false" {
		return result, false
	}
	return with(result, "capabilities", with(whole.Capabilities, "hoverProvider", true)), true
}

// hover answers from the table, with nil where it has nothing to say.
func (s *session) hover(uri string, at lsp.Position) json.RawMessage {
	var t *text
	if d := s.document(uri); d != nil {
		t = d.text
	} else if t = textOnDisk(uri); t == nil {
		return nil
	}
	mapper := t.mapper()
	markdown, start, end, ok := s.table().At(t.plain(), mapper.Offset(at, s.encoding))
	if !ok {
		return nil
	}
	type markup struct {
		Kind  string `json:"kind"`
		Value string `json:"value"`
	}
	return lsp.Raw(struct {
		Contents markup    `json:"contents"`
		Range    lsp.Range `json:"range"`
	}{
		markup{"markdown", markdown},
		lsp.Range{Start: mapper.Position(start, s.encoding), End: mapper.Position(end, s.encoding)},
	})
}
