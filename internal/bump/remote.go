package bump

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"pinbot/internal/base/git"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/pr"
)

const baseRef = "refs/base"

// remote is a scratch copy of the repository that origin names. Without a token, Repo is nil.
type remote struct {
	*scratch
	pr.Forge
	stopReading func()
	checking    chan struct{} // a slot for each target that downloads its pins
}

// connect fetches the base and the targets' branches. Meanwhile it asks for the release lists.
func (j *Job) connect(ctx context.Context, tasks []*task) (*remote, error) {
	go func() {
		var group errgroup.Group
		group.SetLimit(parallelLookups)
		for _, t := range tasks {
			group.Go(func() error {
				for _, err := range j.GitHub.Releases(ctx, t.target.Upstream) {
					return err // the client remembers this first page, or the error
				}
				return nil
			})
		}
	}()
	r, err := j.newRemote(ctx)
	if err == nil {
		err = r.fetchBase(ctx)
	}
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

// newRemote returns an empty copy, which needs closing even after an error.
func (j *Job) newRemote(ctx context.Context) (r *remote, err error) {
	r = &remote{stopReading: func() {}, checking: make(chan struct{}, parallelUpdates)}
	if r.scratch, err = j.newScratch(); err != nil {
		return r, err
	}
	user := git.Open(j.Root, j.Env)
	if r.Git, err = user.Scratch(ctx, filepath.Join(r.dir, "tree")); err != nil {
		return r, err
	}
	if j.GitHub.Token() == "" {
		err = r.Git.UseOriginOf(ctx, user)
	} else {
		err = r.signIn(ctx, user)
	}
	if err != nil {
		return r, err
	}
	stop, err := r.Git.StartReading(ctx)
	if err == nil {
		r.stopReading = stop
	}
	return r, err
}

func (r *remote) signIn(ctx context.Context, user *git.Repo) error {
	name, err := user.Origin(ctx)
	if err != nil {
		return UsageError{err}
	}
	if r.Repo, err = r.GitHub.Repo(ctx, name); err != nil {
		return err
	}
	if r.Repo.ReadOnly != nil && !r.DryRun {
		return r.Repo.ReadOnly
	}
	// Not origin's own URL: in CI that is SSH with a key that cannot push.
	r.Git.UseToken(r.Repo.CloneURL, r.GitHub.Token())
	return nil
}

func (r *remote) fetchBase(ctx context.Context) (err error) {
	base := "HEAD"
	if r.Repo != nil {
		base = "refs/heads/" + r.Repo.Base
	}
	if err := r.Git.Fetch(ctx, "+"+base+":"+baseRef, pr.Refspec); err != nil {
		return err
	}
	r.Base, err = r.Git.ReadCommit(baseRef)
	return err
}

func (r *remote) close() {
	r.stopReading()
	remove(r.dir)
}

// readOnly reports whether this run must leave the forge as it is.
func (r *remote) readOnly() bool { return r.DryRun || r.Prepare != "" }

// baseTasks reads the base's pinbot.yml, which is the one that fits the base's files.
// The checkout's serves for a dry run, so that a change can be tried, and where the base has none yet.
func (r *remote) baseTasks() ([]*task, error) {
	local, base := &plan.Plan{Root: r.Root}, r.Git.At(r.Base.ID)
	theirs, err := base.ReadFile(config.File)
	if r.DryRun || errors.Is(err, fs.ErrNotExist) {
		return r.tasks(local)
	} else if err != nil {
		return nil, err
	}
	if ours, _ := local.ReadFile(config.File); !bytes.Equal(bytes.ReplaceAll(ours, []byte("\r"), nil), bytes.ReplaceAll(theirs, []byte("\r"), nil)) {
		r.Log(fmt.Sprintf("using the base branch's %s, which differs from this checkout's", config.File))
	}
	return r.tasks(base)
}
