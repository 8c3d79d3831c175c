package bump

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"pinbot/internal/base/git"
	"pinbot/internal/base/hint"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/github"
	"pinbot/internal/pins"
)

const (
	baseRef    = "refs/base"
	branchRefs = "refs/branches/" // where the remote's branches are kept
	// branchesSpec also fetches a branch named just pinbot, which would be in the way.
	branchesSpec = "+refs/heads/pinbot*:" + branchRefs + "pinbot*"
)

// remote is the repository that origin names: a temporary copy of it, and its forge.
type remote struct {
	job      *Job
	store    *git.Store
	repo     *github.Repo // nil without a token
	base     git.Commit
	branches []string // those whose names start with pinbot

	author   git.Author             // as far as the user has said
	identity func() github.Identity // of the token
}

// connect returns an empty copy, whose store needs closing.
func (s *scratch) connect(ctx context.Context) (*remote, error) {
	checkout := git.Open(s.job.Root, s.job.Env)
	store, err := checkout.NewStore(ctx, filepath.Join(s.dir, "store"))
	if err != nil {
		return nil, err
	}
	origin, err := checkout.Origin(ctx)
	if err != nil {
		return nil, UsageError{err}
	}
	r := &remote{job: s.job, store: store}
	home := s.job.Hosts.Home()
	if !home.HasToken() {
		return r, store.UseOrigin(ctx, origin)
	}
	r.author, err = s.job.readAuthor(ctx, checkout)
	if err != nil {
		return nil, err
	}
	r.identity = sync.OnceValue(func() github.Identity { return home.Identity(ctx) })
	r.repo, err = s.job.lookUp(ctx, origin)
	if err != nil {
		return nil, err
	}
	// Not origin's own URL: in CI that is SSH with a key that cannot push.
	return r, store.UseToken(ctx, r.repo.CloneURL, home.Token)
}

// lookUp finds origin on the forge. A repository of that name on another forge is not the same one.
func (j *Job) lookUp(ctx context.Context, origin git.Origin) (*github.Repo, error) {
	if origin.Repo == "" {
		return nil, Usagef("origin's URL does not end in OWNER/NAME")
	}
	repo, err := j.Hosts.Home().Repo(ctx, origin.Repo)
	if err != nil && github.Status(err) == 0 {
		return nil, err
	}
	urls := []string{j.Hosts.HomeSite()}
	if err == nil {
		urls = append(urls, repo.URLs...)
	}
	if !origin.MayBeOn(urls...) {
		return nil, hint.Add(Usagef("origin is on %s, but the API is that of %s", origin.Host(), j.Hosts.HomeSite()),
			"set GITHUB_API_URL to the API of origin's forge, and GITHUB_TOKEN to a token for it")
	}
	if err != nil || j.DryRun {
		return repo, err
	}
	return repo, repo.CheckWritable()
}

// baseName returns the branch that pull requests go to. Without a token, the default one is not known.
func (r *remote) baseName() string {
	if r.repo == nil {
		return r.job.Base
	}
	return cmp.Or(r.job.Base, r.repo.DefaultBranch)
}

// unit returns what all the units of this run have in common.
func (r *remote) unit() Unit {
	u := Unit{Base: r.baseName()}
	if r.job.Base != "" && (r.repo == nil || r.job.Base != r.repo.DefaultBranch) {
		u.suffix = "@" + r.job.Base
	}
	return u
}

// fetch brings the base and pinbot's branches up to date.
func (r *remote) fetch(ctx context.Context) (err error) {
	baseSpec := "+HEAD:" + baseRef
	if r.baseName() != "" {
		baseSpec = "+refs/heads/" + r.baseName() + ":" + baseRef
	}
	if err := r.store.Fetch(ctx, baseSpec, branchesSpec); err != nil {
		return err
	}
	r.branches, err = r.store.Refs(ctx, branchRefs)
	if err != nil {
		return err
	}
	if len(r.branches) > 0 { // telling whose work a branch holds takes history
		if err := r.store.FetchHistory(ctx, baseSpec, branchesSpec); err != nil {
			return err
		}
	}
	r.base, err = r.store.ReadCommit(baseRef)
	return err
}

// head returns the commit that a branch was at when it was last fetched. Its ID is empty if there was no such branch.
func (r *remote) head(branch string) (git.Commit, error) {
	return r.store.ReadCommit(branchRefs + branch)
}

var objectID = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

func isObjectID(text string) bool { return objectID.MatchString(text) }

// fetchCommit returns a commit by its id or its full ref. Its ID is empty if the remote does not give it.
func (r *remote) fetchCommit(ctx context.Context, name string) git.Commit {
	if branch, isBranch := strings.CutPrefix(name, "refs/heads/"); isBranch {
		local := "refs/other/" + branch
		_ = r.store.Fetch(ctx, "+"+name+":"+local) // a failure shows in the read
		name = local
	} else if !isObjectID(name) {
		return git.Commit{}
	}
	commit, _ := r.store.ReadCommit(name) // the store fetches an object that it lacks
	return commit
}

// settings is a configuration, and where it came from.
type settings struct {
	config.Config
	fromBase bool
	differs  bool // from the checkout's
}

// readConfig reads the base's pinbot.yml, which is the one that fits the base's files.
// The checkout's serves for a dry run, so that a change can be tried, and where the base has none yet.
func (r *remote) readConfig() (s settings, err error) {
	local, base := plan.Folder(r.job.Root), r.store.At(r.base.ID)
	theirs, err := base.Load(config.File)
	if err != nil {
		return s, err
	}
	ours, _ := local.Load(config.File) // an error shows when it is read in earnest
	isOtherBase := r.unit().suffix != ""

	switch {
	case isOtherBase && theirs.Before == nil:
		return s, hint.Add(Usagef("the branch %s has no %s", r.job.Base, config.File), "commit one there")
	case isOtherBase: // the checkout's file is for another branch
	case theirs.Before == nil, r.job.DryRun && ours.Before != nil:
		s.Config, err = r.job.readConfig(local)
		for i, t := range s.Targets {
			s.Targets[i] = pins.NameFiles(t, &plan.Plan{Tree: base})
		}
		return s, err
	default:
		withoutCR := func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\r"), nil) }
		s.differs = !bytes.Equal(withoutCR(ours.Before), withoutCR(theirs.Before))
	}
	s.fromBase = true
	s.Config, err = r.job.readConfig(base)
	return s, err
}

// checkBranchName finds a branch that git could not keep beside the unit's, as one would be the other's folder.
func (r *remote) checkBranchName(u Unit) error {
	for _, other := range r.branches {
		if strings.HasPrefix(u.Branch(), other+"/") || strings.HasPrefix(other, u.Branch()+"/") {
			return hint.Add(fmt.Errorf("the branch %s keeps git from creating %s", other, u.Branch()),
				"rename or delete the branch %s", other)
		}
	}
	return nil
}

// checkLFS refuses to commit a file that Git LFS keeps. pinbot would push the pointer without the object.
func (r *remote) checkLFS(ctx context.Context, paths []string) error {
	kept, err := r.store.InLFS(ctx, r.base.ID, paths)
	if err != nil || len(kept) == 0 {
		return err
	}
	return hint.Add(errors.New(kept[0]+" is kept in Git LFS, and pinbot cannot upload its content"),
		"take it out of LFS, or run `pinbot update` and push the change yourself")
}
