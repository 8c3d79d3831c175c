// Package bump is the job itself, in five steps:
//
//	observe  reads the pins, upstream, the branch and its pull requests, and returns [Facts]
//	Decide   turns those into a [Decision], with no I/O and no clock
//	build    downloads a release and plans the edits
//	prove    runs the generators, the probe and the tests
//	act      writes to the forge, and is the only step that does
//
// check stops after Decide. update and verify stop after build, and work on the files on disk.
package bump

import (
	"fmt"
	"slices"

	"pinbot/internal/base/plain"
	"pinbot/internal/config"
	"pinbot/internal/evidence"
	"pinbot/internal/evidence/signer"
	"pinbot/internal/github"
	"pinbot/internal/upstream"
)

const (
	parallelLookups = 25 // each makes up to three requests at once, and GitHub allows 100
	parallelUpdates = 4  // each downloads several files
)

// Job is one command's settings.
type Job struct {
	Root  string // the folder that holds pinbot.yml
	Hosts *github.Hosts
	Roots *signer.Roots
	Env   []string // for git and the user's commands; it holds no credential
	// Memory spares run the download of a pinned file that has not changed. It is optional.
	Memory upstream.Memory

	Names         []string // of the targets; none means all
	Shard, Shards int      // take the units whose index is Shard modulo Shards; 0 Shards means all
	Base          string   // the branch to propose to; empty for the default one
	To            string
	Repin         bool
	DryRun        bool
	Unconfined    bool
	Prepare       string // a folder that takes the changes, for [Job.Prove]; nothing is pushed
	Proven        string // a folder with the proofs from [Job.Prove]; nothing is run

	SigningKey string // a private SSH key for the commits; may be empty

	Self      string // pinbot's own program, which confines commands
	Runtime   string // the program that a plugin's launcher runs as pinbot-lsp
	JobURL    string // of this job's log in CI; may be empty
	OnActions bool   // this is a job of GitHub Actions

	Log      func(line string)
	Progress upstream.Progress // optional
}

func (j *Job) hasCredential() bool { return j.Hosts.HasCredential() || j.SigningKey != "" }

// isNamed reports whether the command line picks a target, by its own name or its group's.
func (j *Job) isNamed(t config.Target) bool {
	return len(j.Names) == 0 || slices.Contains(j.Names, t.Name) || slices.Contains(j.Names, t.Unit())
}

func (j *Job) logger(name string) func(string, ...any) {
	return func(format string, args ...any) { j.Log(name + ": " + plain.Line(fmt.Sprintf(format, args...))) }
}

// Report is what a command did.
type Report struct {
	Results []Result
	Notes   []string // about no target in particular
	Err     error    // likewise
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
	Reason         string // a few words more on the status
	Pinned, Latest string // Pinned is the version before the command
	Missing        []string
	PassedOver     []upstream.Skip
	PR             string // a URL
	Verdict        evidence.Verdict
	Findings       evidence.Findings // of a change that this command built
	Notes          []string          // what else a person may want to know
	Err            error

	Diff        string // of the files that changed, or would
	Title, Body string // of the pull request that a dry run would open
}

// UsageError is a mistake in how pinbot was called.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// Usagef returns a [UsageError].
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }
