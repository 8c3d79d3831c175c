package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// clientCapabilities promises no file operations in edits, and only UTF-16 positions.
const clientCapabilities = `{
	"textDocument": {
		"synchronization": {"didSave": true},
		"publishDiagnostics": {"versionSupport": true},
		"diagnostic": {"dynamicRegistration": true},
		"hover": {"contentFormat": ["markdown", "plaintext"]},
		"documentSymbol": {"hierarchicalDocumentSymbolSupport": true, "symbolKind": ` + allSymbolKinds + `},
		"definition": {}, "references": {}, "implementation": {}, "rename": {}, "callHierarchy": {}
	},
	"workspace": {
		"configuration": %t,
		"workspaceFolders": true,
		"workspaceEdit": {"documentChanges": true},
		"didChangeWatchedFiles": {"dynamicRegistration": true},
		"symbol": {"symbolKind": ` + allSymbolKinds + `}
	},
	"window": {"workDoneProgress": true}
}`

const allSymbolKinds = `{"valueSet": [1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26]}`

type workspaceFolder struct {
	URI  string `json:"uri"`
	Name string `json:"name"`
}

func (c *Client) folders() []workspaceFolder {
	return []workspaceFolder{{URI(c.root), filepath.Base(c.root)}}
}

func (c *Client) initialize(ctx context.Context, options json.RawMessage) error {
	capabilities := fmt.Appendf(nil, clientCapabilities, c.settings != nil)
	params := struct {
		ProcessID    *int              `json:"processId"` // null: ours means nothing inside a container
		Client       ServerInfo        `json:"clientInfo"`
		RootURI      string            `json:"rootUri"`
		Folders      []workspaceFolder `json:"workspaceFolders"`
		Capabilities json.RawMessage   `json:"capabilities"`
		Options      json.RawMessage   `json:"initializationOptions,omitempty"`
	}{nil, ServerInfo{Name: OwnClient}, URI(c.root), c.folders(), capabilities, options}
	var result struct {
		ServerInfo   ServerInfo
		Capabilities Capabilities
	}
	if err := c.Call(ctx, "initialize", params, &result); err != nil {
		return err
	}
	c.Server, c.Capabilities = result.ServerInfo, result.Capabilities
	err := c.Notify(ctx, "initialized", struct{}{})
	if err != nil || c.settings == nil {
		return err
	}
	return c.Notify(ctx, "workspace/didChangeConfiguration", map[string]json.RawMessage{"settings": c.settings})
}

// section returns the part of the settings that a name such as "python.analysis" means, or nil.
func section(settings json.RawMessage, name string) json.RawMessage {
	if name == "" {
		return settings
	}
	var members map[string]json.RawMessage
	_ = json.Unmarshal(settings, &members) // another value has no members
	if value, ok := members[name]; ok {
		return value
	}
	first, rest, nested := strings.Cut(name, ".")
	if !nested {
		return nil
	}
	return section(members[first], rest)
}

// Registered reports whether the server has registered for a method since it started.
func (c *Client) Registered(method string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.registered[method]
}

// read handles the server's messages until they end, or until one makes no sense.
func (c *Client) read(r *Reader) error {
	for {
		body, err := r.Read()
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		}
		if err != nil {
			return err
		}
		m, err := Parse(body)
		if err != nil {
			return err
		}
		c.mu.Lock()
		switch {
		case m.IsResponse():
			select {
			case c.calls[string(m.ID)] <- m:
			default: // nobody waits for it any more
			}
		case m.IsRequest():
			c.post(c.answer(m))
		default:
			err = c.note(m)
		}
		close(c.news)
		c.news = make(chan struct{})
		c.mu.Unlock()
		if err != nil {
			return err
		}
	}
}

// post sends m without holding up the reader: the server may not read until it has been read.
func (c *Client) post(m Message) {
	go func() { _ = c.enqueue(context.Background(), m.Encode()) }()
}

// answer is the reply of an editor with nobody at the keyboard.
func (c *Client) answer(m Message) Message {
	var params struct {
		Items         []struct{ Section string }
		Registrations []struct{ Method string }
	}
	_ = json.Unmarshal(m.Params, &params) // other requests have other shapes
	reply := Message{ID: m.ID}
	switch m.Method {
	case "workspace/configuration":
		values := make([]json.RawMessage, len(params.Items))
		for i, item := range params.Items {
			values[i] = section(c.settings, item.Section)
		}
		reply.Result = Raw(values)
	case "workspace/workspaceFolders":
		reply.Result = Raw(c.folders())
	case "workspace/applyEdit":
		reply.Result = json.RawMessage(`{"applied":false}`)
	case "window/showDocument":
		reply.Result = json.RawMessage(`{"success":false}`)
	case "client/registerCapability":
		for _, r := range params.Registrations {
			c.registered[r.Method] = true
		}
	case "client/unregisterCapability", "window/workDoneProgress/create", "window/showMessageRequest",
		"workspace/diagnostic/refresh":
	case "tsserver/request":
		reply.Result = noTSServer(m.Params)
	default:
		reply.Error = &Error{Code: CodeMethodNotFound, Message: "method not found"}
	}
	return reply
}

// note records a notification.
func (c *Client) note(m Message) error {
	switch m.Method {
	case "textDocument/publishDiagnostics":
		var p PublishDiagnostics
		if json.Unmarshal(m.Params, &p) != nil {
			return errors.New("it published malformed diagnostics")
		}
		if path, err := Path(p.URI); err == nil && c.documents[path] != nil {
			c.documents[path].record(p)
		}
	case "$/progress":
		c.noteProgress(m.Params)
	case "window/logMessage":
		c.noteLog(m.Params)
	case "tsserver/request":
		c.post(Message{Method: "tsserver/response", Params: noTSServer(m.Params)})
	}
	return nil
}
