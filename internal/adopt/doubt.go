package adopt

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"pinbot/internal/pins/source"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// A file is left out whole if a bump would leave something behind in it, or move something else.

func crowdedFile(f *source.File) *problem {
	return problemAt(source.Spot{File: f},
		"the file is over the limit of 1,000 hashes, URLs or values of a variable, or 5,000 copies of a version",
		"write its targets by hand")
}

// doubt returns what speaks against moving c's values in f, or nil. isKept says whether a hash belongs to any target.
func (c *claim) doubt(f *source.File, isKept func(source.Spot) bool) *problem {
	if c.isCrowded(f) {
		return crowdedFile(f)
	}
	holdsURL := slices.ContainsFunc(c.downloads, func(l *link) bool { return slices.Contains(l.files(), f) })
	if isNamedAfter(path.Dir(f.Name), c.release.Version) || holdsURL && isNamedAfter(f.Name, c.release.Version) {
		return problemAt(source.Spot{File: f}, "the file is named after this version",
			"add it to `exclude`, or rename it")
	}
	for _, l := range c.repository.linksIn(f) {
		if p := c.doubtLink(l); p != nil {
			return p
		}
	}
	for _, h := range f.Hashes {
		if !isKept(h.Spot) && c.mayOwn(h) {
			return c.unexplained(h)
		}
	}
	for _, h := range c.hashesReadBy(f) {
		if !isKept(h.Spot) {
			p := c.unexplained(h)
			p.Spot = source.Spot{File: f}
			p.reason = "in " + h.String() + ", " + p.reason
			return p
		}
	}
	return nil
}

func (c *claim) doubtLink(l *link) *problem {
	// Two release lines of a tool would each have a variable. A table of versions has them in its URLs.
	isInPlace := func(p place) bool { return p.File == l.File && p.Line() == l.Line() }
	leadsSomewhere := func(other *link) bool { return other.File == l.File && len(c.leadsTo[other]) > 0 }
	switch {
	case c.isSameProduct(l) && l.version != c.release.Version && slices.ContainsFunc(l.origins, isInPlace):
		p := problemAt(l.Spot, "the file has several versions of it", "write a target for each, with `versions`")
		p.what = l.toolName() // so that a table takes one line
		return p
	case !c.isOurs(l) && !l.dead && l.isFetched() && slices.ContainsFunc(spotsOf(l.origins), c.holds):
		return problemAt(l.Spot, "another download shares its version", "give each its own variable")
	case c.isOurs(l) && !slices.ContainsFunc(c.downloads, leadsSomewhere):
		if !l.listed {
			return problemAt(l.Spot, "found no file at "+l.Text,
				"check that it is an https:// URL, or write the target by hand")
		}
		return problemAt(l.Spot, fmt.Sprintf("the release has no file %s", l.shapes()[0]), "check the URL")
	}
	return nil
}

// mayOwn reports whether a hash that is no file's may be there for one of c's downloads.
func (c *claim) mayOwn(h source.Hash) bool {
	key, isValue := h.Key()
	label := key.Name
	if !isValue { // as in a list of checksums
		label = h.Before() + " " + h.After()[min(len(h.Text), len(h.After())):]
	}
	links := c.repository.linksIn(h.File)
	if (isValue || len(links) == 0) && c.names.In(label) {
		return true
	}

	at := h.Spot
	if isValue && len(key.Uses()) > 0 {
		at = key.Uses()[0]
	}
	l, found := source.Nearest(at, links)
	isInItsBlock := found && at.Shared(l.Spot) >= at.Indent()
	switch {
	case c.isNamedAfterOther(label, links):
		return false
	case isInItsBlock:
		return c.isOurs(l)
	case !found && source.HashSubject(label) != "" && !isValue:
		return false
	default: // a block with no download is about something else if it has a version or a name of its own
		p, ok := source.Nearest(at, c.places[h.File])
		return ok && !c.hasOwnIdentity(at, p) && (!found || c.isOurs(l))
	}
}

// isNamedAfterOther reports whether a hash's label names another download or version of its file.
func (c *claim) isNamedAfterOther(label string, links []*link) bool {
	whose := source.HashSubject(label)
	isIts := func(l *link) bool {
		return !c.isOurs(l) && strings.Contains(strings.Join(source.SplitName(l.Text), ""), whose)
	}
	return whose != "" && slices.ContainsFunc(links, isIts)
}

// hasOwnIdentity reports whether at is in a block with a version or a name, and without the tool's place p.
func (c *claim) hasOwnIdentity(at source.Spot, p place) bool {
	return slices.ContainsFunc(at.File.Variables, func(v source.Variable) bool {
		isVersion := source.HoldsVersion(v.Name) && strings.ContainsAny(v.Value, "0123456789")
		isName := slices.Contains([]string{"name", "image", "repository"}, v.Name) && !c.names.In(v.Value)
		isOurs := c.holds(source.Spot{File: v.File, At: v.At + len(v.Value) - 1})
		return (isVersion || isName) && v.Covers(at) && !v.Covers(p.Spot) && !isOurs
	})
}

// hashesReadBy returns the hashes about the release in the files that f reads for its download.
func (c *claim) hashesReadBy(f *source.File) []source.Hash {
	i := slices.IndexFunc(c.downloads, func(l *link) bool { return l.File == f })
	if i < 0 {
		return nil
	}
	unpacks := c.downloads[i].Block() == "fetchzip"
	var hashes []source.Hash
	for _, data := range c.repository.dataFiles(f) {
		for _, h := range data.Hashes {
			line := h.Before() + h.After()
			isNamed := func(a upstream.Asset) bool { return strings.Contains(line, version.FileName(a.Name)) }
			if unpacks || c.names.In(path.Base(data.Name)) || slices.ContainsFunc(c.release.Assets, isNamed) {
				hashes = append(hashes, h)
			}
		}
	}
	return hashes
}

func (c *claim) unexplained(h source.Hash) *problem {
	if h.Hex == "" {
		return problemAt(h.Spot, "the hash is neither a SHA-256 nor a SHA-512", "change to one of those")
	}
	return problemAt(h.Spot, "the hash is of none of its files; it may be out of date, or of unpacked files",
		"fix the hash, or use fetchurl in place of fetchzip")
}

// drop leaves out a file, and those that it shares a version with.
func (c *claim) drop(f *source.File) {
	// Nothing says which URL a list of hashes is for. With one, all the files move or none does.
	isList := func(f *source.File) bool {
		holdsURL := slices.ContainsFunc(c.downloads, func(l *link) bool { return slices.Contains(l.files(), f) })
		return !holdsURL && slices.ContainsFunc(c.places[f], place.isHash)
	}
	hasList := slices.ContainsFunc(c.files(), isList)
	delete(c.places, f)
	var others []*source.File
	c.downloads = slices.DeleteFunc(slices.Clone(c.downloads), func(l *link) bool {
		goes := hasList || slices.Contains(l.files(), f)
		if goes {
			others = append(others, l.files()...)
		}
		return goes
	})
	for _, other := range others {
		c.drop(other)
	}
}
