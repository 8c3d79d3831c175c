package bridge

import (
	"fmt"
	"strings"

	"pinbot/internal/base/plain"
	"pinbot/internal/plugin/lsp"
)

// maxShown is how many characters of a line of source an answer shows.
const maxShown = 200

// place spells a position as path:line:character, from 1.
func place(uri string, p lsp.Position) string {
	path, err := lsp.Path(uri)
	if err != nil {
		path = uri // such as a class inside a jar
	}
	return fmt.Sprintf("%s:%d:%d", strings.ReplaceAll(path, "\n", `\n`), p.Line+1, p.Character+1)
}

// sources holds the lines of the files that one answer quotes, by URI.
type sources map[string][]string

// quote returns the line of source at a position, as the end of a line of an answer.
func (s sources) quote(uri string, p lsp.Position) string {
	lines, ok := s[uri]
	if !ok {
		path, _ := lsp.Path(uri)
		text, _ := readText(path) // what cannot be read is not quoted
		lines = strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
		s[uri] = lines
	}
	if p.Line < 0 || p.Line >= len(lines) || lines[p.Line] == "" {
		return ""
	}
	line := []rune(lines[p.Line])
	if len(line) > maxShown {
		start := min(max(0, p.Character-maxShown/2), len(line)-maxShown)
		return " | … " + plain.Line(string(line[start:start+maxShown])) + " …"
	}
	return " | " + plain.Line(string(line))
}

// quoted spells each location with its line of source.
func quoted(locations []lsp.Location) (lines []string) {
	source := sources{}
	for _, l := range locations {
		lines = append(lines, place(l.URI, l.Range.Start)+source.quote(l.URI, l.Range.Start))
	}
	return distinct(lines)
}
