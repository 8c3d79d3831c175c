package proxy

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"pinbot/internal/hovergen"
	"pinbot/internal/pins/lock"
	"pinbot/internal/plugin"
	"pinbot/internal/plugin/hover"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/provenance"
)

// schemaLimit is how long the download of a schema may hold up a hover.
const schemaLimit = 10 * time.Second

// findTable returns the loader of the plugin's hover table, or nil if it has none.
// The loader returns nil for a table that cannot be read.
func (s *session) findTable(ctx context.Context) func() *hover.Table {
	source := filepath.Join(s.plugin.Dir, "hover.json")
	read := func() ([]byte, error) { return plugin.ReadFile(source) }
	if _, err := os.Stat(source); err != nil {
		source = s.plugin.Server.Schema
		pin, pinned := s.plugin.Pins.Assets[source]
		if !pinned {
			return nil
		}
		read = func() ([]byte, error) { return s.tableFromSchema(ctx, pin) }
	}
	return sync.OnceValue(func() (table *hover.Table) {
		data, err := read()
		if err == nil {
			table, err = hover.Load(data)
		}
		if err != nil {
			s.warn(provenance.Startup, fmt.Sprintf("hover goes to the server, as %s cannot be read: %v", source, err))
			return nil
		}
		return table
	})
}

// tableFromSchema makes the table that the plugin's first scheduled bump will bring.
func (s *session) tableFromSchema(ctx context.Context, pin lock.Asset) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, schemaLimit)
	defer cancel()
	data, err := s.launcher.Schema(ctx, pin)
	if err != nil {
		return nil, err
	}
	schema, err := hovergen.Compile(data)
	if err != nil {
		return nil, err
	}
	return schema.Table(), nil
}

// withHover returns the result of initialize with hover on offer, and whether that is a change.
func (s *session) withHover(result json.RawMessage) (json.RawMessage, bool) {
	var whole struct{ Capabilities json.RawMessage }
	var offers struct{ HoverProvider json.RawMessage }
	_ = json.Unmarshal(result, &whole) // all of it is optional
	_ = json.Unmarshal(whole.Capabilities, &offers)
	isOffered := !isNull(offers.HoverProvider) && string(offers.HoverProvider) != "false"
	if s.table == nil || isOffered {
		return result, false
	}
	return with(result, "capabilities", with(whole.Capabilities, "hoverProvider", true)), true
}

// hover answers from the table, with nil where it has nothing to say.
func (s *session) hover(uri string, at lsp.Position) json.RawMessage {
	var t *text
	if d := s.document(uri); d != nil {
		t = d.text
	} else {
		t = textOnDisk(uri)
	}
	if t == nil {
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
