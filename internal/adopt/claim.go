package adopt

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"pinbot/internal/base/lazy"
	"pinbot/internal/pins/source"
)

// place is a value that a bump must move.
type place struct {
	source.Spot
	end         int
	placeholder string
	asset       string // whose hash or size it is, as the release names it
}

const (
	versionPlace = "{version}"
	sizePlace    = "{size}"
)

func (p place) isHash() bool { return p.asset != "" && p.placeholder != sizePlace }

// claim finds the tool's values in the files.
func (t *tool) claim() {
	if t.release == nil {
		return
	}
	t.places = map[*source.File][]place{}
	t.learnNames()
	for _, l := range t.urls {
		t.include(l.File)
		for _, origin := range l.origins {
			t.addVersion(origin)
		}
	}
	for sum := range t.assets {
		for _, name := range slices.Compact(slices.Clone(t.sums[sum])) {
			t.addHashes(t.file(name), sum)
		}
	}
	for _, f := range t.files {
		for _, v := range f.Variables {
			if t.spells(v.Value) && t.usedByURL(v.Name) && t.isNamedLast(v.Name) {
				t.include(f)
			}
		}
	}
	for f := range t.places {
		if t.covered(t.upstream, t.tag, f) {
			delete(t.places, f)
			continue
		}
		if !t.crowds(f) {
			t.addSizes(f)
			t.addVersions(f)
		}
		slices.SortFunc(t.places[f], func(a, b place) int { return a.At - b.At })
	}
}

func (t *tool) learnNames() {
	t.names.Add(path.Base(t.upstream))
	t.names.Add(strings.ReplaceAll(t.upstream, "/", "-"))
	t.names.Add(strings.Replace(t.tag, versionPlace, "", 1))
	for _, l := range t.urls {
		for _, asset := range t.matching(l.Asset, l.File) {
			if !Vouches(asset) {
				start, _, _ := strings.Cut(t.template(asset), versionPlace)
				t.names.Add(start)
				t.names.Add(source.ToolIn(start))
			}
		}
	}
}

// spells reports whether a value is the version or the tag, with or without a v.
func (t *tool) spells(value string) bool {
	value = strings.TrimPrefix(value, "v")
	return value == t.version || value == strings.TrimPrefix(t.release.Tag, "v")
}

func (t *tool) usedByURL(variable string) bool {
	return slices.ContainsFunc(t.urls, func(l link) bool { return slices.Contains(l.Variables, variable) })
}

// include makes a file take part, though it may hold no value.
func (t *tool) include(f *source.File) {
	if _, ok := t.places[f]; !ok {
		t.places[f] = nil
	}
}

func (t *tool) add(p place) {
	if !t.holds(p.Spot) {
		t.places[p.File] = append(t.places[p.File], p)
	}
}

func (t *tool) holds(s source.Spot) bool {
	return slices.ContainsFunc(t.places[s.File], func(p place) bool { return p.At <= s.At && s.At < p.end })
}

func (t *tool) addVersion(s source.Spot) { t.add(place{s, s.At + len(t.version), versionPlace, ""}) }

func (t *tool) addHashes(f *source.File, sum string) {
	for _, h := range f.Hashes {
		if h.SHA256 != sum || t.keptByAnother(h) {
			continue
		} else if f.Crowded && len(t.places[f]) > 0 { // one is enough to leave it out
			return
		}
		placeholder := "{sha256}"
		if strings.HasPrefix(h.Text, "sha256-") {
			placeholder = "{sri}"
		}
		t.add(place{h.Spot, h.At + len(h.Text), placeholder, t.assetOf(h)})
	}
}

// keptByAnother reports whether a hash stands by the URL of another release that has the same bytes.
func (t *tool) keptByAnother(h source.Hash) bool {
	l, ok := source.Nearest(h.Spot, t.linksOf(h.File))
	return ok && strings.EqualFold(l.Repo, t.upstream) && l.Version != "" && l.Version != t.version
}

// assetOf names a hash's asset. Of several with the same bytes, it is the one that the text nearby names.
func (t *tool) assetOf(h source.Hash) string {
	same := t.assets[h.SHA256]
	nearby := h.Before() + h.After()
	if l, ok := source.Nearest(h.Spot, t.linksOf(h.File)); ok && !strings.Contains(l.Asset, source.Gap) {
		nearby += l.Asset
	}
	nearby, code := strings.ToLower(nearby), strings.ToLower(h.File.Code)
	return slices.MinFunc(same, func(a, b string) int {
		return cmp.Or(unmentioned(a, nearby)-unmentioned(b, nearby), unmentioned(a, code)-unmentioned(b, code), len(a)-len(b))
	})
}

var (
	saysSize = lazy.Regexp(`(?i)(?:size|bytes|length)\w*\W*$`)
	listItem = lazy.Regexp(`(?:[,(\[|:]|\w{52}["']? )[\s"']*$`)
)

// addSizes takes a number for a size if it is called one, is listed beside the hash, or is too long for chance.
func (t *tool) addSizes(f *source.File) {
	hashes := slices.DeleteFunc(slices.Clone(t.places[f]), func(p place) bool { return !p.isHash() })
	slices.SortFunc(hashes, func(a, b place) int { return a.At - b.At })
	bySize := map[string][]place{}
	for _, h := range hashes {
		a, _ := t.release.Asset(h.asset)
		size := strconv.FormatInt(a.Size, 10)
		bySize[size] = append(bySize[size], h)
	}
	for size, owners := range bySize {
		for _, s := range f.Find(size) {
			h := sizeOwner(s, owners)
			listed := s.Line() == h.Line() && listItem().MatchString(s.Before())
			if end := s.At + len(size); !inWord(f.Code, s.At) && !inWord(f.Code, end) && (saysSize().MatchString(s.Before()) || listed || len(size) > 5) {
				t.add(place{s, end, sizePlace, h.asset})
			}
		}
	}
}

// sizeOwner chooses among assets of equal size by the likeness of the variables' names, then by nearness.
func sizeOwner(size source.Spot, hashes []place) place {
	before := strings.ToLower(size.Before())
	return slices.MinFunc(hashes, func(a, b place) int {
		lines := func(p place) int { return max(p.Line()-size.Line(), size.Line()-p.Line()) }
		return cmp.Or(min(lines(a), 1)-min(lines(b), 1), size.Shared(b.Spot)-size.Shared(a.Spot),
			unmentioned(a.Before(), before)-unmentioned(b.Before(), before), lines(a)-lines(b))
	})
}

func inWord(s string, at int) bool {
	return 0 < at && at < len(s) && len(source.SplitName(s[at-1:at])) > 0 && len(source.SplitName(s[at:at+1])) > 0
}

var (
	identifier = lazy.Regexp(`[A-Za-z][\w-]*`)
	qualified  = lazy.Regexp(`([\w-]+/[\w-]+)[@:]v?$`)
)

// isNamedLast reports whether the tool is the last thing that text names. In owner/name@version, the owner counts.
func (t *tool) isNamedLast(text string) bool {
	if q := qualified().FindStringSubmatch(text); q != nil {
		return slices.Contains(t.names, source.Subject(q[1]))
	}
	return t.names.End(text)
}
