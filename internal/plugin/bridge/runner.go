package bridge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"pinbot/internal/base/hint"
	"pinbot/internal/plugin/lsp"
)

// pluginStart allows for the download on a plugin's first start.
const pluginStart = 10 * time.Minute

// runner keeps one server running. It starts it on first use and gives it one call at a time.
type runner struct {
	Server
	life context.Context // the bridge's
	turn chan struct{}   // holds a value during a call, and guards what follows

	client *lsp.Client // nil if not started
	files  snapshot    // the workspace as the server knows it
	timer  *time.Timer
}

// exclusive runs f in its turn, and cuts it short if the bridge ends.
func (r *runner) exclusive(ctx context.Context, f func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.life, cancel)()
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
		return r.explain(f(ctx))
	case <-ctx.Done():
		return ctx.Err()
	}
}

// use runs f once the server is up and knows of every change on disk.
// If the server dies meanwhile, a new one gets a second try.
func (r *runner) use(ctx context.Context, f func(context.Context) error) error {
	return r.exclusive(ctx, func(ctx context.Context) error {
		err := r.try(ctx, f)
		if crashed(err) && r.client != nil {
			err = r.try(ctx, f)
		}
		return err
	})
}

func (r *runner) try(ctx context.Context, f func(context.Context) error) error {
	fresh := r.client == nil || r.client.Stopped()
	if fresh {
		if err := r.restart(ctx); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	if !fresh {
		if err := r.refresh(ctx); err != nil {
			return err
		}
	}
	return f(ctx)
}

func crashed(err error) bool {
	_, stopped := errors.AsType[*lsp.StoppedError](err)
	return stopped
}

func unsupported(err error) bool {
	refusal, refused := errors.AsType[*lsp.Error](err)
	return refused && refusal.Code == lsp.CodeMethodNotFound
}

// restart replaces the server, if there is one, by a new one.
func (r *runner) restart(ctx context.Context) (err error) {
	r.stop()
	limit := r.Timeout
	if r.Plugin != "" {
		limit = pluginStart
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	// The scan comes first, so that a change during the start shows in the next one.
	r.files, err = scan(ctx, r.Root, len(r.files))
	if err != nil {
		return err
	}
	r.client, err = lsp.Start(ctx, lsp.Command{
		Args:      r.Command,
		Dir:       r.Root,
		Env:       append(os.Environ(), r.Env...),
		Options:   r.options(),
		Settings:  r.Settings,
		SkipStray: true,
	})
	if err != nil {
		return err
	}
	if r.Interval > 0 {
		started := r.client
		r.timer = time.AfterFunc(r.Interval, func() {
			// After a failure the next call tries again, and reports it.
			_ = r.exclusive(r.life, func(ctx context.Context) error {
				if r.client != started {
					return nil
				}
				return r.restart(ctx)
			})
		})
	}
	return nil
}

func (r *runner) stop() {
	if r.timer != nil {
		r.timer.Stop()
	}
	if r.client != nil {
		r.client.Close()
	}
	r.client, r.timer = nil, nil
}

// explain names the server in an error, and says what to do where we know.
func (r *runner) explain(err error) error {
	_, refused := errors.AsType[*lsp.Error](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return hint.Add(fmt.Errorf("%s is not installed, or not on PATH", r.Command[0]),
			"install it, or change its command in cclsp.json")
	case errors.Is(err, lsp.ErrTimeout):
		return hint.Add(fmt.Errorf("%s: timed out, so the answer is unknown: %w", r.name(), err),
			"try again, as it may be loading; if it hangs, call restart_server")
	case unsupported(err):
		return fmt.Errorf("%s does not support this tool: %w", r.name(), err)
	case refused || crashed(err) || r.client == nil:
		return fmt.Errorf("%s: %w", r.name(), err)
	}
	return err
}
