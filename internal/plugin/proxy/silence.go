package proxy

// A client shows a file with no diagnostics as clean. This file keeps a failure from looking like that.

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"pinbot/internal/base/plain"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/provenance"
)

const (
	hangSuspicion = time.Second      // without a report, before the look-ups' hosts are asked
	silenceLimit  = 10 * time.Second // without a report, before the client is told
	pingLimit     = 5 * time.Second  // without any message after that, before the server is killed
)

// watch acts if the server does not report on the text that it has just got.
func (s *session) watch(d *document) {
	if d.watched || !s.quirks.ReplayChanges { // other servers need not report on every text
		return
	}
	d.watched = true
	server, reports := s.server, d.reports
	silent := func() bool { return server == s.server && s.document(d.uri) == d && d.reports == reports }
	s.after(hangSuspicion, func() {
		if silent() {
			s.cutOffHangingHosts()
		}
	})
	s.after(silenceLimit, func() {
		if silent() {
			s.reportSilence(d)
		}
	})
}

func (s *session) reportSilence(d *document) {
	d.watched = false
	cause := fmt.Sprintf("the language server has not reported on it in %v", silenceLimit)
	s.warn(provenance.Protocol, d.uri+": "+cause)
	s.publishOwn(d.uri, notAnalysed(cause+"\nhint: edit the file again; if this stays, run pinbot-lsp doctor"))

	server, heard := s.server, s.server.heard
	s.toServer(lsp.Message{ID: ownID("ping"), Method: "$/pinbot/ping"})
	s.after(pingLimit, func() {
		if server.heard == heard {
			server.kill()
		}
	})
}

func notAnalysed(cause string) lsp.Diagnostic {
	return lsp.Diagnostic{
		Severity: lsp.SeverityError,
		Source:   lsp.OwnSource,
		Code:     json.RawMessage(lsp.NotAnalysed),
		Message:  "This file was not checked: " + plain.Text(cause),
	}
}

// standIn takes the place of a server that cannot run, until the client leaves.
// Each document in scope gets the cause as its one diagnostic, and each request gets it as an error.
func (s *session) standIn(ctx context.Context, cause error) {
	diagnostic := notAnalysed(cause.Error() + "\nOnce that is fixed, run /reload-plugins or restart the editor.")
	for _, d := range s.documents {
		s.publishOwn(d.uri, diagnostic)
	}
	if s.initialize != nil && !s.answered && !s.greet(*s.initialize, cause) {
		return
	}
	for !s.leaving {
		select {
		case body, ok := <-s.client.in:
			s.leaving = !ok || !s.standInFor(body, cause, diagnostic)
		case <-s.client.broken:
			return
		case <-ctx.Done():
			return
		}
	}
}

// standInFor handles one message, and reports whether to go on.
func (s *session) standInFor(body []byte, cause error, diagnostic lsp.Diagnostic) bool {
	in, _ := parse(body) // what cannot be read needs no answer
	m, uri := in.Message, in.params.uri()
	switch {
	case m.Method == "exit":
		return false
	case m.Method == "initialize":
		return s.greet(m, cause)
	case m.Method == "shutdown", uri != "" && !s.scope.HasURI(uri):
		s.answerEmpty(m)
	case m.Method == "textDocument/didClose":
		s.publishOwn(uri)
	case isSync(m):
		s.publishOwn(uri, diagnostic)
	default:
		s.fail(m, lsp.CodeInternalError, cause.Error())
	}
	return true
}

// greet answers initialize, and reports whether to go on. An editor hides a failed start, so it is
// told that all is well and then gets diagnostics. Our own client reports the error itself.
func (s *session) greet(m lsp.Message, cause error) bool {
	var params struct{ ClientInfo lsp.ServerInfo }
	_ = json.Unmarshal(m.Params, &params) // all of it is optional
	if params.ClientInfo.Name == lsp.OwnClient {
		s.fail(m, lsp.CodeInternalError, cause.Error())
		return false
	}
	s.toClient(lsp.Message{ID: m.ID, Result: json.RawMessage(`{"capabilities":{"textDocumentSync":1}}`)})
	return true
}
