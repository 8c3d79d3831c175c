package adopt

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"pinbot/internal/base/lazy"
	"pinbot/internal/pins/source"
	"pinbot/internal/upstream"
)

const crowded = "left out: the file is over the limit of 1,000 hashes, URLs or values of a variable, or 5,000 copies of a version"

// doubt is a reason why moving the tool's values in a file would break it.
type doubt struct {
	source.Spot
	why string
}

func (d *doubt) Error() string { return d.why }

func doubtf(at source.Spot, format string, args ...any) *doubt {
	return &doubt{at, fmt.Sprintf(format, args...)}
}

// doubt returns nil if a bump would leave nothing behind in f, and move nothing else.
func (t *tool) doubt(f *source.File, tools []*tool) *doubt {
	if t.crowds(f) {
		return doubtf(source.Spot{File: f}, crowded)
	}
	if strings.Contains(t.version, ".") && len(source.Occurrences(f.Name, t.version)) > 0 {
		return doubtf(source.Spot{File: f}, "unsupported: the file is named after the version of %s, and pinbot renames nothing", t.upstream)
	}
	for _, l := range t.linksOf(f) {
		origins, _ := l.Origins(t.version)
		switch {
		case t.isOurs(l) && l.Repo != "" && l.Version != "" && l.Version != t.version:
			return doubtf(l.Spot, "left out: the file pins more than one version of %s", t.upstream)
		case !t.isOurs(l) && slices.ContainsFunc(origins, t.holds):
			return doubtf(l.Spot, "left out: this URL shares its version with %s, and would move with it", t.upstream)
		}
	}
	for _, l := range t.urls {
		if l.File != f {
			continue
		}
		assets := t.matching(l.Asset, f)
		if len(assets) == 0 && !Vouches(l.Asset) && len(t.matching(l.Family, f)) == 0 {
			return doubtf(l.Spot, "left out: %s %s has no asset %s", t.upstream, t.version, l.Asset)
		}
		if len(assets) > 0 && t.respelt(assets[0]) {
			return doubtf(l.Spot, "unsupported: %s spells the version another way than its tag does", assets[0])
		}
	}
	for _, h := range f.Hashes {
		if !held(tools, h.Spot) && t.owns(h) {
			return doubtf(h.Spot, "unsupported: %s", t.explain(h))
		}
	}
	return t.hashElsewhere(f, tools)
}

// hashElsewhere finds a hash that cannot be moved, in a file that f reads for its download.
func (t *tool) hashElsewhere(f *source.File, tools []*tool) *doubt {
	i := slices.IndexFunc(t.urls, func(l link) bool { return l.File == f })
	if i < 0 {
		return nil
	}
	unpacks := t.urls[i].Block() == "fetchzip"
	for _, data := range t.dataFiles(f) {
		for _, h := range data.Hashes {
			line := h.Before() + h.After()
			about := unpacks || t.names.In(path.Base(data.Name)) || slices.ContainsFunc(t.release.Assets, func(a upstream.Asset) bool { return strings.Contains(line, a.Name) })
			if about && !held(tools, h.Spot) {
				return doubtf(t.urls[i].Spot, "unsupported: in %s, %s", h.Spot, t.explain(h))
			}
		}
	}
	return nil
}

func (t *tool) crowds(f *source.File) bool {
	return f.Crowded || strings.Contains(t.version, ".") && strings.Count(f.Code, t.version) > 5*source.MaxAlike
}

// respelt reports whether an asset's name has 1.2.3 only as 1_2_3, 1-2-3 or 123.
func (t *tool) respelt(asset string) bool {
	return t.template(asset) == asset && slices.ContainsFunc([]string{"_", "-", ""}, func(joint string) bool {
		other := strings.ReplaceAll(t.version, ".", joint)
		return len(other) > 2 && len(source.Occurrences(asset, other)) > 0
	})
}

// owns reports whether a hash that is no asset's may be there for the tool's download.
func (t *tool) owns(h source.Hash) bool {
	at, links := h.Spot, slices.DeleteFunc(slices.Clone(t.linksOf(h.File)), isPage)
	if key, ok := h.Key(); ok {
		if t.names.In(key.Name) {
			return true
		}
		if whose := (source.Names{source.HashSubject(key.Name)}); whose[0] != "" && t.elsewhere(whose, h.File) {
			return false
		}
		if uses := key.Uses(); len(uses) > 0 {
			at = uses[0]
		}
	}
	if line := h.Before() + " " + h.After()[min(len(h.Text), len(h.After())):]; len(links) == 0 && source.HashSubject(line) != "" { // a list of checksums
		return t.names.In(line)
	}
	// A block with no download in it is about something else, if it has a version or a name of its own.
	l, ok := source.Nearest(at, links)
	if !ok || at.Shared(l.Spot) < at.Indent() {
		if p, ok := source.Nearest(at, t.places[h.File]); !ok || t.ownRecord(at, p) {
			return false
		}
	}
	if at == h.Spot && ok && h.Indent() == 0 { // in a script, it is for what follows if a version is set in between
		if v, found := source.Nearest(at, slices.DeleteFunc(slices.Clone(h.File.Variables), func(v source.Variable) bool { return !isVersion(v) })); found && v.At > l.At {
			return t.holds(source.Spot{File: v.File, At: v.At + len(v.Value) - 1})
		}
	}
	return !ok || t.isOurs(l) && (l.Repo != "" || strings.Contains(l.URL, t.version))
}

// ownRecord reports whether at is in a block with another version, and without the tool's place p.
func (t *tool) ownRecord(at source.Spot, p place) bool {
	return slices.ContainsFunc(at.File.Variables, func(v source.Variable) bool {
		return source.HoldsVersion(v.Name) && strings.ContainsAny(v.Value, "0123456789") && v.Covers(at) && !v.Covers(p.Spot) && !t.holds(source.Spot{File: v.File, At: v.At + len(v.Value) - 1})
	})
}

var (
	pageKey = lazy.Regexp(`(?i)home|licen[cs]e|changelog|website|documentation|bugs|schema|label|description`)
	fileURL = lazy.Regexp(`://[^/]+/.*(?:[\d*]|\.\w+$)`)
)

// isPage reports whether a URL is for people to read, so that no hash can be its.
func isPage(l source.Link) bool {
	return l.Repo == "" && (pageKey().MatchString(l.Before()) || !fileURL().MatchString(l.URL) || strings.HasSuffix(l.URL, ".html"))
}

// elsewhere reports whether a file has a URL or a version of something else by that name.
func (t *tool) elsewhere(name source.Names, f *source.File) bool {
	return slices.ContainsFunc(t.linksOf(f), func(l source.Link) bool {
		return !t.isOurs(l) && strings.Contains(strings.Join(source.SplitName(l.URL), ""), name[0])
	}) || slices.ContainsFunc(f.Variables, func(v source.Variable) bool {
		return source.HoldsVersion(v.Name) && name.End(v.Name) && !t.usedByURL(v.Name)
	})
}

func (t *tool) explain(h source.Hash) string {
	if h.SHA256 == "" {
		return "this hash is not a SHA-256 in hex, SRI or Nix's base 32"
	}
	return fmt.Sprintf("this hash is of no asset of %s %s. It may be of unpacked files (fetchzip) or a source archive, or out of date", t.upstream, t.version)
}
