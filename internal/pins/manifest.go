package pins

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tailscale/hujson"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plain"
	"pinbot/internal/config"
)

// Marketplace moves with a plugin that it lists, as Claude Code refuses an entry whose version differs.
const Marketplace = ".claude-plugin/marketplace.json"

var lastNumber = regexp.MustCompile(`^(v?\d[\w.-]*?[A-Za-z.-])(\d{1,18})([A-Za-z.-]*(?:\+[\w.-]+)?)$`)

// Manifests are JSON files that hold one version of the repository's own, and so go up together.
type Manifests []config.Text

// ManifestBump is a change of that version.
type ManifestBump struct {
	Manifests Manifests
	From, To  string
}

// manifest is a JSON file with the offsets of its values.
type manifest struct {
	file   config.Text
	data   []byte
	root   hujson.Value
	values []*hujson.Value // those that hold our own version
}

// ManifestsOf returns the manifests that some targets bump. Lists that share a file become one.
func ManifestsOf(targets ...config.Target) []Manifests {
	var all []Manifests
	for _, t := range targets {
		joined := Manifests(slices.Clone(t.Bump))
		all = slices.DeleteFunc(all, func(other Manifests) bool {
			if !other.Overlap(joined) {
				return false
			}
			joined = append(other, joined...)
			return true
		})
		if len(joined) > 0 {
			all = append(all, joined)
		}
	}
	return all
}

// Overlap reports whether m and other share a file.
func (m Manifests) Overlap(other Manifests) bool { return slices.ContainsFunc(other, m.has) }

func (m Manifests) has(file config.Text) bool {
	return slices.ContainsFunc(m, func(own config.Text) bool { return own.Value == file.Value })
}

// Version returns the version that the manifests agree on.
func (m Manifests) Version(files Reader) (string, error) {
	version, _, err := m.locate(files)
	return version, err
}

// Write sets the version in all the manifests.
func (m Manifests) Write(files Files, version string) error {
	_, found, err := m.locate(files)
	if err != nil {
		return err
	}
	for _, f := range found {
		mark := len(f.data) - len(plain.TrimBOM(f.data))
		var edits []udiff.Edit
		for _, v := range f.values {
			start, end := mark+v.StartOffset, mark+v.EndOffset
			edits = append(edits, udiff.Edit{Start: start, End: end, New: strconv.Quote(version)})
		}
		data, _ := udiff.ApplyBytes(f.data, edits) // distinct values cannot overlap
		if err := files.WriteFile(f.file.Value, data); err != nil {
			return err
		}
	}
	return nil
}

// locate returns our own version, and the manifests with the values that hold it.
func (m Manifests) locate(files Reader) (version string, found []manifest, err error) {
	found, err = m.read(files)
	if err != nil {
		return "", nil, err
	}
	var names []string
	for _, f := range found {
		if !f.isMarketplace() {
			names = append(names, text(f.root.Find("/name")))
		}
	}
	var firstFile string
	for i, f := range found {
		listed := m.has(f.file)
		found[i].values = f.versions(names, version, listed)
		if len(found[i].values) == 0 && listed {
			return "", nil, hint.Add(f.file.Errorf("%s has no top-level \"version\"", f.file.Value),
				"add one, or take the file out of bump")
		}
		for _, v := range found[i].values {
			if version == "" {
				version, firstFile = text(v), f.file.Value
			}
			if text(v) != version {
				err := fmt.Errorf("our own version is %s in %s and %s in %s", version, firstFile, text(v), f.file.Value)
				return "", nil, hint.Add(err, "make them the same by hand")
			}
		}
	}
	if !lastNumber.MatchString(version) {
		return "", nil, fmt.Errorf("%s: the version %q is not like 1.2.3", firstFile, version)
	}
	return version, found, nil
}

// Raise adds one to the last number of a version from [Manifests.Version].
// It keeps the rest as it is spelled: a beta stays a beta.
func Raise(version string) string {
	m := lastNumber.FindStringSubmatch(version)
	n, _ := strconv.Atoi(m[2]) // it has at most 18 digits
	return fmt.Sprintf("%s%0*d%s", m[1], len(m[2]), n+1, m[3])
}

// read returns the manifests with marketplaces last, as those are read by what the others say.
func (m Manifests) read(files Reader) ([]manifest, error) {
	list := slices.Clone(m)
	if slices.ContainsFunc(list, func(f config.Text) bool { return path.Base(f.Value) == "plugin.json" }) {
		list = append(list, config.Text{Value: Marketplace, Line: list[0].Line})
	}
	var manifests, markets []manifest
	for i, file := range list {
		data, err := files.ReadFile(file.Value)
		repeated := slices.ContainsFunc(list[:i], func(f config.Text) bool { return f.Value == file.Value })
		isOptional := i >= len(m) // the marketplace, which pinbot.yml need not name
		if repeated || isOptional && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, Unreadable(file, err)
		}
		root, err := hujson.Parse(plain.TrimBOM(data))
		if err != nil {
			return nil, fmt.Errorf("%s is not JSON in UTF-8: %w", file.Value, err)
		}
		found := manifest{file: file, data: data, root: root}
		if found.isMarketplace() {
			markets = append(markets, found)
		} else {
			manifests = append(manifests, found)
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
		return slices.DeleteFunc([]*hujson.Value{top, m.root.Find("/packages//version")},
			func(v *hujson.Value) bool { return text(v) == "" })
	}
	var ours []*hujson.Value
	for i := 0; ; i++ {
		entry := m.root.Find("/plugins/" + strconv.Itoa(i))
		if entry == nil {
			break
		}
		v := entry.Find("/version")
		if text(v) != "" && slices.Contains(names, text(entry.Find("/name"))) {
			ours = append(ours, v)
		}
	}
	// A marketplace's own version is ours only where it has kept step.
	for _, v := range []*hujson.Value{top, m.root.Find("/metadata/version")} {
		keepsStep := current == "" || text(v) == current
		if listed && text(v) != "" && keepsStep {
			ours = append(ours, v)
			current = text(v)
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
