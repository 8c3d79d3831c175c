package lsp

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// briefWait bounds the waits for something that a server should send, but may not.
const briefWait = 2 * time.Second

// document is a text as the server has it.
type document struct {
	text      string
	version   int
	opened    time.Time
	published time.Time // zero until there are diagnostics for this version
	findings  []Diagnostic
	overtook  bool // it replaced a text that had had no publish
}

func (d *document) record(p PublishDiagnostics) {
	// Versions start above 0, which some servers send for none.
	if p.Version == nil || *p.Version == 0 || *p.Version == d.version {
		d.published, d.findings = time.Now(), p.Diagnostics
	}
}

// DocumentParams is the parameters of a message about one document, and the start of many others.
type DocumentParams struct {
	TextDocument struct {
		URI string `json:"uri"`
	} `json:"textDocument"`
}

// About returns the parameters that name a document.
func About(path string) (p DocumentParams) {
	p.TextDocument.URI = URI(path)
	return p
}

// Documents returns the paths of the open documents, oldest first.
func (c *Client) Documents() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.SortedFunc(maps.Keys(c.documents), func(a, b string) int {
		return c.documents[a].version - c.documents[b].version
	})
}

// Text returns the server's text of a document, if it is open.
func (c *Client) Text(path string) (text string, open bool) {
	d, _ := c.document(path)
	return d.text, d.version > 0
}

// document returns a copy, empty if the path is not open, and a channel that closes when it may be out of date.
func (c *Client) document(path string) (document, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return *cmp.Or(c.documents[path], &document{}), c.news
}

// Sync makes text the server's text of a document.
func (c *Client) Sync(ctx context.Context, path, text string) error {
	if old, open := c.Text(path); open && old == text {
		return nil
	}
	return c.reopen(ctx, path, text)
}

// reopen closes a document and opens it again. Every server then analyses and publishes anew,
// while after didChange some stay silent if their findings are the same, and some garble the text.
func (c *Client) reopen(ctx context.Context, path, text string) error {
	overtook := false
	if old, open := c.Text(path); open && old != text {
		// A late publish for the old text, with no version, would pass for the new text's.
		var err error
		overtook, err = c.awaitFirstPublish(ctx, path, briefWait)
		if err != nil {
			return err
		}
	}
	if err := c.Forget(ctx, path); err != nil {
		return err
	}
	c.mu.Lock()
	c.serial++
	version := c.serial
	c.documents[path] = &document{text: text, version: version, opened: time.Now(), overtook: overtook}
	c.mu.Unlock()

	type item struct {
		URI      string `json:"uri"`
		Language string `json:"languageId"`
		Version  int    `json:"version"`
		Text     string `json:"text"`
	}
	params := map[string]item{"textDocument": {URI(path), language(path), version, text}}
	err := c.Notify(ctx, "textDocument/didOpen", params)
	if err != nil {
		c.drop(path)
	}
	return err
}

// awaitFirstPublish gives up, and is late, once the document has been open for limit.
func (c *Client) awaitFirstPublish(ctx context.Context, path string, limit time.Duration) (late bool, err error) {
	for !late && err == nil {
		d, news := c.document(path)
		if !d.published.IsZero() || c.asks() {
			break
		}
		late, err = c.await(ctx, news, time.After(time.Until(d.opened.Add(limit))))
	}
	return late, err
}

// await waits for news or for an alarm, and reports whether it was the alarm.
func (c *Client) await(ctx context.Context, news <-chan struct{}, alarm <-chan time.Time) (bool, error) {
	select {
	case <-news:
		return false, nil
	case <-alarm:
		return true, nil
	case <-c.stopped:
	case <-ctx.Done():
	}
	return false, c.failure(ctx)
}

// Forget closes a document, if it is open, so that the server goes by the file on disk.
func (c *Client) Forget(ctx context.Context, path string) error {
	if _, open := c.Text(path); !open {
		return nil
	}
	if err := c.Notify(ctx, "textDocument/didClose", About(path)); err != nil {
		return err
	}
	c.drop(path)
	if c.asks() {
		return nil
	}
	// Many servers publish an empty list on a close, which must not be taken for a later verdict.
	// Once a later request is answered, that list has passed.
	if !c.Responds(ctx) && (ctx.Err() != nil || c.Stopped()) {
		return c.failure(ctx)
	}
	return nil
}

func (c *Client) drop(path string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.documents, path)
}

// language returns a file's language identifier, which for most languages is the extension.
func language(path string) string {
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	return cmp.Or(map[string]string{
		"ts": "typescript", "mts": "typescript", "cts": "typescript", "tsx": "typescriptreact",
		"js": "javascript", "mjs": "javascript", "cjs": "javascript", "jsx": "javascriptreact",
		"h": "c", "cc": "cpp", "cxx": "cpp", "hpp": "cpp", "cs": "csharp", "fs": "fsharp",
		"py": "python", "pyi": "python", "rb": "ruby", "rs": "rust", "kt": "kotlin", "kts": "kotlin",
		"ex": "elixir", "exs": "elixir", "hs": "haskell", "lhs": "haskell", "ml": "ocaml", "clj": "clojure",
		"sh": "shellscript", "bash": "shellscript", "yml": "yaml", "md": "markdown", "tex": "latex",
		"tf": "terraform", "gql": "graphql", "mod": "go.mod", "work": "go.work",
	}[extension], extension, "plaintext")
}
