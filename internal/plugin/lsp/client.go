package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"pinbot/internal/base/proc"
)

// ErrTimeout reports a server that was still running, but had not answered, at the context's deadline.
var ErrTimeout = errors.New("the server did not answer in time")

// StoppedError reports a server that has ended, or that was ended for breaking the protocol.
type StoppedError struct {
	Cause  error
	Stderr string // the last lines; outside text
}

func (e *StoppedError) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("the server stopped: %v", e.Cause)
	}
	return fmt.Sprintf("the server stopped: %v\n%s", e.Cause, e.Stderr)
}

// Command says how to run a server.
type Command struct {
	Args     []string        // the program and its arguments
	Dir      string          // the working folder and the workspace's root
	Env      []string        // nil means ours
	Options  json.RawMessage // initializationOptions, if any
	Settings json.RawMessage // the workspace's configuration, if any

	SkipStray bool // as in [Reader]
}

// Capabilities is the part of a server's capabilities that decides how to ask for diagnostics.
type Capabilities struct {
	DiagnosticProvider     json.RawMessage
	ExecuteCommandProvider struct{ Commands []string }
}

// Client runs one language server. Several goroutines may use it, each on documents of its own.
// Documents are named by absolute path, and positions are in [UTF16].
type Client struct {
	Server       ServerInfo // empty if the server does not say
	Capabilities Capabilities

	root     string
	settings json.RawMessage
	kill     func()
	stdin    io.Closer
	outbox   chan []byte
	stopped  chan struct{}
	cause    *StoppedError // set before stopped is closed

	mu         sync.Mutex
	serial     int // the last request id or document version
	calls      map[string]chan Message
	documents  map[string]*document
	registered map[string]bool      // methods that the server has registered for
	working    map[string]time.Time // when each piece of announced work lapses
	news       chan struct{}        // closed and replaced when the server has told us something
}

const (
	closeGrace = time.Second           // for each of shutdown and exit
	retryPause = 50 * time.Millisecond // before repeating a request that the server gave up

	codeContentModified = -32801
	codeServerCancelled = -32802
)

// Start runs and initialises a server. ctx bounds only that: the server lives until [Client.Close].
func Start(ctx context.Context, command Command) (*Client, error) {
	root, err := filepath.Abs(command.Dir)
	if err != nil {
		return nil, err
	}
	life, kill := context.WithCancel(context.WithoutCancel(ctx))
	stdout, sink := io.Pipe()
	var stderr proc.Tail
	cmd := proc.Command(life, command.Args[0], command.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = root, command.Env, sink, &stderr
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, err
	}
	c := &Client{
		root:       root,
		settings:   command.Settings,
		kill:       kill,
		stdin:      stdin,
		outbox:     make(chan []byte),
		stopped:    make(chan struct{}),
		news:       make(chan struct{}),
		calls:      map[string]chan Message{},
		documents:  map[string]*document{},
		registered: map[string]bool{},
		working:    map[string]time.Time{},
	}
	garbled := make(chan error, 1)
	go func() {
		frames := NewReader(stdout)
		frames.SkipStray = command.SkipStray
		garbled <- c.read(frames)
		stdout.Close()
		kill()
	}()
	go func() {
		exit := proc.Wait(cmd)
		sink.Close()
		c.cause = &StoppedError{cmp.Or(<-garbled, exit, errors.New("exit status 0")), stderr.String()}
		close(c.stopped)
	}()
	go c.write(NewWriter(stdin))

	if err := c.initialize(ctx, command.Options); err != nil {
		kill()
		<-c.stopped
		return nil, err
	}
	return c, nil
}

// Close asks the server to end, and then ends it and all that it started.
func (c *Client) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeGrace)
	defer cancel()
	if c.Call(ctx, "shutdown", nil, nil) == nil {
		_ = c.Notify(ctx, "exit", nil)
		_ = c.enqueue(ctx, nil)
		select {
		case <-c.stopped:
		case <-time.After(closeGrace):
		}
	}
	c.kill()
	<-c.stopped
}

// Stopped reports whether the server has ended.
func (c *Client) Stopped() bool {
	select {
	case <-c.stopped:
		return true
	default:
		return false
	}
}

// Call sends a request and decodes the answer into result, unless that is nil.
// It fails with [ErrTimeout], a [*StoppedError], or the server's own [*Error].
func (c *Client) Call(ctx context.Context, method string, params, result any) error {
	for {
		reply, err := c.roundTrip(ctx, method, params)
		switch {
		case err != nil:
			return err
		case reply.Error == nil && (result == nil || reply.Result == nil):
			return nil
		case reply.Error == nil:
			if err := json.Unmarshal(reply.Result, result); err != nil {
				return fmt.Errorf("the server's answer to %s is malformed: %w", method, err)
			}
			return nil
		case reply.Error.Code != codeContentModified && reply.Error.Code != codeServerCancelled:
			return reply.Error
		}
		if _, err := receive(ctx, c, time.After(retryPause)); err != nil {
			return err
		}
	}
}

// Notify sends a notification.
func (c *Client) Notify(ctx context.Context, method string, params any) error {
	return c.send(ctx, nil, method, params)
}

func (c *Client) roundTrip(ctx context.Context, method string, params any) (Message, error) {
	answer := make(chan Message, 1)
	c.mu.Lock()
	c.serial++
	id := strconv.Itoa(c.serial)
	c.calls[id] = answer
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.calls, id)
	}()
	if err := c.send(ctx, json.RawMessage(id), method, params); err != nil {
		return Message{}, err
	}
	return receive(ctx, c, answer)
}

func (c *Client) send(ctx context.Context, id json.RawMessage, method string, params any) error {
	m := Message{ID: id, Method: method}
	if params != nil {
		m.Params = Raw(params)
	}
	return c.enqueue(ctx, m.Encode())
}

// enqueue hands a body to the writer, so that only the writer can be stuck on a full pipe.
// A nil body ends the server's input.
func (c *Client) enqueue(ctx context.Context, body []byte) error {
	if len(body) > MaxFrame {
		return ErrTooLarge
	}
	select {
	case c.outbox <- body:
		return nil
	case <-c.stopped:
	case <-ctx.Done():
	}
	return c.failure(ctx)
}

func (c *Client) write(w *Writer) {
	for {
		body, err := receive(context.Background(), c, c.outbox)
		if err != nil || body == nil {
			c.stdin.Close()
			return
		}
		_ = w.Write(body) // a server that has gone is reported with its exit status, which says more
	}
}

// receive waits for a value, for the server's end or for ctx.
func receive[T any](ctx context.Context, c *Client, values <-chan T) (value T, err error) {
	select {
	case value = <-values:
		return value, nil
	case <-c.stopped:
	case <-ctx.Done():
	}
	select {
	case value = <-values: // it may have been sent just before the end
		return value, nil
	default:
		return value, c.failure(ctx)
	}
}

// failure says why a wait was cut short.
func (c *Client) failure(ctx context.Context) error {
	switch {
	case c.Stopped():
		return c.cause
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return ErrTimeout
	}
	return ctx.Err()
}
