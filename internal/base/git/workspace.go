package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pinbot/internal/base/plan"
	"pinbot/internal/base/proc"
)

// Workspace is a temporary work tree for the user's commands. They can change its settings,
// so git runs there with their environment and through their wrapper.
type Workspace struct {
	runner
	store *Store // nil for a copy of the user's work tree
}

func (c *Checkout) newWorkspace(
	ctx context.Context, from lender, dir string, wrapper proc.Wrapper,
) (*Workspace, error) {
	w := &Workspace{runner: runner{dir: dir, env: c.env, wrapper: wrapper, settings: []setting{
		{"core.hooksPath", os.DevNull},
		{"core.fsmonitor", "false"},
		{"core.autocrlf", "false"},
		{"core.safecrlf", "false"},
		{"maintenance.auto", "false"},
	}}}
	return w, from.create(ctx, w.runner, filepath.Join(dir, ".git"))
}

// NewWorkspace makes an empty work tree for a store's commits, in the new folder dir.
func (c *Checkout) NewWorkspace(ctx context.Context, s *Store, dir string, wrapper proc.Wrapper) (*Workspace, error) {
	w, err := c.newWorkspace(ctx, lender{s.dir, s.format}, dir, wrapper)
	w.store = s
	w.env = append(without(w.env), "GIT_LFS_SKIP_SMUDGE=1") // or each checkout would download every object
	return w, err
}

// Copy makes a work tree in the new folder dir with the user's files as they are now. Of the ignored
// ones it has only outputs, which it lists with the other files under those paths.
func (c *Checkout) Copy(
	ctx context.Context, dir string, wrapper proc.Wrapper, outputs []string,
) (w *Workspace, existing []string, err error) {
	from, err := c.lender(ctx)
	if err != nil {
		return nil, nil, err
	}
	w, err = c.newWorkspace(ctx, from, dir, wrapper)
	if err != nil {
		return nil, nil, err
	}
	// Files that are tracked count even if they are ignored.
	head, err := c.run(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	if err == nil && c.IsRepository() {
		if _, err := w.run(ctx, "read-tree", head); err != nil {
			return nil, nil, err
		}
	}
	reader := w.runner
	reader.dir = c.dir
	reader.env = append(without(w.env), "GIT_DIR="+filepath.Join(dir, ".git"), "GIT_WORK_TREE="+c.dir)
	tree, err := reader.stage(ctx, append([]string{"."}, outputs...))
	if err != nil {
		return nil, nil, err
	}
	commit, err := w.commit(ctx, Commit{Tree: tree, Message: "snapshot", Time: time.Now()}, Author{})
	if err != nil {
		return nil, nil, err
	}
	if err := w.Checkout(ctx, commit); err != nil {
		return nil, nil, err
	}
	existing, err = w.Files(ctx, outputs)
	return w, existing, err
}

// Dir returns the top folder.
func (w *Workspace) Dir() string { return w.dir }

// Checkout makes the work tree hold commit and nothing else.
func (w *Workspace) Checkout(ctx context.Context, commit string) error {
	if w.store != nil {
		if err := w.store.fetchFiles(ctx, commit); err != nil {
			return err
		}
	}
	_, err := w.run(ctx, "checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", commit)
	if err != nil {
		return err
	}
	_, err = w.run(ctx, "clean", "--quiet", "-ffdx")
	return err
}

// Files lists the files under paths that a commit of those paths would hold.
func (w *Workspace) Files(ctx context.Context, paths []string) ([]string, error) {
	if _, err := w.stage(ctx, paths); err != nil {
		return nil, err
	}
	return w.names(ctx, append([]string{"ls-files", "-z", "--"}, paths...)...)
}

// Changes returns what has changed under paths since the checkout, as git would commit it.
func (w *Workspace) Changes(ctx context.Context, since string, paths []string) ([]plan.Change, error) {
	tree, err := w.stage(ctx, paths)
	if err != nil {
		return nil, err
	}
	names, err := w.changed(ctx, since, tree, paths)
	if err != nil {
		return nil, err
	}
	objects, err := w.newObjectReader(ctx)
	if err != nil {
		return nil, err
	}
	defer objects.close()
	return LoadGenerated(Files{objects, tree}, names)
}

// LoadGenerated reads files that a generator wrote or removed.
func LoadGenerated(from plan.Tree, names []string) ([]plan.Change, error) {
	var files []plan.Change
	for _, name := range names {
		file, err := from.Load(name)
		if err != nil {
			return nil, err
		}
		if file.Path != name {
			return nil, fmt.Errorf("%s is a link, and only files can be generated", name)
		}
		files = append(files, file)
	}
	return files, nil
}

// stage adds the paths that exist to the index, and returns its tree. An ignored file is added
// only if it is one of the paths, or lies in one that is ignored as a whole.
func (r *runner) stage(ctx context.Context, paths []string) (string, error) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := os.Lstat(filepath.Join(r.dir, path))
		return err != nil
	})
	out, err := r.do(ctx, call{
		args:  []string{"check-ignore", "--no-index", "-z", "--stdin"},
		stdin: strings.Join(slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return p == "." }), "\x00"),
		env:   []string{"GIT_LITERAL_PATHSPECS=0"}, // which this command does not support
	})
	if err != nil && !saidNo(err) {
		return "", err
	}
	ignored := splitNUL(out)
	others := slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(ignored, path) })
	if err := r.add(ctx, others); err != nil {
		return "", err
	}
	if err := r.add(ctx, ignored, "--force"); err != nil {
		return "", err
	}
	return r.run(ctx, "write-tree")
}

func (r *runner) add(ctx context.Context, paths []string, flags ...string) error {
	if len(paths) == 0 { // to git, no path means every path
		return nil
	}
	args := append([]string{"add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"}, flags...)
	_, err := r.do(ctx, call{args: args, stdin: strings.Join(paths, "\x00")})
	return err
}
