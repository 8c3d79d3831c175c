package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plain"
	"pinbot/internal/plugin/lsp"
)

// markup is a piece of hover text: a string, a MarkupContent, or code in a language.
type markup string

func (m *markup) UnmarshalJSON(data []byte) error {
	var piece struct{ Language, Value string }
	if json.Unmarshal(data, &piece) != nil {
		return json.Unmarshal(data, (*string)(m))
	}
	*m = markup(piece.Value)
	if piece.Language != "" {
		*m = markup("```" + piece.Language + "\n" + piece.Value + "\n```")
	}
	return nil
}

func (b *bridge) getHover(ctx context.Context, in positionArgs) (string, error) {
	return b.point(ctx, in, func(ctx context.Context, d document, at lsp.Position) (string, error) {
		var hover struct{ Contents oneOrMany[markup] }
		if err := d.client.Call(ctx, "textDocument/hover", d.at(at), &hover); err != nil {
			return "", err
		}
		text := ""
		for _, piece := range hover.Contents {
			text += string(piece) + "\n\n"
		}
		text = strings.TrimSpace(text)
		if text == "" {
			return "No hover information at " + d.place(at) + ".", nil
		}
		return text, nil
	})
}

// item is a CallHierarchyItem.
type item struct {
	Name           string
	Kind           kind
	URI            string
	SelectionRange lsp.Range
	Detail         string
}

func (i item) describe(source sources) string {
	text := fmt.Sprintf("%s (%s) at %s", plain.Line(i.Name), i.Kind, place(i.URI, i.SelectionRange.Start))
	if i.Detail != "" {
		text += " - " + plain.Line(i.Detail)
	}
	return text + source.quote(i.URI, i.SelectionRange.Start)
}

const prepareCalls = "textDocument/prepareCallHierarchy"

func (b *bridge) prepareCallHierarchy(ctx context.Context, in positionArgs) (string, error) {
	return b.point(ctx, in, func(ctx context.Context, d document, at lsp.Position) (string, error) {
		var items []item
		if err := d.client.Call(ctx, prepareCalls, d.at(at), &items); err != nil {
			return "", err
		}
		var lines []string
		source := sources{}
		for _, i := range items {
			lines = append(lines, i.describe(source))
		}
		return list("call hierarchy item", "found", lines), nil
	})
}

func (b *bridge) getIncomingCalls(ctx context.Context, in positionArgs) (string, error) {
	return b.calls(ctx, in, "incoming")
}

func (b *bridge) getOutgoingCalls(ctx context.Context, in positionArgs) (string, error) {
	return b.calls(ctx, in, "outgoing")
}

func (b *bridge) calls(ctx context.Context, in positionArgs, direction string) (string, error) {
	return b.point(ctx, in, func(ctx context.Context, d document, at lsp.Position) (string, error) {
		note, err := d.openStrays(ctx, at)
		if err != nil {
			return "", err
		}
		var items []json.RawMessage // each goes back as it came, with the server's private data
		if err := d.client.Call(ctx, prepareCalls, d.at(at), &items); err != nil {
			return "", err
		}
		if len(items) == 0 {
			return "", hint.Add(fmt.Errorf("there is no function at %s", d.place(at)), "point at its name")
		}
		var lines []string
		source := sources{}
		for _, raw := range items {
			var calls []struct{ From, To *item }
			params := map[string]json.RawMessage{"item": raw}
			if err := d.client.Call(ctx, "callHierarchy/"+direction+"Calls", params, &calls); err != nil {
				return "", err
			}
			for _, call := range calls {
				if other := cmp.Or(call.From, call.To); other != nil {
					lines = append(lines, other.describe(source))
				}
			}
		}
		return list(direction+" call", "found", distinct(lines)) + note, nil
	})
}
