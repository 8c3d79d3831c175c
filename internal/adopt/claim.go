package adopt

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pinbot/internal/pins"
	"pinbot/internal/pins/source"
	"pinbot/internal/upstream/version"
)

// The third stage ends with the places in the files that belong to the release.

// place is a value that a bump must move.
type place struct {
	source.Spot
	end      int
	kind     pins.Kind
	spelling version.Spelling
	asset    string // whose hash, size or stamp it is, as the release names it
}

func (p place) isHash() bool {
	return p.kind == pins.SHA256 || p.kind == pins.SHA512 || p.kind == pins.SRI
}

func versionPlace(at source.Spot, c spelled) place {
	p := place{Spot: at, end: at.At + c.end - c.start, kind: pins.Version, spelling: c.spelling}
	if strings.Contains(string(c.spelling), "%") { // a plain {version} keeps its escapes
		p.spelling = ""
	}
	return p
}

func spotsOf(places []place) []source.Spot {
	var spots []source.Spot
	for _, p := range places {
		spots = append(spots, p.Spot)
	}
	return spots
}

// claim is a release and its places.
type claim struct {
	*match
	repository *repository
	names      source.Names             // what the files may call it
	places     map[*source.File][]place // in order; a file that takes part may have none
}

func newClaim(m *match, r *repository) *claim {
	c := &claim{match: m, repository: r, names: m.toolNames(), places: map[*source.File][]place{}}
	for _, l := range m.downloads {
		c.include(l.File)
		for _, origin := range l.origins {
			c.add(origin)
		}
	}
	for hash := range m.byHash {
		for _, name := range distinct(r.sums[hash]) {
			c.addHashes(r.file(name), hash)
		}
	}
	for _, f := range r.files {
		for _, l := range m.downloads {
			c.includeIfSets(f, l.Variables)
		}
		if bytes.Contains(f.Data, []byte("renovate:")) {
			c.addAnnotated(f)
		}
	}
	for _, f := range r.versionLists() {
		if slices.ContainsFunc(f.Find(c.version()), c.isListedUnderName) {
			c.include(f)
		}
	}
	for f := range c.places {
		if !c.isCrowded(f) {
			c.addAssetNames(f)
			c.addSizes(f)
			c.addCopies(f)
		}
		slices.SortFunc(c.places[f], func(a, b place) int { return a.At - b.At })
	}
	return c
}

func (m *match) toolNames() source.Names {
	var names source.Names
	names.Add(m.target.Upstream.Name())
	names.Add(strings.ReplaceAll(m.target.Upstream.Repo, "/", "-"))
	for _, form := range m.target.Tag {
		prefix, _, _ := strings.Cut(form, "{")
		names.Add(prefix)
	}
	for _, l := range m.downloads {
		for _, asset := range m.leadsTo[l] {
			start, _, _ := strings.Cut(version.FileName(Template(asset, l.version)), "{")
			if !IsSidecar(asset) && (l.listed || !l.hasTag()) {
				names.Add(start)
				names.Add(source.ToolIn(start))
			}
		}
	}
	return names
}

func (c *claim) version() string { return c.release.Version.String() }

// files returns the files that take part, by name.
func (c *claim) files() []*source.File {
	return slices.SortedFunc(maps.Keys(c.places), func(a, b *source.File) int {
		return strings.Compare(a.Name, b.Name)
	})
}

// isCrowded reports whether a file has too many hashes, URLs or copies of the version to be read.
func (c *claim) isCrowded(f *source.File) bool {
	isDotted := strings.Contains(c.version(), ".")
	return f.Crowded || isDotted && strings.Count(f.Code, c.version()) > 5*source.MaxAlike
}

// include makes a file take part, though it may hold no value.
func (c *claim) include(f *source.File) {
	if _, ok := c.places[f]; !ok {
		c.places[f] = nil
	}
}

// includeIfSets includes a file that gives our version to one of a URL's variables, as a workflow does for a script.
func (c *claim) includeIfSets(f *source.File, variables []string) {
	for _, name := range variables {
		isOurs := func(v source.Variable) bool { return v.Name == name && c.spells(v.Value) && c.isNamedLast(name) }
		if slices.ContainsFunc(f.Named(name), isOurs) {
			c.include(f)
		}
	}
}

// spells reports whether a value is the version or the tag, with or without a v.
func (c *claim) spells(value string) bool {
	value = strings.TrimPrefix(value, "v")
	return value == c.version() || value == strings.TrimPrefix(c.release.Tag, "v")
}

func (c *claim) add(p place) {
	if !c.holds(p.Spot) {
		c.places[p.File] = append(c.places[p.File], p)
	}
}

func (c *claim) holds(s source.Spot) bool {
	return slices.ContainsFunc(c.places[s.File], func(p place) bool { return p.At <= s.At && s.At < p.end })
}

func (c *claim) addHashes(f *source.File, hash string) {
	for _, h := range f.Hashes {
		if h.Hex != hash {
			continue
		}
		if f.Crowded && len(c.places[f]) > 0 { // one is enough to leave it out
			return
		}
		// Another release may have a file with the same bytes.
		near, ok := source.Nearest(h.Spot, c.repository.linksIn(f))
		if ok && !c.isOurs(near) && c.isSameProduct(near) {
			continue
		}
		p := place{Spot: h.Spot, end: h.At + len(h.Text), kind: pins.SHA256, asset: c.assetOf(h, near)}
		if strings.HasPrefix(h.Text, "sha") && strings.Contains(h.Text, "-") {
			p.kind = pins.SRI
		} else if len(hash) == 128 {
			p.kind = pins.SHA512
		}
		c.add(p)
	}
}

// isSameProduct reports whether l is a download of the same thing, in any version.
func (c *claim) isSameProduct(l *link) bool {
	return !l.version.IsZero() && l.family() == c.downloads[0].family()
}

// assetOf names a hash's asset. Of several with the same bytes, it is the one that the text nearby names.
func (c *claim) assetOf(h source.Hash, near *link) string {
	same := c.byHash[h.Hex]
	if len(same) == 1 {
		return same[0]
	}
	nearby := h.Before() + h.After()
	if near != nil && !strings.Contains(near.shapes()[0], source.Gap) {
		nearby += near.Text
	}
	nearby = strings.ToLower(nearby)
	code := strings.ToLower(h.File.Code)
	return slices.MinFunc(same, func(a, b string) int {
		return cmp.Or(
			unmentioned(a, nearby)-unmentioned(b, nearby),
			unmentioned(a, code)-unmentioned(b, code),
			len(a)-len(b),
		)
	})
}

// addAssetNames takes the version and the stamp wherever f names one of the release's files.
func (c *claim) addAssetNames(f *source.File) {
	for _, a := range c.release.Assets {
		name := version.FileName(a.Name)
		copies := copiesIn(name, c.release.Version)
		// A name that is little more than the version could be any repository's archive.
		if len(copies) > 0 && copies[0].start <= 1 && len(name) <= len(c.version())+9 {
			continue
		}
		for _, s := range f.Find(name) {
			for _, copy := range copies {
				c.add(versionPlace(source.Spot{File: f, At: s.At + copy.start}, copy))
			}
			c.addStamp(a.Name, func(index int) source.Spot { return source.Spot{File: f, At: s.At + index} })
		}
	}
	for _, l := range c.downloads {
		if l.File == f && len(c.leadsTo[l]) > 0 {
			c.addStampIn(l.fileName(), c.leadsTo[l][0])
		}
	}
}

// stampOf returns what the wildcard stands for in an asset's name, and where it starts. It may be empty.
func (c *claim) stampOf(asset string) (stamp string, start int) {
	wild := version.Expand(c.template(asset), c.version(), c.release.Tag)
	stamp, _ = version.Stamp(wild, asset)
	return stamp, strings.Index(wild, version.Wildcard)
}

func (c *claim) addStamp(asset string, spotOf func(index int) source.Spot) {
	if stamp, start := c.stampOf(asset); stamp != "" {
		c.add(place{Spot: spotOf(start), end: spotOf(start).At + len(stamp), kind: pins.Stamp, asset: asset})
	}
}

// addStampIn follows the stamp in a URL's file name to where it is written.
func (c *claim) addStampIn(name source.Word, asset string) {
	stamp, _ := c.stampOf(asset)
	at := strings.LastIndex(name.Text, stamp)
	if stamp != "" && at >= 0 {
		c.addStamp(asset, func(int) source.Spot { return name.Origin(at) })
	}
}

var (
	saysSize = regexp.MustCompile(`(?i)(?:size|bytes|length)\w*\W*$`)
	listItem = regexp.MustCompile(`(?:[,(\[|:]|\w{52}["']? )[\s"']*$`)
)

// addSizes takes a number for a size if it is called one, is listed beside the hash, or is too long for chance.
func (c *claim) addSizes(f *source.File) {
	hashes := slices.DeleteFunc(slices.Clone(c.places[f]), func(p place) bool { return !p.isHash() })
	slices.SortFunc(hashes, func(a, b place) int { return a.At - b.At })
	bySize := map[string][]place{}
	for _, h := range hashes {
		a, _ := c.release.Asset(h.asset)
		size := strconv.FormatInt(a.Size, 10)
		bySize[size] = append(bySize[size], h)
	}
	for size, owners := range bySize {
		for _, s := range f.Find(size) {
			h, end := sizeOwner(s, owners), s.At+len(size)
			listed := s.Line() == h.Line() && listItem.MatchString(s.Before())
			standsAlone := !inWord(f.Code, s.At) && !inWord(f.Code, end)
			if standsAlone && (saysSize.MatchString(s.Before()) || listed || len(size) > 5) {
				c.add(place{Spot: s, end: end, kind: pins.Size, asset: h.asset})
			}
		}
	}
}

// sizeOwner chooses among assets of equal size by the likeness of the variables' names, then by nearness.
func sizeOwner(size source.Spot, hashes []place) place {
	before := strings.ToLower(size.Before())
	lines := func(p place) int { return max(p.Line()-size.Line(), size.Line()-p.Line()) }
	return slices.MinFunc(hashes, func(a, b place) int {
		return cmp.Or(
			min(lines(a), 1)-min(lines(b), 1),
			size.Shared(b.Spot)-size.Shared(a.Spot),
			unmentioned(a.Before(), before)-unmentioned(b.Before(), before),
			lines(a)-lines(b),
		)
	})
}

func inWord(s string, at int) bool {
	return 0 < at && at < len(s) && len(source.SplitName(s[at-1:at])) > 0 && len(source.SplitName(s[at:at+1])) > 0
}

var qualified = regexp.MustCompile(`([\w-]+/[\w-]+)[@:]v?$`)

// isNamedLast reports whether the tool is the last thing that text names. In owner/name@version, the owner counts.
func (c *claim) isNamedLast(text string) bool {
	if q := qualified.FindStringSubmatch(text); q != nil {
		return slices.Contains(c.names, source.Subject(q[1]))
	}
	return c.names.End(text)
}
