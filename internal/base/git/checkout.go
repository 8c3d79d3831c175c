package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plan"
)

// Checkout is the user's work tree. It may also be a plain folder.
type Checkout struct{ runner }

// Open returns the checkout whose top folder is dir. Git runs with env.
func Open(dir string, env []string) *Checkout {
	return &Checkout{runner{dir: dir, env: Detach(env), settings: []setting{{"core.fsmonitor", "false"}}}}
}

// Tracked lists the files that git tracks.
func (c *Checkout) Tracked(ctx context.Context) ([]string, error) {
	return c.names(ctx, "ls-files", "-z")
}

// IsRepository tells a repository from a plain folder.
func (c *Checkout) IsRepository() bool {
	_, err := os.Lstat(filepath.Join(c.dir, ".git"))
	return err == nil
}

// Files returns the files on disk. One that a sparse checkout leaves out is an error, as it is not missing.
func (c *Checkout) Files(ctx context.Context) plan.Tree {
	skipped := sync.OnceValues(func() ([]string, error) { return c.skipped(ctx) })
	return checkoutFiles{plan.Folder(c.dir), skipped}
}

// skipped lists the tracked files that git keeps out of the work tree.
func (c *Checkout) skipped(ctx context.Context) ([]string, error) {
	if !c.IsRepository() {
		return nil, nil
	}
	entries, err := c.names(ctx, "ls-files", "-z", "-t")
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutPrefix(entry, "S "); ok {
			names = append(names, name)
		}
	}
	return names, err
}

type checkoutFiles struct {
	plan.Folder
	skipped func() ([]string, error)
}

func (f checkoutFiles) Load(name string) (plan.Change, error) {
	file, err := f.Folder.Load(name)
	if err != nil || file.Before != nil {
		return file, err
	}
	skipped, err := f.skipped()
	if slices.ContainsFunc(skipped, func(s string) bool { return plan.Under(s, file.Path) }) {
		return file, hint.Add(fmt.Errorf("%s is outside this sparse checkout", name),
			"run `git sparse-checkout add %s`", path.Dir(file.Path))
	}
	return file, err
}

// lender is a repository whose objects another can borrow, so that little is left to fetch or copy.
type lender struct {
	gitDir string // empty for a plain folder
	format string // of its object ids: sha1 or sha256
}

func (c *Checkout) lender(ctx context.Context) (lender, error) {
	if err := c.checkVersion(ctx); err != nil {
		return lender{}, err
	}
	if !c.IsRepository() {
		return lender{format: "sha1"}, nil
	}
	out, err := c.run(ctx, "rev-parse", "--show-object-format", "--path-format=absolute", "--git-common-dir")
	format, gitDir, _ := strings.Cut(out, "\n")
	return lender{gitDir, format}, err
}

// create makes a repository in gitDir that borrows l's objects, and shares nothing else with it.
func (l lender) create(ctx context.Context, r runner, gitDir string, flags ...string) error {
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return err
	}
	// The format is named, as the user's default may be another.
	_, err := r.run(ctx, append([]string{"init", "--quiet", "--template=", "--object-format=" + l.format}, flags...)...)
	if err != nil || l.gitDir == "" {
		return err
	}
	alternates := filepath.Join(gitDir, "objects", "info", "alternates")
	if err := os.WriteFile(alternates, []byte(l.gitDir+"/objects\n"), 0o600); err != nil {
		return err
	}
	// Borrowed history ends where a shallow clone's does.
	shallow, err := os.ReadFile(filepath.Join(l.gitDir, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(gitDir, "shallow"), shallow, 0o600)
}
