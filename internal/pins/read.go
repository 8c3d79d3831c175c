// Package pins reads a target's pins and computes the edits that move them. It does no I/O.
package pins

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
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
	spelled   []spelledPlace // checked once the version is known
}

type spelledPlace struct {
	place
	where string
}

// Claim is what one place in a file says of an asset.
// With neither a hash nor a size, it says only that the asset exists.
type Claim struct {
	Asset string // may hold {version} and {tag}
	Hash  string // a SHA-256 or SHA-512 in lower-case hex; may be empty
	Size  int64  // negative if it is not here
	Where string
}

// Pick returns the one of a file's hashes that c can be compared with.
func (c Claim) Pick(sha256, sha512 string) string {
	if len(c.Hash) == 128 {
		return sha512
	}
	return sha256
}

// Contradicts reports whether c is untrue of a file. A negative size and an empty hash are unknown ones.
func (c Claim) Contradicts(size int64, hash string) bool {
	sizeDiffers := c.Size >= 0 && size >= 0 && c.Size != size
	hashDiffers := c.Hash != "" && hash != "" && c.Hash != hash
	return sizeDiffers || hashDiffers
}

// Read returns a target's pins.
func Read(t config.Target, files Reader) (State, error) {
	var s State
	t = NameFiles(t, files)
	for _, pin := range t.Pins {
		if err := s.add(t, pin, files); err != nil {
			return State{}, err
		}
	}
	if err := s.agreeOnSpellings(); err != nil {
		return State{}, err
	}
	return s, s.complete(t)
}

// NameFiles fills the pinned version into the names of the files that are named after it.
func NameFiles(t config.Target, files Reader) config.Target {
	if !slices.ContainsFunc(t.Pins, func(p config.Pin) bool { return p.Template != "" }) {
		return t
	}
	var s State
	for _, pin := range t.Pins {
		if pin.Template == "" {
			_ = s.add(t, pin, files) // Read reports it
		}
	}
	if s.agreeOnSpellings() != nil || s.Version.IsZero() {
		return t
	}
	return withFilesOf(t, s.Version, s.Tag)
}

func withFilesOf(t config.Target, v version.Version, tag string) config.Target {
	t.Pins = slices.Clone(t.Pins)
	tag = cmp.Or(append([]string{tag}, t.Tag.Tags(v)...)...)
	for i, pin := range t.Pins {
		if pin.Template != "" {
			t.Pins[i].File.Value = version.Expand(pin.Template, v.String(), tag)
		}
	}
	return t
}

func (s *State) add(t config.Target, pin config.Pin, files Reader) error {
	name := pin.File.Value
	data, err := files.ReadFile(name)
	switch {
	case pin.IsLock() && errors.Is(err, fs.ErrNotExist):
		s.Partial = true
		return nil
	case name == pin.Template:
		return hint.Add(pin.File.Errorf("nothing says which version %s is named after", name),
			"another file of this target must have a pattern with {version}")
	case err != nil:
		return Unreadable(pin.File, err)
	case pin.IsLock():
		return s.addLock(t, name, data)
	}
	found, err := places(t, pin, data)
	if err != nil {
		return err
	}
	return s.addPlaces(t, name, found)
}

// Same reports whether two states pin the same, wherever in the files they say it.
func (s State) Same(other State) bool {
	sameClaim := func(a, b Claim) bool { return a.Asset == b.Asset && a.Hash == b.Hash && a.Size == b.Size }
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
	isMissing := func(asset string) bool {
		name := version.Resolve(version.Expand(asset, l.Version, l.Tag), slices.Collect(maps.Keys(l.Assets)))
		return l.Assets[name].SHA256 == ""
	}
	if len(l.Assets) != len(t.Assets) || slices.ContainsFunc(t.Assets, isMissing) {
		s.Partial = true
	}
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
		case Size:
			size, _ := strconv.ParseInt(p.text, 10, 64) // it is at most 18 digits
			s.Claims = append(s.Claims, Claim{p.asset, "", size, where})
		case SHA256, SHA512, SRI:
			s.Claims = append(s.Claims, Claim{p.asset, Hex(p.text), -1, where})
		case Stamp:
			s.Claims = append(s.Claims, Claim{strings.Replace(p.asset, version.Wildcard, p.text, 1), "", -1, where})
		case Tag:
			v, _ := t.Tag.Read(unescape(p.text))
			s.Tag = cmp.Or(s.Tag, unescape(p.text))
			if err := s.agree(v, where); err != nil {
				return err
			}
		case Version:
			if p.spelling != "" {
				s.spelled = append(s.spelled, spelledPlace{p, where})
				continue
			}
			v, _ := version.Parse(unescape(p.text))
			if err := s.agree(v, where); err != nil {
				return err
			}
		}
	}
	return nil
}

// agreeOnSpellings checks the places that have another spelling.
// If no other place has the version, one of these gives it.
func (s *State) agreeOnSpellings() error {
	for _, p := range s.spelled {
		if s.Version.IsZero() && p.spelling.Whole() {
			s.Version, _ = p.spelling.Read(p.text)
			s.versionAt = p.where
		}
	}
	for _, p := range s.spelled {
		if !s.Version.IsZero() && unescape(p.text) != unescape(p.spelling.Of(s.Version)) {
			return s.disagreement(p.text, p.where)
		}
	}
	s.spelled = nil
	return nil
}

func (s *State) disagreement(other, where string) error {
	err := fmt.Errorf("the pins disagree on the version: %s has %s, %s has %s", s.versionAt, s.Version, where, other)
	return hint.Add(err, "make them the same by hand")
}

func (s *State) agree(v version.Version, where string) error {
	if s.Version.IsZero() {
		s.Version, s.versionAt = v, where
	} else if s.Version != v {
		return s.disagreement(v.String(), where)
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
		return slices.ContainsFunc(s.Claims, func(c Claim) bool { return c.Asset == asset && c.Hash != "" })
	})
	if len(unplaced) > 0 && slices.ContainsFunc(s.Claims, func(c Claim) bool { return c.Hash != "" }) {
		assets := strings.Join(unplaced, ", ")
		err := t.AssetsLine.Errorf("no place in %s for the hash of %s", t.Pins[0].File.Value, assets)
		return hint.Add(err, "add a pattern for it, or take it out of assets")
	}
	return nil
}

// hashed lists the assets that need a place for their hash.
func hashed(t config.Target) []string {
	return slices.DeleteFunc(slices.Clone(t.Assets), func(a string) bool {
		return a == t.Hover.Schema || a == t.Checksums
	})
}
