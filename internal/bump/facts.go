package bump

import (
	"pinbot/internal/config"
	"pinbot/internal/github"
	"pinbot/internal/pins"
	"pinbot/internal/pr"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// Facts is all that [Decide] knows of a unit.
type Facts struct {
	Unit    Unit
	Members []*Member // one for each of the unit's targets
	Branch  Branch    // zero for the commands that work on the files on disk
}

// Member is what was observed of one target.
type Member struct {
	Target   config.Target
	Pins     pins.State
	Unfilled bool   // a lock, a lock entry or a generated file is missing
	Key      []byte // the file that the target's signer names
	Listing  *upstream.Listing
	Project  upstream.Project  // only run asks for it
	Drift    *Drift            // of the pinned release
	Named    *upstream.Release // the one that --to asks for
	Offer    *Offer            // nil if the open pull request does not move this target
	Notes    []string
	// Bystander means that the command line names only other members of its group.
	Bystander bool

	Broken  error // the repository's files cannot be read as pinbot.yml says
	Unknown error // upstream could not be asked, or has no such release as --to names
}

// Offer is what an open pull request would pin for a target.
type Offer struct {
	Version version.Version
	Claims  []pins.Claim
	Release *upstream.Release // nil if it is gone, or could not be asked for
	Drift   *Drift
	Unknown error // its pins could not be checked
}

// Drift says that a release is no longer what was pinned. A direct request has confirmed it.
type Drift struct {
	Withdrawn bool // or else an asset was swapped
	Text      string
}

func (d *Drift) Error() string { return d.Text }

// Branch is a unit's branch and its pull requests.
type Branch struct {
	Head  string // empty if there is no branch
	Built string // pinbot's commit, if the branch holds that change and nothing else
	Held  bool   // it has a person's work that is not merged
	Stale bool   // Built is no longer what a new build would give

	Open   *Pull
	Closed []*Pull // newest first
}

// Pull is a pull request from a unit's branch.
type Pull struct {
	github.Pull
	Record pr.Record
	InBase bool // it was merged into the unit's base
	// Dropped means that the forge closed it by mistake. It counts as open, and is opened again.
	Dropped bool
}

func newPull(u Unit, p github.Pull) *Pull {
	return &Pull{Pull: p, Record: pr.ReadRecord(u.Name, p.Title, p.Body, p.Created)}
}

func (p *Pull) body() pr.Body { return pr.SplitBody(p.Body, p.Record) }
