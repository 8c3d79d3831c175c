package lsp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// The error codes that JSON-RPC and LSP define and that we send.
const (
	CodeParseError     = -32700
	CodeMethodNotFound = -32601
	CodeInvalidParams  = -32602
	CodeInternalError  = -32603
)

// Message is a JSON-RPC request, notification or response, with its payload left as it came.
type Message struct {
	ID     json.RawMessage `json:"id"` // nil in a notification
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *Error          `json:"error"`
}

// Error is the failure of a request.
type Error struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (e *Error) Error() string { return fmt.Sprintf("%s (code %d)", e.Message, e.Code) }

// Parse reads a body.
func Parse(body []byte) (Message, error) {
	var m Message
	if json.Unmarshal(body, &m) != nil {
		// The decoder's own error quotes the input, which may be a document or a secret.
		return Message{}, errors.New("a message is not valid JSON-RPC")
	}
	if m.Method == "" && m.ID == nil {
		return Message{}, errors.New("a message has neither a method nor an id")
	}
	if m.Method != "" && string(m.ID) == "null" {
		m.ID = nil
	}
	return m, nil
}

// IsRequest reports whether m must be answered.
func (m Message) IsRequest() bool { return m.Method != "" && m.ID != nil }

// IsResponse reports whether m is an answer.
func (m Message) IsResponse() bool { return m.Method == "" }

// Encode returns the body. The raw fields are copied without being scanned again.
// A response with neither result nor error has the result null.
func (m Message) Encode() []byte {
	body := append(make([]byte, 0, 128+len(m.Params)+len(m.Result)), `{"jsonrpc":"2.0"`...)
	field := func(name string, value []byte) {
		if len(value) > 0 {
			body = append(append(body, `,"`+name+`":`...), value...)
		}
	}
	field("id", m.ID)
	switch {
	case !m.IsResponse():
		field("method", Raw(m.Method))
		field("params", m.Params)
	case m.Error != nil:
		field("error", Raw(m.Error))
	case len(m.Result) == 0:
		field("result", Raw(nil))
	default:
		field("result", m.Result)
	}
	return append(body, '}')
}

// Raw encodes v for a field of a [Message]. It panics if v's type has no JSON form.
func Raw(v any) json.RawMessage {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false) // or a secret with < or & in it would not be found and redacted
	if err := encoder.Encode(v); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(data.Bytes(), []byte("\n"))
}
