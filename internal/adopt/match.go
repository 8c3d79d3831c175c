package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"pinbot/internal/base/download"
	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/github"
	"pinbot/internal/pins/source"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// The third stage asks upstream for the release, and matches its files with the hashes in the repository.

// match is a release that some downloads lead to.
type match struct {
	downloads []*link
	target    config.Target // with only its upstream and its tag
	release   *upstream.Release
	others    []*upstream.Release // a few that have the same form of tag
	leadsTo   map[*link][]string  // the files that each URL can lead to, the likeliest first
	byHash    map[string][]string // the files that have each hash
}

// matchRelease finds the release of downloads that have the same version and the same first guess.
func matchRelease(ctx context.Context, remote Downloads, files *tree, links []*link) (*match, *problem) {
	m := &match{downloads: links, leadsTo: map[*link][]string{}, byHash: map[string][]string{}}
	first := links[0]
	var err error
	for _, g := range guessesFor(links) {
		m.target.Upstream = remote.Upstream(g.upstream)
		guessErr := m.findRelease(ctx, remote, cmp.Or(first.form, g.form))
		if m.release != nil {
			err = guessErr
			break
		}
		// The first error stays if it is a fault on the way, or says that the repository does not exist.
		if err == nil || isAnswer(err) && github.Status(err) == 0 {
			err = guessErr
		}
	}
	if err == nil {
		err = m.findFiles(ctx, remote.Fetcher(m.target), files)
	}
	switch {
	case err == nil:
		return m, nil
	case errors.Is(err, errSuffix):
		return nil, problemAt(first.Spot, err.Error(), "write the target by hand, with each form under `tag`")
	case isAnswer(err):
		for _, l := range links {
			l.dead = errors.Is(err, errNoRelease)
		}
		return nil, problemAt(first.Spot, oneLine(err.Error()), "check the URL, or write the target by hand")
	default:
		p := problemAt(first.Spot, oneLine(strings.ReplaceAll(hint.Text(err), "\nhint:", ";")), "try again")
		p.temporary = true
		return nil, p
	}
}

// guessesFor returns the upstreams to try. A release's own files rule out all but that release.
func guessesFor(links []*link) []guess {
	if i := slices.IndexFunc(links, func(l *link) bool { return l.listed }); i >= 0 {
		return links[i].guesses
	}
	return links[0].guesses
}

var (
	errNoRelease = errors.New("has no release")
	errSuffix    = errors.New("its tag ends in a suffix that changes from release to release")
)

// isAnswer reports whether err is what upstream had to say, and no fault on the way there.
func isAnswer(err error) bool {
	isMissing := upstream.IsHidden(err) || github.Status(err) == http.StatusNotFound
	return isMissing || errors.Is(err, errNoRelease) || errors.Is(err, upstream.ErrNoMatch)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// findRelease sets the release and the form of its tag. Where the URL does not give that form, upstream's tags do.
func (m *match) findRelease(ctx context.Context, remote Downloads, form string) error {
	first, from := m.downloads[0], remote.Fetcher(m.target).Source
	var recent []upstream.Release
	for page, err := range from.Releases(ctx) {
		if err != nil {
			return err
		}
		recent = page
		break
	}

	forms := []string{form}
	if !first.hasTag() || strings.Contains(first.tagText(), source.Gap) {
		forms = append(forms, likelyForms(form, first.version, recent)...)
	}
	for _, form := range distinct(forms) {
		listing := &upstream.Listing{Target: config.Target{Tag: version.Only(form)}}
		tag := ""
		if version.ValidForm(form) {
			tag = cmp.Or(version.Forms{form}.Tags(first.version)...)
		}
		r, err := listing.Confirm(ctx, from, first.version, tag)
		if err != nil {
			return err
		}
		if r != nil {
			m.target.Tag, m.release = listing.Target.Tag, r
			return m.compareWith(form, recent)
		}
	}
	return fmt.Errorf("%s %w %s", m.target.Upstream, errNoRelease, first.version)
}

// likelyForms returns the forms of the tags that have v's numbers, and then those of the newest releases.
func likelyForms(known string, v version.Version, recent []upstream.Release) []string {
	var exact, newest []string
	prefix, _, _ := strings.Cut(known, "{")
	for i, r := range recent {
		form, its := splitTag(r.Tag, strings.NewReplacer("_", ".").Replace(r.Tag)+v.String())
		switch {
		case its.IsZero() || !strings.HasPrefix(form, prefix):
		case its == v:
			exact = append(exact, form)
		case i < 3 && !r.Published.IsZero():
			newest = append(newest, form)
		}
	}
	return slices.Concat(exact, newest)
}

// compareWith keeps the other releases of the same form, which show what changes from one to the next.
func (m *match) compareWith(form string, recent []upstream.Release) error {
	var tags []string
	for _, r := range recent {
		if r.Tag == m.release.Tag {
			continue
		}
		tags = append(tags, r.Tag)
		if v, fits := m.target.Tag.Read(r.Tag); fits && len(r.Assets) > 0 {
			r.Version = v
			m.others = append(m.others, &r)
		}
	}
	if freezesSuffix(form, tags) {
		return errSuffix
	}
	return nil
}

// findFiles learns which files the URLs lead to, and the hashes of those that the repository may have pinned.
func (m *match) findFiles(ctx context.Context, fetcher upstream.Fetcher, files *tree) error {
	related := m.relatedFiles(files)
	var code strings.Builder
	var hashes []string
	for _, f := range related {
		code.WriteString(f.Name + "\n" + f.Code)
		for _, h := range f.Hashes {
			hashes = append(hashes, h.Hex)
		}
	}
	for _, a := range m.release.Assets {
		m.learn(a)
	}

	var likely, possible []string
	for _, l := range m.downloads {
		if l.mirror {
			continue
		}
		if !l.listed {
			if err := m.look(ctx, fetcher.Source, l, code.String()); err != nil {
				return err
			}
			likely = append(likely, m.leadsTo[l]...)
			continue
		}
		fitting := m.fitting(l.shapes()[0], l.File)
		family := m.fitting(l.shapes()[1], l.File)
		likely = append(likely, fitting...)
		possible = append(possible, family...)
		m.leadsTo[l] = fitting
		if len(fitting) == 0 {
			m.leadsTo[l] = family
		}
	}

	// If the related files have no hash, one may still be anywhere in the repository.
	if len(hashes) == 0 {
		hashes = slices.Collect(maps.Keys(files.sums))
	}
	return m.hash(ctx, fetcher, distinct(slices.Concat(likely, possible)), hashes)
}

// relatedFiles returns the files that a URL is made of or reads, and those that are named after the release.
func (m *match) relatedFiles(files *tree) []*source.File {
	var related []*source.File
	for _, l := range m.downloads {
		related = slices.Concat(related, l.files(), files.dataFiles(l.File))
	}
	tool := source.Names{source.Subject(m.downloads[0].toolName())}
	for _, name := range files.names {
		if isNamedAfter(path.Base(name), m.release.Version) && tool.In(name) {
			related = append(related, files.file(name))
		}
	}
	return distinct(related)
}

func isNamedAfter(name string, v version.Version) bool {
	return strings.Contains(v.String(), ".") && len(source.Occurrences(name, v.String())) > 0
}

func (m *match) learn(a upstream.Asset) {
	for _, hash := range []string{a.SHA256, a.SHA512} {
		if hash != "" && !slices.Contains(m.byHash[hash], a.Name) {
			m.byHash[hash] = append(m.byHash[hash], a.Name)
		}
	}
}

// look asks for the addresses that a URL may stand for, and adds those that exist to the release.
func (m *match) look(ctx context.Context, from upstream.Source, l *link, code string) error {
	addresses := slices.DeleteFunc(addressesOf(l, code), func(address string) bool { return !config.IsSecure(address) })
	found := make([]upstream.Asset, len(addresses))
	var group errgroup.Group
	group.SetLimit(parallelLookups)
	for i, address := range addresses {
		group.Go(func() (err error) {
			if _, known := m.release.Asset(address); known {
				found[i].Name = address
				return nil
			}
			found[i], err = from.Look(ctx, address)
			if download.Final(err) {
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, a := range found {
		if a.Name != "" {
			m.leadsTo[l] = append(m.leadsTo[l], a.Name)
		}
		if a.URL != "" {
			m.release.Assets = append(slices.Clip(m.release.Assets), a)
		}
	}
	return nil
}

// hash downloads files, the likeliest first, for as long as one could explain a hash.
func (m *match) hash(ctx context.Context, fetcher upstream.Fetcher, names, hashes []string) error {
	fetcher.SHA512 = true
	for batch := range slices.Chunk(names, 4) {
		unexplained := slices.DeleteFunc(slices.Clone(hashes), func(hash string) bool {
			return hash == "" || m.byHash[hash] != nil
		})
		wantsSHA512 := slices.ContainsFunc(unexplained, func(hash string) bool { return len(hash) == 128 })
		batch = slices.DeleteFunc(slices.Clone(batch), func(name string) bool {
			a, _ := m.release.Asset(name)
			return len(unexplained) == 0 || a.SHA256 != "" && !wantsSHA512
		})
		files, err := fetcher.Files(ctx, m.release, batch)
		if err != nil {
			return err
		}
		for _, f := range files {
			m.learn(f.Asset)
			i := slices.IndexFunc(m.release.Assets, func(a upstream.Asset) bool { return a.Name == f.Name })
			m.release.Assets = slices.Concat(m.release.Assets[:i], []upstream.Asset{f.Asset}, m.release.Assets[i+1:])
			_ = os.Remove(f.Path) // the folder's owner removes what stays
		}
	}
	return nil
}

var sidecar = regexp.MustCompile(
	`(?i)\.(?:sig|asc|minisig|pem|crt|cert|bundle|sigstore|sbom|spdx|intoto|sha\d*|md5)\b|sums?\b|checksum`)

// IsSidecar reports whether an asset is a signature, a checksum or the like, and nothing to install.
func IsSidecar(asset string) bool { return sidecar.MatchString(version.FileName(asset)) }

// fitting lists the release's files that fit a name with gaps. Those whose words f has come first.
func (m *match) fitting(shape string, f *source.File) []string {
	shape = cmp.Or(shape, source.Gap)
	var found []string
	for _, a := range m.release.Assets {
		sameKind := !strings.Contains(shape, source.Gap) || IsSidecar(a.Name) == IsSidecar(shape)
		if !version.IsURL(a.Name) && source.Fits(shape, a.Name) && sameKind {
			found = append(found, a.Name)
		}
	}
	if len(found) > 1 {
		code := strings.ToLower(f.Code)
		slices.SortStableFunc(found, func(a, b string) int { return unmentioned(a, code) - unmentioned(b, code) })
	}
	return found
}

// unmentioned counts the words of an asset's name that code lacks.
func unmentioned(asset, code string) int {
	return len(slices.DeleteFunc(source.SplitName(asset), func(w string) bool { return strings.Contains(code, w) }))
}

// template returns a file's name for pinbot.yml.
func (m *match) template(name string) string {
	template := Template(name, m.release.Version)
	if version.IsURL(name) || name == "" {
		return template
	}
	return withStamp(template, m.release, m.others)
}
