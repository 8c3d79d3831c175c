package bridge

import (
	"context"
	"errors"

	"pinbot/internal/plugin/lsp"
)

const (
	maxOpen    = 64      // documents that stay open in a server
	maxNudges  = 200     // changed files past which a restart is quicker
	maxForeign = 1 << 20 // a larger file of another extension is no manifest, and servers read what we name
)

const watchedFiles = "workspace/didChangeWatchedFiles"

// refresh tells the server of all that has changed on disk since it last heard.
func (r *runner) refresh(ctx context.Context) error {
	now, err := scan(ctx, r.Root, len(r.files))
	if err != nil {
		return err
	}
	type fileEvent struct {
		URI  string `json:"uri"`
		Type event  `json:"type"`
	}
	var events []fileEvent
	var nudges []string
	reshaped := false // which files make up the project, or how they are compiled
	for path, e := range now.since(r.files) {
		if r.handles(path) || now[path].size <= maxForeign {
			events = append(events, fileEvent{lsp.URI(path), e})
		}
		reshaped = reshaped || r.handles(path) && e != changed || isTSManifest(path)
		// Opening a file takes effect at once. A server that watches the disk itself would hear
		// of it too late for this call, and Pyright takes its time over a new file.
		if r.handles(path) && (e == created || e == changed && !r.client.Registered(watchedFiles)) {
			nudges = append(nudges, path)
		}
	}
	if len(nudges) > maxNudges {
		return r.restart(ctx)
	}
	if len(events) > 0 {
		if err := r.client.Notify(ctx, watchedFiles, map[string][]fileEvent{"changes": events}); err != nil {
			return err
		}
	}
	for _, path := range nudges {
		if err := r.resend(ctx, path); err != nil {
			return err
		}
	}
	open := r.client.Documents()
	for i, path := range open {
		if i < len(open)-maxOpen {
			err = r.client.Forget(ctx, path)
		} else {
			err = r.resend(ctx, path)
		}
		if err != nil {
			return err
		}
	}
	if reshaped && r.client.FrontsTSServer() {
		if err := r.client.ReloadTSServer(ctx); err != nil {
			return err
		}
	}
	r.files = now
	return nil
}

// resend gives the server a file's text, or closes the document if the file is gone or too large.
func (r *runner) resend(ctx context.Context, path string) error {
	if text, err := readText(path); err == nil {
		if err := r.client.Sync(ctx, path, text); !errors.Is(err, lsp.ErrTooLarge) {
			return err
		}
	}
	return r.client.Forget(ctx, path)
}
