package pins

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/aymanbagabas/go-udiff"

	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/pins/lock"
	"pinbot/internal/upstream/version"
)

// Files is the repository's files with the edits so far.
type Files interface {
	Reader
	WriteFile(name string, data []byte) error
	// Replace writes a file that pinbot owns.
	Replace(name string, data []byte) error
}

// Write moves every pin of a target to a release, and proves it by reading them back.
func Write(t config.Target, files Files, release lock.Lock) error {
	for _, pin := range t.Pins {
		var err error
		if pin.IsLock() {
			err = writeLock(files, pin.File.Value, release)
		} else {
			err = writePlaces(t, pin, files, release)
		}
		if err != nil {
			return err
		}
	}
	s, err := Read(t, files)
	if err != nil {
		return fmt.Errorf("the new pins would not read back: %w", err)
	}
	if s.Version.String() != release.Version {
		return hint.Add(t.Line.Errorf("the version would read back as %s, not %s", s.Version, release.Version),
			"add the text that follows {version} to its pattern")
	}
	for _, c := range s.Claims {
		if want := release.Assets[version.Expand(c.Asset, release.Version, release.Tag)]; c.Contradicts(want.Size, want.SHA256) {
			return hint.Add(t.Line.Errorf("%s is claimed for %s and for another asset", c.Where, c.Asset),
				"make each pattern match one asset's place")
		}
	}
	return nil
}

// Contradicts reports whether c is untrue of a file. An empty sha256 is an unknown one.
func (c Claim) Contradicts(size int64, sha256 string) bool {
	return c.Size >= 0 && c.Size != size || c.SHA256 != "" && sha256 != "" && c.SHA256 != sha256
}

func writeLock(files Files, name string, release lock.Lock) error {
	// A lock that says the same stays as it is, however it was formatted.
	if data, err := files.ReadFile(name); err == nil {
		if old, err := lock.Parse(data); err == nil && old.Version == release.Version && old.Tag == release.Tag && maps.Equal(old.Assets, release.Assets) {
			return nil
		}
	}
	return files.Replace(name, release.Marshal())
}

func writePlaces(t config.Target, pin config.Pin, files Files, release lock.Lock) error {
	data, err := files.ReadFile(pin.File.Value)
	if err != nil {
		return Unreadable(pin.File, err)
	}
	found, err := places(t, pin, data)
	if err != nil {
		return err
	}
	edits := map[udiff.Edit]bool{} // two patterns may cover one place
	for _, p := range found {
		asset := release.Assets[version.Expand(p.asset, release.Version, release.Tag)]
		var text string
		switch p.kind {
		case "version":
			text = release.Version
		case "tag":
			text = release.Tag
		case "size":
			text = strconv.FormatInt(asset.Size, 10)
		default:
			text = spellLike(p.text, asset.SHA256)
		}
		edits[udiff.Edit{Start: p.start, End: p.end, New: text}] = true
	}
	if data, err = udiff.ApplyBytes(data, slices.Collect(maps.Keys(edits))); err != nil {
		return hint.Add(pin.File.Errorf("%s: two patterns give one place different values", pin.File.Value),
			"make each place match one pattern")
	}
	return files.WriteFile(pin.File.Value, data)
}
