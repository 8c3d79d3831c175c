package proxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"pinbot/internal/base/plain"
	"pinbot/internal/plugin"
	"pinbot/internal/plugin/hover"
	"pinbot/internal/plugin/launch"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/provenance"
)

const (
	exitWait   = time.Second  // for a server to end by itself, and for a client to read the rest
	maxBacklog = lsp.MaxFrame // bytes that may wait for a restarted server
)

// session is the state of one client. Only the goroutine of Serve touches it.
type session struct {
	plugin   *plugin.Plugin
	quirks   plugin.Quirks
	env      plugin.Env
	secrets  []string
	scope    plugin.Scope
	table    func() *hover.Table // nil if the plugin has none
	launcher *launch.Launcher
	record   *provenance.Recorder
	stderr   io.Writer
	debug    *os.File

	client *peer
	server *process
	timers chan func() // what is due
	done   chan struct{}

	handshake
	rules
	documents map[string]*document // by path
	version   int                  // the last that we gave to any replayed text
	pending   map[string]request   // the client's requests that the server has, by id
	asked     map[string]bool      // the server's requests that the client has
	orphans   map[string]int       // such requests of servers that have died; their answers are dropped
	crashes   crashCount
	suspects  []*document // opened in a new server one at a time, to find the one that crashes it
	surveyed  bool
	shutdown  progress
	leaving   bool // the client has gone or said exit
}

// progress is how far a request has got.
type progress int

const (
	notAsked progress = iota
	asked
	answered
)

// request is what we remember of a request until the server answers.
type request struct {
	id     []byte
	method string
	uri    string
}

func newSession(o Options) *session {
	return &session{
		env:       o.Env,
		stderr:    o.Err,
		client:    newPeer(lsp.NewReader(o.In), o.Out),
		timers:    make(chan func()),
		done:      make(chan struct{}),
		handshake: handshake{encoding: lsp.UTF16},
		documents: map[string]*document{},
		pending:   map[string]request{},
		asked:     map[string]bool{},
		orphans:   map[string]int{},
	}
}

// loop handles one event at a time. Nothing in it waits for a peer to read or answer.
func (s *session) loop(ctx context.Context) (err error) {
	defer func() {
		s.server.stop()
		if err == nil || s.leaving {
			s.failInitialize("the language server has ended")
		}
		s.failAll("the language server has ended")
	}()
	fromClient := s.client.in
	for {
		select {
		case body, ok := <-fromClient:
			if ok {
				s.fromClient(body)
				continue
			}
			fromClient = nil
			if !errors.Is(s.client.readErr, io.EOF) {
				err = fmt.Errorf("cannot read from the client: %w", s.client.readErr)
			}
			s.leave()
		case body, ok := <-s.server.in:
			if ok {
				s.server.heard++
				s.fromServer(body)
			} else if dead := s.serverDied(ctx); dead != nil || s.leaving {
				return errors.Join(err, dead)
			}
		case due := <-s.timers:
			due()
		case <-s.client.broken:
			return err
		case <-ctx.Done():
			return err
		}
	}
}

// after runs f in the loop, once d has passed.
func (s *session) after(d time.Duration, f func()) {
	time.AfterFunc(d, func() {
		select {
		case s.timers <- f:
		case <-s.done:
		}
	})
}

// leave asks the server to end, and kills it if it does not. Only closing its input would make some servers panic.
func (s *session) leave() {
	if s.leaving {
		return
	}
	s.leaving = true
	s.after(exitWait, func() {
		s.shutdown = answered // it was slow, which is no crash
		s.server.kill()
	})
	switch {
	case s.initialize == nil || s.shutdown == answered:
		s.shutdownAnswered()
	case s.shutdown == notAsked:
		s.shutdown = asked
		s.toServer(lsp.Message{ID: ownID("shutdown"), Method: "shutdown"})
	}
}

// shutdownAnswered notes that from now on the server's end is no crash.
func (s *session) shutdownAnswered() {
	s.shutdown = answered
	if s.leaving {
		s.toServer(lsp.Message{Method: "exit"})
		s.server.finish()
	}
}

func (s *session) toServer(m lsp.Message) { s.sendServer(m, m.Encode()) }
func (s *session) toClient(m lsp.Message) { s.sendClient(m, m.Encode()) }

func (s *session) sendServer(m lsp.Message, parts ...[]byte) {
	body := lsp.Body(parts)
	if s.restoring() && isSync(m) {
		return // restore will send the outcome
	}
	s.trace("to server:", m, body.Len(), "")
	if body.Len() > lsp.MaxFrame {
		s.warn(provenance.Protocol, fmt.Sprintf("%s is not sent: %v", m.Method, lsp.ErrTooLarge))
		delete(s.pending, idKey(m.ID))
		s.fail(m, lsp.CodeInternalError, lsp.ErrTooLarge.Error())
		return
	}
	s.server.send(body)
}

func (s *session) sendClient(m lsp.Message, body []byte) {
	s.trace("to client:", m, len(body), "")
	// Clients log what a server says. A result is the user's own data, and stays as it is.
	for _, secret := range s.secrets {
		if m.Result == nil && len(secret) >= 8 && bytes.Contains(body, []byte(secret)) {
			body = []byte(plain.Redact(string(body), secret))
		}
	}
	if len(body) <= lsp.MaxFrame {
		s.client.send(lsp.Body{body})
	} else if m.IsResponse() {
		s.toClient(failure(m.ID, lsp.CodeInternalError, lsp.ErrTooLarge.Error()))
	}
}

func failure(id []byte, code int, reason string) lsp.Message {
	return lsp.Message{ID: id, Error: &lsp.Error{Code: code, Message: reason}}
}

// fail answers m with an error, if it is a request.
func (s *session) fail(m lsp.Message, code int, reason string) {
	if m.IsRequest() {
		s.toClient(failure(m.ID, code, reason))
	}
}

// failPending answers the requests that a dead server had. None is sent again: it may be the cause.
func (s *session) failPending(reason string) {
	for _, r := range s.pending {
		s.toClient(failure(r.id, lsp.CodeInternalError, reason))
	}
	clear(s.pending)
}

// failInitialize answers the client's initialize, if it still waits.
func (s *session) failInitialize(reason string) {
	if s.initialize != nil && !s.answered {
		s.answered = true
		s.fail(*s.initialize, lsp.CodeInternalError, reason)
	}
}

// failAll also answers the requests that were waiting for a server.
func (s *session) failAll(reason string) {
	s.failPending(reason)
	for _, in := range s.takeBacklog() {
		s.fail(in.Message, lsp.CodeInternalError, reason)
	}
}

func (s *session) close() {
	close(s.done)
	s.client.finish()
	select {
	case <-s.client.flushed:
	case <-time.After(exitWait):
	}
	s.client.abandon()
}
