package lsp

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/segmentio/encoding/json"
)

// The error codes that JSON-RPC and LSP define and that we send.
const (
	CodeParseError     = -32700
	CodeMethodNotFound = -32601
	CodeInvalidParams  = -32602
	CodeInternalError  = -32603
)

const maxDepth = 1000

var errTooDeep = errors.New("a message is nested over the limit of 1,000 levels")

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

// Parse reads a body. The message shares its memory.
func Parse(body []byte) (Message, error) {
	var m Message
	if err := Unmarshal(body, &m); errors.Is(err, errTooDeep) {
		return Message{}, err
	} else if err != nil {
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

// tooDeep guards the decoder, which would recurse until the stack overflows.
func tooDeep(body []byte) bool {
	if bytes.Count(body, []byte("["))+bytes.Count(body, []byte("{")) <= maxDepth {
		return false
	}
	for depth, i := 0, 0; i < len(body); i++ {
		switch body[i] {
		case '[', '{':
			if depth++; depth > maxDepth {
				return true
			}
		case ']', '}':
			depth--
		case '"':
			for escaped := true; escaped; {
				n := bytes.IndexByte(body[i+1:], '"')
				if n < 0 {
					return false
				}
				i += 1 + n
				escaped = (i-len(bytes.TrimRight(body[:i], `\`)))%2 == 1
			}
		}
	}
	return false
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
	data, err := json.Append(nil, v, json.SortMapKeys|json.TrustRawMessage)
	if err != nil {
		panic(err)
	}
	return data
}

// Quote is [Raw] for a long text.
func Quote(text string) json.RawMessage {
	return json.AppendEscape(make([]byte, 0, len(text)+len(text)/8), text, 0)
}

// Unmarshal decodes JSON several times faster than the standard library, which counts when a
// whole document comes with each keystroke. Raw fields of v share data's memory.
func Unmarshal(data []byte, v any) error {
	if tooDeep(data) {
		return errTooDeep
	}
	rest, err := json.Parse(data, v, json.DontCopyRawMessage)
	if err == nil && len(rest) > 0 {
		return errors.New("text follows the JSON value")
	}
	return err
}
