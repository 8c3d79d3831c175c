package leftover

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"pinbot/internal/base/hint"
	"pinbot/internal/evidence"
	"pinbot/internal/pins"
	"pinbot/internal/pins/source"
	"pinbot/internal/upstream/version"
)

// This file checks that what a bump writes exists: the URLs and paths that its version goes into.

// fileWords are a file's words that hold some target's version, directly or by a variable.
type fileWords struct {
	byTarget map[string][]source.Word
	// hashOf is the hash that no target moves and that stands with a URL, by the URL's offset.
	hashOf map[int]source.Hash
}

// wordsOf reads a file once for all targets.
func (s *Search) wordsOf(f *file) fileWords {
	f.once.Do(func() {
		f.words = fileWords{map[string][]source.Word{}, map[int]source.Hash{}}
		var urls []source.Word
		for _, w := range f.parsed().Words(s.scope().Lookup) {
			if source.IsDownload(w) {
				urls = append(urls, w)
			}
			var targets []string
			for i := range w.Text {
				v := s.valueAt(w.Origin(i))
				if v != nil && v.Asset == "" && !slices.Contains(targets, v.Target) {
					targets = append(targets, v.Target)
					f.words.byTarget[v.Target] = append(f.words.byTarget[v.Target], w)
				}
			}
		}
		for _, h := range f.parsed().Hashes {
			if w, ok := source.DownloadOf(h, urls); ok && f.valueAt(h.At) == nil {
				f.words.hashOf[w.At] = h
			}
		}
	})
	return f.words
}

func (s *Search) valueAt(spot source.Spot) *pins.Owned {
	if f := s.files[spot.File.Name]; f != nil {
		return f.valueAt(spot.At)
	}
	return nil
}

// rewrite returns a word as it will read after the bump, apart from its hashes.
func (b *Bump) rewrite(w source.Word) string {
	var text strings.Builder
	var last *pins.Owned
	for i := range len(w.Text) {
		origin := w.Origin(i)
		v := b.search.valueAt(origin)
		switch {
		case v == nil || v.Target != b.tool.Target.Name || v.Asset != "" && v.Kind != pins.Stamp:
			text.WriteByte(w.Text[i])
		case v == last && origin.At > w.Origin(i-1).At: // the rest of a value that has been written
		case v.Kind == pins.Stamp:
			text.WriteString(source.Gap)
		case v.Kind == pins.Tag && origin.At == v.Start:
			text.WriteString(b.next.Tag)
		case v.Kind == pins.Tag: // as in ${TAG#v}
			text.WriteString(strings.TrimPrefix(b.next.Tag, "v"))
		default:
			text.WriteString(v.Spelling.Of(b.next.Version))
		}
		last = v
	}
	return text.String()
}

var imageDigest = regexp.MustCompile(`@sha256:[0-9a-f*]`)

// checkWritten follows the version into every word that holds it.
func (b *Bump) checkWritten() (evidence.Findings, error) {
	var findings evidence.Findings
	var broken, digests, paths, unknown []string
	verified := 0
	for _, name := range b.search.Files() {
		f := b.search.files[name]
		if !f.isPinnedBy(b.tool) && !f.mayUseVariables {
			continue
		}
		words := b.search.wordsOf(f)
		for _, w := range words.byTarget[b.tool.Target.Name] {
			now := b.rewrite(w)
			at := f.where(w.At) + ": " + now
			ours, existed := b.leadsTo(w.Text, b.Old)
			_, exists := b.leadsTo(now, b.next)
			switch {
			case now == w.Text:
				continue
			case ours && exists:
				verified++
			case ours && existed:
				broken = append(broken, at)
			case source.IsDownload(w):
				unknown = append(unknown, now)
			case b.isRepositoryPath(f, w.Text) && !b.isRepositoryPath(f, now):
				paths = append(paths, at)
			}
			if m := imageDigest.FindStringIndex(w.Text); m != nil && b.search.valueAt(w.Origin(m[1]-1)) == nil {
				digests = append(digests, at)
			} else if h, ok := words.hashOf[w.At]; ok && !b.isStillTrue(h) {
				digests = append(digests, f.quote(span{h.At, h.At + len(h.Text)}))
			}
		}
		digests = append(digests, f.digestsBesideVersions(b.tool.Target.Name)...)
	}

	alarm := func(text string, lines []string) {
		if len(lines) > 0 {
			findings = append(findings, evidence.Finding{Kind: evidence.Danger, Text: text, Lines: few(lines)})
		}
	}
	alarm("The new version stands beside a digest that did not move. Update that by hand, "+
		"or the old file or image may be used under the new name.", digests)
	alarm("A path of this repository now holds the new version, and no such file exists. Rename or add it.", paths)
	if len(unknown) > 0 {
		findings.Add(evidence.Unchecked, "These URLs moved with the version, and are not among the assets: %s.",
			evidence.Few(slices.Compact(unknown)))
	}
	if verified > 0 && len(broken) == 0 {
		findings.Add(evidence.Checked, "Each URL of the release that the new version goes into leads to an asset.")
	}
	if verified == 0 && b.tagChangesForm() {
		findings.Add(evidence.Look, "The tag changed its form, from %s to %s. "+
			"A URL that is built from the version may now be wrong.", b.Old.Tag, b.next.Tag)
	}
	if len(broken) > 0 {
		list := strings.Join(few(broken), "\n  ")
		err := fmt.Errorf("a URL would lead to no asset of the release %s\n  %s", b.next.Tag, list)
		return findings, hint.Add(err, "if the tag has changed its form, write {tag} for it in the pattern; "+
			"if upstream renamed or dropped the asset, change the URL")
	}
	return findings, nil
}

// leadsTo reports whether a URL is that of a download from the target's upstream, and whether r has that download.
func (b *Bump) leadsTo(address string, r Release) (ours, exists bool) {
	address = source.Unescape(address)
	isAt := func(a Asset) bool { return version.IsURL(a.Name) && source.Fits(address, source.Unescape(a.Name)) }
	if slices.ContainsFunc(r.Assets, isAt) {
		return true, true
	}
	if b.tool.Target.Upstream.Repo == "" {
		return false, false
	}
	// GitHub serves an asset in any letter case, but not a tag.
	prefix := strings.ToLower(b.tool.Target.Upstream.Repo + "/releases/download/")
	start := strings.Index(strings.ToLower(address), prefix)
	if start < 0 || len(strings.ToLower(address)) != len(address) {
		return false, false
	}
	rest, _, _ := strings.Cut(address[start+len(prefix):], "?")
	rest, _, _ = strings.Cut(rest, "#")
	asset, ok := strings.CutPrefix(rest+"/", r.Tag+"/")
	asset = cmp.Or(strings.Trim(asset, "/"), source.Gap)
	return true, ok && slices.ContainsFunc(r.Assets, func(a Asset) bool { return source.Fits(asset, a.Name) })
}

// isStillTrue reports whether a hash is of a file that the new release has too.
func (b *Bump) isStillTrue(h source.Hash) bool { return digestsOf(b.next)[h.Hex] != "" }

// isRepositoryPath reports whether a word names a file or folder of the repository, from its top or from f's folder.
func (b *Bump) isRepositoryPath(f *file, word string) bool {
	// As in --file=PATH, HOST_PATH:MOUNT or $ROOT/PATH.
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '=' || r == ':' }) {
		part = strings.TrimSuffix(strings.TrimPrefix(part, source.Gap+"/"), "/"+source.Gap)
		if !strings.Contains(part, b.Old.Version.String()) && !strings.Contains(part, b.next.Version.String()) {
			continue
		}
		// A bare version is a value, even where a folder has that name.
		if bare := strings.TrimPrefix(part, "v"); bare == b.Old.Version.String() || bare == b.next.Version.String() {
			continue
		}
		for _, name := range []string{path.Clean(part), path.Join(path.Dir(f.name), part)} {
			if b.search.hasPath(name) || b.Exists != nil && b.Exists(name) {
				return true
			}
		}
	}
	return false
}

var (
	commitBefore = regexp.MustCompile(`[@\s"'][0-9a-f]{40}["',]?\s+(?:#|//)[^#]*$`)
	digestField  = regexp.MustCompile(`(?i)^[\s"']*(?:digest|commit|sha)["']?\s*[:=]\s*["']?(?:sha256:)?([0-9a-f]{40})`)
)

// digestsBesideVersions finds a commit or a digest that a version only labels:
// in a comment after it, or in the next field.
func (f *file) digestsBesideVersions(target string) []string {
	var found []string
	for _, v := range f.values {
		if v.Target != target || v.Asset != "" {
			continue
		}
		before, after := f.line(span{v.Start, v.End})
		if commitBefore.MatchString(before) {
			found = append(found, f.quote(span{v.Start, v.End}))
		}
		lineAbove, _ := f.line(span{max(0, v.Start-len(before)-1), v.Start})
		above := v.Start - len(before) - 1 - len(lineAbove)
		below := min(len(f.data), v.End+len(after)+1)
		_, lineBelow := f.line(span{below, below})
		for start, line := range map[int]string{above: lineAbove, below: lineBelow} {
			m := digestField.FindStringSubmatchIndex(line)
			if m != nil && indent(line) == indent(before) && f.valueAt(start+m[2]) == nil {
				found = append(found, fmt.Sprintf("%s: %s", f.where(start), strings.TrimSpace(line)))
			}
		}
	}
	slices.Sort(found)
	return found
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t-")) }

// tagChangesForm reports whether the text around the version differs in the new tag, which only {tag} would follow.
func (b *Bump) tagChangesForm() bool {
	form := func(r Release) string { return strings.Replace(r.Tag, r.Version.String(), "", 1) }
	if form(b.Old) == form(b.next) {
		return false
	}
	for _, name := range pins.PatternFiles(b.tool.Target) {
		for _, v := range b.search.files[name].values {
			if v.Target == b.tool.Target.Name && v.Kind == pins.Version {
				return true
			}
		}
	}
	return false
}
