// Package lsp is the part of the Language Server Protocol that pinbot speaks.
package lsp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
)

const (
	// MaxFrame is the largest body that is read or written. It is Claude Code's own limit.
	MaxFrame  = 32 << 20
	maxHeader = 8 << 10
)

// ErrTooLarge reports a body over [MaxFrame].
var ErrTooLarge = errors.New("a message is over the limit of 32 MiB")

// Reader splits a stream into message bodies.
type Reader struct {
	SkipStray bool // pass over lines between frames, such as a banner, which are otherwise an error
	in        *bufio.Reader
}

// NewReader reads frames from r.
func NewReader(r io.Reader) *Reader {
	return &Reader{in: bufio.NewReaderSize(r, maxHeader)}
}

// Read returns the next body, or [io.EOF] if the stream ends between two frames.
// After any error the place of the next frame is unknown, so the stream is lost.
func (r *Reader) Read() ([]byte, error) {
	length, err := r.header()
	if err != nil {
		return nil, err
	}
	body := make([]byte, length)
	_, err = io.ReadFull(r.in, body)
	if errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, err
	}
	return body, nil
}

// header reads up to the blank line and returns the length of the body.
func (r *Reader) header() (int, error) {
	length, started := -1, false
	for size := 0; ; {
		line, err := r.in.ReadSlice('\n')
		size += len(line)
		if size >= maxHeader {
			return 0, errors.New("a message header is over the limit of 8 KiB")
		}
		line = bytes.TrimSpace(line)
		name, value, isField := bytes.Cut(line, []byte(":"))
		started = started || isField
		switch {
		case errors.Is(err, io.EOF) && (started || len(line) > 0):
			return 0, io.ErrUnexpectedEOF
		case err != nil:
			return 0, err
		case len(line) > 0 && !isField && !r.SkipStray:
			return 0, fmt.Errorf("not a message header: %.60q", line)
		case !started:
		case len(line) == 0 && length < 0:
			return 0, errors.New("a message has no Content-Length")
		case len(line) == 0:
			return length, nil
		case bytes.EqualFold(name, []byte("Content-Length")):
			n, err := strconv.ParseUint(string(bytes.TrimSpace(value)), 10, 64)
			if n > MaxFrame {
				return 0, ErrTooLarge
			}
			if err != nil {
				return 0, fmt.Errorf("not a message length: %.60q", line)
			}
			length = int(n)
		}
	}
}

// Writer frames message bodies. Several goroutines may use it at once.
type Writer struct {
	mu  sync.Mutex
	out *bufio.Writer
}

// NewWriter writes frames to w.
func NewWriter(w io.Writer) *Writer {
	return &Writer{out: bufio.NewWriter(w)}
}

// Body is a message in parts, which spares copying a large one together.
type Body [][]byte

// Len is the number of bytes.
func (b Body) Len() (n int) {
	for _, part := range b {
		n += len(part)
	}
	return n
}

// Write sends one [Body].
func (w *Writer) Write(body ...[]byte) error {
	length := Body(body).Len()
	if length > MaxFrame {
		return ErrTooLarge
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	fmt.Fprintf(w.out, "Content-Length: %d\r\n\r\n", length)
	for _, part := range body {
		_, _ = w.out.Write(part) // Flush returns the first error
	}
	return w.out.Flush()
}
