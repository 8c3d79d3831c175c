package proxy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/provenance"
)

const pullDiagnostics = "textDocument/diagnostic"

func (s *session) fromClient(body []byte) {
	in, err := parse(body)
	if err != nil {
		s.toClient(failure(lsp.Raw(nil), lsp.CodeParseError, err.Error()))
		return
	}
	s.trace("from client:", in.Message, len(body), in.params.uri())
	s.route(in)
}

// route decides what becomes of one message of the client.
func (s *session) route(in incoming) {
	m, body, params := in.Message, in.body, in.params
	switch {
	case m.IsResponse():
		if id := idKey(m.ID); s.orphans[id] > 0 {
			s.orphans[id]--
		} else {
			delete(s.asked, id)
			s.sendServer(m, body)
		}
	case m.Method == "exit":
		s.leave()
	case s.leaving:
		s.fail(m, lsp.CodeInternalError, "the language server is ending")
	case s.restoring() && (len(s.backlog) > 0 || !isSync(m)): // edits go on, so that the newest text is restored
		s.postpone(in)
	case m.Method == "initialize" && m.IsRequest() && s.initialize == nil:
		s.initialize = &m
		s.limitStart()
		s.sendServer(m, body)
	case m.Method == "initialized":
		s.initialized = &m
		s.sendServer(m, body)
		s.setUp()
	case strings.HasPrefix(m.Method, "textDocument/"):
		s.aboutDocument(m, body, params)
	default:
		s.aboutWorkspace(m, body, params.uri())
	}
}

func (s *session) aboutDocument(m lsp.Message, body []byte, params subject) {
	switch uri := params.TextDocument.URI; {
	case uri == "" && !m.IsRequest():
		s.note(m.Method + " is dropped, as its parameters cannot be read")
	case uri == "":
		s.fail(m, lsp.CodeInvalidParams, "the message does not name a document in a readable way")
	case !s.scope.HasURI(uri):
		s.answerEmpty(m)
	case m.Method == "textDocument/didOpen" && !m.IsRequest():
		s.didOpen(m, body, params)
	case m.Method == "textDocument/didChange" && !m.IsRequest():
		s.didChange(m, body, params)
	case m.Method == "textDocument/hover" && m.IsRequest() && s.table != nil && s.table() != nil:
		s.toClient(lsp.Message{ID: m.ID, Result: s.hover(uri, params.Position)})
	case s.quirks.OpenFilesOnly && s.document(uri) == nil:
		s.answerEmpty(m)
	case m.Method == "textDocument/didClose":
		s.didClose(m, body, uri)
	case s.document(uri) != nil && s.document(uri).text.fatal():
		s.fail(m, lsp.CodeInternalError, "the server crashes on this text")
	default:
		s.forward(m, body, uri)
	}
}

func (s *session) aboutWorkspace(m lsp.Message, body []byte, uri string) {
	if uri != "" && !s.scope.HasURI(uri) {
		s.answerEmpty(m)
		return
	}
	switch m.Method {
	case "shutdown":
		s.shutdown = max(s.shutdown, asked)
	case "workspace/didChangeConfiguration":
		s.settings = &m
	case "workspace/didChangeWorkspaceFolders":
		s.folders = append(s.folders, m)
	case "workspace/didChangeWatchedFiles":
		s.forwardFiles(m, body, "changes")
		return
	case "workspace/willCreateFiles", "workspace/willRenameFiles", "workspace/willDeleteFiles",
		"workspace/didCreateFiles", "workspace/didRenameFiles", "workspace/didDeleteFiles":
		s.forwardFiles(m, body, "files")
		return
	}
	s.forward(m, body, uri)
}

// forwardFiles forwards a message that lists files, less those outside the scope.
func (s *session) forwardFiles(m lsp.Message, body []byte, list string) {
	var params map[string]json.RawMessage
	var files []json.RawMessage
	if json.Unmarshal(m.Params, &params) != nil || json.Unmarshal(params[list], &files) != nil {
		s.fail(m, lsp.CodeInvalidParams, "the message does not list files")
		return
	}
	all := len(files)
	files = slices.DeleteFunc(files, func(raw json.RawMessage) bool {
		var file struct{ URI, OldURI, NewURI string }
		if json.Unmarshal(raw, &file) != nil {
			return true
		}
		return !slices.ContainsFunc([]string{file.URI, file.OldURI, file.NewURI}, s.scope.HasURI)
	})
	switch len(files) {
	case all:
		s.forward(m, body, "")
	case 0:
		s.answerEmpty(m)
	default:
		m.Params = with(m.Params, list, files)
		s.forward(m, m.Encode(), "")
	}
}

// forward passes a message to the server, as the bytes it came in unless its columns must change.
func (s *session) forward(m lsp.Message, body []byte, uri string) {
	s.server.disturbed = true
	if m.IsRequest() {
		s.sendHeld()
		s.pending[idKey(m.ID)] = request{bytes.Clone(m.ID), m.Method, uri}
	}
	if params := s.columns(s.encoding, lsp.UTF8).convert(m.Params, uri); params != nil {
		m.Params = params
		body = m.Encode()
	}
	s.sendServer(m, body)
}

// answerEmpty answers a request that the server must not see.
func (s *session) answerEmpty(m lsp.Message) {
	switch {
	case !m.IsRequest():
	case m.Method == pullDiagnostics: // an empty report would say that the file has no errors
		s.fail(m, lsp.CodeMethodNotFound, "this document is not analysed")
	case m.Method == "textDocument/documentColor" || m.Method == "textDocument/colorPresentation":
		s.toClient(lsp.Message{ID: m.ID, Result: json.RawMessage("[]")}) // these two may not be null
	default:
		s.toClient(lsp.Message{ID: m.ID})
	}
}

// fromServer decides what becomes of one message of the server.
func (s *session) fromServer(body []byte) {
	m, err := lsp.Parse(body)
	if err != nil {
		// It may have been an answer, which the client would wait for without end.
		s.warn(provenance.Protocol, fmt.Sprintf("from the server: %v", err))
		s.server.kill()
		return
	}
	s.trace("from server:", m, len(body), "")
	switch {
	case m.IsResponse():
		s.answer(m, body)
		return
	case m.IsRequest():
		s.asked[idKey(m.ID)] = true
	case m.Method == "textDocument/publishDiagnostics":
		s.publish(m, body)
		return
	}
	if params := s.columns(lsp.UTF8, s.encoding).convert(m.Params, ""); params != nil {
		m.Params = params
		body = m.Encode()
	}
	s.sendClient(m, body)
}

// answer passes on the server's answer to a request of the client.
func (s *session) answer(m lsp.Message, body []byte) {
	id := idKey(m.ID)
	if !s.ready && s.initialize != nil && (id == idKey(s.initialize.ID) || id == string(ownID("initialize"))) {
		s.initializeAnswered(m, body)
		return
	}
	r, ok := s.pending[id]
	if r.method == "shutdown" || id == string(ownID("shutdown")) {
		s.shutdownAnswered()
	}
	if !ok {
		// Only the code is told, as the error's text may quote a secret.
		if isOwn(m.ID) && m.Error != nil && !s.leaving && id != string(ownID("ping")) {
			s.warn(provenance.Startup, fmt.Sprintf("the server refused the request %s with code %d", id, m.Error.Code))
		}
		return
	}
	delete(s.pending, id)
	if r.method == pullDiagnostics && m.Error == nil && isNull(m.Result) {
		s.toClient(failure(r.id, lsp.CodeMethodNotFound, "the server has no pull diagnostics"))
		return
	}
	columns := s.columns(lsp.UTF8, s.encoding)
	convert := columns.convert
	if strings.HasPrefix(r.method, "textDocument/semanticTokens/") {
		convert = columns.convertTokens
	}
	if result := convert(m.Result, r.uri); result != nil {
		m.Result = result
		body = m.Encode()
	}
	s.sendClient(m, body)
	if r.method == pullDiagnostics {
		s.recordReport(r.uri, m.Result)
	}
}
