// Package bridge offers language servers as MCP tools, with the names and arguments of cclsp.
package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"pinbot/internal/base/hint"
	"pinbot/internal/plugin/lsp"
)

// Options configures a bridge.
type Options struct {
	Servers []Server
	Dir     string // absolute; relative paths in calls start here
	Version string // ours, for the client
}

type bridge struct {
	dir     string
	runners []*runner
}

// Serve answers one MCP client until it leaves or ctx ends, and then ends the servers.
func Serve(ctx context.Context, transport mcp.Transport, o Options) error {
	life, end := context.WithCancel(ctx)
	b := &bridge{dir: o.Dir}
	for _, s := range o.Servers {
		b.runners = append(b.runners, &runner{Server: s, life: life, turn: make(chan struct{}, 1)})
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "pinbot-lsp", Version: o.Version}, nil)
	b.addTools(server)
	err := server.Run(life, transport)
	end()
	_, _ = each(b.runners, func(r *runner) ([]string, error) {
		r.turn <- struct{}{} // it is never given back
		r.stop()
		return nil, nil
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// each runs f on the servers side by side, and joins the results in order.
func each(runners []*runner, f func(*runner) ([]string, error)) ([]string, error) {
	lines := make([][]string, len(runners))
	errs := make([]error, len(runners))
	var wg sync.WaitGroup
	for i, r := range runners {
		wg.Go(func() { lines[i], errs[i] = f(r) })
	}
	wg.Wait()
	return slices.Concat(lines...), errors.Join(errs...)
}

// route is a server for a file, and the file's path as that server spells it.
type route struct {
	*runner
	path string
	rank int // the highest answers for all
}

// routes returns a file's servers, the best first: a plugin that has it in scope, then those with
// the deepest root above it. If no root is above it, it returns the first server for its extension.
func (b *bridge) routes(path string) ([]route, error) {
	var all []route
	refusal := hint.Add(fmt.Errorf("no server is configured for %s", path),
		"add its extension to cclsp.json, or run pinbot-lsp mcp setup")
	for _, r := range b.runners {
		if !hasExtension(path, r.Extensions) {
			continue
		}
		spelled, inside := within(r.Root, path)
		switch {
		case !r.handles(spelled):
			refusal = fmt.Errorf("%s is outside the scope of %s, so it was not analysed", path, r.name())
		case r.Plugin != "":
			all = append(all, route{r, spelled, math.MaxInt})
		case inside:
			all = append(all, route{r, spelled, len(r.Root)})
		default:
			all = append(all, route{r, spelled, 0})
		}
	}
	if len(all) == 0 {
		return nil, refusal
	}
	slices.SortStableFunc(all, func(a, b route) int { return cmp.Compare(b.rank, a.rank) })
	// The same server with a root further up would judge the file as part of the wrong project.
	serves := func(to route) bool {
		outranks := func(other route) bool { return other.rank > to.rank && slices.Equal(other.Command, to.Command) }
		return to.rank > 0 && !slices.ContainsFunc(all, outranks)
	}
	return slices.Concat(all[:1], filter(all[1:], serves)), nil
}

const vueNote = "\n\nFrom version 3, Vue's server leaves types and script symbols to tsserver, so they are not covered."

// document is the file that a call is about, during that call's turn with the server.
type document struct {
	*runner
	path, text string
}

// pathOf returns the absolute path that a call is about.
func (b *bridge) pathOf(in fileArgs) (string, error) {
	if in.FilePath == "" {
		return "", errors.New("file_path is empty")
	}
	return absolute(b.dir, in.FilePath), nil
}

// open runs f with a file's present text open in its server.
func (b *bridge) open(
	ctx context.Context, in fileArgs, f func(context.Context, document) (string, error),
) (answer string, err error) {
	path, err := b.pathOf(in)
	if err != nil {
		return "", err
	}
	routes, err := b.routes(path)
	if err != nil {
		return "", err
	}
	r, path := routes[0].runner, routes[0].path
	err = r.use(ctx, func(ctx context.Context) error {
		text, err := readText(path)
		if err != nil {
			return err
		}
		if err := r.client.Sync(ctx, path, text); err != nil {
			return err
		}
		answer, err = r.afterIndexing(ctx, func() (string, error) { return f(ctx, document{r, path, text}) })
		return err
	})
	if err == nil && r.isVue() {
		answer += vueNote
	}
	return answer, err
}

// afterIndexing gives a server that is still indexing some time to finish, and says so if it has not.
func (r *runner) afterIndexing(ctx context.Context, f func() (string, error)) (string, error) {
	brief, cancel := context.WithTimeout(ctx, r.Timeout/3)
	defer cancel()
	_ = r.client.AwaitIdle(brief) // f meets any other failure again
	answer, err := f()
	if err == nil && r.client.Busy() {
		answer += "\n\nThe server is still indexing, so this may be incomplete."
	}
	return answer, err
}

// positionParams is the parameters of a request about one place.
type positionParams struct {
	lsp.DocumentParams
	Position lsp.Position `json:"position"`
}

func (d document) at(p lsp.Position) positionParams { return positionParams{lsp.About(d.path), p} }

func (d document) place(p lsp.Position) string { return place(lsp.URI(d.path), p) }

// point is [bridge.open] for a call about one place, which must exist.
func (b *bridge) point(
	ctx context.Context, in positionArgs, f func(context.Context, document, lsp.Position) (string, error),
) (string, error) {
	return b.open(ctx, in.fileArgs, func(ctx context.Context, d document) (string, error) {
		p := lsp.Position{Line: in.Line - 1, Character: in.Character - 1}
		if nearest := lsp.NewMapper(d.text).Convert(p, lsp.UTF16, lsp.UTF16); nearest != p {
			err := fmt.Errorf("there is no line %d, character %d: the nearest place is %s",
				in.Line, in.Character, d.place(nearest))
			return "", hint.Add(err, "both count from 1")
		}
		return f(ctx, d, p)
	})
}

func (b *bridge) restartServers(ctx context.Context, in restartArgs) (string, error) {
	wanted := extensions(in.Extensions)
	chosen := filter(b.runners, func(r *runner) bool {
		handles := func(extension string) bool { return slices.Contains(r.Extensions, extension) }
		return len(wanted) == 0 || slices.ContainsFunc(wanted, handles)
	})
	if len(chosen) == 0 {
		return "", fmt.Errorf("no server is configured for %s", strings.Join(wanted, ", "))
	}
	lines, err := each(chosen, func(r *runner) (lines []string, err error) {
		err = r.exclusive(ctx, func(ctx context.Context) error {
			if r.client == nil && len(wanted) == 0 {
				lines = []string{r.name() + " is not running; it starts when it is needed."}
				return nil
			}
			if err := r.restart(ctx); err != nil {
				return err
			}
			lines = []string{"Restarted " + r.name() + "."}
			return nil
		})
		return lines, err
	})
	return strings.Join(lines, "\n"), err
}
