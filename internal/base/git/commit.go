package git

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"pinbot/internal/base/plan"
)

// WriteTree stores a commit's files with changes on top, byte for byte, and returns their tree.
func (s *Store) WriteTree(ctx context.Context, commit string, changes []plan.Change) (string, error) {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	var script strings.Builder
	fmt.Fprintf(&script, "commit refs/draft\nmark :1\ncommitter <> 0 +0000\ndata 0\nfrom %s\n", commit)
	for _, c := range changes {
		if c.After == nil {
			fmt.Fprintf(&script, "D \"%s\"\n", quote(c.Path))
			continue
		}
		mode := "644"
		if c.Mode&0o100 != 0 {
			mode = "755"
		}
		fmt.Fprintf(&script, "M %s inline \"%s\"\ndata %d\n%s\n", mode, quote(c.Path), len(c.After), c.After)
	}
	script.WriteString("\nget-mark :1\nreset refs/draft\n") // so that no ref is written
	id, err := s.line(ctx, call{args: []string{"fast-import", "--quiet"}, stdin: script.String()})
	if err != nil {
		return "", err
	}
	draft, err := s.ReadCommit(id)
	return draft.Tree, err
}

// InLFS returns those of paths that a commit's attributes put in Git LFS.
func (s *Store) InLFS(ctx context.Context, commit string, paths []string) ([]string, error) {
	if !s.mentionsLFS(commit, paths) { // which spares a large repository the index
		return nil, nil
	}
	index, remove, err := s.tempIndex(ctx, commit)
	if err != nil {
		return nil, err
	}
	defer remove()
	out, err := s.do(ctx, call{
		args:  []string{"check-attr", "--cached", "-z", "--stdin", "filter"},
		stdin: strings.Join(paths, "\x00"),
		env:   index,
	})
	var found []string
	for fields := range slices.Chunk(strings.Split(out, "\x00"), 3) { // path, attribute, value
		if len(fields) == 3 && fields[2] == "lfs" {
			found = append(found, fields[0])
		}
	}
	return found, err
}

func (s *Store) mentionsLFS(commit string, paths []string) bool {
	files := s.At(commit)
	for _, dir := range paths {
		for dir != "." {
			dir = path.Dir(dir)
			attributes, err := files.Load(path.Join(dir, ".gitattributes"))
			if err != nil || bytes.Contains(attributes.Before, []byte("lfs")) {
				return true
			}
		}
	}
	return false
}
