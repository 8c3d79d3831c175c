package pins

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
	Rename(from, to string) error
}

// Release is what pins are written from.
type Release struct {
	Version version.Version
	Tag     string
	Assets  map[string]Asset // by their names in pinbot.yml
}

// Asset is a downloaded file. SHA512 is needed only if [MayHoldSHA512] says so.
type Asset struct {
	Name, URL      string
	Size           int64
	SHA256, SHA512 string
}

// Write moves every pin of a target to a release, and proves it by reading them back.
func Write(t config.Target, files Files, release Release) error {
	before := NameFiles(t, files)
	t = withFilesOf(t, release.Version, release.Tag)
	for i, pin := range t.Pins {
		if err := files.Rename(before.Pins[i].File.Value, pin.File.Value); err != nil {
			return err
		}
		if err := writePin(t, pin, files, release); err != nil {
			return err
		}
	}
	return readBack(t, files, release)
}

func writePin(t config.Target, pin config.Pin, files Files, release Release) error {
	if pin.IsLock() {
		return writeLock(files, pin.File.Value, release.lock(t))
	}
	return writePlaces(t, pin, files, release)
}

func readBack(t config.Target, files Reader, release Release) error {
	s, err := Read(t, files)
	if err != nil {
		return fmt.Errorf("the new pins would not read back: %w", err)
	}
	if s.Version != release.Version {
		return hint.Add(t.Line.Errorf("the version would read back as %s, not %s", s.Version, release.Version),
			"add the text that follows {version} to its pattern")
	}
	for _, c := range s.Claims {
		want, byPattern := release.Assets[c.Asset]
		if byPattern && c.Contradicts(want.Size, c.Pick(want.SHA256, want.SHA512)) {
			return hint.Add(t.Line.Errorf("%s is claimed for %s and for another asset", c.Where, c.Asset),
				"make each pattern match one asset's place")
		}
	}
	return nil
}

func (r Release) lock(t config.Target) lock.Lock {
	l := lock.Lock{
		Upstream: t.Upstream.String(), Version: r.Version.String(), Tag: r.Tag, Assets: map[string]lock.Asset{},
	}
	for _, a := range r.Assets {
		l.Assets[a.Name] = lock.Asset{URL: a.URL, Size: a.Size, SHA256: a.SHA256}
	}
	return l
}

// Spell returns what a value becomes, in the manner of its old text.
func (r Release) Spell(v Value, old string) string {
	asset := r.Assets[v.Asset]
	switch v.Kind {
	case Version:
		return escapeLike(old, v.Spelling.Of(r.Version))
	case Tag:
		return escapeLike(old, r.Tag)
	case Stamp:
		stamp, _ := version.Stamp(version.Expand(v.Asset, r.Version.String(), r.Tag), asset.Name)
		return stamp
	case Size:
		return strconv.FormatInt(asset.Size, 10)
	default:
		return spellLike(old, Claim{Hash: Hex(old)}.Pick(asset.SHA256, asset.SHA512))
	}
}

// escapeLike writes + and / as in a URL, if old does.
func escapeLike(old, text string) string {
	for _, escape := range []string{"%2B", "%2b", "%2F", "%2f"} {
		if strings.Contains(old, escape) {
			text = strings.ReplaceAll(text, unescape(escape), escape)
		}
	}
	return text
}

func writeLock(files Files, name string, release lock.Lock) error {
	// A lock that says the same stays as it is, however it was formatted.
	data, _ := files.ReadFile(name)
	old, err := lock.Parse(data)
	same := old.Version == release.Version && old.Tag == release.Tag && maps.Equal(old.Assets, release.Assets)
	if err == nil && same {
		return nil
	}
	return files.Replace(name, release.Marshal())
}

var wholeStamp = regexp.MustCompile(`^(?:` + shapes[Stamp] + `)$`)

func writePlaces(t config.Target, pin config.Pin, files Files, release Release) error {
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
		text := release.Spell(p.value(), p.text)
		// A stamp is the one value that upstream spells freely.
		if p.kind == Stamp && !wholeStamp.MatchString(text) {
			return fmt.Errorf("%q cannot be written into a file as a stamp", text)
		}
		edits[udiff.Edit{Start: p.start, End: p.end, New: text}] = true
	}
	data, err = udiff.ApplyBytes(data, slices.Collect(maps.Keys(edits)))
	if err != nil {
		return hint.Add(pin.File.Errorf("%s: two patterns give one place different values", pin.File.Value),
			"make each place match one pattern")
	}
	return files.WriteFile(pin.File.Value, data)
}
