package bump

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"pinbot/internal/base/git"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/pr"
	"pinbot/internal/upstream/version"
)

// observe returns the facts of a unit on the base, with its branch and pull requests.
func (r *remote) observe(ctx context.Context, o observer, c config.Config, u Unit) (Facts, error) {
	f := o.unit(ctx, u)
	head, err := r.head(u.Branch())
	if err != nil {
		return f, err
	}
	isIdle := head.ID == "" && !slices.ContainsFunc(f.Members, mayMove)
	if r.repo == nil || isIdle {
		return f, nil // most runs end here, and ask for no pull requests
	}
	f.Branch, err = r.pulls(ctx, u, head)
	if err != nil {
		return f, err
	}
	built, err := r.builtCommit(ctx, head, f.Branch)
	if err != nil {
		return f, err
	}
	f.Branch.Built = built.ID
	if built.ID == "" && head.ID != "" {
		merged, err := r.isMerged(ctx, head, f.Branch)
		if err != nil {
			return f, err
		}
		f.Branch.Held = !merged
	}
	for _, m := range f.Members {
		if f.Branch.Open != nil {
			m.Offer = o.offer(ctx, m, r.offered(m.Target, f.Branch, built))
		}
		if m.Broken == nil && m.Unknown == nil { // what people have declined may bring other releases into play
			now := time.Now()
			past := newHistory(m, f.Branch, now)
			m.Unknown = m.Listing.LookAhead(ctx, o.hosts.Sources.For(m.Target), now, past.declines)
		}
	}
	if f.Branch.Open == nil {
		return f, nil
	}
	stale, others, err := r.isStale(ctx, u, built)
	f.Branch.Stale = stale || len(others) > 0 && gainedLeftovers(c, o.owners, f.Members, o.files, others)
	return f, err
}

// offer checks what an open pull request would pin for a target. It returns nil if that is nothing.
func (o observer) offer(ctx context.Context, m *Member, offered pins.State) *Offer {
	if offered.Version.IsZero() {
		return nil
	}
	offer := &Offer{Version: offered.Version, Claims: offered.Claims}
	offer.Release, offer.Drift, offer.Unknown = o.checkPins(ctx, m.Listing, offered)
	return offer
}

// mayMove reports whether a target could need a pull request.
func mayMove(m *Member) bool {
	return m.Unfilled || m.Drift != nil || m.Named != nil || m.Offer != nil || len(m.Listing.Followed()) > 0
}

// pulls returns a branch with its pull requests.
func (r *remote) pulls(ctx context.Context, u Unit, head git.Commit) (Branch, error) {
	b := Branch{Head: head.ID}
	listed, err := r.repo.Pulls(ctx, u.Branch())
	if err != nil {
		return b, err
	}
	for i, listed := range listed {
		p := newPull(u, listed)
		if i == 0 && head.ID != "" && p.Record.Commit == head.ID && !p.Record.Retired {
			p.Dropped, err = r.repo.ClosedWithItsBranch(ctx, listed)
			if err != nil {
				return b, err
			}
		}
		p.InBase = p.Merged && (p.Base == u.Base || r.baseHas(ctx, p.MergeCommit))
		switch {
		case !p.Open && !p.Dropped:
			b.Closed = append(b.Closed, p)
		case b.Open == nil || p.Base != u.Base && b.Open.Base == u.Base:
			// Of two that are open, the one to another base is dealt with first.
			b.Open = p
		}
	}
	return b, nil
}

// baseHas reports whether a commit is in the base's history. One that cannot be found is not.
func (r *remote) baseHas(ctx context.Context, commit string) bool {
	if commit == "" {
		return false
	}
	has, _ := r.store.Contains(ctx, r.base.ID, commit)
	return has
}

// builtCommit returns pinbot's commit if head holds that change and nothing else. Its ID is empty otherwise.
// It still does after "Update branch", which merges the base into the commit or moves the commit onto the base.
func (r *remote) builtCommit(ctx context.Context, head git.Commit, b Branch) (git.Commit, error) {
	if head.ID == "" || pr.Intact(head) {
		return head, nil
	}
	var record pr.Record
	if last := b.last(); last != nil {
		record = last.Record
	}
	base := r.base.ID
	if record.Base != "" && record.Base != r.baseName() { // the default branch has changed since
		base = cmp.Or(r.fetchCommit(ctx, "refs/heads/"+record.Base).ID, base)
	}
	ahead, err := r.store.Ahead(ctx, head.ID, base)
	if err != nil || len(ahead) != 1 {
		return git.Commit{}, err
	}
	built, err := r.store.ReadCommit(ahead[0])
	if err != nil {
		return git.Commit{}, err
	}
	if !pr.Intact(built) {
		original := r.fetchCommit(ctx, record.Commit)
		if !pr.Intact(original) || original.Message != built.Message {
			return git.Commit{}, nil
		}
		built = original
	}
	onto, err := r.store.MergeBase(ctx, head.ID, base)
	if err != nil || onto == "" {
		return git.Commit{}, err
	}
	tree, err := r.store.Replay(ctx, built, onto)
	if err != nil || tree != head.Tree {
		return git.Commit{}, err
	}
	return built, nil
}

// last returns the open pull request, or else the one that was closed last, or nil.
func (b Branch) last() *Pull {
	if b.Open != nil || len(b.Closed) == 0 {
		return b.Open
	}
	return b.Closed[0]
}

// isMerged reports whether the base has head's work, by a merge or by a squash.
func (r *remote) isMerged(ctx context.Context, head git.Commit, b Branch) (bool, error) {
	if slices.ContainsFunc(b.Closed, func(p *Pull) bool { return p.Merged && p.Head == head.ID }) {
		return true, nil
	}
	return r.store.Contains(ctx, r.base.ID, head.ID)
}

// offered returns what a branch with an open pull request would pin for a target. For pinbot's own commit
// it reads the message, which stays right if pinbot.yml changes. For a person's work it reads the files.
func (r *remote) offered(t config.Target, b Branch, built git.Commit) pins.State {
	recorded := b.Open.Record.Move(t.Name).Version
	if built.ID == "" && recorded != "" {
		if state, err := pins.Read(t, &plan.Plan{Tree: r.store.At(b.Head)}); err == nil {
			return state
		}
		if isObjectID(b.Open.Record.Commit) {
			built, _ = r.store.ReadCommit(b.Open.Record.Commit) // without it, the version alone is checked
		}
	}
	pinned := pr.ReadMessage(built.Message)[t.Name]
	if b.Built == "" {
		pinned.Version = cmp.Or(pinned.Version, recorded)
	}
	var state pins.State
	state.Version, _ = version.Parse(pinned.Version)
	for _, asset := range slices.Sorted(maps.Keys(pinned.Hashes)) {
		claim := pins.Claim{Asset: asset, Hash: pinned.Hashes[asset], Size: -1, Where: "the pull request"}
		state.Claims = append(state.Claims, claim)
	}
	return state
}

// isStale reports whether the base has changed a file that went into a commit, or that the commit changes.
// A merge might then conflict or, worse, not conflict. If not, it lists the other files that the base has changed.
func (r *remote) isStale(ctx context.Context, u Unit, built git.Commit) (stale bool, others []string, err error) {
	if built.ID == "" {
		return true, nil, nil
	}
	parent := built.Parents[0]
	if parent == r.base.ID {
		return false, nil, nil
	}
	onBase, err := r.store.Contains(ctx, r.base.ID, parent)
	if err != nil || !onBase {
		return true, nil, err
	}
	inputs, err := r.store.Changed(ctx, parent, built.ID)
	if err != nil {
		return false, nil, err
	}
	inputs = append(inputs, config.File, pins.Marketplace)
	for _, t := range u.Targets {
		if key := t.Signer.Key.Value; key != "" {
			inputs = append(inputs, key)
		}
		for _, file := range t.Files() {
			inputs = append(inputs, file.Value)
		}
	}
	changed, err := r.store.Changed(ctx, parent, r.base.ID)
	isInput := func(name string) bool {
		return slices.ContainsFunc(inputs, func(input string) bool { return plan.Under(name, input) })
	}
	return slices.ContainsFunc(changed, isInput), changed, err
}
