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
	"strings"

	"pinbot/internal/evidence/probe"
)

// The pipeline's three jobs meet in one folder: `run --prepare` saves each change in it,
// `prove` adds the proofs, and `run --proven` reads nothing but those.
const (
	changeSuffix = ".change.json"
	proofsFile   = "proofs.json"
	maxProofs    = 16 << 20
	maxChange    = 1 << 30
)

// startHandoff makes sure that the folder holds a file, as CI cannot pass on nothing, and no earlier run's change.
func (j *Job) startHandoff() error {
	if j.Prepare == "" {
		return nil
	}
	if err := os.MkdirAll(j.Prepare, 0o755); err != nil {
		return err
	}
	old, err := fs.Glob(os.DirFS(j.Prepare), "*"+changeSuffix)
	for _, name := range old {
		err = errors.Join(err, os.Remove(filepath.Join(j.Prepare, name)))
	}
	return errors.Join(err, os.WriteFile(filepath.Join(j.Prepare, "README"), []byte("Changes for `pinbot prove`.\n"), 0o644))
}

func (c change) save(dir string) error {
	if c.Asset.Path != "" {
		name := c.Target + ".asset"
		if err := copyFile(c.Asset.Path, filepath.Join(dir, name)); err != nil {
			return err
		}
		c.Asset.Path = name
	}
	return writeJSON(filepath.Join(dir, c.Target+changeSuffix), c)
}

// Prove runs the probe and the tests on the changes in dir, and leaves the proofs there. It needs no API.
func (j *Job) Prove(ctx context.Context, dir string) ([]Result, error) {
	if j.GitHub.Token() != "" {
		return nil, Usagef("prove runs upstream's new program, which must not meet a token\nhint: give this job no context and no GITHUB_TOKEN or GH_TOKEN")
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, Usagef("%w\nhint: `pinbot run --prepare` makes that folder", err)
	}
	list, proofs := []Result{}, map[string]probe.Proof{}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), changeSuffix); ok {
			result := Result{Name: name, Status: Ready}
			proof, err := j.proveSaved(ctx, dir, &result)
			if err != nil {
				result.Status, result.Err, proof.Failure = Failed, err, err.Error()
			}
			list, proofs[name] = append(list, result), proof
		}
	}
	return list, writeJSON(filepath.Join(dir, proofsFile), proofs)
}

func (j *Job) proveSaved(ctx context.Context, dir string, result *Result) (probe.Proof, error) {
	var c change
	if err := readJSON(filepath.Join(dir, result.Name+changeSuffix), &c, maxChange); err != nil {
		return probe.Proof{}, err
	}
	result.Pinned, result.Latest = c.From, c.Version
	if c.Asset.Path != "" {
		c.Asset.Path = filepath.Join(dir, c.Asset.Path)
	}
	one := *j
	one.Names = []string{c.Target}
	r, err := one.newRemote(ctx)
	defer r.close()
	if err != nil {
		return probe.Proof{}, err
	}
	// The checkout has the base, unless that moved after the pipeline started.
	if r.Base, _ = r.Git.ReadCommit(c.Base); r.Base.ID == "" {
		if err := r.Git.Fetch(ctx, c.Base); err != nil {
			return probe.Proof{}, err
		}
		r.Base.ID = c.Base
	}
	tasks, err := r.baseTasks()
	if err != nil {
		return probe.Proof{}, err
	}
	commit, err := c.commit(ctx, r.Git)
	if err != nil {
		return probe.Proof{}, err
	}
	return r.prove(ctx, tasks[0].target, c, commit)
}

// proven returns the proof of exactly this change. Upstream's program ran beside its writer, so it is only text.
func (j *Job) proven(target, seal string) (probe.Proof, error) {
	var proofs map[string]probe.Proof
	if err := readJSON(filepath.Join(j.Proven, proofsFile), &proofs, maxProofs); err != nil {
		return probe.Proof{}, fmt.Errorf("no proof: %w\nhint: `pinbot prove` writes it", err)
	}
	switch proof := proofs[target]; {
	case proof.Failure != "":
		return proof, errors.New(strings.ReplaceAll(proof.Failure, "\n", "\n  "))
	case proof.Seal != seal:
		return proof, errors.New("the proof is not of this change\nhint: if the base or the release has just changed, the next run will do; " +
			"otherwise see upstream-prepare's log, and that each generator always writes the same bytes")
	default:
		return proof, nil
	}
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

// readJSON reads only a plain file: a link could name one of this job's secrets, and a pipe would hang.
func readJSON(path string, value any, limit int64) error {
	if info, err := os.Lstat(path); err != nil {
		return err
	} else if !info.Mode().IsRegular() || info.Size() > limit {
		return fmt.Errorf("%s is not a plain file of at most %d MiB", path, limit>>20)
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
