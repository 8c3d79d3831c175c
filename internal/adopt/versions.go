package adopt

import (
	"slices"
	"strings"

	"pinbot/internal/base/lazy"
	"pinbot/internal/pins/source"
	"pinbot/internal/upstream"
)

var (
	// history tells of a version, or compares with one, and pins nothing.
	history = lazy.Regexp(`(?i)\b(?:since|until|before|after|requires?|least|minimum|fixe[ds]|older|newer|introduced|deprecated|removed)\b|(?:[<>]=? ?|[\^~])v?$`)
	// folderKey names the folder that an archive unpacks to.
	folderKey = lazy.Regexp(`(?i)^(?:strip_?prefix|extract_dir|source_?root)$`)
	// urlKey starts a URL that is a field of a record.
	urlKey      = lazy.Regexp(`(?i)(?:^|[^\w-])(?:ur[li]s?\d*(?:bit)?|(?:download|browser_download|asset).?url|src|source|location|href)\W+(?:https?://|\*)`)
	labelled    = lazy.Regexp(`LABEL|--version|\.version`)
	longer      = lazy.Regexp(`^(?:[.-]?(?i:alpha|beta|rc|pre|dev)|\+\w|-\d+(?:\s|$))`) // a prerelease, or a distribution's package
	asksVersion = lazy.Regexp(`([\w-]+) +(?:--?)?version\b`)
)

// addVersions sorts the other copies of the version in a file into the tool's and those of other things.
func (t *tool) addVersions(f *source.File) {
	theirs := t.foreignOrigins(f)
	for _, s := range f.Find(t.version) {
		if t.holds(s) || slices.Contains(theirs, s) || longer().MatchString(s.After()[len(t.version):]) || inHash(s) {
			continue
		}
		named := t.isNamedLast(s.Before()) && s.Block() != "orbs" // an orb has versions of its own
		expected := t.expects(s.Before() + s.After())
		if !history().MatchString(s.Before()) && (named || expected || t.inAssetName(s) || t.inRecord(s)) {
			t.addVersion(s)
		} else if strings.Contains(t.version, ".") {
			t.strays = append(t.strays, s)
		}
	}
}

// expects reports whether a line asks the tool for its version and tests the answer, as a formula's test does.
func (t *tool) expects(line string) bool {
	m := asksVersion().FindStringSubmatch(line)
	return m != nil && t.isNamedLast(m[1]) && (strings.Contains(line, "assert") || strings.Contains(line, "grep"))
}

func inHash(s source.Spot) bool {
	return slices.ContainsFunc(s.File.Hashes, func(h source.Hash) bool { return h.At <= s.At && s.At < h.At+len(h.Text) })
}

// isOurs reports whether a URL leads to the tool, perhaps by a mirror.
func (t *tool) isOurs(l source.Link) bool {
	if l.Repo != "" {
		return strings.EqualFold(l.Repo, t.upstream) && (l.Tag == t.tag || l.Archive)
	}
	return t.names.In(l.URL)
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
	return slices.ContainsFunc(t.release.Assets, func(a upstream.Asset) bool {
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
	case source.Subject(key.Name) != "" && !folderKey().MatchString(key.Name):
		return t.usedByURL(key.Name) && t.spells(key.Value)
	case !folderKey().MatchString(key.Name) && !t.spells(key.Value):
		return false
	}
	// What the block is about shows in its nearest download, or else in its hashes.
	downloads := slices.DeleteFunc(slices.Clone(t.linksOf(s.File)), func(l source.Link) bool {
		return l.Repo == "" && !strings.Contains(l.URL, t.version) || !s.Holds(l.Spot)
	})
	if i := slices.IndexFunc(downloads, func(l source.Link) bool { return l.At > s.At }); i > 0 && s.Indent() == 0 {
		downloads = downloads[i:] // in a script, a variable is for what follows
	}
	named, ours := t.blockName(s)
	l, ok := source.Nearest(s, downloads)
	if !ok {
		hashed := slices.ContainsFunc(t.places[s.File], func(p place) bool { return p.isHash() && s.Holds(p.Spot) })
		return ours || hashed && !named
	}
	if !t.isOurs(l) || !ours && !s.Beside(l.Spot) && (named || t.isOuter(s, l)) {
		return false
	}
	// A plain VERSION in a script is as likely to be the project's own, unless it is used with the tool.
	return ours || folderKey().MatchString(key.Name) || urlKey().MatchString(l.Block()+" "+l.Before()+l.URL) && !labelled().MatchString(key.Before()) ||
		slices.ContainsFunc(key.Uses(), func(use source.Spot) bool { return t.names.In(use.Before()) })
}

// blockName reports whether s's block has a name, as a package.json does, and whether that is the tool's.
func (t *tool) blockName(s source.Spot) (named, ours bool) {
	for _, v := range slices.Concat(s.File.Named("name"), s.File.Named("pname")) {
		if s.Beside(v.Spot) {
			named, ours = true, ours || slices.Contains(t.names, source.Subject(v.Value)) || v.Name == "pname" && t.names.In(v.Value)
		}
	}
	return named, ours || !named && slices.Contains(t.names, source.Subject(s.Section()))
}

// isOuter reports whether the version s is of something else that merely contains the tool's URL l:
// it has a URL of its own, or l's record has a version of its own.
func (t *tool) isOuter(s source.Spot, l source.Link) bool {
	key, _ := s.Key()
	return slices.ContainsFunc(t.linksOf(s.File), func(own source.Link) bool {
		return !t.isOurs(own) && !isPage(own) && urlKey().MatchString(" "+own.Before()+own.URL) && s.Beside(own.Spot)
	}) || slices.ContainsFunc(s.File.Named(key.Name), func(v source.Variable) bool { return v != key && v.Beside(l.Spot) })
}
