package proxy

import (
	"io"
	"sync"

	"pinbot/internal/plugin/lsp"
)

// maxUnsent is how far a peer may fall behind in reading before it counts as gone.
const maxUnsent = 8 * lsp.MaxFrame

// peer is the client or the server. Sending to it never blocks, so a peer that
// writes before it reads cannot deadlock us.
type peer struct {
	in      chan []byte   // closed when reading fails
	readErr error         // set before in is closed
	broken  chan struct{} // closed when writing fails or falls too far behind
	flushed chan struct{} // closed when nothing more will be written
	abandon func()        // stops the reading

	markBroken func()
	wake       *sync.Cond // guards the rest
	unsent     []lsp.Body
	size       int
	finished   bool
}

func newPeer(r *lsp.Reader, w io.Writer) *peer {
	p := &peer{
		in:      make(chan []byte),
		broken:  make(chan struct{}),
		flushed: make(chan struct{}),
		wake:    sync.NewCond(new(sync.Mutex)),
	}
	abandoned := make(chan struct{})
	p.abandon = sync.OnceFunc(func() { close(abandoned) })
	p.markBroken = sync.OnceFunc(func() { close(p.broken) })
	go p.read(r, abandoned)
	go p.write(lsp.NewWriter(w))
	return p
}

func (p *peer) read(frames *lsp.Reader, abandoned <-chan struct{}) {
	defer close(p.in)
	for {
		body, err := frames.Read()
		p.readErr = err
		if err != nil {
			return
		}
		select {
		case p.in <- body:
		case <-abandoned:
			return
		}
	}
}

func (p *peer) send(body lsp.Body) {
	p.wake.L.Lock()
	defer p.wake.L.Unlock()
	if p.size+body.Len() > maxUnsent {
		p.markBroken()
	} else if !p.finished {
		p.unsent = append(p.unsent, body)
		p.size += body.Len()
		p.wake.Signal()
	}
}

// finish lets the writer end once it has written what was sent.
func (p *peer) finish() {
	p.wake.L.Lock()
	defer p.wake.L.Unlock()
	p.finished = true
	p.wake.Signal()
}

func (p *peer) write(frames *lsp.Writer) {
	defer close(p.flushed)
	for body := p.next(); body != nil; body = p.next() {
		if frames.Write(body...) != nil {
			p.markBroken()
			return
		}
	}
}

// next waits for a body to write, and returns nil after the last.
func (p *peer) next() lsp.Body {
	p.wake.L.Lock()
	defer p.wake.L.Unlock()
	for len(p.unsent) == 0 {
		if p.finished {
			return nil
		}
		p.wake.Wait()
	}
	body := p.unsent[0]
	p.unsent[0] = nil // or the queue's array would keep it alive
	p.unsent = p.unsent[1:]
	p.size -= body.Len()
	return body
}
