package bump

import (
	"context"
	"slices"

	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/pr"
)

// numbers hands out our own next version, so that no two open pull requests raise a manifest to the same one.
// Those would merge without a conflict, and users who had the first would never get the second.
type numbers struct {
	files pins.Reader // of the base
	taken []takenNumber
	// A shard cannot see what the others are about to take.
	// Where N shards share a manifest, each takes every Nth number.
	shard, shards int
	elsewhere     []pins.Manifests // those that other shards bump
}

// takenNumber is a version that a pull request has, or is about to get.
type takenNumber struct {
	branch    string
	manifests pins.Manifests
	version   string
	pull      int  // 0 if it is not open yet
	movable   bool // pinbot can give it another
}

// observeNumbers reads the versions on the branches with an open pull request, apart from those that are leaving.
func (r *remote) observeNumbers(ctx context.Context, c config.Config, picked, leaving []Unit) (*numbers, error) {
	n := &numbers{files: &plan.Plan{Tree: r.store.At(r.base.ID)}, shard: r.job.Shard, shards: r.job.Shards}
	var ours []config.Target
	for i, u := range unitsOf(c, Unit{}) {
		if slices.ContainsFunc(picked, func(p Unit) bool { return p.Name == u.Name }) {
			ours = append(ours, u.Targets...)
		} else if n.shards > 0 && i%n.shards != n.shard {
			n.elsewhere = append(n.elsewhere, pins.ManifestsOf(u.Targets...)...)
		}
	}
	for _, branch := range r.branches {
		isLeaving := slices.ContainsFunc(leaving, func(u Unit) bool { return u.Branch() == branch })
		_, isOurs := r.unit().nameOf(branch)
		if r.repo == nil || isLeaving || !isOurs {
			continue
		}
		for _, manifests := range pins.ManifestsOf(ours...) {
			if err := r.observeNumber(ctx, n, branch, manifests); err != nil {
				return nil, err
			}
		}
	}
	return n, nil
}

func (r *remote) observeNumber(ctx context.Context, n *numbers, branch string, manifests pins.Manifests) error {
	head, err := r.head(branch)
	if err != nil {
		return err
	}
	// The branch may have raised only one of the files, so each is read alone.
	for _, file := range manifests {
		one := pins.Manifests{file}
		onBase, _ := one.Version(n.files) // its target reports a broken manifest
		version, err := one.Version(&plan.Plan{Tree: r.store.At(head.ID)})
		if err != nil && !blamesChange(err) {
			return err
		}
		if err != nil || version == onBase {
			continue
		}
		pulls, err := r.repo.Pulls(ctx, branch)
		if err != nil {
			return err
		}
		for _, p := range pulls {
			if p.Open {
				n.taken = append(n.taken, takenNumber{branch, one, version, p.Number, pr.Intact(head)})
			}
		}
	}
	return nil
}

// clashes reports whether a branch has a number that it should leave to another pull request.
func (n *numbers) clashes(branch string) bool {
	for _, own := range n.taken {
		for _, other := range n.taken {
			if own.branch != branch || other.branch == branch {
				continue
			}
			same := other.version == own.version && other.manifests.Overlap(own.manifests)
			if same && (other.pull < own.pull || !other.movable) {
				return true
			}
		}
	}
	return false
}

// reserve returns the lowest free version for each of the manifests of some targets.
func (n *numbers) reserve(branch string, targets []config.Target) ([]pins.ManifestBump, error) {
	var bumps []pins.ManifestBump
	for _, manifests := range pins.ManifestsOf(targets...) {
		from, err := manifests.Version(n.files)
		if err != nil {
			return nil, err
		}
		shared := slices.ContainsFunc(n.elsewhere, manifests.Overlap)
		to := pins.Raise(from)
		for step := 0; ; step++ {
			isOtherShards := shared && step%n.shards != n.shard
			if !isOtherShards && !n.isTaken(branch, manifests, to) {
				break
			}
			to = pins.Raise(to)
		}
		n.taken = append(n.taken, takenNumber{branch: branch, manifests: manifests, version: to, movable: true})
		bumps = append(bumps, pins.ManifestBump{Manifests: manifests, From: from, To: to})
	}
	return bumps, nil
}

func (n *numbers) isTaken(branch string, manifests pins.Manifests, version string) bool {
	return slices.ContainsFunc(n.taken, func(t takenNumber) bool {
		return t.branch != branch && t.version == version && t.manifests.Overlap(manifests)
	})
}
