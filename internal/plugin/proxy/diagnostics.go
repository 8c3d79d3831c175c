package proxy

import (
	"bytes"
	"encoding/json"
	"time"

	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/provenance"
)

// publish passes on the server's findings, unless they are out of scope or out of date.
func (s *session) publish(m lsp.Message, body []byte) {
	var params struct {
		URI         string          `json:"uri"`
		Version     *int            `json:"version"`
		Diagnostics json.RawMessage `json:"diagnostics"`
	}
	if json.Unmarshal(m.Params, &params) != nil || !s.scope.HasURI(params.URI) {
		return
	}
	d := s.document(params.URI)
	current := d != nil && !d.held() && (params.Version == nil || *params.Version == d.sentVersion)
	if d == nil && s.quirks.OpenFilesOnly {
		return
	}
	if d != nil && !current && s.quirks.ReplayChanges { // a report on the present text will follow
		return
	}
	overlapped := d != nil && params.Version == nil && d.unanswered > 1
	if d != nil {
		d.unanswered = max(0, d.unanswered-1)
	}
	change := func(name string, value any) {
		m.Params = with(m.Params, name, value)
		body = nil // it must be encoded again
	}
	if current {
		d.lastEdit = time.Time{}
		d.countReport()
		if !d.sent.analysed {
			d.sent.analysed = true
			s.crashes.textAnalysed()
		}
		if params.Version != nil && d.version != d.sentVersion {
			change("version", d.version)
		}
	}
	if isNull(params.Diagnostics) { // how a server written in Go says "none"; clients want a list
		change("diagnostics", []lsp.Diagnostic{})
	} else if converted := s.columns(lsp.UTF8, s.encoding).convert(params.Diagnostics, params.URI); converted != nil {
		params.Diagnostics = converted
		change("diagnostics", converted)
	}
	var analysed provenance.Text
	var sent *text
	var reports int
	if current {
		analysed = provenance.Text{Size: d.sent.size, Get: d.sent.plain, Overlapped: overlapped}
		sent, reports = d.sent, d.reports
	}
	s.screen(d, params.Diagnostics, func(findings json.RawMessage) {
		if current && (s.document(d.uri) != d || d.sent != sent || d.reports != reports) {
			return // the document changed while a host was being asked
		}
		if !bytes.Equal(findings, params.Diagnostics) {
			change("diagnostics", findings)
		}
		if body == nil {
			body = m.Encode()
		}
		s.sendClient(m, body)
		s.record.Published(params.URI, analysed, findings)
	})
}

// publishOwn replaces a document's findings with some of the proxy's own.
func (s *session) publishOwn(uri string, findings ...lsp.Diagnostic) {
	params := lsp.PublishDiagnostics{URI: uri, Diagnostics: append([]lsp.Diagnostic{}, findings...)}
	s.toClient(lsp.Message{Method: "textDocument/publishDiagnostics", Params: lsp.Raw(params)})
}

// recordReport records the findings that the client pulled.
func (s *session) recordReport(uri string, result json.RawMessage) {
	var report struct{ Items json.RawMessage }
	if json.Unmarshal(result, &report) != nil || report.Items == nil {
		return // an error, or "unchanged"
	}
	var analysed provenance.Text
	if d := s.document(uri); d != nil {
		analysed = provenance.Text{Size: d.sent.size, Get: d.sent.plain}
	}
	s.record.Published(uri, analysed, report.Items)
}
