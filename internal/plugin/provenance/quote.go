package provenance

import (
	"strings"

	"pinbot/internal/lazy"
	"pinbot/internal/lsp"
)

const (
	minQuote    = 16       // bytes; less is a setting such as "machine: true"
	maxSearched = 64 << 10 // bytes of a finding's lines
)

// word leaves out the marks that a server puts around a quotation.
var word = lazy.Regexp(`[\pL\pN](?:\S*[\pL\pN])?`)

// linesOf returns the start of the lines that r touches.
func linesOf(text string, lines *lsp.Mapper, r lsp.Range) string {
	from := lines.Offset(lsp.Position{Line: r.Start.Line}, lsp.UTF8)
	to := lines.Offset(lsp.Position{Line: max(r.Start.Line, r.End.Line) + 1}, lsp.UTF8)
	return text[from:max(from, min(to, from+maxSearched))]
}

// withoutQuotes cuts from message each run of words that it repeats from source, which may be
// a command with a password. A single name stays, or the finding would say nothing.
func withoutQuotes(message, source string) string {
	var out strings.Builder
	words, copied := word().FindAllStringIndex(message, -1), 0
	for first := 0; first < len(words); first++ {
		last := first
		for last+1 < len(words) && strings.Contains(source, message[words[last][0]:words[last+1][1]]) {
			last++
		}
		if from, to := words[first][0], words[last][1]; last > first && to-from >= minQuote {
			out.WriteString(message[copied:from] + "…")
			copied = to
		}
		first = last
	}
	return out.String() + message[copied:]
}
