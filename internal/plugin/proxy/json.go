package proxy

import (
	"encoding/json"

	"pinbot/internal/plugin/lsp"
)

// subject is what we read of a message's parameters. Texts stay undecoded.
type subject struct {
	TextDocument struct {
		URI        string          `json:"uri"`
		LanguageID string          `json:"languageId"`
		Version    int             `json:"version"`
		Text       json.RawMessage `json:"text"`
	} `json:"textDocument"`
	Item struct {
		URI string `json:"uri"`
	} `json:"item"` // of a call or type hierarchy
	Position       lsp.Position `json:"position"`
	ContentChanges []struct {
		Range *lsp.Range      `json:"range"`
		Text  json.RawMessage `json:"text"`
	} `json:"contentChanges"`
}

// incoming is a message of the client.
type incoming struct {
	lsp.Message
	body   []byte // as it came
	params subject
}

// parse reads a message of the client. Parameters of another shape give an empty subject.
func parse(body []byte) (incoming, error) {
	m, err := lsp.Parse(body)
	in := incoming{Message: m, body: body}
	if json.Unmarshal(m.Params, &in.params) != nil {
		in.params = subject{}
	}
	return in, err
}

func (s subject) uri() string {
	if s.TextDocument.URI != "" {
		return s.TextDocument.URI
	}
	return s.Item.URI
}

// idKey spells an id in one way, as a server may escape a string differently in its answer.
func idKey(id []byte) string {
	var text string
	if isString(id) && json.Unmarshal(id, &text) == nil {
		return string(lsp.Raw(text))
	}
	return string(id)
}

func isString(value []byte) bool { return len(value) > 0 && value[0] == '"' }
func isNull(value []byte) bool   { return len(value) == 0 || string(value) == "null" }

// with returns a JSON object with one field set. Anything but an object counts as an empty one.
func with(object json.RawMessage, name string, value any) json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(object, &fields) != nil || fields == nil {
		fields = map[string]json.RawMessage{}
	}
	fields[name] = lsp.Raw(value)
	return lsp.Raw(fields)
}
