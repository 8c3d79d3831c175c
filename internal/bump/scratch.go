package bump

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/proc"
	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/upstream"
)

// ConfineCommand is the argument that makes pinbot's program run the rest as a confined command.
const ConfineCommand = "confine"

// scratch is a temporary folder for all that a command writes outside the repository.
type scratch struct {
	job *Job
	dir string
	// confinement returns the wrapper that hides this process from a command, if the system allows one.
	confinement func() (proc.Wrapper, error)
}

func (j *Job) newScratch(ctx context.Context) (*scratch, error) {
	dir, err := os.MkdirTemp("", "pinbot-")
	if err != nil {
		return nil, err
	}
	confinement := sync.OnceValues(func() (proc.Wrapper, error) {
		if j.Unconfined {
			return nil, nil
		}
		wrapper := proc.Wrapper{j.Self, ConfineCommand}
		if err := wrapper.Confines(ctx, j.Env); err != nil {
			return nil, err
		}
		return wrapper, nil
	})
	return &scratch{j, dir, confinement}, nil
}

func (s *scratch) close() { remove(s.dir) }

// folder makes a new folder, which the caller may remove early.
func (s *scratch) folder() (string, error) { return os.MkdirTemp(s.dir, "") }

func (s *scratch) fetcher(t config.Target, dir string) upstream.Fetcher {
	return upstream.Fetcher{
		Source: s.job.Hosts.Sources.For(t), Dir: dir, Progress: s.job.Progress, SHA512: pins.MayHoldSHA512(t),
	}
}

// wrapper returns what the user's commands must run through, so that they cannot read a credential.
func (s *scratch) wrapper() (proc.Wrapper, error) {
	if !s.job.hasCredential() {
		return nil, nil
	}
	wrapper, err := s.confinement()
	if err != nil {
		err = fmt.Errorf("this system cannot keep your commands from reading the token: %w", err)
		return nil, setupError{hint.Add(err, "use the pipeline (`run --prepare`, `prove`, `run --proven`), "+
			"which runs them in a job without it; or accept the risk with --unconfined")}
	}
	return wrapper, nil
}

// shell runs a target's commands in dir. Their temporary files go when ours do.
func (s *scratch) shell(t config.Target, dir string, wrapper proc.Wrapper) proc.Shell {
	env := append(slices.Clip(s.job.Env), "TMPDIR="+s.dir)
	return proc.Shell{Dir: dir, Env: env, Wrapper: wrapper, Limit: t.Timeout, Log: s.job.logger(t.Name)}
}

// remove deletes a temporary folder, even where a command has left read-only ones in it, as Go's does.
func remove(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir) // nothing more can be done
}
