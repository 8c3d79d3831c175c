package adopt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/pins/source"
)

// sortLinks groups the links that pinbot.yml lacks by their release. It counts the releases
// that it has already, and says why the other links cannot be kept.
func (r *repository) sortLinks(isCovered func(*link) bool) (releases [][]*link, known int, problems []*problem) {
	index, covered := map[string]int{}, map[string]bool{}
	var unguessed []*link
	// A list of versions comes last, and joins whichever release line has its version.
	files := slices.Clone(r.files)
	slices.SortStableFunc(files, func(a, b *source.File) int { return cmp.Compare(listRank(a), listRank(b)) })
	for _, f := range files {
		if f.Crowded && strings.Contains(f.Code, "://") && len(f.Hashes)+strings.Count(f.Code, "/download/") > 0 {
			problems = append(problems, crowdedFile(f))
		}
		links := r.linksIn(f)
		for _, l := range links {
			release := l.family() + " " + l.version.String()
			key := release + " " + l.lineInPath()
			if isVersionList(f.Name) && index[key] == 0 {
				key = release
			}
			switch {
			case l.version.IsZero() && l.problem == nil, slices.ContainsFunc(links, l.isFolderOf):
			case isCovered(l):
				covered[key] = true
			case l.problem != nil && l.isFetched():
				l.problem.what = l.title()
				problems = append(problems, l.problem)
			case l.problem != nil:
			case len(l.guesses) == 0 || !l.isFetched():
				unguessed = append(unguessed, l)
			case index[key] == 0:
				releases = append(releases, []*link{l})
				index[key], index[release] = len(releases), len(releases)
			default:
				releases[index[key]-1] = append(releases[index[key]-1], l)
			}
		}
	}

	fromHost := map[string]int{}
	for _, l := range unguessed {
		fromHost[l.host()]++
	}
	for _, l := range unguessed {
		if i := slices.IndexFunc(releases, l.mirrors); i >= 0 {
			l.mirror = true
			releases[i] = append(releases[i], l)
		} else if l.isFetched() || l.hasHash(r.linksIn(l.File)) {
			problems = append(problems, unknownUpstream(l, fromHost[l.host()]))
		}
	}
	for _, name := range r.wide {
		at := source.Spot{File: &source.File{Name: name}}
		problems = append(problems, problemAt(at, "it is in UTF-16", "save it as UTF-8"))
	}
	return releases, len(covered), problems
}

func listRank(f *source.File) int {
	if isVersionList(f.Name) {
		return 1
	}
	return 0
}

// mirrors reports whether l names the tool and the version of a release's link in its own file.
func (l *link) mirrors(release []*link) bool {
	return slices.ContainsFunc(release, func(other *link) bool {
		tool := source.Names{source.Subject(other.toolName())}
		return other.File == l.File && other.version == l.version && tool.In(l.Text)
	})
}

func (l *link) hasHash(links []*link) bool {
	var words []source.Word
	for _, other := range links {
		words = append(words, other.Word)
	}
	return slices.ContainsFunc(l.File.Hashes, func(h source.Hash) bool {
		w, ok := source.DownloadOf(h, words)
		return ok && w.Spot == l.Spot
	})
}

// manyLinks is how many unknown downloads from one host are reported one by one. More are a package manager's work.
const manyLinks = 20

func unknownUpstream(l *link, fromItsHost int) *problem {
	p := problemAt(l.Spot, "nothing says where its versions come from",
		"put `# renovate: datasource=github-releases depName=OWNER/NAME` above the version, "+
			"or write the target by hand")
	if l.hasTag() {
		p = problemAt(l.Spot, "cannot tell which repository the URL names", "write the target by hand")
	}
	p.what = l.title()
	if fromItsHost > manyLinks {
		p.what = fmt.Sprintf("%d files from %s", fromItsHost, l.host())
		p.reason = "nothing says where their versions come from"
		p.remedy = "if another tool keeps them, add them to `exclude`"
	}
	return p
}

func isOwned(owners *pins.Owners, at source.Spot) bool {
	_, values := owners.File(at.File.Name)
	return slices.ContainsFunc(values, func(v pins.Owned) bool { return v.Start <= at.At && at.At < v.End })
}

// newCoverage returns a func that reports whether some target of pinbot.yml keeps a link.
func newCoverage(targets []config.Target, owners *pins.Owners, remote Downloads) func(*link) bool {
	return func(l *link) bool {
		_, values := owners.File(l.File.Name)
		isMoved := slices.ContainsFunc(l.origins, func(p place) bool { return isOwned(owners, p.Spot) })
		if isMoved && (len(l.File.Hashes) == 0 || len(values) > 0) {
			return true
		}
		// A person may have written a target for a URL that pinbot cannot read.
		if len(l.guesses) == 0 {
			return false
		}
		guessed := remote.Upstream(l.guesses[0].upstream).String()
		return slices.ContainsFunc(targets, func(t config.Target) bool {
			sameUpstream := strings.EqualFold(t.Upstream.String(), guessed)
			sameForm := len(t.Tag) == 0 || l.form == "" || slices.Contains(t.Tag, l.form)
			return sameUpstream && sameForm && slices.Contains(pins.PatternFiles(t), l.File.Name)
		})
	}
}
