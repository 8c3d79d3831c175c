package adopt

import (
	"regexp"
	"slices"
	"strings"

	"pinbot/internal/pins"
	"pinbot/internal/pins/source"
)

// A file can hold the version in more places than its URLs use. This file says which of those are the release's.
// Any that it leaves make the pull request ask for a look.

var (
	// history matches the text before a version that is only mentioned or compared with, as in "since 1.2".
	history = regexp.MustCompile(`(?i)\b(?:since|until|before|after|requires?|least|minimum|fixe[ds]|older|newer|` +
		`introduced|deprecated|removed)\b|(?:[<>]=? ?|[\^~])v?$`)
	// longer matches the text after a version that makes it a prerelease, or that of a distribution's package.
	longer = regexp.MustCompile(`^(?:[.-]?(?i:alpha|beta|rc|pre|dev)|\+\w|-\d+(?:\s|$))`)
	// folderKey names the folder that an archive unpacks to.
	folderKey = regexp.MustCompile(`(?i)^(?:strip_?prefix|extract_dir|source_?root)$`)
	// urlKey starts a URL that is a field of a record.
	urlKey = regexp.MustCompile(
		`(?i)(?:^|[^\w-])(?:ur[li]s?\d*(?:bit)?|(?:download|browser_download|asset).?url|src|source|location|href)\W+$`)
	labelled    = regexp.MustCompile(`LABEL|--version|\.version`)
	asksVersion = regexp.MustCompile(`([\w-]+) +(?:--?)?version\b`)
)

func (c *claim) addCopies(f *source.File) {
	var theirs []source.Spot
	for _, l := range c.repository.linksIn(f) {
		if l.version == c.release.Version && !c.isOurs(l) {
			theirs = append(theirs, spotsOf(l.origins)...)
		}
	}
	for _, s := range f.Find(c.version()) {
		isOtherVersion := longer.MatchString(s.After()[min(len(c.version()), len(s.After())):])
		if c.holds(s) || slices.Contains(theirs, s) || isOtherVersion || inHash(s) || history.MatchString(s.Before()) {
			continue
		}
		named := c.isNamedLast(s.Before()) && s.Block() != "orbs" // an orb has versions of its own
		if named || c.expects(s.Before()+s.After()) || c.isListedUnderName(s) || c.inRecord(s) {
			c.add(place{Spot: s, end: s.At + len(c.version()), kind: pins.Version})
		}
	}
}

func (c *claim) isOurs(l *link) bool { return slices.Contains(c.downloads, l) }

// expects reports whether a line asks the tool for its version and tests the answer, as a formula's test does.
func (c *claim) expects(line string) bool {
	m := asksVersion.FindStringSubmatch(line)
	return m != nil && c.isNamedLast(m[1]) && (strings.Contains(line, "assert") || strings.Contains(line, "grep"))
}

func inHash(s source.Spot) bool {
	h, ok := source.Nearest(s, s.File.Hashes)
	return ok && h.At <= s.At && s.At < h.At+len(h.Text)
}

// addAnnotated takes the copies that have Renovate's comment with our upstream in it.
func (c *claim) addAnnotated(f *source.File) {
	for _, s := range f.Find(c.version()) {
		key, isValue := s.Key()
		told := guessByComment(s)
		isOurs := len(told) > 0 && slices.ContainsFunc(c.downloads[0].guesses, func(g guess) bool {
			return strings.EqualFold(g.upstream.String(), told[0].upstream.String())
		})
		// Where a URL uses it, that says whose it is.
		isUsed := func(l *link) bool { return slices.Contains(spotsOf(l.origins), s) }
		if isValue && isOurs && c.spells(key.Value) && !slices.ContainsFunc(c.repository.linksIn(f), isUsed) {
			c.add(place{Spot: s, end: s.At + len(c.version()), kind: pins.Version})
		}
	}
}

// isListedUnderName reports whether s is the "version" of an entry that is called after the tool or its release line.
func (c *claim) isListedUnderName(s source.Spot) bool {
	key, ok := s.Key()
	if !ok || !strings.EqualFold(key.Name, "version") || !c.spells(key.Value) || !isVersionList(s.File.Name) {
		return false
	}
	entry := s.Block()
	return slices.Contains(c.names, source.Subject(entry)) || entry != "" && entry == c.downloads[0].lineInPath()
}

// inRecord reports whether s is under a key such as "version", in a block that is about the tool.
func (c *claim) inRecord(s source.Spot) bool {
	key, ok := s.Key()
	isFolder := folderKey.MatchString(key.Name)
	switch {
	case !ok || !isFolder && !c.spells(key.Value):
		return false
	case !isFolder && source.Subject(key.Name) != "":
		return slices.ContainsFunc(c.downloads, func(l *link) bool { return slices.Contains(l.Variables, key.Name) })
	}

	hasName, hasOurName := c.blockName(s)
	l, ok := c.downloadOfBlock(s)
	switch {
	case !ok:
		hasOurHash := slices.ContainsFunc(c.places[s.File], func(p place) bool { return p.isHash() && s.Holds(p.Spot) })
		return hasOurName || hasOurHash && !hasName
	case !c.isOurs(l):
		return false
	case hasOurName:
		return true
	case !s.Beside(l.Spot) && (hasName || c.isOuter(key, l)):
		return false
	}
	// A plain VERSION in a script is as likely to be the project's own, unless it is used with the tool.
	isUsedWithTool := slices.ContainsFunc(key.Uses(), func(use source.Spot) bool { return c.names.In(use.Before()) })
	return isFolder || l.isField() && !labelled.MatchString(key.Before()) || isUsedWithTool
}

// downloadOfBlock returns the download that shows what the block around s is about.
func (c *claim) downloadOfBlock(s source.Spot) (*link, bool) {
	inBlock := slices.DeleteFunc(slices.Clone(c.repository.linksIn(s.File)), func(l *link) bool {
		return !l.listed && l.version != c.release.Version || !s.Holds(l.Spot)
	})
	if i := slices.IndexFunc(inBlock, func(l *link) bool { return l.At > s.At }); i > 0 && s.Indent() == 0 {
		inBlock = inBlock[i:] // in a script, a variable is for what follows
	}
	return source.Nearest(s, inBlock)
}

// isField reports whether the URL is the value of a key such as "url".
func (l *link) isField() bool {
	start := l.Origin(0)
	if start.File != l.File || start.Line() != l.Line() {
		start = l.Spot
	}
	return urlKey.MatchString(l.Block() + " " + start.Before())
}

// blockName reports whether s's block has a name, as a package.json does, and whether that is the tool's.
func (c *claim) blockName(s source.Spot) (hasName, isOurs bool) {
	for _, v := range slices.Concat(s.File.Named("name"), s.File.Named("pname")) {
		if s.Beside(v.Spot) {
			hasName = true
			isToolName := slices.Contains(c.names, source.Subject(v.Value))
			isNixPackage := v.Name == "pname" && c.names.In(v.Value)
			isOurs = isOurs || isToolName || isNixPackage
		}
	}
	return hasName, isOurs || !hasName && slices.Contains(c.names, source.Subject(s.Section()))
}

// isOuter reports whether a version is of something else that merely contains the tool's URL l:
// it has a URL of its own, or l's record has a version of its own.
func (c *claim) isOuter(key source.Variable, l *link) bool {
	isItsURL := func(own *link) bool { return !c.isOurs(own) && own.isField() && key.Beside(own.Spot) }
	isOurVersion := func(v source.Variable) bool { return v != key && v.Beside(l.Spot) }
	return slices.ContainsFunc(c.repository.linksIn(key.File), isItsURL) ||
		slices.ContainsFunc(key.File.Named(key.Name), isOurVersion)
}
