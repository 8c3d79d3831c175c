package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Nothing marks a publish as the last, so the last is the one that is followed by silence.
const (
	quietAfterFindings = 200 * time.Millisecond
	quietAfterNone     = 500 * time.Millisecond // an empty list is often only the first stage
	slowPublish        = 15 * time.Second
)

const pullMethod = "textDocument/diagnostic"

// Report is what a server found in one text.
type Report struct {
	Diagnostics []Diagnostic  // by position; none means that the server said so
	Took        time.Duration // until the verdict came, without our wait for more
}

// Diagnostics gives the server text as a document's content and returns what it finds there now.
// A silent server gives [ErrTimeout] and a dead one a [*StoppedError], never an empty report.
func (c *Client) Diagnostics(ctx context.Context, path, text string) (Report, error) {
	start := time.Now()
	found, ok, err := c.ask(ctx, path, text)
	end := time.Now()
	if err == nil && !ok {
		found, end, err = c.listen(ctx, path, text)
	}
	if err != nil {
		return Report{}, err
	}
	if len(found) == 1 && string(found[0].Code) == NotAnalysed {
		return Report{}, fmt.Errorf("%w: %s", ErrTimeout, found[0].Message)
	}
	return Report{slices.SortedStableFunc(slices.Values(found), byPosition), end.Sub(start)}, nil
}

func byPosition(a, b Diagnostic) int {
	p, q := a.Range.Start, b.Range.Start
	return cmp.Or(p.Line-q.Line, p.Character-q.Character, cmp.Compare(a.Message, b.Message))
}

// Settled brings the reports of [Client.Diagnostics], by path, up to date once the server has
// been quiet for a while. Some servers take longer between stages than that call waits.
func (c *Client) Settled(ctx context.Context, quiet time.Duration, reports map[string]Report) error {
	for !c.asks() {
		var last time.Time
		_, news := c.document("")
		for path, report := range reports {
			if d, _ := c.document(path); !d.published.IsZero() {
				report.Diagnostics = d.findings
				reports[path] = report
				if d.published.After(last) {
					last = d.published
				}
			}
		}
		if done, err := c.await(ctx, news, time.After(quiet-time.Since(last))); done || err != nil {
			return err
		}
	}
	return nil
}

// Responds reports whether the server still answers. It has to refuse an unknown "$/" request.
func (c *Client) Responds(ctx context.Context) bool {
	brief, cancel := context.WithTimeout(ctx, briefWait)
	defer cancel()
	_, err := c.roundTrip(brief, "$/pinbot/ping", struct{}{})
	return err == nil
}

// asks reports whether the server gives diagnostics on request. That is exact, so it is preferred.
func (c *Client) asks() bool {
	// gopls answers without offering to.
	return c.offersPull() || c.Server.Name == "gopls" || c.FrontsTSServer()
}

func (c *Client) offersPull() bool {
	offer := string(c.Capabilities.DiagnosticProvider)
	return offer != "" && offer != "null" && offer != "false" || c.Registered(pullMethod)
}

// ask requests the diagnostics. It is not ok if the server has no such answer for this document.
func (c *Client) ask(ctx context.Context, path, text string) (found []Diagnostic, ok bool, err error) {
	if !c.asks() {
		return nil, false, nil
	}
	if err := c.Sync(ctx, path, text); err != nil {
		return nil, false, err
	}
	if c.FrontsTSServer() {
		found, err = c.askTSServer(ctx, path)
		return found, true, err
	}
	var report struct{ Items []Diagnostic }
	err = c.Call(ctx, pullMethod, About(path), &report)
	if refusal, ok := errors.AsType[*Error](err); ok && (refusal.Code == CodeMethodNotFound || !c.offersPull()) {
		return nil, false, nil
	}
	return report.Items, report.Items != nil, err
}

// awaitEarlierText waits for a slow server's publish for an earlier text, so that it is not taken for this one's.
func (c *Client) awaitEarlierText(ctx context.Context, path, text string) error {
	d, _ := c.document(path)
	if d.version == 0 || d.text == text && !d.overtook {
		return nil
	}
	_, err := c.awaitFirstPublish(ctx, path, slowPublish)
	return err
}

// listen opens the document anew and returns the last of the publishes that follow, with its time.
func (c *Client) listen(ctx context.Context, path, text string) ([]Diagnostic, time.Time, error) {
	asked := c.asks()
	if err := c.awaitEarlierText(ctx, path, text); err != nil {
		return nil, time.Time{}, err
	}
	if err := c.reopen(ctx, path, text); err != nil {
		return nil, time.Time{}, err
	}
	var busy time.Time // when the server was last seen to be working
	for working := false; ; {
		d, news := c.document(path)
		if !asked && c.asks() { // Pyright registers for requests a moment after it has started
			asked = true
			if found, ok, err := c.ask(ctx, path, text); ok || err != nil {
				return found, time.Now(), err
			}
		}
		if working {
			busy = time.Now()
		}
		until, _ := c.busyUntil()
		working = time.Now().Before(until)
		silence := min(time.Since(d.published), time.Since(busy))

		var alarm <-chan time.Time
		switch {
		case d.published.IsZero():
		case working:
			alarm = time.After(time.Until(until))
		case len(d.findings) == 0:
			alarm = time.After(quietAfterNone - silence)
		default:
			alarm = time.After(quietAfterFindings - silence)
		}
		if quiet, err := c.await(ctx, news, alarm); quiet || err != nil {
			return d.findings, d.published, err
		}
	}
}
