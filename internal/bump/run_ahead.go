package bump

import (
	"context"
	"sync"

	"pinbot/internal/upstream"
)

// lookAhead is how many units, and how many releases, are downloaded at a time. It bounds the disk that a run needs.
const lookAhead = 4

// headStart is the downloads that a unit began while earlier units were being tested and published.
type headStart struct {
	dir   string
	parts map[download]func() (*part, error) // each waits for its download
}

type download struct {
	member  *Member
	release *upstream.Release
}

// startAhead begins the downloads of a unit's first attempt. It leaves each failure to the attempt itself.
func (r *run) startAhead(ctx context.Context, w *work, slots chan struct{}) {
	if w.ahead != nil || w.err != nil || len(w.decision.Attempts) == 0 {
		return
	}
	w.ahead = &headStart{parts: map[download]func() (*part, error){}}
	moves := w.decision.Attempts[0].Moves
	if r.preflight(ctx, w.facts.Unit, targetsOf(moves)) != nil {
		return
	}
	dir, err := r.scratch.folder()
	if err != nil {
		return
	}
	w.ahead.dir = dir
	for _, m := range moves {
		fetch := sync.OnceValues(func() (*part, error) {
			slots <- struct{}{}
			defer func() { <-slots }()
			return r.scratch.fetch(ctx, m, dir)
		})
		w.ahead.parts[download{m.Member, m.Release}] = fetch
		go func() { _, _ = fetch() }() // it remembers the result
	}
}

// take returns the download of a move, once, or nil if that has not been started.
func (h *headStart) take(m Move) func() (*part, error) {
	if h == nil {
		return nil
	}
	key := download{m.Member, m.Release}
	fetch := h.parts[key]
	delete(h.parts, key)
	return fetch
}

// close removes the files, once nothing writes them.
func (h *headStart) close() {
	if h == nil || h.dir == "" {
		return
	}
	for _, fetch := range h.parts {
		_, _ = fetch() // nobody needed it
	}
	remove(h.dir)
}
