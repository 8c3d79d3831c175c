package adopt

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pinbot/internal/adopt/source"
	"pinbot/internal/github"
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
		t.places[l.File] = t.places[l.File] // it takes part even if it holds no value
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
			if t.spells(v.Value) && t.usedByURL(v.Name) && t.names.end(v.Name) {
				t.places[f] = t.places[f]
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
	t.names.add(path.Base(t.upstream))
	t.names.add(strings.ReplaceAll(t.upstream, "/", "-"))
	t.names.add(strings.Replace(t.tag, versionPlace, "", 1))
	for _, l := range t.urls {
		for _, asset := range t.matching(l.Asset, l.File) {
			if !Vouches(asset) {
				start, _, _ := strings.Cut(t.template(asset), versionPlace)
				t.names.add(start)
				first := words(start)
				if i := slices.IndexFunc(first, plainWord.MatchString); i > 0 {
					t.names.add(strings.Join(first[:i], "-"))
				}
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
	saysSize = regexp.MustCompile(`(?i)(?:size|bytes|length)\w*\W*$`)
	listItem = regexp.MustCompile(`(?:[,(\[|:]|\w{52}["']? )[\s"']*$`)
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
			listed := s.Line() == h.Line() && listItem.MatchString(s.Before())
			if end := s.At + len(size); !inWord(f.Code, s.At) && !inWord(f.Code, end) && (saysSize.MatchString(s.Before()) || listed || len(size) > 5) {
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
	return 0 < at && at < len(s) && len(words(s[at-1:at])) > 0 && len(words(s[at:at+1])) > 0
}

var (
	// history tells of a version, or compares with one, and pins nothing.
	history = regexp.MustCompile(`(?i)\b(?:since|until|before|after|requires?|least|minimum|fixe[ds]|older|newer|introduced|deprecated|removed)\b|[<>]=? ?v?$`)
	// folderKey names the folder that an archive unpacks to.
	folderKey = regexp.MustCompile(`(?i)^(?:strip_?prefix|extract_dir|source_?root)$`)
	// urlKey starts a URL that is a field of a record.
	urlKey   = regexp.MustCompile(`(?i)(?:^|[^\w-])(?:ur[li]s?\d*(?:bit)?|(?:download|browser_download|asset).?url|src|source|location|href)\W+(?:https?://|\*)`)
	labelled = regexp.MustCompile(`LABEL|--version|\.version`)
	longer   = regexp.MustCompile(`^(?:[.-]?(?i:alpha|beta|rc|pre|dev)|\+\w)`)
)

// addVersions sorts the other copies of the version in a file into the tool's and those of other things.
func (t *tool) addVersions(f *source.File) {
	theirs := t.foreignOrigins(f)
	for _, s := range f.Find(t.version) {
		if t.holds(s) || slices.Contains(theirs, s) || longer.MatchString(s.After()[len(t.version):]) || inHash(s) {
			continue
		}
		if !history.MatchString(s.Before()) && (t.names.end(s.Before()) || t.inAssetName(s) || t.inRecord(s)) {
			t.addVersion(s)
		} else if strings.Contains(t.version, ".") {
			t.strays = append(t.strays, s)
		}
	}
}

func inHash(s source.Spot) bool {
	return slices.ContainsFunc(s.File.Hashes, func(h source.Hash) bool { return h.At <= s.At && s.At < h.At+len(h.Text) })
}

// isOurs reports whether a URL leads to the tool, perhaps by a mirror.
func (t *tool) isOurs(l source.Link) bool {
	if l.Repo != "" {
		return strings.EqualFold(l.Repo, t.upstream) && (l.Tag == t.tag || l.Archive)
	}
	return t.names.in(l.URL)
}

// foreignOrigins returns the copies of the version that go into the URLs of other things.
func (t *tool) foreignOrigins(f *source.File) (spots []source.Spot) {
	for _, l := range t.linksOf(f) {
		if origins, _ := l.Origins(t.version); !t.isOurs(l) {
			spots = append(spots, origins...)
		}
	}
	return spots
}

func (t *tool) inAssetName(s source.Spot) bool {
	return slices.ContainsFunc(t.release.Assets, func(a github.Asset) bool {
		i := strings.Index(a.Name, t.version)
		return i >= 0 && i <= s.At && strings.HasPrefix(s.File.Code[s.At-i:], a.Name) && (i > 0 || len(a.Name) > len(t.version)+8)
	})
}

// inRecord reports whether s is under a key such as "version", in a block that is about the tool.
func (t *tool) inRecord(s source.Spot) bool {
	key, ok := s.Key()
	switch {
	case !ok:
		return false
	case subject(key.Name) != "" && !folderKey.MatchString(key.Name):
		return t.usedByURL(key.Name) && t.spells(key.Value)
	case !folderKey.MatchString(key.Name) && !t.spells(key.Value):
		return false
	}
	// What the block is about shows in its nearest download, or else in its hashes.
	downloads := slices.DeleteFunc(slices.Clone(t.linksOf(s.File)), func(l source.Link) bool {
		return l.Repo == "" && !strings.Contains(l.URL, t.version) || !s.Covers(l.Spot)
	})
	if i := slices.IndexFunc(downloads, func(l source.Link) bool { return l.At > s.At }); i > 0 && s.Indent() == 0 {
		downloads = downloads[i:] // in a script, a variable is for what follows
	}
	named, ours := t.blockName(s)
	l, ok := source.Nearest(s, downloads)
	if !ok {
		hashed := slices.ContainsFunc(t.places[s.File], func(p place) bool { return p.isHash() && s.Covers(p.Spot) })
		return ours || hashed && !named
	}
	if !t.isOurs(l) || named && !ours && l.Indent() != s.Indent() {
		return false
	}
	// A plain VERSION in a script is as likely to be the project's own, unless it is used with the tool.
	return ours || folderKey.MatchString(key.Name) || urlKey.MatchString(l.Block()+" "+l.Before()+l.URL) && !labelled.MatchString(key.Before()) ||
		slices.ContainsFunc(key.Uses(), func(use source.Spot) bool { return t.names.in(use.Before()) })
}

// blockName reports whether s's block has a name, as a package.json does, and whether that is the tool's.
func (t *tool) blockName(s source.Spot) (named, ours bool) {
	for _, v := range slices.Concat(s.File.Named("name"), s.File.Named("pname")) {
		if v.Indent() == s.Indent() && s.Covers(v.Spot) {
			named, ours = true, ours || slices.Contains(t.names, subject(v.Value)) || v.Name == "pname" && t.names.in(v.Value)
		}
	}
	return named, ours
}
