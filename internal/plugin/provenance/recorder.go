package provenance

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"pinbot/internal/base/plain"
	"pinbot/internal/plugin/lsp"
)

const (
	maxWaiting = 1024                   // results in the queue
	maxHeld    = 64 << 20               // bytes that they keep in memory
	maxMessage = 2 << 10                // bytes of one message
	maxResult  = 256 << 10              // bytes of one result's findings
	closeWait  = 500 * time.Millisecond // for git, and again for the disk
)

// Recorder appends one session to the record. Its methods return at once, and a goroutine does the writing.
type Recorder struct {
	id      string
	dir     string
	secrets []string
	queue   chan func() Session
	held    atomic.Int64
	dropped atomic.Int64
	written chan error

	surveys sync.WaitGroup
	ctx     context.Context // ends the surveys
	cancel  context.CancelFunc
}

// NewRecorder starts a session in dataDir, with a random id unless one is given.
// No value in secrets is ever written.
func NewRecorder(dataDir, id string, secrets []string) *Recorder {
	r := &Recorder{id: cmp.Or(id, rand.Text()[:12]), dir: dataDir, secrets: secrets, written: make(chan error, 1)}
	r.queue = make(chan func() Session, 2*maxWaiting) // so results never crowd out the rest
	r.ctx, r.cancel = context.WithCancel(context.Background())
	go r.write()
	return r
}

// Add records a part of the session.
func (r *Recorder) Add(part Session) {
	part.Time = time.Now()
	r.enqueue(func() Session { return part })
}

// Warn records a warning.
func (r *Recorder) Warn(kind Kind, message string) {
	r.Add(Session{Warnings: []Warning{{kind, r.clean(message)}}})
}

// Text is what was analysed, if that is known. Get is called later, by another goroutine.
type Text struct {
	Size       int // roughly, in bytes
	Get        func() string
	Overlapped bool // see [Result]
}

// Published records a document's findings, which are still JSON.
func (r *Recorder) Published(uri string, text Text, findings json.RawMessage) {
	now, held := time.Now().UTC(), int64(text.Size+len(findings))
	if len(r.queue) >= maxWaiting || r.held.Load() > maxHeld {
		r.dropped.Add(1)
		return
	}
	r.held.Add(held)
	r.enqueue(func() Session {
		defer r.held.Add(-held)
		result := Result{Time: now, URI: r.clean(uri), Overlapped: text.Overlapped}
		var content string
		if text.Get != nil {
			content = text.Get()
			result.SHA256 = fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		}
		result.Findings, result.Omitted = r.storable(findings, content)
		return Session{Time: now, Results: []Result{result}}
	})
}

// storable returns the findings on text that fit a line, without secrets or quotations, and the number of the rest.
func (r *Recorder) storable(findings json.RawMessage, text string) (kept []lsp.Diagnostic, omitted int) {
	var all []lsp.Diagnostic
	_ = json.Unmarshal(findings, &all) // a field of the wrong type is left out, and the rest is read
	kept = []lsp.Diagnostic{}
	if len(all) == 0 {
		return kept, 0
	}
	lines, size := lsp.NewMapper(text), 0
	for _, d := range all {
		d.Message = withoutQuotes(r.clean(d.Message), linesOf(text, lines, d.Range))
		d.Source = r.clean(d.Source)
		if code := string(d.Code); r.clean(code) != code {
			d.Code = nil
		}
		size += len(lsp.Raw(d))
		if size > maxResult {
			break
		}
		kept = append(kept, d)
	}
	return kept, len(all) - len(kept)
}

func (r *Recorder) enqueue(part func() Session) {
	select {
	case r.queue <- part:
	default:
		r.dropped.Add(1)
	}
}

// clean hides secrets and bounds the length of outside text.
func (r *Recorder) clean(text string) string {
	text = plain.Redact(text, r.secrets...)
	if len(text) > maxMessage {
		return text[:maxMessage] + "…"
	}
	return text
}

// Close records the end, and the failure if there was one. It waits a moment for the rest to be
// written, and returns the first reason why something was not.
func (r *Recorder) Close(failure error) error {
	defer time.AfterFunc(closeWait, r.cancel).Stop()
	defer r.cancel()
	r.surveys.Wait()
	end := Session{Ended: true}
	if failure != nil {
		end.Failure = r.clean(failure.Error())
	}
	if n := r.dropped.Load(); n > 0 {
		end.Warnings = []Warning{{Protocol, fmt.Sprintf("%d lines came too fast to be recorded", n)}}
	}
	r.Add(end)
	close(r.queue)
	select {
	case err := <-r.written:
		return err
	case <-time.After(lockWait + closeWait):
		return fmt.Errorf("writing to %s takes too long", r.dir)
	}
}

func (r *Recorder) write() {
	var first error
	var batch bytes.Buffer
	for next := range r.queue {
		part := next()
		part.ID, part.Time = r.id, part.Time.UTC()
		_ = json.NewEncoder(&batch).Encode(line{Format, part}) // its types cannot fail
		if len(r.queue) == 0 || batch.Len() > maxResult {
			first = cmp.Or(first, appendLines(r.dir, batch.Bytes()))
			batch.Reset()
		}
	}
	r.written <- first
}
