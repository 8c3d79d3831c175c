package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"pinbot/internal/base/hint"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/provenance"
)

const (
	maxRestarts = 5
	// A server may crash on each key while a quote is open, so crashes on a new text have a limit of their own.
	maxTextCrashes = 20
	textTries      = 2                      // crashes on one text before it is set aside
	textPause      = 200 * time.Millisecond // after such a crash, for the next keys
	healthyRun     = 5 * time.Minute        // after a run this long, earlier crashes no longer count
	startLimit     = 30 * time.Second       // for a server to initialise
)

// crashCount decides when a server has crashed too often.
type crashCount struct {
	onText int // with a text to blame, since a new text was last analysed
	other  int
}

func (c *crashCount) add(run time.Duration, onText bool) {
	if run > healthyRun {
		*c = crashCount{}
	}
	if onText {
		c.onText++
	} else {
		c.other++
	}
}

func (c *crashCount) textAnalysed() { c.onText = 0 }

func (c *crashCount) tooMany() bool { return c.other > maxRestarts || c.onText > maxTextCrashes }

// serverDied starts a new server unless this end was asked for. It fails if there have been too many.
func (s *session) serverDied(ctx context.Context) error {
	cause := s.server.stop()
	if s.shutdown == answered || ctx.Err() != nil {
		s.leaving = true
		return nil
	}
	readErr := s.server.readErr
	if !errors.Is(readErr, io.EOF) && !errors.Is(readErr, io.ErrUnexpectedEOF) {
		cause += fmt.Sprintf(", after unreadable output: %v", readErr)
	}
	reason := fmt.Sprintf("the server crashed (%s)", cause)
	if s.server.replaced == "" {
		s.warn(provenance.Crash, reason)
	} else {
		reason = "the server is being restarted, as " + s.server.replaced
		s.warn(provenance.Rule, reason)
	}
	s.failPending(reason)
	s.leaving = s.leaving || s.shutdown == asked
	if s.leaving {
		return nil
	}
	for id := range s.asked {
		s.orphans[id]++
	}
	clear(s.asked)
	if s.server.replaced != "" {
		return s.restart(ctx)
	}

	const remedy = "run pinbot-lsp doctor"
	onText := s.blameTexts()
	s.crashes.add(time.Since(s.server.started), onText)
	switch {
	case s.server.stuck:
		return hint.Add(fmt.Errorf("the server did not initialise in %v", startLimit), remedy)
	case s.crashes.tooMany():
		s.failAll(reason)
		return hint.Add(fmt.Errorf("%s too often to be restarted again", reason), remedy)
	case onText:
		time.Sleep(textPause)
	}
	return s.restart(ctx)
}

func (s *session) restart(ctx context.Context) error {
	if err := s.start(ctx); err != nil {
		return err
	}
	s.warn(provenance.Restart, "the server was restarted")
	if s.initialize == nil {
		return nil
	}
	// Even if the client still waits for its answer, what it has sent since is lost and must be restored.
	s.toServer(lsp.Message{ID: ownID("initialize"), Method: "initialize", Params: s.initialize.Params})
	s.limitStart()
	return nil
}

// limitStart ends a server that does not answer the initialize that it has just got.
func (s *session) limitStart() {
	server := s.server
	s.after(startLimit, func() {
		if server == s.server && !s.ready && s.initialize != nil {
			server.stuck = true
			server.kill()
		}
	})
}

// blameTexts reports whether the server died by itself with texts that it had not yet reported on.
// If it had been told nothing else, one such text is charged with the crash, and several are tried in turn.
func (s *session) blameTexts() bool {
	// A server without this quirk need not report on every text.
	if !s.quirks.ReplayChanges || !s.ready || !s.server.cmd.ProcessState.Exited() {
		return false
	}
	var open []*document
	for _, path := range slices.Sorted(maps.Keys(s.documents)) {
		if d := s.documents[path]; s.awaitsReport(d) {
			open = append(open, d)
		}
	}
	switch {
	case s.server.disturbed: // a request may be the cause
	case len(open) == 1:
		open[0].crashed = true
		open[0].sent.crashes++
	case len(open) > 1:
		s.suspects = append(s.suspects, open[1:]...)
	}
	return len(open) > 0
}

// awaitsReport reports whether the server has a text of d that it has not yet reported on.
func (s *session) awaitsReport(d *document) bool {
	return !d.sent.analysed && !d.sent.fatal() && !slices.Contains(s.suspects, d)
}

func (s *session) awaitsAnyReport() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.documents)), func(d *document) bool { return d.watched })
}

// trySuspect sends the next text that was kept back after a crash, once no other awaits its report.
func (s *session) trySuspect() {
	if len(s.suspects) == 0 || !s.ready {
		return
	}
	for _, d := range s.documents {
		if s.awaitsReport(d) && time.Since(d.sentAt) < answerLimit {
			s.after(textPause, s.trySuspect)
			return
		}
	}
	d := s.suspects[0]
	s.suspects = s.suspects[1:]
	if s.document(d.uri) == d {
		s.sendOpen(d)
	}
	s.after(textPause, s.trySuspect)
}

// fatal reports whether the text is kept from the server, so that it lives to see the next.
func (t *text) fatal() bool { return t.crashes >= textTries }

// reportFatal says so where the findings would be: old ones, or none, would mislead.
func (s *session) reportFatal(d *document) {
	const message = "the language server crashes on this text, so it is not analysed; " +
		"look for a syntax error, such as an open quote or bracket"
	s.warn(provenance.Protocol, d.uri+" is set aside until it changes, as the server crashes on it")
	s.publishOwn(d.uri, lsp.Diagnostic{Severity: lsp.SeverityError, Source: lsp.OwnSource, Message: message})
}
