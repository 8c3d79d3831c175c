package bridge

// A server sees only the files of its build: a build tag, a second module or an "include" hides others.
// A search of the text shows what it may have missed.

import (
	"fmt"
	"slices"
	"strings"

	"pinbot/internal/plugin/lsp"
)

// maxListed is how many files a warning names.
const maxListed = 50

// nameAt returns the name that a position lies in.
func (d document) nameAt(at lsp.Position) string {
	offset := lsp.NewMapper(d.text).Offset(at, lsp.UTF16)
	start := len(strings.TrimRightFunc(d.text[:offset], inName))
	end := len(d.text) - len(strings.TrimLeftFunc(d.text[offset:], inName))
	return d.text[start:end]
}

func mentions(text, name string) bool {
	for range words(text, name) {
		return true
	}
	return false
}

// mentioning returns the server's files that hold name as a word, other than those to skip.
func (r *runner) mentioning(name string, skip func(path string) bool) (paths []string) {
	for path := range r.files {
		if !r.handles(path) || skip(path) {
			continue
		}
		text, _ := readText(path) // what cannot be read mentions nothing
		if mentions(text, name) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// warnOf returns a paragraph that lists files, or nothing if there are none.
func warnOf(heading string, paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	lines := []string{heading}
	for _, path := range paths[:min(len(paths), maxListed)] {
		lines = append(lines, strings.ReplaceAll(path, "\n", `\n`))
	}
	if len(paths) > maxListed {
		lines = append(lines, fmt.Sprintf("and %d more", len(paths)-maxListed))
	}
	return "\n\n" + strings.Join(lines, "\n")
}
