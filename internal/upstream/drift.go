package upstream

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pinbot/internal/github"
	"pinbot/internal/pins"
)

// Drift returns an error if r, which may be nil, is no longer the release that s pins.
// It goes by the listed digests and sizes, and by any files that were downloaded.
func Drift(s pins.State, r *Release, downloaded []File) error {
	switch {
	case s.Version.IsZero():
		return nil
	case r == nil:
		return fmt.Errorf("%s was withdrawn: upstream has no such release\nhint: move to another with `pinbot update --to VERSION`", s.Version)
	case r.Withdrawn():
		return fmt.Errorf("%s was withdrawn: upstream now marks it as a prerelease\nhint: move to another with `pinbot update --to VERSION`", s.Version)
	}
	var changes []string
	var reported []string
	// A hash says more than a size, so those come first.
	for _, c := range slices.SortedStableFunc(slices.Values(s.Claims), func(a, b pins.Claim) int { return len(b.SHA256) - len(a.SHA256) }) {
		name := r.Name(c.Asset)
		a, published := r.Asset(name)
		sum := a.SHA256()
		if i := slices.IndexFunc(downloaded, func(f File) bool { return f.Name == name }); i >= 0 {
			sum = downloaded[i].SHA256
		}
		if published && !c.Contradicts(a.Size, sum) || slices.Contains(reported, name) {
			continue
		}
		now := "nothing"
		if published {
			now = describe(a.Size, sum)
		}
		reported = append(reported, name)
		changes = append(changes, fmt.Sprintf("  %s\n    pinned:    %s in %s\n    published: %s", name, describe(c.Size, c.SHA256), c.Where, now))
	}
	if len(changes) == 0 {
		return nil
	}
	return fmt.Errorf("the bytes of %s are not the pinned ones\n%s\nhint: find out why they changed; if they are sound, accept them with --repin",
		s.Version, strings.Join(changes, "\n"))
}

// Withdrawn reports whether a release with a stable tag is flagged as a prerelease.
func (r *Release) Withdrawn() bool { return r.Prerelease && !r.Version.Prerelease() }

func describe(size int64, sha256 string) string {
	if size < 0 {
		return sha256
	}
	return fmt.Sprintf("%s (%d bytes)", cmp.Or(sha256, "unknown hash"), size)
}

// Unlisted names the pinned files of r that have no listed digest, so that only a download shows a swap.
func Unlisted(s pins.State, r *Release) []string {
	var names []string
	for _, c := range s.Claims {
		if a, ok := r.Asset(r.Name(c.Asset)); ok && c.SHA256 != "" && a.SHA256() == "" && !slices.Contains(names, a.Name) {
			names = append(names, a.Name)
		}
	}
	return names
}

// Renamed follows a change of assets in pinbot.yml that was made for the release next:
// a claim on a name that old never had is on whichever of its assets has that hash.
func Renamed(s pins.State, old, next *Release) pins.State {
	if old == nil || next == nil {
		return s
	}
	was := map[string]string{}
	for _, c := range s.Claims {
		_, inOld := old.Asset(old.Name(c.Asset))
		_, inNext := next.Asset(next.Name(c.Asset))
		if i := slices.IndexFunc(old.Assets, func(a github.Asset) bool { return a.SHA256() == c.SHA256 }); inNext && !inOld && c.SHA256 != "" && i >= 0 {
			was[c.Asset] = old.Assets[i].Name
		}
	}
	s.Claims = slices.Clone(s.Claims)
	for i, c := range s.Claims {
		s.Claims[i].Asset = cmp.Or(was[c.Asset], c.Asset)
	}
	return s
}
