package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Scratch makes an empty repository in the new folder dir. It borrows r's objects,
// so that little is left to fetch, and shares nothing else with it.
func (r *Repo) Scratch(ctx context.Context, dir string) (*Repo, error) {
	s := &Repo{Dir: dir, env: r.env, settings: []string{
		"core.hooksPath", os.DevNull, // a hook would see the token
		"core.fsmonitor", "false",
		"core.autocrlf", "false",
		"core.safecrlf", "false",
		"maintenance.auto", "false",
	}}
	if _, err := r.run(ctx, "init", "--quiet", "--template=", dir); err != nil {
		return nil, err
	}
	common, err := r.run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil { // r is a plain folder, with nothing to borrow
		return s, ctx.Err()
	}
	if err := os.WriteFile(filepath.Join(dir, ".git/objects/info/alternates"), []byte(common+"/objects\n"), 0o600); err != nil {
		return nil, err
	}
	// Borrowed history ends where a shallow clone's does.
	shallow, err := os.ReadFile(filepath.Join(common, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return nil, err
	}
	return s, os.WriteFile(filepath.Join(dir, ".git/shallow"), shallow, 0o600)
}

// Snapshot commits to r the files in other's work tree that are not ignored.
func (r *Repo) Snapshot(ctx context.Context, other *Repo) (string, error) {
	if head, err := other.run(ctx, "rev-parse", "--verify", "--quiet", "HEAD"); err == nil {
		// Files that are tracked count even if they are ignored.
		if _, err := r.run(ctx, "read-tree", head); err != nil {
			return "", err
		}
	}
	if _, err := r.run(ctx, "--work-tree="+other.Dir, "add", "--all"); err != nil {
		return "", err
	}
	tree, err := r.run(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	return r.Commit(ctx, Commit{Tree: tree, Message: "snapshot", Time: time.Now()})
}

// Checkout makes the work tree hold commit and nothing else.
func (r *Repo) Checkout(ctx context.Context, commit string) error {
	if _, err := r.run(ctx, "checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", commit); err != nil {
		return err
	}
	_, err := r.run(ctx, "clean", "--quiet", "-ffdx")
	return err
}

// Stage adds the work tree's paths, ignored or not, to the index and returns its tree.
func (r *Repo) Stage(ctx context.Context, paths []string) (string, error) {
	add := call{args: []string{"add", "--all", "--force", "--pathspec-from-file=-", "--pathspec-file-nul"}, stdin: strings.Join(paths, "\x00")}
	if len(paths) > 0 { // to git, no path means every path
		if _, err := r.do(ctx, add); err != nil {
			return "", err
		}
	}
	return r.run(ctx, "write-tree")
}

// Commit stores c and returns its id. The same c gives the same id, so two runs at once agree.
func (r *Repo) Commit(ctx context.Context, c Commit) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", c.Tree}
	for _, parent := range c.Parents {
		args = append(args, "-p", parent)
	}
	var env []string
	for _, who := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		env = append(env, who+"NAME=pinbot", who+"EMAIL=pinbot@localhost", who+"DATE="+c.Time.UTC().Format(time.RFC3339))
	}
	return r.do(ctx, call{args, c.Message, env})
}

// Changed lists the files that differ between two commits or trees, under paths if any are given.
func (r *Repo) Changed(ctx context.Context, a, b string, paths ...string) ([]string, error) {
	return r.names(ctx, append([]string{"diff-tree", "-r", "-z", "--name-only", "--no-renames", a, b, "--"}, paths...)...)
}

// Contains reports whether ancestor is known to be in commit's history.
func (r *Repo) Contains(ctx context.Context, commit, ancestor string) bool {
	_, err := r.run(ctx, "merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}
