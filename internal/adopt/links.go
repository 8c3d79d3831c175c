package adopt

import (
	"context"
	"path"
	"slices"
	"strings"

	"pinbot/internal/config"
	"pinbot/internal/pins/source"
)

// repository is the files that name a release or share a variable with one, and their URLs.
type repository struct {
	tree
	host     string
	existing []config.Target
	exclude  []string
	files    []*source.File
	links    map[*source.File][]source.Link
	notes    notes
}

func (r *repository) read(ctx context.Context, root string, tracked []string) {
	written := map[string]bool{config.File: true}
	for _, t := range r.existing {
		for _, p := range t.Pins {
			written[p.File.Value] = written[p.File.Value] || p.IsLock()
		}
		for _, g := range t.Generate {
			for _, output := range g.Outputs {
				written[output.Value] = true
			}
		}
	}
	r.root, r.parsed, r.sums = root, map[string]*source.File{}, map[string][]string{}
	r.names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(tracked))), func(name string) bool {
		return !source.Searchable(name, r.exclude) || source.IsSample(name) || written[name] || written[path.Dir(name)]
	})
	r.files, r.links = r.withReleases(ctx), map[*source.File][]source.Link{}
	for _, name := range r.wide {
		r.notes = append(r.notes, Note{name, "left out: it is in UTF-16; save it as UTF-8"})
	}

	// A version is often set in one file and used in another.
	var shared []string
	for _, f := range r.files {
		if f.Crowded && strings.Contains(f.Code, "/releases/download") {
			r.notes = append(r.notes, Note{f.Name, crowded})
		}
		for _, l := range f.Links(r.host, nil) {
			for _, name := range l.Variables {
				if l.Repo != "" && !l.Archive && (source.Subject(name) != "" && source.HoldsVersion(name) || l.Version == "" && len(f.Named(name)) == 0) {
					shared = append(shared, name)
				}
			}
		}
	}
	r.files = append(r.files, r.withVariables(ctx, shared)...)
	slices.SortFunc(r.files, func(a, b *source.File) int { return strings.Compare(a.Name, b.Name) })
	r.files = slices.Compact(r.files)
}

func (r *repository) linksOf(f *source.File) []source.Link {
	if _, done := r.links[f]; !done {
		r.links[f] = f.Links(r.host, source.Scope(r.files).Lookup)
	}
	return r.links[f]
}

// link is a release's URL, and the places where its version is written.
type link struct {
	source.Link
	origins []source.Spot
}

// files returns the files that the URL is put together from.
func (l link) files() []*source.File {
	files := []*source.File{l.File}
	for _, s := range l.origins {
		files = append(files, s.File)
	}
	return files
}

// tools sorts the URLs that no target covers by their release.
func (r *repository) tools() []*tool {
	var tools []*tool
	byRelease := map[[4]string]*tool{}
	for _, f := range r.files {
		for _, found := range r.linksOf(f) {
			l, ok := r.pinned(found)
			if !ok {
				continue
			}
			key := [4]string{l.Site, strings.ToLower(l.Repo), l.Tag, l.Version}
			if byRelease[key] == nil {
				byRelease[key] = &tool{repository: r, site: l.Site, upstream: l.Repo, tag: l.Tag, version: l.Version}
				tools = append(tools, byRelease[key])
			}
			byRelease[key].urls = append(byRelease[key].urls, l)
		}
	}
	return tools
}

// pinned finds where a URL's version is written, or notes why it is no new pin.
func (r *repository) pinned(found source.Link) (l link, ok bool) {
	if l.Link = found; l.Repo == "" || r.covered(l.Repo, l.Tag, l.File) {
		return l, false
	}
	if l.origins, ok = l.Origins(l.Version); l.Open {
		l.Version, l.origins = r.infer(found)
	}
	switch {
	case l.Archive:
		if l.Version != "" {
			r.notes.add(l.Spot, "unsupported: a source archive of %s is not an asset of a release", l.Repo)
		}
	case strings.Contains(l.Repo, source.Gap):
		r.notes.add(l.Spot, "left out: cannot tell which repository the URL names")
	case l.Version == "":
		r.notes.add(l.Spot, "left out: found no pinned version for %s", l.Repo)
	case !ok:
		r.notes.add(l.Spot, "unsupported: the version of %s is not written in one piece", l.Repo)
	default:
		return l, !slices.ContainsFunc(l.origins, func(s source.Spot) bool { return r.covered(l.Repo, l.Tag, s.File) && len(l.File.Hashes) == 0 })
	}
	return l, false
}

// covered reports whether pinbot.yml has a pin for an upstream in a file.
func (r *repository) covered(upstream, tag string, f *source.File) bool {
	return slices.ContainsFunc(r.existing, func(t config.Target) bool {
		return strings.EqualFold(t.Upstream.Repo, upstream) && (slices.Contains(t.Tag, tag) || len(t.Tag) == 0 || tag == "") &&
			slices.ContainsFunc(t.Pins, func(p config.Pin) bool { return p.File.Value == f.Name })
	})
}
