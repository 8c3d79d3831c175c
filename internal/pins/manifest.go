package pins

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tailscale/hujson"

	"pinbot/internal/base/plain"
	"pinbot/internal/config"
)

// Marketplace moves with a plugin that it lists, as Claude Code refuses an entry whose version differs.
const Marketplace = ".claude-plugin/marketplace.json"

var lastNumber = regexp.MustCompile(`^(v?\d[\w.-]*?[A-Za-z.-])(\d{1,18})([A-Za-z.-]*(?:\+[\w.-]+)?)$`)

// Own is the repository's own version before and after a bump. Both are empty without manifests.
type Own struct{ From, To string }

// manifest is a JSON file with the offsets of its values.
type manifest struct {
	file config.Text
	data []byte
	root hujson.Value
}

// Bump raises our own version, in all of a target's manifests together.
func Bump(t config.Target, files Files) (Own, error) {
	manifests, err := readManifests(t, files)
	if err != nil {
		return Own{}, err
	}
	var names []string
	for _, m := range manifests {
		if !m.isMarketplace() {
			names = append(names, text(m.root.Find("/name")))
		}
	}

	var own Own
	var firstFile string
	for _, m := range manifests {
		listed := slices.Contains(t.Bump, m.file)
		values := m.versions(names, own.From, listed)
		if len(values) == 0 && listed {
			return Own{}, m.file.Errorf("%s has no top-level \"version\"\nhint: add one, or take the file out of bump", m.file.Value)
		}
		var edits []udiff.Edit
		for _, v := range values {
			if own.From == "" {
				next, ok := raise(text(v))
				if !ok {
					return Own{}, fmt.Errorf("%s: the version %q is not like 1.2.3", m.file.Value, text(v))
				}
				own, firstFile = Own{text(v), next}, m.file.Value
			}
			if text(v) != own.From {
				return Own{}, fmt.Errorf("our own version is %s in %s and %s in %s\nhint: make them the same by hand", own.From, firstFile, text(v), m.file.Value)
			}
			mark := len(m.data) - len(plain.TrimBOM(m.data))
			edits = append(edits, udiff.Edit{Start: mark + v.StartOffset, End: mark + v.EndOffset, New: strconv.Quote(own.To)})
		}
		data, _ := udiff.ApplyBytes(m.data, edits) // distinct values cannot overlap
		if err := files.WriteFile(m.file.Value, data); err != nil {
			return Own{}, err
		}
	}
	return own, nil
}

// raise adds one to the last number, and keeps the rest as it is spelled: a beta stays a beta.
func raise(version string) (string, bool) {
	m := lastNumber.FindStringSubmatch(version)
	if m == nil {
		return "", false
	}
	n, _ := strconv.Atoi(m[2]) // it has at most 18 digits
	return fmt.Sprintf("%s%0*d%s", m[1], len(m[2]), n+1, m[3]), true
}

// CheckManifests returns the error that [Bump] would, so that it does not wait for the next release.
func CheckManifests(t config.Target, files Reader) error {
	_, err := Bump(t, discarding{files})
	return err
}

type discarding struct{ Reader }

func (discarding) WriteFile(string, []byte) error { return nil }
func (discarding) Replace(string, []byte) error   { return nil }

// readManifests returns the manifests with marketplaces last, as those are read by what the others say.
func readManifests(t config.Target, files Reader) ([]manifest, error) {
	list := slices.Clone(t.Bump)
	if slices.ContainsFunc(list, func(f config.Text) bool { return path.Base(f.Value) == "plugin.json" }) {
		list = append(list, config.Text{Value: Marketplace, Line: list[0].Line})
	}
	var manifests, markets []manifest
	for i, file := range list {
		data, err := files.ReadFile(file.Value)
		repeated := slices.ContainsFunc(list[:i], func(f config.Text) bool { return f.Value == file.Value })
		if repeated || i >= len(t.Bump) && errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, Unreadable(file, err)
		}
		root, err := hujson.Parse(plain.TrimBOM(data))
		if err != nil {
			return nil, fmt.Errorf("%s is not JSON in UTF-8: %w", file.Value, err)
		}
		if m := (manifest{file, data, root}); m.isMarketplace() {
			markets = append(markets, m)
		} else {
			manifests = append(manifests, m)
		}
	}
	return append(manifests, markets...), nil
}

func (m manifest) isMarketplace() bool { return path.Base(m.file.Value) == "marketplace.json" }

// versions returns the values in m that are our version, given our names and any version seen so far.
func (m manifest) versions(names []string, current string, listed bool) []*hujson.Value {
	top := m.root.Find("/version")
	if !m.isMarketplace() {
		// package-lock.json repeats it under the empty name.
		return slices.DeleteFunc([]*hujson.Value{top, m.root.Find("/packages//version")}, func(v *hujson.Value) bool { return text(v) == "" })
	}
	var ours []*hujson.Value
	for i := 0; ; i++ {
		entry := m.root.Find("/plugins/" + strconv.Itoa(i))
		if entry == nil {
			break
		}
		if v := entry.Find("/version"); text(v) != "" && slices.Contains(names, text(entry.Find("/name"))) {
			ours = append(ours, v)
		}
	}
	// A marketplace's own version is ours only where it has kept step.
	for _, v := range []*hujson.Value{top, m.root.Find("/metadata/version")} {
		if listed && text(v) != "" && text(v) == cmp.Or(current, text(v)) {
			ours, current = append(ours, v), text(v)
		}
	}
	return ours
}

// text returns a JSON string, or "" for anything else.
func text(v *hujson.Value) string {
	if v == nil || v.Value.Kind() != '"' {
		return ""
	}
	return v.Value.(hujson.Literal).String()
}
