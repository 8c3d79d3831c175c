package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"pinbot/internal/base/plain"
	"pinbot/internal/plugin/lsp"
)

func (b *bridge) findDefinition(ctx context.Context, in symbolArgs) (string, error) {
	return b.forSymbols(ctx, in, "definition", definitions)
}

func definitions(ctx context.Context, d document, at lsp.Position) ([]lsp.Location, string, error) {
	places, err := d.locations(ctx, "textDocument/definition", d.at(at))
	if len(places) == 0 { // some servers have nowhere to go from a declaration
		places = []lsp.Location{{URI: lsp.URI(d.path), Range: lsp.Range{Start: at}}}
	}
	return places, "", err
}

func (b *bridge) findReferences(ctx context.Context, in referenceArgs) (string, error) {
	return b.forSymbols(ctx, in.symbolArgs, "reference", in.find)
}

func (in referenceArgs) find(ctx context.Context, d document, at lsp.Position) ([]lsp.Location, string, error) {
	note, err := d.openStrays(ctx, at)
	if err != nil {
		return nil, "", err
	}
	places, err := d.references(ctx, at, in.IncludeDeclaration == nil || *in.IncludeDeclaration)
	if err != nil {
		return nil, "", err
	}
	seen := map[string]bool{d.path: true}
	for _, l := range places {
		path, _ := lsp.Path(l.URI)
		seen[path] = true
	}
	name := d.nameAt(at)
	others := d.mentioning(name, func(path string) bool { return seen[path] })
	const heading = "This may be incomplete. These files also hold %q, and the server found no reference in them:"
	return places, note + warnOf(fmt.Sprintf(heading, name), others), nil
}

func (d document) references(ctx context.Context, at lsp.Position, declaration bool) ([]lsp.Location, error) {
	return d.locations(ctx, "textDocument/references", struct {
		positionParams
		Context map[string]bool `json:"context"`
	}{d.at(at), map[string]bool{"includeDeclaration": declaration}})
}

// finder returns the places that belong to the symbol at a position, and a note to follow them.
type finder func(context.Context, document, lsp.Position) ([]lsp.Location, string, error)

// forSymbols lists the places that find gives for each symbol that matches.
func (b *bridge) forSymbols(ctx context.Context, in symbolArgs, noun string, find finder) (string, error) {
	return b.open(ctx, in.fileArgs, func(ctx context.Context, d document) (string, error) {
		symbols, note, err := d.lookUp(ctx, in)
		parts := []string{note}
		for _, s := range symbols {
			places, caveat, err := find(ctx, d, s.at)
			if err != nil {
				return "", err
			}
			// The symbol's own place is left out, as it would look like one of the results.
			subject := fmt.Sprintf("of %s (%s, line %d)", plain.Line(s.qualified), s.kind, s.at.Line+1)
			parts = append(parts, list(noun, subject, quoted(places))+caveat)
		}
		return strings.TrimSpace(strings.Join(parts, "\n\n")), err
	})
}

func (b *bridge) findImplementation(ctx context.Context, in positionArgs) (string, error) {
	return b.point(ctx, in, func(ctx context.Context, d document, at lsp.Position) (string, error) {
		note, err := d.openStrays(ctx, at)
		if err != nil {
			return "", err
		}
		places, err := d.locations(ctx, "textDocument/implementation", d.at(at))
		if err != nil {
			return "", err
		}
		return list("implementation", "found", quoted(places)) + note, nil
	})
}

// oneOrMany is a result that the protocol allows as null, a value or a list.
type oneOrMany[T any] []T

func (list *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) && string(data) != "null" {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]T)(list))
}

// locations makes a request whose answer is locations, or links to them.
func (d document) locations(ctx context.Context, method string, params any) (places []lsp.Location, err error) {
	var found oneOrMany[struct {
		lsp.Location
		TargetURI            string
		TargetSelectionRange lsp.Range
	}]
	err = d.client.Call(ctx, method, params, &found)
	for _, l := range found {
		if l.TargetURI != "" {
			l.URI, l.Range = l.TargetURI, l.TargetSelectionRange
		}
		places = append(places, l.Location)
	}
	return places, err
}

func (b *bridge) findWorkspaceSymbols(ctx context.Context, in queryArgs) (string, error) {
	var searched atomic.Bool
	lines, err := each(b.runners, func(r *runner) (lines []string, err error) {
		// A server with no files here is not worth starting, and need not even be installed.
		wanted := false
		err = r.exclusive(ctx, func(ctx context.Context) error {
			wanted = r.client != nil
			if wanted {
				return nil
			}
			files, err := scan(ctx, r.Root, 0)
			wanted = slices.ContainsFunc(slices.Collect(maps.Keys(files)), r.handles)
			return err
		})
		if wanted {
			err = r.use(ctx, func(ctx context.Context) (err error) {
				lines, err = r.search(ctx, in.Query)
				return err
			})
		}
		if unsupported(err) {
			return nil, nil
		}
		if wanted {
			searched.Store(true)
		}
		return lines, err
	})
	if err != nil && len(lines) == 0 {
		return "", err
	}
	if !searched.Load() {
		return "", errors.New("no server that can search for symbols has files in its workspace")
	}
	return list("symbol", fmt.Sprintf("matching %q", in.Query), distinct(lines)), err
}

// search asks the server for the workspace's symbols.
func (r *runner) search(ctx context.Context, query string) (lines []string, err error) {
	source := sources{}
	ask := func() error {
		if err := r.client.AwaitIdle(ctx); err != nil {
			return err
		}
		var found []outline
		err := r.client.Call(ctx, "workspace/symbol", map[string]string{"query": query}, &found)
		for _, s := range found {
			if s.Location != nil {
				lines = append(lines, item{s.Name, s.Kind, s.Location.URI, s.Location.Range, ""}.describe(source))
			}
		}
		return err
	}
	if !r.isTypeScript() {
		err = ask()
		return lines, err
	}
	// typescript-language-server searches only the project of the document that was opened last.
	for _, path := range r.projectSamples() {
		if err := errors.Join(r.client.Forget(ctx, path), r.resend(ctx, path), ask()); err != nil {
			return nil, err
		}
	}
	return lines, nil
}
