package source

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	proseName = regexp.MustCompile(
		`^(?:change(?:s|log)|news|history|readme|release.?notes|licen[cs]e|notice|authors)(?:\.txt|\.ya?ml|\.json)?$`)
	lockName = regexp.MustCompile(
		`\.lock(?:file|b|\.\w+)?$|-lock\.\w+$|^go(?:\.work)?\.sum$|shrinkwrap\.json$|\.resolved$`)
	testName = regexp.MustCompile(
		`[._-](?:test|spec)\.(?:go|py|rb|rs|[cm]?[jt]sx?|exs|cc|cpp)$|^test_.*\.py$|tests?\.(?:java|kt|cs|php)$`)
)

// Searchable reports whether a file can hold a pin that a person keeps. Prose
// only tells of releases, and another tool's lock is that tool's to update.
func Searchable(name string, exclude []string) bool {
	for _, glob := range exclude {
		// A folder stands for all that is in it.
		if doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name) {
			return false
		}
	}
	name = strings.ToLower(name)
	if inFolder(name, "node_modules", "changelog", "changelogs", "releasenotes", ".changeset", ".changes") {
		return false
	}
	switch path.Ext(name) {
	case ".md", ".mdx", ".markdown", ".rst", ".adoc", ".org", ".html", ".svg", ".patch", ".diff", ".log", ".snap":
		return false
	case ".txt":
		if inFolder(name, "doc", "docs") {
			return false
		}
	}
	return !proseName.MatchString(path.Base(name)) && !lockName.MatchString(path.Base(name))
}

// IsSample reports whether a file is a unit test, its data, an example or a vendored package.
// A download there is seldom made.
func IsSample(name string) bool {
	name = strings.ToLower(name)
	return inFolder(path.Dir(name), "vendor") || testName.MatchString(path.Base(name)) ||
		inFolder(name, "testdata", "fixtures", "__tests__", "__fixtures__", "example", "examples", "samples")
}

func inFolder(name string, folders ...string) bool {
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if slices.Contains(folders, folder) {
			return true
		}
	}
	return false
}
