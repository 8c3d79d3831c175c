package bridge

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plan"
	"pinbot/internal/plugin"
	"pinbot/internal/plugin/lsp"
)

type textEdit struct {
	Range   lsp.Range
	NewText string
}

type workspaceEdit struct {
	Changes         map[string][]textEdit
	DocumentChanges []struct {
		Kind string // set for an operation on a whole file
		lsp.DocumentParams
		Edits []textEdit
	}
}

// byFile returns the edits by path.
func (w workspaceEdit) byFile() (map[string][]textEdit, error) {
	byURI := w.Changes
	if len(w.DocumentChanges) > 0 { // a server may send both forms of one edit
		byURI = map[string][]textEdit{}
	}
	for _, c := range w.DocumentChanges {
		if c.Kind != "" {
			return nil, fmt.Errorf("the server would also %s a file, and the bridge only edits text", c.Kind)
		}
		byURI[c.TextDocument.URI] = append(byURI[c.TextDocument.URI], c.Edits...)
	}
	byPath := map[string][]textEdit{}
	for uri, edits := range byURI {
		path, err := lsp.Path(uri)
		if err != nil {
			return nil, err
		}
		if len(edits) > 0 {
			byPath[path] = append(byPath[path], edits...)
		}
	}
	return byPath, nil
}

// planEdits works out the new bytes of each file. It also returns the old ones, by the server's path.
func planEdits(root string, edits map[string][]textEdit) (*plan.Plan, map[string][]byte, error) {
	before := map[string][]byte{}
	names := map[string][]string{} // through links, the server may know one file by several
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		spelled, _ := within(root, path)
		rel, err := filepath.Rel(root, spelled)
		if err == nil {
			rel, err = plan.Resolve(root, rel)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s would change, and lies outside the workspace %s", path, root)
		}
		names[rel] = append(names[rel], path)
	}
	p := &plan.Plan{Root: root}
	for _, rel := range slices.Sorted(maps.Keys(names)) {
		old, err := plugin.ReadBytes(filepath.Join(root, rel), maxSource)
		if err != nil {
			return nil, nil, err
		}
		var all []textEdit
		for _, path := range names[rel] {
			before[path] = old
			all = append(all, edits[path]...)
		}
		text := decode(old)
		if !bytes.Equal(encode(text, old), old) {
			return nil, nil, fmt.Errorf("%s is not valid UTF-16", rel)
		}
		text, err = applyEdits(text, all)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", rel, err)
		}
		if data := encode(text, old); !bytes.Equal(data, old) {
			p.Changes = append(p.Changes, plan.Change{Path: rel, Before: old, After: data})
		}
	}
	return p, before, nil
}

// applyEdits changes the edited spans and no other byte. New lines end as all the old ones do.
func applyEdits(text string, edits []textEdit) (string, error) {
	ends := strings.NewReplacer()
	if crlf := strings.Count(text, "\r\n"); crlf == 0 {
		ends = strings.NewReplacer("\r\n", "\n")
	} else if crlf == strings.Count(text, "\n") {
		ends = strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
	}
	mapper := lsp.NewMapper(text)
	var spans []udiff.Edit
	for _, e := range edits {
		start := mapper.Offset(e.Range.Start, lsp.UTF16)
		end := mapper.Offset(e.Range.End, lsp.UTF16)
		// Only the end may overshoot, as it does when a server replaces the whole text.
		if mapper.Position(start, lsp.UTF16) != e.Range.Start || end < start {
			return "", errors.New("the server's edit does not fit the text")
		}
		spans = append(spans, udiff.Edit{Start: start, End: end, New: ends.Replace(e.NewText)})
	}
	slices.SortStableFunc(spans, func(a, b udiff.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	text, err := udiff.Apply(text, slices.Compact(spans))
	if err != nil {
		return "", errors.New("the server's edits overlap")
	}
	return text, nil
}

// overwrite makes all of a plan's changes or none. Unlike [plan.Plan.Apply] it writes in place,
// as an editor does, so that hard links, owners and the watchers of each file are kept.
func overwrite(p *plan.Plan) error {
	for _, c := range p.Changes {
		path := filepath.Join(p.Root, c.Path)
		if now, err := plugin.ReadBytes(path, maxSource); err != nil || !bytes.Equal(now, c.Before) {
			return hint.Add(fmt.Errorf("nothing was renamed: %s has just changed", path), "try again")
		}
		if info, err := os.Stat(path); err == nil && info.Mode()&0o200 == 0 {
			return fmt.Errorf("nothing was renamed: %s is read-only", path)
		}
	}
	for i, c := range p.Changes {
		err := rewrite(filepath.Join(p.Root, c.Path), c.After)
		if err == nil {
			continue
		}
		var stuck []error
		for _, done := range slices.Backward(p.Changes[:i+1]) {
			path := filepath.Join(p.Root, done.Path)
			if now, _ := os.ReadFile(path); !bytes.Equal(now, done.Before) {
				stuck = append(stuck, rewrite(path, done.Before))
			}
		}
		if stuck := errors.Join(stuck...); stuck != nil {
			return fmt.Errorf("the rename failed: %w\nand these files could not be put back:\n%w", err, stuck)
		}
		return fmt.Errorf("nothing was renamed: %w", err)
	}
	return nil
}

// rewrite cuts the file last, so that a full disk still has room for the old bytes.
func rewrite(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err == nil {
		err = f.Truncate(int64(len(data)))
	}
	return errors.Join(err, f.Close())
}
