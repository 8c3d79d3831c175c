package proxy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"pinbot/internal/plugin"
	"pinbot/internal/plugin/lsp"
)

const (
	burstGap    = 50 * time.Millisecond  // edits closer than this are a burst
	burstLimit  = 500 * time.Millisecond // the longest that an edit is held back
	answerLimit = 3 * time.Second        // the longest that we count on a report to take
)

// text is one state of a document. Each form of it is made when first needed, as a whole
// text that is only passed on need never be decoded.
type text struct {
	size   int // in bytes, of the form that came first
	quoted func() json.RawMessage
	plain  func() string
	mapper func() *lsp.Mapper

	analysed bool // the server has reported on it
	crashes  int  // how often the server died before that
}

func newText(size int, quoted func() json.RawMessage, plain func() string) *text {
	mapper := sync.OnceValue(func() *lsp.Mapper { return lsp.NewMapper(plain()) })
	return &text{size: size, quoted: quoted, plain: plain, mapper: mapper}
}

func plainText(s string) *text {
	return newText(len(s), func() json.RawMessage { return lsp.Raw(s) }, func() string { return s })
}

func quotedText(quoted json.RawMessage) *text {
	if !isString(quoted) {
		return plainText("")
	}
	plain := sync.OnceValue(func() (s string) {
		_ = json.Unmarshal(quoted, &s) // it was checked as part of its message
		return s
	})
	return newText(len(quoted), func() json.RawMessage { return quoted }, plain)
}

// document mirrors an open document.
type document struct {
	uri, language string
	text          *text // as the client has it
	version       int
	sent          *text // as the server has it
	sentVersion   int
	lastEdit      time.Time // zero once the server has caught up
	heldSince     time.Time
	sentAt        time.Time
	unanswered    int  // texts that were sent in quick succession and have had no report
	crashed       bool // the server has died on one of its texts
	reports       int  // how many the server has published for it
	watched       bool // a report is due, and a timer waits for it
}

// held reports whether an edit waits for the end of a burst.
func (d *document) held() bool { return d.text != d.sent }

// countSent notes a new text with the server. After a pause, what is still unanswered was dropped.
func (d *document) countSent() {
	if time.Since(d.sentAt) > answerLimit {
		d.unanswered = 0
	}
	d.unanswered++
	d.sentAt = time.Now()
}

// countReport notes a report on the present text, which ends the wait for one.
func (d *document) countReport() {
	d.reports++
	d.watched = false
}

// isSync reports whether m opens, changes or closes a document. A new server can be told all that from the mirror.
func isSync(m lsp.Message) bool {
	switch m.Method {
	case "textDocument/didOpen", "textDocument/didChange", "textDocument/didClose":
		return true
	}
	return false
}

// key is the same for each spelling of a file's URI.
func key(uri string) string {
	path, _ := lsp.Path(uri)
	return cmp.Or(path, uri)
}

func (s *session) document(uri string) *document { return s.documents[key(uri)] }

// textOnDisk is the text of a document that is not open, or nil.
func textOnDisk(uri string) *text {
	path, err := lsp.Path(uri)
	if err != nil {
		return nil
	}
	data, err := plugin.ReadFile(path)
	if err != nil {
		return nil
	}
	return plainText(string(data))
}

func (s *session) didOpen(m lsp.Message, body []byte, params subject) {
	item := params.TextDocument
	d := &document{uri: item.URI, language: item.LanguageID, version: item.Version, text: quotedText(item.Text)}
	if old := s.document(d.uri); old != nil {
		d.crashed, d.unanswered, d.sentAt = old.crashed, old.unanswered, old.sentAt
	}
	s.documents[key(d.uri)] = d
	if s.quirks.ReplayChanges {
		s.sendOpen(d)
		return
	}
	d.sent, d.sentVersion = d.text, d.version
	d.countSent()
	s.sendServer(m, body)
}

func (s *session) didChange(m lsp.Message, body []byte, params subject) {
	uri := params.TextDocument.URI
	d := s.document(uri)
	var now *text
	if d != nil {
		now = d.text
	}
	for _, change := range params.ContentChanges {
		switch inserted := quotedText(change.Text); {
		case change.Range == nil && isString(change.Text):
			now = inserted
		case change.Range != nil && now != nil:
			now = plainText(now.mapper().Apply(lsp.Change{Range: change.Range, Text: inserted.plain()}, s.encoding))
		}
	}
	switch {
	case d == nil && now != nil && (s.quirks.ReplayChanges || s.quirks.OpenFilesOnly):
		// A client that outlived an earlier proxy does not open its documents again.
		d = &document{uri: uri, language: s.plugin.Language(key(uri)), version: params.TextDocument.Version, text: now}
		s.documents[key(uri)] = d
		s.sendOpen(d)
		return
	case d == nil:
		if s.quirks == (plugin.Quirks{}) {
			s.sendServer(m, body)
		}
		return
	}
	held := d.held()
	d.text, d.version = now, params.TextDocument.Version
	if s.quirks.ReplayChanges {
		s.replay(d, held)
		return
	}
	d.sent, d.sentVersion = d.text, d.version
	d.countSent()
	if s.quirks.ByteColumns { // the whole text has no columns
		m.Params = with(m.Params, "contentChanges", []lsp.Change{{Text: now.plain()}})
		body = m.Encode()
	}
	s.sendServer(m, body)
}

// replay sends an edit at once, unless it follows closely on one that the server has not yet answered.
func (s *session) replay(d *document, alreadyHeld bool) {
	previous := d.lastEdit
	d.lastEdit = time.Now()
	switch {
	case alreadyHeld: // its timer is running
	case d.lastEdit.Sub(previous) > burstGap || !d.held():
		s.sendOpen(d)
	default:
		d.heldSince = d.lastEdit
		s.sendAfterBurst(d)
	}
}

func (s *session) sendAfterBurst(d *document) {
	wait := min(burstGap-time.Since(d.lastEdit), burstLimit-time.Since(d.heldSince))
	switch {
	case s.document(d.uri) != d || !d.held():
	case wait > 0:
		s.after(wait, func() { s.sendAfterBurst(d) })
	default:
		s.sendOpen(d)
	}
}

// sendHeld brings the server up to date, before it is asked a question.
func (s *session) sendHeld() {
	for _, d := range s.documents {
		if d.held() || slices.Contains(s.suspects, d) {
			s.sendOpen(d)
		}
	}
}

// sendOpen gives the server the whole text. A replayed one gets a version that was never used:
// the server drops a stale analysis by its version, and clients repeat versions.
func (s *session) sendOpen(d *document) {
	s.suspects = slices.DeleteFunc(s.suspects, func(other *document) bool { return other == d })
	d.sent, d.sentVersion = d.text, d.version
	if s.quirks.ReplayChanges {
		s.version++
		d.sentVersion = s.version
	}
	if d.text.fatal() {
		d.countReport()
		s.reportFatal(d)
		return
	}
	d.countSent()
	s.watch(d)
	quoted := d.text.quoted()
	// Some parsers crash on a last line with no end. Adding one moves no position.
	if d.crashed && !strings.HasSuffix(d.text.plain(), "\n") {
		quoted = lsp.Raw(d.text.plain() + "\n")
	}
	const method = "textDocument/didOpen"
	head := fmt.Appendf(nil,
		`{"jsonrpc":"2.0","method":%q,"params":{"textDocument":{"uri":%s,"languageId":%s,"version":%d,"text":`,
		method, lsp.Raw(d.uri), lsp.Raw(d.language), d.sentVersion)
	s.sendServer(lsp.Message{Method: method}, head, quoted, []byte("}}}"))
}

func (s *session) didClose(m lsp.Message, body []byte, uri string) {
	delete(s.documents, key(uri))
	s.sendServer(m, body)
	if s.quirks.OpenFilesOnly {
		s.publishOwn(uri)
	}
}
