package inspect

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"pinbot/internal/base/plain"
	"pinbot/internal/evidence"
	"pinbot/internal/upstream/version"
)

// maxScriptDepth is how many folders below an archive's top a script is still one that users run.
const maxScriptDepth = 1

var (
	// stamp matches what differs in every build: a commit, a date or another component's version.
	stamp    = regexp.MustCompile(`[0-9a-f]{7,}|\d+(?:[._-]\d+)+`)
	document = regexp.MustCompile(`(?i)^(?:readme|licen[cs]e|copying|notice|change|authors|news|version|install$)|` +
		`\.(?:md|txt|html|pdf|\d)$`)
)

// Layout is an asset's contents, and the version that its paths may hold.
type Layout struct {
	Contents
	Version version.Version
}

// general takes the version out of a path, and out of its folders any other stamp too.
func (l Layout) general(file string) string {
	spellings := []string{l.Version.String()}
	if numbers := l.Version.Numbers(); len(numbers) > 1 {
		spellings = append(spellings, strings.Join(numbers, "_"), strings.Join(numbers, "-"), numbers[0]+"."+numbers[1])
	}
	dir, name := path.Split(file)
	for _, spelling := range spellings {
		dir = strings.ReplaceAll(dir, spelling, "0.0")
		name = strings.ReplaceAll(name, spelling, "*")
	}
	return stamp.ReplaceAllString(dir, "*") + name
}

// root returns the one folder that holds all entries, with a slash, or "".
func (l Layout) root() string {
	if len(l.Entries) == 0 {
		return ""
	}
	top, _, nested := strings.Cut(l.Entries[0].Path, "/")
	if !nested || slices.ContainsFunc(l.Entries, func(e Entry) bool { return !strings.HasPrefix(e.Path, top+"/") }) {
		return ""
	}
	return top + "/"
}

// runnable lists the entries that a user's script may name in order to run them.
func (l Layout) runnable() []Entry {
	programs := map[string]Program{}
	for _, p := range l.Programs {
		programs[p.Path] = p
	}
	root := l.root()
	var found []Entry
	for _, e := range l.Entries {
		p, isProgram := programs[e.Path]
		name := path.Base(e.Path)
		command := e.Script || e.Executable && !strings.Contains(name, ".") && !document.MatchString(name)
		nearTop := depth(strings.TrimPrefix(e.Path, root)) < maxScriptDepth
		isExecutable := isProgram && !p.Library
		isScript := !isProgram && command && e.Executable && nearTop
		if !bundled(e.Path) && (isExecutable || isScript) {
			found = append(found, e)
		}
	}
	return found
}

// CompareLayout says where an asset can no longer be used as the old one was.
func CompareLayout(old, now Layout) evidence.Findings {
	var findings evidence.Findings
	if len(old.Programs) > 0 && old.Entries == nil && len(now.Programs) == 0 {
		findings.Add(evidence.Look, "it is no longer a program")
	}
	if len(old.Entries) == 0 || len(now.Entries) == 0 {
		return findings
	}
	current := map[string]Entry{}
	for _, e := range now.Entries {
		current[now.general(e.Path)] = e
	}
	for _, was := range old.runnable() {
		e, stays := current[old.general(was.Path)]
		switch {
		case !stays:
			findings.Add(evidence.Look, "%s is no longer there%s", plain.Line(was.Path), now.whereabouts(was))
		case was.Executable && !e.Executable && !strings.HasSuffix(e.Path, ".exe"):
			findings.Add(evidence.Look, "%s has lost its executable bit", plain.Line(e.Path))
		}
	}
	if len(findings) == 0 && old.general(old.root()) != now.general(now.root()) && len(old.runnable()) == 0 {
		findings.Add(evidence.Look, "its files are under %q, and were under %q", now.root(), old.root())
	}
	return findings
}

// whereabouts says where a program may have gone.
func (l Layout) whereabouts(was Entry) string {
	candidates := l.runnable()
	i := slices.IndexFunc(candidates, func(e Entry) bool { return path.Base(e.Path) == path.Base(was.Path) })
	if i < 0 && len(candidates) != 1 {
		return ""
	}
	return "; the archive has " + plain.Line(candidates[max(i, 0)].Path)
}

// SameBuild reports whether two archives hold the very same programs, and as much else apart from their documents.
func SameBuild(old, now Contents) bool {
	sameBytes := func(a, b Program) bool { return a.SHA256 != "" && a.SHA256 == b.SHA256 }
	samePrograms := len(now.Programs) > 0 && slices.EqualFunc(old.Programs, now.Programs, sameBytes)
	return samePrograms && old.weight() == now.weight()
}

func (c Contents) weight() (total int64) {
	for _, e := range c.Entries {
		if !document.MatchString(path.Base(e.Path)) {
			total += e.Size
		}
	}
	return total
}
