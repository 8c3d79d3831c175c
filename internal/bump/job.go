// Package bump is the job itself: the steps of check, update, verify and run, in order.
package bump

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"pinbot/internal/base/plain"
	"pinbot/internal/base/plan"
	"pinbot/internal/base/proc"
	"pinbot/internal/config"
	"pinbot/internal/github"
	"pinbot/internal/pins"
	"pinbot/internal/upstream"
)

const (
	parallelLookups = 50 // half of what GitHub allows at once
	parallelUpdates = 4  // each downloads several files
)

// Job is one command's settings.
type Job struct {
	Root   string // the folder that holds pinbot.yml
	GitHub *github.Client
	Env    []string // for git and the user's commands; it holds no token

	Names         []string // of the targets; none means all
	Shard, Shards int      // take the targets whose index is Shard modulo Shards; 0 Shards means all
	To            string
	Repin, DryRun bool
	Prepare       string // a folder that takes the changes, for [Job.Prove]; nothing is pushed
	Proven        string // a folder with the proofs from [Job.Prove]; nothing is tested
	Runtime       string // the program that a plugin's launcher runs as pinbot-lsp

	Log      func(line string)
	Progress func(name string, size int64) func(done int64) // optional; see [upstream.Fetcher]
}

// Status is where a target stands.
type Status string

// The statuses, as --json spells them.
const (
	Current  Status = "current"
	Waiting  Status = "waiting"
	Ready    Status = "ready"
	Updated  Status = "updated"
	Proposed Status = "proposed"
	Declined Status = "declined"
	Held     Status = "held"
	Failed   Status = "failed"
)

// Result is what became of one target.
type Result struct {
	Name           string
	Status         Status
	Pinned, Latest string // Pinned is the version before the command
	Missing        []string
	PR             string // a URL
	Err            error
	Reason         string   // a few words more on the status
	Notes          []string // what else a person may want to know
	Diff           string   // of the files that changed, or would
	Title, Body    string   // of the pull request that a dry run would open
}

// UsageError is a mistake in how pinbot was called.
type UsageError struct{ error }

// Usagef returns a [UsageError].
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// tasks reads pinbot.yml and starts a task for each of this job's targets.
func (j *Job) tasks(files pins.Reader) ([]*task, error) {
	data, err := files.ReadFile(config.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, Usagef("there is no %s in %s\nhint: `pinbot init` writes one", config.File, j.Root)
	} else if err != nil {
		return nil, UsageError{err}
	}
	all, err := config.Parse(data)
	if err != nil {
		return nil, err
	}
	var names []string
	var picked []*task
	for i, t := range all {
		names = append(names, t.Name)
		if (len(j.Names) == 0 || slices.Contains(j.Names, t.Name)) && (j.Shards == 0 || i%j.Shards == j.Shard) {
			picked = append(picked, newTask(t, all))
		}
	}
	for _, name := range j.Names {
		if !slices.Contains(names, name) {
			return nil, Usagef("no target is named %q\nhint: %s has %s", name, config.File, strings.Join(names, ", "))
		}
	}
	if j.To != "" && len(picked) > 1 {
		return nil, Usagef("--to is for one target\nhint: name it, as in `--to %s %s`", j.To, picked[0].Name)
	}
	return picked, nil
}

// Names returns the names of the targets in root, if it has a sound pinbot.yml.
func Names(root string) (names []string) {
	tasks, _ := new(Job).tasks(&plan.Plan{Root: root})
	for _, t := range tasks {
		names = append(names, t.Name)
	}
	return names
}

// each runs a step on the tasks that have not failed, some at a time. One's failure does not stop the others.
func each(tasks []*task, limit int, step func(*task) error) {
	var group errgroup.Group
	group.SetLimit(limit)
	for _, t := range tasks {
		if t.Err == nil {
			group.Go(func() error { t.Err = step(t); return nil })
		}
	}
	_ = group.Wait() // errors are in the tasks
}

func results(tasks []*task) []Result {
	list := []Result{}
	for _, t := range tasks {
		if t.forgiven && t.drift != nil {
			t.Notes = append(t.Notes, "warning: "+t.alert())
		} else {
			t.Err = errors.Join(t.drift, t.Err)
		}
		if t.Err != nil {
			t.Status = Failed
		}
		list = append(list, t.Result)
	}
	return list
}

// scratch is a temporary folder for all that a command writes outside the repository.
type scratch struct {
	*Job
	dir string
}

func (j *Job) newScratch() (*scratch, error) {
	dir, err := os.MkdirTemp("", "pinbot-")
	return &scratch{j, dir}, err
}

// folder makes a new folder, which the caller may remove early.
func (s *scratch) folder() (string, error) { return os.MkdirTemp(s.dir, "") }

func (s *scratch) fetcher(dir string) upstream.Fetcher {
	return upstream.Fetcher{Client: s.GitHub, Dir: dir, Progress: s.Progress}
}

// shell runs a target's commands in dir. Their temporary files go when ours do.
func (s *scratch) shell(t config.Target, dir string) proc.Shell {
	return proc.Shell{Dir: dir, Env: append(slices.Clip(s.Env), "TMPDIR="+s.dir), Limit: t.Timeout, Log: s.logger(t)}
}

func (j *Job) logger(t config.Target) func(string, ...any) {
	return func(format string, args ...any) { j.Log(t.Name + ": " + plain.Line(fmt.Sprintf(format, args...))) }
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
