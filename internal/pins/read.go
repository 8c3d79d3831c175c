// Package pins reads a target's pins and computes the edits that move them. It does no I/O.
package pins

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/pins/lock"
	"pinbot/internal/upstream/version"
)

// Reader gives the repository's files by their path from its top.
type Reader interface {
	ReadFile(name string) ([]byte, error)
}

// State is what the files say.
type State struct {
	Version version.Version // zero if nothing is pinned yet
	Tag     string          // empty if no file says
	Claims  []Claim
	Partial bool // a lock is missing, or does not list the target's assets

	versionAt string
}

// Claim is one place's word on an asset.
type Claim struct {
	Asset  string // may hold {version} and {tag}
	SHA256 string // empty if only the size is here
	Size   int64  // negative if only the hash is here
	Where  string
}

// Read returns a target's pins.
func Read(t config.Target, files Reader) (State, error) {
	var s State
	for _, pin := range t.Pins {
		name := pin.File.Value
		data, err := files.ReadFile(name)
		switch {
		case pin.IsLock() && errors.Is(err, fs.ErrNotExist):
			s.Partial, err = true, nil
		case err != nil:
			err = Unreadable(pin.File, err)
		case pin.IsLock():
			err = s.addLock(t, name, data)
		default:
			var found []place
			if found, err = places(t, pin, data); err == nil {
				err = s.addPlaces(t, name, found)
			}
		}
		if err != nil {
			return State{}, err
		}
	}
	return s, s.complete(t)
}

// Same reports whether two states pin the same, wherever in the files they say it.
func (s State) Same(other State) bool {
	sameClaim := func(a, b Claim) bool { return a.Asset == b.Asset && a.SHA256 == b.SHA256 && a.Size == b.Size }
	return s.Version == other.Version && s.Tag == other.Tag && slices.EqualFunc(s.Claims, other.Claims, sameClaim)
}

// Unreadable blames the line that names a file which cannot be read.
func Unreadable(file config.Text, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return hint.Add(file.Errorf("%s does not exist", file.Value), "write paths from the top of the repository")
	}
	return file.Errorf("%w", err)
}

func (s *State) addLock(t config.Target, name string, data []byte) error {
	l, err := lock.Parse(data)
	if err != nil {
		return hint.Add(fmt.Errorf("%s: %w", name, err),
			"restore the file, or delete it and pinbot writes a new one")
	}
	v, ok := version.Parse(l.Version)
	if !ok {
		return fmt.Errorf("%s: %q is not a version", name, l.Version)
	}
	s.Tag = cmp.Or(s.Tag, l.Tag)
	s.Partial = s.Partial || len(l.Assets) != len(t.Assets) || slices.ContainsFunc(t.Assets, func(asset string) bool {
		return l.Assets[version.Expand(asset, l.Version, l.Tag)].SHA256 == ""
	})
	for asset, pin := range l.Assets {
		s.Claims = append(s.Claims, Claim{asset, pin.SHA256, pin.Size, name})
	}
	slices.SortStableFunc(s.Claims, func(a, b Claim) int { return strings.Compare(a.Asset, b.Asset) })
	return s.agree(v, name)
}

func (s *State) addPlaces(t config.Target, name string, found []place) error {
	for _, p := range found {
		where := fmt.Sprintf("%s:%d", name, p.line)
		switch p.kind {
		case "size":
			size, _ := strconv.ParseInt(p.text, 10, 64) // it is at most 18 digits
			s.Claims = append(s.Claims, Claim{p.asset, "", size, where})
		case "sha256", "sri":
			s.Claims = append(s.Claims, Claim{p.asset, Hex(p.text), -1, where})
		default:
			v, _ := version.Parse(p.text)
			if p.kind == "tag" {
				v, _ = t.Tag.Read(p.text)
				s.Tag = cmp.Or(s.Tag, p.text)
			}
			if err := s.agree(v, where); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *State) agree(v version.Version, where string) error {
	if s.Version.IsZero() {
		s.Version, s.versionAt = v, where
	} else if s.Version != v {
		return hint.Add(fmt.Errorf("the pins disagree on the version: %s has %s, %s has %s", s.versionAt, s.Version, where, v),
			"make them the same by hand")
	}
	return nil
}

// complete makes sure that a bump would leave no asset with an old hash or a hash without a version.
func (s *State) complete(t config.Target) error {
	if slices.ContainsFunc(t.Pins, config.Pin.IsLock) {
		return nil
	}
	if s.Version.IsZero() {
		return hint.Add(t.Line.Errorf("no pattern holds the version"), "add one with {version} or {tag}")
	}
	unplaced := slices.DeleteFunc(hashed(t), func(asset string) bool {
		return slices.ContainsFunc(s.Claims, func(c Claim) bool { return c.Asset == asset && c.SHA256 != "" })
	})
	if len(unplaced) > 0 && slices.ContainsFunc(s.Claims, func(c Claim) bool { return c.SHA256 != "" }) {
		return hint.Add(t.AssetsLine.Errorf("no place in %s for the hash of %s", t.Pins[0].File.Value, strings.Join(unplaced, ", ")),
			"add a pattern for it, or take it out of assets")
	}
	return nil
}

// hashed lists the assets that need a place for their hash.
func hashed(t config.Target) []string {
	return slices.DeleteFunc(slices.Clone(t.Assets), func(a string) bool { return a == t.Hover.Schema || a == t.Checksums })
}
