package lsp

import (
	"context"
	"encoding/json"
	"strings"
	"time"
)

// How long work is believed to go on without a word. Some servers show a lasting status as progress.
const (
	progressLease = 10 * time.Second
	listingLease  = time.Minute
)

// noteProgress records the work that a server announces.
func (c *Client) noteProgress(params json.RawMessage) {
	var p struct {
		Token json.RawMessage
		Value struct{ Kind string }
	}
	if json.Unmarshal(params, &p) != nil || p.Value.Kind == "" {
		return
	}
	c.working[string(p.Token)] = time.Now().Add(progressLease)
	if p.Value.Kind == "end" {
		delete(c.working, string(p.Token))
	}
}

// noteLog follows Pyright as it lists the project's files, which it tells only its log.
// Until then it answers from the open documents alone.
func (c *Client) noteLog(params json.RawMessage) {
	var p struct{ Message string }
	_ = json.Unmarshal(params, &p) // an empty message matches nothing
	switch text := p.Message; {
	case strings.Contains(text, "yright language server") && strings.HasSuffix(text, "starting"):
		c.working["listing"] = time.Now().Add(listingLease)
	case strings.HasPrefix(text, "Found ") && strings.Contains(text, " source file"),
		strings.HasPrefix(text, "No source files"):
		delete(c.working, "listing")
	}
}

// busyUntil returns when the server's announced work lapses, and a channel that closes on any news.
func (c *Client) busyUntil() (until time.Time, news <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, lease := range c.working {
		if lease.After(until) {
			until = lease
		}
	}
	return until, c.news
}

// Busy reports whether the server is loading or indexing, so that an answer may cover only part of the project.
func (c *Client) Busy() bool {
	until, _ := c.busyUntil()
	// These two hold a request back until they can answer it in full.
	return time.Now().Before(until) && c.Server.Name != "gopls" && !c.FrontsTSServer()
}

// AwaitIdle waits until the server is not [Client.Busy].
func (c *Client) AwaitIdle(ctx context.Context) error {
	for {
		until, news := c.busyUntil()
		if !c.Busy() {
			return nil
		}
		if _, err := c.await(ctx, news, time.After(time.Until(until))); err != nil {
			return err
		}
	}
}
