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

// parse reads a message of the client. Parameters of another shape give an empty subject.
// One that may carry a whole text is scanned only once, and so comes without its raw parameters.
func parse(body []byte) (lsp.Message, subject, error) {
	var whole struct {
		ID     json.RawMessage `json:"id"`
		Method string          `json:"method"`
		Params subject         `json:"params"`
	}
	if lsp.Unmarshal(body, &whole) != nil {
		whole.Params = subject{}
	} else if whole.ID == nil && (whole.Method == "textDocument/didOpen" || whole.Method == "textDocument/didChange") {
		return lsp.Message{Method: whole.Method}, whole.Params, nil
	}
	m, err := lsp.Parse(body)
	return m, whole.Params, err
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
	if isString(id) && lsp.Unmarshal(id, &text) == nil {
		return string(lsp.Raw(text))
	}
	return string(id)
}

func isString(value []byte) bool { return len(value) > 0 && value[0] == '"' }
func isNull(value []byte) bool   { return len(value) == 0 || string(value) == "null" }

// with returns a JSON object with one field set. Anything but an object counts as an empty one.
func with(object json.RawMessage, name string, value any) json.RawMessage {
	var fields map[string]json.RawMessage
	if lsp.Unmarshal(object, &fields) != nil || fields == nil {
		fields = map[string]json.RawMessage{}
	}
	fields[name] = lsp.Raw(value)
	return lsp.Raw(fields)
}
