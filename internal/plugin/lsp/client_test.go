package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pinbot/internal/base/testenv"
)

func startClient(t *testing.T, dir string, args ...string) *Client {
	t.Helper()
	c, err := Start(t.Context(), Command{Args: args, Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func findings(t *testing.T, c *Client, path, text string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	report, err := c.Diagnostics(ctx, path, text)
	if err != nil {
		t.Fatal(err)
	}
	var messages []string
	for _, d := range report.Diagnostics {
		messages = append(messages, d.Message)
	}
	return strings.Join(messages, "\n")
}

func TestClientRealServers(t *testing.T) {
	for _, tt := range []struct {
		command                               []string
		manifest, content, file, good, broken string
	}{
		{[]string{"gopls"}, "go.mod", "module m\n", "a.go", "package m\n", "package m\n\nvar _ = missing\n"},
		{[]string{"gopls"}, "a.go", "package m\n", "go.mod", "module m\n", "module m\n\nmissing\n"},
		{[]string{"typescript-language-server", "--stdio"}, "tsconfig.json", "{}", "a.ts", "export {}\n",
			"export const a = missing\n"},
	} {
		t.Run(tt.file, func(t *testing.T) {
			testenv.Program(t, tt.command[0])
			dir := t.TempDir()
			path := filepath.Join(dir, tt.file)
			os.WriteFile(filepath.Join(dir, tt.manifest), []byte(tt.content), 0o644)
			os.WriteFile(path, []byte(tt.good), 0o644)
			c := startClient(t, dir, tt.command...)
			for i, text := range []string{tt.broken, tt.broken, tt.good, tt.good + "\n", tt.broken} {
				got := findings(t, c, path, text)
				if text == tt.broken && !strings.Contains(got, "missing") || text != tt.broken && got != "" {
					t.Errorf("step %d: %q gave %q", i, text, got)
				}
			}
		})
	}
}

func TestClientStandIn(t *testing.T) {
	program := testenv.Build(t, "./internal/plugin/lsp/testdata/standin")
	path := filepath.Join(t.TempDir(), "a b.txt")
	try := func(name, manner string, f func(*testing.T, *Client)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f(t, startClient(t, filepath.Dir(path), program, manner))
		})
	}
	brief := func(t *testing.T) context.Context {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		t.Cleanup(cancel)
		return ctx
	}

	for _, manner := range []string{"push", "slow", "stages", "progress", "stale", "pull", "register", "null"} {
		try("current by "+manner, manner, func(t *testing.T, c *Client) {
			c.Sync(t.Context(), path, "bad start")
			for _, step := range [][2]string{
				{"bad one", "bad one"}, {"bad one", "bad one"}, {"fine", ""}, {"bad two", "bad two"},
			} {
				if got := findings(t, c, path, step[0]); got != step[1] {
					t.Errorf("%q gave %q", step[0], got)
				}
			}
		})
	}
	try("work is waited for", "push", func(t *testing.T, c *Client) {
		c.Call(t.Context(), "standin/progress", json.RawMessage(`{"token":1,"value":{"kind":"begin"}}`), nil)
		if !c.Busy() {
			t.Error("it is not busy")
		}
		if err := c.AwaitIdle(brief(t)); !errors.Is(err, ErrTimeout) {
			t.Errorf("got %v", err)
		}
		c.Notify(t.Context(), "standin/progress", json.RawMessage(`{"token":1,"value":{"kind":"end"}}`))
		if err := c.AwaitIdle(t.Context()); err != nil || c.Busy() {
			t.Errorf("got %v", err)
		}
	})
	try("silence is a time-out", "silent", func(t *testing.T, c *Client) {
		if _, err := c.Diagnostics(brief(t), path, "fine"); !errors.Is(err, ErrTimeout) {
			t.Errorf("got %v", err)
		}
	})
	for text, want := range map[string]string{
		"crash": "exit status 3\nout of cheese", "garble": "not a message header",
	} {
		try(text, "push", func(t *testing.T, c *Client) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			_, err := c.Diagnostics(ctx, path, text)
			if _, ok := errors.AsType[*StoppedError](err); !ok || !strings.Contains(err.Error(), want) || !c.Stopped() {
				t.Errorf("got %v", err)
			}
		})
	}
	try("a server that stops reading", "push", func(t *testing.T, c *Client) {
		c.Sync(t.Context(), path, "hang")
		if _, err := c.Diagnostics(brief(t), path+"2", strings.Repeat("x", 1<<20)); !errors.Is(err, ErrTimeout) {
			t.Errorf("got %v", err)
		}
		c.Close()
		if !c.Stopped() {
			t.Error("it is still running")
		}
	})
	try("a text over the limit", "push", func(t *testing.T, c *Client) {
		err := c.Sync(t.Context(), path, strings.Repeat("x", MaxFrame))
		if _, open := c.Text(path); open || !errors.Is(err, ErrTooLarge) {
			t.Errorf("got %v, open %t", err, open)
		}
	})
	try("requests are answered", "push", func(t *testing.T, c *Client) {
		var got []string
		if err := c.Call(t.Context(), "standin/interview", nil, &got); err != nil {
			t.Fatal(err)
		}
		want := []string{
			"[null,null]", `{"applied":false}`, "null", "method not found (code -32601)", "[7,null]", "[[8,null]]",
		}
		if diff := cmp.Diff(want, got); diff != "" || c.Server != (ServerInfo{"standin", "1.2.3"}) {
			t.Error(diff, c.Server)
		}
	})
}

func TestClientStartFails(t *testing.T) {
	sh := testenv.Program(t, "sh")
	_, err := Start(t.Context(), Command{Args: []string{sh, "-c", "echo no licence >&2"}})
	if stopped, ok := errors.AsType[*StoppedError](err); !ok || stopped.Stderr != "no licence" {
		t.Errorf("a server that exits: %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := Start(ctx, Command{Args: []string{sh, "-c", "sleep 600"}}); !errors.Is(err, ErrTimeout) {
		t.Errorf("a server that hangs: %v", err)
	}
}
