package bump

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"pinbot/internal/base/git"
	"pinbot/internal/base/hint"
	"pinbot/internal/base/plan"
)

// The pipeline's three jobs meet in one folder: `run --prepare` saves the changes in it,
// `prove` adds the proofs, and `run --proven` reads nothing but those.
const (
	changesFile = "pinbot-changes.json"
	proofsFile  = "proofs.json"
	maxHandoff  = 256 << 20
)

var assetFile = regexp.MustCompile(`^pinbot-[0-9a-f]{64}\.asset$`)

func assetPath(dir, sha256 string) string { return filepath.Join(dir, "pinbot-"+sha256+".asset") }

// savedProofs is the content of proofs.json.
type savedProofs struct {
	Proofs []savedProof `json:"pinbot_proofs"`
}

// savedProof is the proof of one change, or the reason why there is none.
type savedProof struct {
	Unit    string       `json:"unit"`
	Seal    string       `json:"seal"`
	Proof   proof        `json:"proof"`
	Failure *stepFailure `json:"failure,omitempty"`
	Fault   string       `json:"fault,omitempty"` // of the job, not of the change
}

// savedChange is an attempt as `run --prepare` saves it.
type savedChange struct {
	Change  change         // with no parts
	Members [][]changePart // as [sift] takes them
}

// saver leaves the proof to the next job, for `run --prepare`.
type saver struct {
	dir     string
	changes []savedChange
}

// newSaver clears what an earlier run left in dir, and touches no other file.
// The folder then holds a file, as CI cannot pass on nothing.
func newSaver(dir string) (*saver, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if assetFile.MatchString(entry.Name()) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	s := &saver{dir: dir}
	return s, errors.Join(err, s.write())
}

func (s *saver) write() error { return writeJSON(filepath.Join(s.dir, changesFile), s.changes) }

func (s *saver) save(c change, members [][]*part) error {
	saved := savedChange{Change: c}
	for _, options := range members {
		var parts []changePart
		for _, p := range options {
			parts = append(parts, p.change)
			if local := p.change.Local; local.Path != "" {
				if err := copyFile(local.Path, assetPath(s.dir, local.SHA256)); err != nil {
					return err
				}
			}
		}
		saved.Members = append(saved.Members, parts)
	}
	s.changes = append(s.changes, saved)
	return s.write()
}

// readingProver reads the proofs for `run --proven`. Upstream's program could have written them, so they are only data.
type readingProver struct {
	saved savedProofs
	err   error
}

func newReadingProver(dir string) *readingProver {
	r := &readingProver{}
	r.err = readJSON(filepath.Join(dir, proofsFile), &r.saved)
	return r
}

func (r *readingProver) prove(_ context.Context, c planned) (proof, error) {
	if r.err != nil {
		return proof{}, setupError{hint.Add(fmt.Errorf("no proof: %w", r.err), "`pinbot prove` writes it")}
	}
	seal := c.seal()
	i := slices.IndexFunc(r.saved.Proofs, func(p savedProof) bool { return p.Seal == seal })
	if i < 0 {
		err := errors.New("the proof is not of this change")
		return proof{}, setupError{hint.Add(err, "if the base or the release has just changed, the next run will do; "+
			"otherwise see the log of `run --prepare`")}
	}
	switch saved := r.saved.Proofs[i]; {
	case saved.Failure != nil:
		return proof{}, saved.Failure
	case saved.Fault != "":
		return proof{}, setupError{fmt.Errorf("no proof: %q", saved.Fault)}
	default:
		return saved.Proof, nil
	}
}

// Prove runs the generators, the probe and the tests on the changes in dir, and leaves the proofs there.
// It needs no API.
func (j *Job) Prove(ctx context.Context, dir string) (Report, error) {
	if j.hasCredential() {
		return Report{}, hint.Add(Usagef("prove runs upstream's new program, which must not meet a token"),
			"give this job no context, and no GITHUB_TOKEN, GH_TOKEN, GITHUB_COM_TOKEN, "+
				"GITHUB_APP_PRIVATE_KEY or PINBOT_SIGNING_KEY")
	}
	var changes []savedChange
	if err := readJSON(filepath.Join(dir, changesFile), &changes); err != nil {
		return Report{}, hint.Add(UsageError{err}, "`pinbot run --prepare` fills that folder")
	}
	path := filepath.Join(dir, proofsFile)
	if err := checkReplaceable(path); err != nil {
		return Report{}, err
	}

	var report Report
	p := proving{job: j, dir: dir, saved: savedProofs{Proofs: []savedProof{}}}
	done := map[string]bool{}
	for _, c := range changes {
		if done[c.Change.Unit] { // a unit's later changes are what it falls back on
			continue
		}
		results, allPassed := p.proveAll(ctx, c)
		report.Results = append(report.Results, results...)
		done[c.Change.Unit] = allPassed
	}
	return report, writeJSON(path, p.saved)
}

// proving is the middle job of the pipeline.
type proving struct {
	job   *Job
	dir   string
	saved savedProofs
}

func (p *proving) proveAll(ctx context.Context, c savedChange) (results []Result, allPassed bool) {
	add := func(part changePart, err error) {
		r := Result{Name: part.Target, Status: Ready, Pinned: part.From, Latest: part.Version, Err: err}
		if err != nil {
			r.Status = Failed
		}
		results = append(results, r)
	}
	kept := sift(c.Members, func(parts []changePart) error { return p.prove(ctx, c.Change.with(parts)) }, add)
	allPassed = len(results) == 0
	for _, part := range kept {
		add(part, nil)
	}
	return results, allPassed
}

// prove records a change's proof or failure, unless that is there already.
func (p *proving) prove(ctx context.Context, c change) error {
	entry := savedProof{Unit: c.Unit, Seal: c.seal()}
	passed := func(known savedProof) bool {
		return known.Seal == entry.Seal && known.Failure == nil && known.Fault == ""
	}
	if slices.ContainsFunc(p.saved.Proofs, passed) {
		return nil
	}
	var err error
	entry.Proof, err = p.job.proveSaved(ctx, c, p.dir)
	if failure, ok := errors.AsType[*stepFailure](err); ok {
		entry.Failure = &stepFailure{Step: failure.Step, Text: failure.Text, JobURL: p.job.JobURL}
	} else if err != nil {
		entry.Fault = err.Error()
	}
	p.saved.Proofs = append(p.saved.Proofs, entry)
	return err
}

// checkReplaceable refuses to overwrite a proofs.json that pinbot did not write.
func checkReplaceable(path string) error {
	var old savedProofs
	err := readJSON(path, &old)
	if errors.Is(err, fs.ErrNotExist) || err == nil && old.Proofs != nil {
		return nil
	}
	return hint.Add(Usagef("%s exists, and is not pinbot's", path), "give the pipeline a folder of its own")
}

func (j *Job) proveSaved(ctx context.Context, c change, dir string) (proof, error) {
	c.Parts = slices.Clone(c.Parts)
	for i, p := range c.Parts {
		if p.Local.Name != "" {
			c.Parts[i].Local.Path = assetPath(dir, p.Local.SHA256)
		}
	}
	s, err := j.newScratch(ctx)
	if err != nil {
		return proof{}, err
	}
	defer s.close()
	r, err := s.connect(ctx)
	if err != nil {
		return proof{}, err
	}
	defer r.store.Close()
	// The checkout has the base, unless that moved after the pipeline started.
	r.base = r.fetchCommit(ctx, c.Base)
	if r.base.ID == "" {
		return proof{}, &git.Error{Command: "fetch", Err: fmt.Errorf("origin has no commit %s", c.Base)}
	}
	settings, err := r.readConfig()
	if err != nil {
		return proof{}, err
	}
	edits, err := c.planOn(&plan.Plan{Tree: r.store.At(c.Base)}, settings.Config)
	if err != nil || edits.isNothing() {
		return proof{}, err
	}
	local := localProver{scratch: s, store: r.store, config: settings.Config}
	return local.prove(ctx, edits)
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if len(data) > maxHandoff {
		return fmt.Errorf("%s would be over the limit of %d MiB", path, maxHandoff>>20)
	}
	return os.WriteFile(path, data, 0o644)
}

// readJSON reads only a plain file: a link could name one of this job's secrets, and a pipe would hang.
func readJSON(path string, value any) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Size() > maxHandoff {
		return fmt.Errorf("%s is not a plain file of at most %d MiB", path, maxHandoff>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
