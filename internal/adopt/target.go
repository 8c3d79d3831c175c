package adopt

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/pins/source"
	"pinbot/internal/upstream/version"
)

// The fourth stage turns a claim into a target: its assets, its patterns, its name and its release line.

// proposal is a target that awaits its trial.
type proposal struct {
	*claim
	target    config.Target
	joins     int // if the target is in pinbot.yml already, how many pins it has there
	signerErr error
}

// propose returns the target for the files that are safe to move, or nil, and the problems of the others.
func (c *claim) propose(
	existing []config.Target, files pins.Reader, isKept func(source.Spot) bool,
) (*proposal, []*problem) {
	var problems []*problem
	for len(c.downloads) > 0 {
		p, doubt := c.proposeAll(existing, files, isKept)
		if doubt == nil {
			return p, problems
		}
		doubt.what = cmp.Or(doubt.what, c.downloads[0].title())
		before := c.downloads
		c.drop(doubt.File)
		for _, l := range before {
			if !c.isOurs(l) {
				doubt.also = append(doubt.also, l.Spot)
			}
		}
		problems = append(problems, doubt)
	}
	return nil, problems
}

func (c *claim) proposeAll(
	existing []config.Target, files pins.Reader, isKept func(source.Spot) bool,
) (*proposal, *problem) {
	for _, f := range c.files() {
		if doubt := c.doubt(f, isKept); doubt != nil {
			return nil, doubt
		}
	}
	p := &proposal{claim: c, target: c.target}
	p.target.Assets = c.neededAssets()
	if len(p.target.Assets) == 0 {
		return nil, problemAt(c.downloads[0].Spot, "cannot tell which of its files are used",
			"write the target by hand")
	}
	if i := slices.IndexFunc(existing, func(old config.Target) bool { return p.canJoin(old, files) }); i >= 0 {
		p.target, p.joins = existing[i], len(existing[i].Pins)
	}
	for _, f := range c.files() {
		more, doubt := c.pinsFor(p.target, f)
		if doubt != nil {
			return nil, doubt
		}
		p.target.Pins = slices.Concat(p.target.Pins, more)
	}
	return p, nil
}

func (c *claim) hashedAssets() []string {
	var assets []string
	for _, f := range c.files() {
		for _, p := range c.places[f] {
			if p.isHash() {
				assets = append(assets, p.asset)
			}
		}
	}
	return assets
}

// neededAssets lists the assets with a pinned hash, or if there is none, those that the URLs name.
func (c *claim) neededAssets() []string {
	names := c.hashedAssets()
	if len(names) == 0 {
		for _, l := range c.downloads {
			names = append(names, c.likelyAssets(l)...)
		}
	}
	var assets []string
	for _, name := range distinct(names) {
		assets = append(assets, c.template(name))
	}
	return slices.Compact(slices.Sorted(slices.Values(assets)))
}

var (
	commonSystem    = regexp.MustCompile(`(?i)linux|darwin|macos`)
	commonProcessor = regexp.MustCompile(`(?i)amd64|x86.64|x64|arm64|aarch64`)
)

// likelyAssets lists the files that a URL can lead to. Where a gap admits many, it keeps the likely
// ones: to wait for a rare platform that upstream then drops would fail the job for nothing.
func (c *claim) likelyAssets(l *link) []string {
	hasName := func(l *link) bool { return l.fileName().Text != "" }
	if !hasName(l) && slices.ContainsFunc(c.downloads, hasName) {
		return nil
	}
	code := strings.ToLower(l.File.Code + l.Text)
	isUnmentioned := func(a string) bool { return unmentioned(a, code+c.version()) > 0 }
	isRare := func(a string) bool { return !commonSystem.MatchString(a) || !commonProcessor.MatchString(a) }
	for _, unlikely := range []func(string) bool{isUnmentioned, isRare} {
		if likely := slices.DeleteFunc(slices.Clone(c.leadsTo[l]), unlikely); len(likely) > 0 {
			return likely
		}
	}
	return c.leadsTo[l]
}

// canJoin reports whether old pins the same release, with all the assets that p needs.
func (p *proposal) canJoin(old config.Target, files pins.Reader) bool {
	isNew := func(asset string) bool { return !slices.Contains(old.Assets, asset) }
	sameUpstream := strings.EqualFold(old.Upstream.String(), p.target.Upstream.String())
	if !sameUpstream || slices.ContainsFunc(p.target.Assets, isNew) {
		return false
	}
	s, err := pins.Read(old, files)
	if err != nil || s.Version != p.release.Version || !slices.Contains(old.Tag.Tags(s.Version), p.release.Tag) {
		return false
	}
	// A target has a hash for all of its assets, or for none.
	return len(s.Claims) > 0 || len(p.hashedAssets()) == 0 || len(old.Assets) == len(p.target.Assets)
}

// name gives a new target its name, and keeps it on its release line if it is on one.
func (p *proposal) name(all []*proposal, taken []config.Target) {
	name := cmp.Or(p.downloads[0].toolName(), p.target.Upstream.Name(), "download")
	for _, form := range p.target.Tag { // a repository with many tools has their names in its tags
		if prefix, _, _ := strings.Cut(form, "{"); len(source.Subject(prefix)) > 2 {
			name = strings.TrimSuffix(prefix, "v")
		}
	}
	if line := p.line(all); line != "" {
		p.target.Versions, _ = semver.NewConstraint("~" + line)
		name = strings.TrimRight(name, "-_/") + "-" + line
	}
	p.target.Name = FreeName(name, taken)
}

// lineInPath returns the release line that the path of l's file names, or "".
func (l *link) lineInPath() string {
	name, v := l.File.Name, l.version
	major := version.Spelling("1").Of(v)
	minor := version.Spelling("1.2").Of(v)
	namesMajor := slices.Contains(strings.Split(path.Dir(name), "/"), major) || strings.Contains(name, "@"+major+".")
	switch {
	case minor != v.String() && len(source.Occurrences(name, minor)) > 0:
		return minor
	case major != v.String() && namesMajor:
		return major
	}
	return ""
}

var versionedFolder = regexp.MustCompile(`(?:^|/)v?\d+(?:\.[\dx]+)*/|@\d`)

// line returns the release line that p must stay on, such as "4.1" or "4", or "".
// The path of a file may name it. Or the repository keeps a newer line beside it on purpose.
func (p *proposal) line(all []*proposal) string {
	v := p.release.Version
	major := version.Spelling("1").Of(v)
	minor := version.Spelling("1.2").Of(v)
	if line := p.downloads[0].lineInPath(); line != "" {
		return line
	}
	isVersioned := slices.ContainsFunc(p.downloads, func(l *link) bool {
		return versionedFolder.MatchString(l.File.Name)
	})

	line := ""
	for _, other := range all {
		its := other.release.Version
		sharesFile := slices.ContainsFunc(other.downloads, func(l *link) bool {
			_, takesPart := p.places[l.File]
			return takesPart
		})
		isNewerOfSame := other.downloads[0].family() == p.downloads[0].family() && its.Compare(v) > 0
		switch {
		case !isNewerOfSame || !isVersioned && !sharesFile:
		case its.Number(0) != v.Number(0):
			line = cmp.Or(line, major)
		case its.Number(1) != v.Number(1) && minor != v.String():
			line = minor
		}
	}
	return line
}

var unfitForName = regexp.MustCompile(`[^a-z0-9_]+`)

var dotInNumber = regexp.MustCompile(`-(\d+)-(\d+)$`)

// FreeName makes a target's name that none of existing has.
func FreeName(base string, existing []config.Target) string {
	base = strings.Trim(unfitForName.ReplaceAllString(strings.ToLower(base), "-"), "-")
	base = dotInNumber.ReplaceAllString(base, "-$1.$2")
	name := base
	isTaken := func(t config.Target) bool { return strings.EqualFold(t.Name, name) }
	for n := 2; slices.ContainsFunc(existing, isTaken); n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	return name
}
