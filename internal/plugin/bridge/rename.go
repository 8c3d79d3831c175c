package bridge

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plan"
	"pinbot/internal/plugin/lsp"
)

func (b *bridge) renameSymbol(ctx context.Context, in renameSymbolArgs) (string, error) {
	return b.open(ctx, in.fileArgs, func(ctx context.Context, d document) (string, error) {
		_, named, exact, err := d.declared(ctx, in.symbolArgs)
		switch {
		case err != nil:
			return "", err
		case len(exact) == 1:
			return d.rename(ctx, exact[0].at, in.renameArgs)
		case len(named) == 0:
			return "", hint.Add(fmt.Errorf("%s declares no symbol named %q", d.path, in.Name),
				"name the file that declares it, or give its position to rename_symbol_strict")
		}
		problem := fmt.Sprintf("Multiple symbols are named %q", in.Name)
		if len(exact) == 0 {
			problem = fmt.Sprintf("No symbol named %q has the kind %q", in.Name, in.Kind)
			exact = named
		}
		lines := []string{problem + ", so nothing was changed. Call rename_symbol_strict with one of these candidates:"}
		for _, s := range exact {
			lines = append(lines, fmt.Sprintf("%s (line %d, character %d)",
				d.describe(s), s.at.Line+1, s.at.Character+1))
		}
		return strings.Join(lines, "\n"), nil
	})
}

func (b *bridge) renameAt(ctx context.Context, in renameAtArgs) (string, error) {
	return b.point(ctx, in.positionArgs, func(ctx context.Context, d document, at lsp.Position) (string, error) {
		return d.rename(ctx, at, in.renameArgs)
	})
}

func (d document) rename(ctx context.Context, at lsp.Position, in renameArgs) (string, error) {
	// tsserver would write any text at all into every file.
	isForeign := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(`;,(){}[]"`, r)
	}
	if in.NewName == "" || strings.ContainsFunc(in.NewName, isForeign) {
		return "", fmt.Errorf("new_name %q is not a name", in.NewName)
	}
	note, err := d.openStrays(ctx, at)
	if err != nil {
		return "", err
	}
	p, err := d.planRename(ctx, at, in.NewName)
	if err != nil {
		return "", fmt.Errorf("nothing was renamed: %w", err)
	}
	var files []string
	for _, path := range p.Paths() {
		files = append(files, absolute(d.Root, path))
	}
	note += d.leftBehind(d.nameAt(at), p)
	if in.DryRun {
		return list("file", "would change in this dry run", files) + note + "\n\n" + p.Diff(), nil
	}
	if err := overwrite(p); err != nil {
		return "", err
	}
	return fmt.Sprintf("Renamed to %s. %s", in.NewName, list("file", "changed", files)) + note, nil
}

// leftBehind warns of the files that hold the old name once the plan is carried out.
func (d document) leftBehind(name string, p *plan.Plan) string {
	var left []string
	planned := map[string]bool{}
	for _, path := range p.Paths() {
		file := absolute(d.Root, path)
		planned[file] = true
		data, _ := p.ReadFile(path) // the plan holds it
		if mentions(decode(data), name) {
			left = append(left, file)
		}
	}
	left = append(d.mentioning(name, func(path string) bool { return planned[path] }), left...)
	heading := fmt.Sprintf("The rename may be incomplete. These files still hold %q. "+
		"Check them, as the server may not see them all:", name)
	return warnOf(heading, left)
}

// askRename returns the server's edits, once it has the whole project in view.
func (d document) askRename(ctx context.Context, at lsp.Position, name string) (map[string][]textEdit, error) {
	for {
		if err := d.client.AwaitIdle(ctx); err != nil {
			return nil, err
		}
		var answer workspaceEdit
		err := d.client.Call(ctx, "textDocument/rename", struct {
			positionParams
			NewName string `json:"newName"`
		}{d.at(at), name}, &answer)
		if err != nil {
			return nil, err
		}
		if !d.client.Busy() {
			return answer.byFile()
		}
	}
}

// planRename asks for the edits until they come from the very texts that they will be applied to.
func (d document) planRename(ctx context.Context, at lsp.Position, name string) (*plan.Plan, error) {
	for range 4 {
		edits, err := d.askRename(ctx, at, name)
		if err != nil {
			return nil, err
		}
		p, texts, err := planEdits(d.Root, edits)
		if err != nil {
			return nil, err
		}
		if text, err := readText(d.path); err != nil || text != d.text {
			break // the position may no longer mean the same symbol
		}
		askAgain := false
		for path, data := range texts {
			if d.knows(path, data) {
				continue
			}
			askAgain = true
			if err := d.client.Sync(ctx, path, decode(data)); err != nil {
				return nil, err
			}
		}
		if askAgain {
			continue
		}
		if len(p.Changes) == 0 {
			return nil, fmt.Errorf("the server has no change to make at %s", d.place(at))
		}
		return p, nil
	}
	return nil, hint.Add(errors.New("the files changed while the server was working"), "try again")
}

// knows reports whether the server counts its positions in the same text as we do.
// If it has read the file itself, it may have kept a byte order mark or replaced a bad byte.
func (r *runner) knows(path string, data []byte) bool {
	if text, open := r.client.Text(path); open {
		return text == decode(data)
	}
	now, _ := stampOf(path)
	return now == r.files[path] && utf8.Valid(data) && decode(data) == string(data)
}
