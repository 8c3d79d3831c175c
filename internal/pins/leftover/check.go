package leftover

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/evidence"
	"pinbot/internal/pins/source"
	"pinbot/internal/upstream/version"
)

// maxQuoted is how many places of one kind a message shows.
const maxQuoted = 10

// Bump is one target's move, as the search sees it.
type Bump struct {
	search *Search
	tool   *tool
	next   Release
	files  []*file
	// Old starts as the pin's. The caller adds the digests that [Bump.Wanted] asks for.
	Old Release
	// Exists reports whether the plan creates a path.
	Exists func(name string) bool
}

// Bump returns a target's move to next. rewritten holds the files that change in more
// than their values, such as generated ones, with nil for one that is removed.
func (s *Search) Bump(target string, next Release, rewritten map[string][]byte) *Bump {
	t := s.tools[target]
	old := t.Old
	old.Assets = slices.Clone(old.Assets)
	return &Bump{search: s, tool: t, next: next, files: s.view(rewritten), Old: old}
}

// Wanted says which of the old assets must be hashed to explain the hashes in the files, and for digests
// of which sizes in bytes. An asset that the target does not use is wanted only if a file may be about it.
func (b *Bump) Wanted() (assets []string, sizes []int) {
	known := digestsOf(b.Old)
	unlisted := slices.ContainsFunc(b.Old.Assets, func(a Asset) bool { return len(a.Digests) == 0 })
	var related []*file
	wantsAll := false
	for _, f := range b.files {
		unexplained := false
		for _, h := range f.hashes {
			if known[h.hex] != "" {
				continue
			}
			unexplained = true
			size := len(h.hex) / 2
			if !slices.Contains(sizes, size) {
				sizes = append(sizes, size)
			}
			mayBeCommit := size == 20
			wouldBeListed := size == 32 && !unlisted // and so it is no asset's
			if !mayBeCommit && !wouldBeListed && f.isPinnedBy(b.tool) {
				wantsAll = true
			}
		}
		if unexplained {
			related = append(related, f)
		}
	}
	for _, a := range b.Old.Assets {
		names := func(f *file) bool {
			return strings.Contains(f.name, a.Name) || bytes.Contains(f.data, []byte(a.Name))
		}
		if len(related) > 0 && (wantsAll || b.isUsed(a) || slices.ContainsFunc(related, names)) {
			assets = append(assets, a.Name)
		}
	}
	return assets, sizes
}

func (b *Bump) isUsed(old Asset) bool {
	return slices.ContainsFunc(b.tool.Target.Assets, func(name string) bool {
		_, fits := version.Stamp(version.Expand(name, b.Old.Version.String(), b.Old.Tag), old.Name)
		return fits
	})
}

// digestsOf names a release's assets by their digests.
func digestsOf(r Release) map[string]string {
	names := map[string]string{}
	for _, a := range r.Assets {
		for _, digest := range a.Digests {
			names[digest] = a.Name
		}
	}
	return names
}

// Holds reports whether some of the searched files hold anything that a target's move to next would leave behind.
func (s *Search) Holds(target string, next Release, names []string) bool {
	if s.tools[target] == nil {
		return false
	}
	b := s.Bump(target, next, nil)
	return slices.ContainsFunc(b.files, func(f *file) bool {
		assets, versions := b.leftIn(f, b.staleDigests())
		return slices.Contains(names, f.name) && len(assets)+len(versions) > 0
	})
}

// leftIn returns the places in a file that hold something of an old asset, and those that hold the old version.
func (b *Bump) leftIn(f *file, staleDigests map[string]string) (assets, versions []string) {
	for _, h := range f.hashes {
		if asset := staleDigests[h.hex]; asset != "" && !f.isComment(h.span) {
			assets = append(assets, fmt.Sprintf("%s holds the hash of %q", f.where(h.start), asset))
		}
	}
	for _, at := range f.numbers[b.tool] {
		what := b.staleAsset(f, at)
		switch {
		case what != "" && !f.isComment(at):
			assets = append(assets, f.where(at.start)+" holds "+what)
		case b.isOldVersion(f, at) && !f.isComment(at):
			versions = append(versions, f.quote(at))
		}
	}
	return assets, versions
}

// Check returns what needs a look, and an error for what would break a download.
func (b *Bump) Check() (evidence.Findings, error) {
	var stale, inSamples, versions []string
	staleDigests := b.staleDigests()
	for _, f := range b.files {
		assets, more := b.leftIn(f, staleDigests)
		versions = append(versions, more...)
		isRenamed := func(p config.Pin) bool { return p.File.Value == f.name && p.Template != "" }
		if f.isPinnedBy(b.tool) && b.isNamedAfterOld(f.name) && !slices.ContainsFunc(b.tool.Target.Pins, isRenamed) {
			versions = append(versions, f.name+": in the file's own path")
		}
		if source.IsSample(f.name) && !f.isPinnedBy(b.tool) {
			inSamples = append(inSamples, assets...)
		} else {
			stale = append(stale, assets...)
		}
	}

	const remedy = "add a pattern for the place, or put a file that should stay as it is under `exclude`"
	findings, err := b.checkWritten()
	if len(stale) > 0 {
		problem := fmt.Errorf("no pattern would update what belongs to %s\n  %s",
			b.Old.Version, strings.Join(few(stale), "\n  "))
		err = errors.Join(hint.Add(problem, "%s; a hash also needs its asset listed in %s", remedy, config.File), err)
	}
	if lines := slices.Concat(inSamples, versions); len(lines) > 0 {
		text := fmt.Sprintf("The old version, %s, is still there. If it should move, %s.", b.Old.Version, remedy)
		findings = append(findings, evidence.Finding{Kind: evidence.Look, Text: text, Lines: few(lines)})
	} else if err == nil {
		findings.Add(evidence.Checked, "No hash, size, URL or version of %s is left in the tracked files.",
			b.Old.Version)
	}
	return findings, err
}

func few(lines []string) []string {
	lines = slices.Compact(lines)
	if len(lines) <= maxQuoted {
		return lines
	}
	return append(lines[:maxQuoted:maxQuoted], fmt.Sprintf("and %d more", len(lines)-maxQuoted))
}

// staleDigests names the old assets by their digests, apart from those that the new release has too.
func (b *Bump) staleDigests() map[string]string {
	current := digestsOf(b.next)
	stale := Release{Assets: slices.DeleteFunc(slices.Clone(b.Old.Assets), func(a Asset) bool {
		return slices.ContainsFunc(a.Digests, func(digest string) bool { return current[digest] != "" })
	})}
	return digestsOf(stale)
}

var saysSize = regexp.MustCompile(`(?i)(size|bytes|length|wc -c|stat -[cf])`)

// staleAsset says whether a number is the size of an old asset, or the version in the URL of one.
func (b *Bump) staleAsset(f *file, at span) string {
	before, after := f.line(at)
	text := string(f.data[at.start:at.end])
	line := source.Unescape(before + text + after)
	isHere := func(a Asset) bool { return version.IsURL(a.Name) && strings.Contains(line, source.Unescape(a.Name)) }
	if slices.ContainsFunc(b.Old.Assets, isHere) && strings.Contains(before, "://") {
		return "a URL of the release"
	}
	download := b.tool.Target.Upstream.Repo + "/releases/download/" + b.Old.Tag + "/"
	isDownload := strings.Contains(strings.ToLower(line), strings.ToLower(download))
	if b.tool.Target.Upstream.Repo != "" && isDownload && strings.Contains(before, "/download/") {
		return "a URL of the release"
	}

	size, err := strconv.ParseInt(text, 10, 64)
	sameSize := func(a Asset) bool { return a.Size == size }
	i := slices.IndexFunc(b.Old.Assets, sameSize)
	if err != nil || i < 0 || slices.ContainsFunc(b.next.Assets, sameSize) || f.isInWord(at) {
		return ""
	}
	// A short number needs more to tie it to the asset than a long one.
	asset := b.Old.Assets[i].Name
	named := strings.Contains(line, asset)
	near := f.isPinnedBy(b.tool) || b.tool.names.In(f.name+" "+line)
	long := len(text) > 5
	calledSize := saysSize.MatchString(line)
	if named || near && long || near && calledSize || long && calledSize {
		return fmt.Sprintf("the size of %q", asset)
	}
	return ""
}

func (f *file) isInWord(at span) bool {
	return at.start > 0 && isAlphanumeric(f.data[at.start-1]) || at.end < len(f.data) && isAlphanumeric(f.data[at.end])
}

var (
	// history matches the text before a version that is only mentioned or compared with, as in "since 1.2".
	history = regexp.MustCompile(`(?i)(` +
		`\b(since|until|before|after|least|min(imum)?|older|newer|than)[\W_]+(\w+[\W_]+){0,2}|` +
		`([<>]=?|\^|-(ge|gt|le|lt)) ?["']?` +
		`)v?$`)
	// longerVersion matches the text after a number that makes it something else: 1.2-rc1, 1.2a or 1.2s.
	longerVersion = regexp.MustCompile(`^([.-]?(?i:alpha|beta|rc|pre|dev|post)|[A-Za-wyz%]|[._]\d)`)
	plainKey      = regexp.MustCompile(`(?i)(^|[^\w-])(version|tag|ref|rev|release)\W*v?$|^\W*v?$`)
)

// isOldVersion reports whether a number is the old version, or its major and minor, and is likely to be the tool's.
func (b *Bump) isOldVersion(f *file, at span) bool {
	rest := f.data[at.start:]
	spelled := b.oldSpelling(rest)
	if spelled == "" {
		return false
	}
	before, after := f.line(span{at.start, at.start + len(spelled)})
	inHash := slices.ContainsFunc(f.hashes, func(h hash) bool { return h.start <= at.start && at.start < h.end })
	if inHash || longerVersion.MatchString(after) || history.MatchString(before) {
		return false
	}
	// A number without a dot is too common to count where nothing names the tool.
	distinct := strings.ContainsAny(spelled, "._-") || len(spelled) > 3
	names := b.tool.names
	switch {
	case names.End(before):
		return true
	case !distinct:
		return false
	case f.isPinnedBy(b.tool):
		return true
	case spelled != b.Old.Version.String():
		return false
	case plainKey.MatchString(before): // then its record or its file says whose it is
		inPath := names.In(path.Base(f.name)) || names.In(path.Base(path.Dir(f.name)))
		return inPath || f.listsVersions() || names.In(f.around(at))
	default:
		return strings.Count(spelled, ".") > 1 && names.In(before+" "+after) && !namesAnother(before)
	}
}

// isNamedAfterOld reports whether a path holds the old version, as the folder of a release line does.
func (b *Bump) isNamedAfterOld(name string) bool {
	for i := 0; i < len(name); i++ {
		if !isDigit(name[i]) {
			continue
		}
		spelled := b.oldSpelling([]byte(name[i:]))
		_, _, end := readNumbers([]byte(name), i)
		if strings.Contains(spelled, ".") && i+len(spelled) >= end {
			return true
		}
		i = end
	}
	return false
}

// oldSpelling returns the spelling of the old version that text starts with, if the new version is spelled otherwise.
func (b *Bump) oldSpelling(text []byte) string {
	spellings := func(v version.Version) []string {
		numbers := v.Numbers()
		all := []string{v.String()}
		if len(numbers) > 2 {
			all = append(all, strings.Join(numbers, "_"), strings.Join(numbers, "-"), numbers[0]+"."+numbers[1])
		}
		return all
	}
	current := spellings(b.next.Version)
	for _, old := range spellings(b.Old.Version) {
		rest, ok := bytes.CutPrefix(text, []byte(old))
		if ok && (len(rest) == 0 || !isDigit(rest[0])) && !slices.Contains(current, old) {
			return old
		}
	}
	return ""
}

var directName = regexp.MustCompile(`[A-Za-z][\w-]*(@|==|:|=|-)["']?v?$`)

// namesAnother reports whether text ends in the name of whatever the version after it belongs to.
func namesAnother(text string) bool { return source.Subject(directName.FindString(text)) != "" }

// around returns the two lines on either side of a span's.
func (f *file) around(at span) string {
	before := strings.Split(string(f.data[max(0, at.start-reach):at.start]), "\n")
	after := strings.Split(string(f.data[at.end:min(len(f.data), at.end+reach)]), "\n")
	return strings.Join(slices.Concat(before[max(0, len(before)-3):], after[:min(len(after), 3)]), "\n")
}
