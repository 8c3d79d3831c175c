// Package pr keeps one branch and at most one open pull request for each target.
package pr

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"pinbot/internal/base/git"
	"pinbot/internal/config"
	"pinbot/internal/github"
	"pinbot/internal/pins"
	"pinbot/internal/upstream/version"
)

// Refspec fetches every target's branch to where [Forge.Branch] reads it.
const Refspec = "+refs/heads/pinbot/*:refs/pinbot/*"

// Forge is the repository that receives the pull requests, with a local copy.
type Forge struct {
	Repo *github.Repo
	Git  *git.Repo
	Base git.Commit
}

// Branch is a target's branch and pull requests, as they were when pinbot looked.
type Branch struct {
	Name   string
	Head   git.Commit // its ID is empty if there is no branch
	Open   *Pull
	Closed []*Pull // newest first
}

// Branch returns a target's branch as last fetched, without its pull requests.
func (f Forge) Branch(target string) (Branch, error) {
	head, err := f.Git.ReadCommit("refs/pinbot/" + target)
	return Branch{Name: "pinbot/" + target, Head: head}, err
}

// Look returns b with its pull requests as they are now.
func (f Forge) Look(ctx context.Context, b Branch) (Branch, error) {
	pulls, err := f.Repo.Pulls(ctx, b.Name)
	b.Open, b.Closed = nil, nil
	for _, p := range pulls {
		if p.GetState() == "open" {
			b.Open = readPull(p)
		} else {
			b.Closed = append(b.Closed, readPull(p))
		}
	}
	return b, err
}

var hashLine = regexp.MustCompile(`(?m)^([0-9a-f]{64})  (.+)$`)

// Pins returns what b, which has an open pull request, would pin. Our own commit's message
// has every asset, whatever has become of pinbot.yml since. Of a person's, only the files can tell.
func (f Forge) Pins(t config.Target, b Branch) (s pins.State) {
	if !intact(b.Head) {
		if s, err := pins.Read(t, f.Git.At(b.Head.ID)); err == nil {
			return s
		}
		s.Version, _ = version.Parse(b.Open.Version)
		return s
	}
	title, _, _ := strings.Cut(b.Head.Message, "\n")
	s.Version, _ = version.Parse(lastWord(title))
	for _, m := range hashLine.FindAllStringSubmatch(b.Head.Message, -1) {
		s.Claims = append(s.Claims, pins.Claim{Asset: m[2], SHA256: m[1], Size: -1, Where: b.Name})
	}
	return s
}

// Held reports whether b has a person's work that was not merged.
func (f Forge) Held(ctx context.Context, b Branch) bool {
	if b.Head.ID == "" || intact(b.Head) {
		return false
	}
	squashed := slices.ContainsFunc(b.Closed, func(p *Pull) bool { return p.MergedAt != nil && p.GetHead().GetSHA() == b.Head.ID })
	return !squashed && !f.Git.Contains(ctx, f.Base.ID, b.Head.ID)
}

// Declined returns the pull request for a version that a person closed, if any.
// Declining a move to a version is not declining to refresh it once it is pinned.
func (b Branch) Declined(from, version string) *Pull {
	if b.Open != nil && b.Open.Version == version {
		return nil
	}
	for _, p := range b.Closed {
		if p.Version == version && (p.From == p.Version) == (from == version) && p.MergedAt == nil && !p.Retired {
			return p
		}
	}
	return nil
}

// Stale reports whether the base has changed any of paths, or of the files that b changes,
// since b was built. A merge might then conflict, or, worse, not conflict.
func (f Forge) Stale(ctx context.Context, b Branch, paths []string) (bool, error) {
	if len(b.Head.Parents) != 1 {
		return true, nil
	}
	parent := b.Head.Parents[0]
	if parent == f.Base.ID {
		return false, nil
	}
	if !f.Git.Contains(ctx, f.Base.ID, parent) {
		return true, nil
	}
	ours, err := f.Git.Changed(ctx, parent, b.Head.ID)
	if err != nil {
		return false, err
	}
	theirs, err := f.Git.Changed(ctx, parent, f.Base.ID, append(ours, paths...)...)
	return len(theirs) > 0, err
}
