package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"pinbot/internal/base/plain"
	"pinbot/internal/plugin/lsp"
)

// kinds names the protocol's symbol kinds, in order from 1.
const kinds = "file module namespace package class method property field constructor enum interface function " +
	"variable constant string number boolean array object key null enum_member struct event operator type_parameter"

type kind int

func (k kind) String() string {
	if names := strings.Fields(kinds); 1 <= k && int(k) <= len(names) {
		return names[k-1]
	}
	return "symbol"
}

// is compares with a kind as an agent may spell it: "EnumMember", "enum member".
func (k kind) is(name string) bool {
	bare := strings.NewReplacer("_", "", " ", "", "-", "")
	return strings.EqualFold(bare.Replace(k.String()), bare.Replace(name))
}

// symbol is a declaration in a document.
type symbol struct {
	name      string
	qualified string // with the name of what holds it, as in Server.run
	kind      kind
	at        lsp.Position // of the name
}

// outline is a DocumentSymbol, or with Location a SymbolInformation, which has no place for the name.
type outline struct {
	Name, ContainerName string
	Kind                kind
	SelectionRange      lsp.Range
	Location            *lsp.Location
	Children            []outline
}

// symbols returns the document's declarations that have a name, or whose own contains it.
func (d document) symbols(ctx context.Context, name string) ([]symbol, error) {
	var top []outline
	if err := d.client.Call(ctx, "textDocument/documentSymbol", lsp.About(d.path), &top); err != nil {
		return nil, err
	}
	mapper := lsp.NewMapper(d.text)
	var all []symbol
	var walk func([]outline, string)
	walk = func(items []outline, container string) {
		for _, item := range items {
			qualified := qualify(cmp.Or(item.ContainerName, container), item.Name)
			s := symbol{name: item.Name, qualified: qualified, kind: item.Kind}
			if s.is(name) || strings.Contains(s.name, name) {
				span := item.SelectionRange
				if item.Location != nil {
					span = item.Location.Range
				}
				s.at = d.locate(mapper, s.bare(), span)
				all = append(all, s)
			}
			walk(item.Children, s.bare())
		}
	}
	walk(top, "")
	return all, nil
}

// locate finds a name in its span, which may be the whole declaration, from "func" or "export".
func (d document) locate(mapper *lsp.Mapper, name string, span lsp.Range) lsp.Position {
	start := mapper.Offset(span.Start, lsp.UTF16)
	end := mapper.Offset(span.End, lsp.UTF16)
	for offset := range words(d.text[start:max(start, end)], name) {
		return mapper.Position(start+offset, lsp.UTF16)
	}
	return span.Start
}

// qualify also brings gopls's "(*T).run" and jdtls's "run(int)" to the plain form.
func qualify(container, name string) string {
	if receiver, method, ok := strings.Cut(name, ")."); ok && strings.HasPrefix(receiver, "(") {
		container, _, _ = strings.Cut(strings.TrimLeft(receiver, "(*"), "[")
		name = method
	} else if i := strings.IndexByte(name, '('); i > 0 && strings.HasSuffix(name, ")") {
		name = name[:i]
	}
	return strings.TrimPrefix(container+"."+name, ".")
}

func (s symbol) bare() string { return s.qualified[strings.LastIndexByte(s.qualified, '.')+1:] }

func (s symbol) is(name string) bool {
	return name == s.name || name == s.qualified || name == s.bare()
}

func (d document) describe(s symbol) string {
	return fmt.Sprintf("%s (%s) at %s", plain.Line(s.qualified), s.kind, d.place(s.at))
}

// declared returns the symbols that are near the name, those that have it, and those that have the kind too.
func (d document) declared(ctx context.Context, in symbolArgs) (near, named, exact []symbol, err error) {
	if strings.TrimSpace(in.Name) == "" {
		return nil, nil, nil, errors.New("symbol_name is empty")
	}
	near, err = d.symbols(ctx, in.Name)
	named = d.withoutOverloads(ctx, filter(near, func(s symbol) bool { return s.is(in.Name) }))
	return near, named, filter(named, func(s symbol) bool { return in.Kind == "" || s.kind.is(in.Kind) }), err
}

// withoutOverloads keeps the first of several declarations in a row that the server takes for one symbol.
func (d document) withoutOverloads(ctx context.Context, all []symbol) []symbol {
	return slices.CompactFunc(all, func(a, b symbol) bool {
		if a.qualified != b.qualified || a.kind != b.kind || len(all) > maxUses {
			return false
		}
		first, _ := d.references(ctx, a.at, true) // with no answer they stay apart
		second, _ := d.references(ctx, b.at, true)
		return len(first) > 0 && slices.Equal(first, second)
	})
}

// lookUp finds what a reading tool is asked about. A note says when that is only a near match.
func (d document) lookUp(ctx context.Context, in symbolArgs) (found []symbol, note string, err error) {
	near, named, exact, err := d.declared(ctx, in)
	switch {
	case err != nil || len(exact) > 0:
		return exact, "", err
	case len(named) > 0:
		return named, fmt.Sprintf("Nothing named %q has the kind %q, so other kinds are shown.", in.Name, in.Kind), nil
	}
	found, err = d.used(ctx, in.Name)
	if err != nil || len(found) > 0 {
		return found, "", err
	}
	if len(near) > 0 {
		return near, fmt.Sprintf("Nothing is named %q, so names that contain it are shown.", in.Name), nil
	}
	return nil, fmt.Sprintf("No symbols named %q in %s.", in.Name, d.path), nil
}

// maxUses bounds the places at which a name is tried.
const maxUses = 50

// used finds what a document names without declaring it, such as imports: one use for each definition.
func (d document) used(ctx context.Context, name string) (found []symbol, err error) {
	mapper, seen, tried := lsp.NewMapper(d.text), map[string]bool{}, 0
	for offset := range words(d.text, name) {
		s := symbol{name: name, qualified: name}
		s.at = mapper.Position(offset+len(name)-len(s.bare()), lsp.UTF16)
		places, err := d.locations(ctx, "textDocument/definition", d.at(s.at))
		if _, refused := errors.AsType[*lsp.Error](err); err != nil && !refused { // as inside a comment
			return nil, err
		}
		key := fmt.Sprint(places)
		if len(places) > 0 && !seen[key] {
			seen[key] = true
			found = append(found, s)
		}
		tried++
		if tried == maxUses {
			break
		}
	}
	return found, nil
}

// words yields the offsets at which word stands in text, other than as part of a longer name.
func words(text, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; word != ""; {
			i := strings.Index(text[from:], word)
			if i < 0 {
				return
			}
			start := from + i
			from = start + len(word)
			before, _ := utf8.DecodeLastRuneInString(text[:start])
			after, _ := utf8.DecodeRuneInString(text[from:])
			if !inName(before) && !inName(after) && !yield(start) {
				return
			}
		}
	}
}

func inName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !keep(v) })
}
