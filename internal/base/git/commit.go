package git

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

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

// Commit stores c and returns its id. The same c gives the same id, so two runs at once agree.
func (s *Store) Commit(ctx context.Context, c Commit) (string, error) { return s.commit(ctx, c) }

func (r *runner) commit(ctx context.Context, c Commit) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", c.Tree}
	for _, parent := range c.Parents {
		args = append(args, "-p", parent)
	}
	var defaults []string
	for _, who := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		date := c.Time.UTC().Format(time.RFC3339)
		defaults = append(defaults, who+"NAME=pinbot", who+"EMAIL=pinbot@localhost", who+"DATE="+date)
	}
	withDefaults := *r
	withDefaults.env = slices.Concat(defaults, r.env)
	return withDefaults.line(ctx, call{args: args, stdin: c.Message})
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
