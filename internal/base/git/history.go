package git

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Commit is a commit's content.
type Commit struct {
	ID, Tree string
	Parents  []string
	Message  string
	Time     time.Time
}

// ReadCommit returns the commit that a ref or an id names. Its ID is empty if there is none.
func (s *Store) ReadCommit(name string) (Commit, error) {
	object, err := s.objects.read(name)
	if err != nil || object.kind != "commit" {
		return Commit{}, err
	}
	header, message, _ := strings.Cut(string(object.data), "\n\n")
	c := Commit{ID: object.id, Message: message}
	for line := range strings.Lines(header) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch key {
		case "tree":
			c.Tree = value
		case "parent":
			c.Parents = append(c.Parents, value)
		case "committer":
			_, when, _ := strings.Cut(value, "> ")
			seconds, _, _ := strings.Cut(when, " ")
			unix, _ := strconv.ParseInt(seconds, 10, 64)
			c.Time = time.Unix(unix, 0)
		}
	}
	return c, nil
}

// Refs lists the refs that start with prefix, without it.
func (s *Store) Refs(ctx context.Context, prefix string) ([]string, error) {
	out, err := s.run(ctx, "for-each-ref", "--format=%(refname)", prefix)
	var names []string
	for ref := range strings.FieldsSeq(out) {
		names = append(names, strings.TrimPrefix(ref, prefix))
	}
	return names, err
}

// Changed lists the files that differ between two commits.
func (s *Store) Changed(ctx context.Context, a, b string) ([]string, error) {
	return s.changed(ctx, a, b, nil)
}

// MergeBase returns the newest commit that two histories share, or "".
func (s *Store) MergeBase(ctx context.Context, a, b string) (string, error) {
	id, err := s.run(ctx, "merge-base", a, b)
	if saidNo(err) {
		return "", nil
	}
	return id, err
}

// Contains reports whether ancestor is in commit's history.
func (s *Store) Contains(ctx context.Context, commit, ancestor string) (bool, error) {
	shared, err := s.MergeBase(ctx, commit, ancestor)
	return shared == ancestor, err
}

// Ahead lists the commits that head has and base lacks, other than merges, newest first.
func (s *Store) Ahead(ctx context.Context, head, base string) ([]string, error) {
	out, err := s.run(ctx, "rev-list", "--no-merges", head, "^"+base)
	return strings.Fields(out), err
}

// Replay returns the tree that results from making a commit's change on another, or "" if they conflict.
func (s *Store) Replay(ctx context.Context, c Commit, onto string) (string, error) {
	patch, err := s.do(ctx, call{args: []string{"diff-tree", "-p", "--binary", "--full-index", c.Parents[0], c.ID}})
	if err != nil {
		return "", err
	}
	index, remove, err := s.tempIndex(ctx, onto)
	if err != nil {
		return "", err
	}
	defer remove()
	_, err = s.do(ctx, call{args: []string{"apply", "--cached", "--3way"}, stdin: patch, env: index})
	if saidNo(err) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return s.line(ctx, call{args: []string{"write-tree", "--missing-ok"}, env: index})
}

// tempIndex fills an index with a commit's files, and returns the variables that make git use it.
func (s *Store) tempIndex(ctx context.Context, commit string) (env []string, remove func(), err error) {
	dir, err := os.MkdirTemp(s.dir, "index")
	if err != nil {
		return nil, nil, err
	}
	env = []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index")}
	_, err = s.do(ctx, call{args: []string{"read-tree", commit}, env: env})
	return env, func() { _ = os.RemoveAll(dir) }, err // the store's owner removes what stays
}
