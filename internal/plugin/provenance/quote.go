package provenance

import (
	"strings"
	"unicode"

	"pinbot/internal/plugin/lsp"
)

const (
	minQuote    = 16       // bytes; less is a setting such as "machine: true"
	maxSearched = 64 << 10 // bytes of a finding's lines
)

// span is a range of bytes.
type span struct{ from, to int }

// wordsOf finds a message's words, without the marks that a server puts around a quotation.
func wordsOf(message string) (words []span) {
	isMark := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	end := 0
	for field := range strings.FieldsSeq(message) {
		if word := strings.TrimFunc(field, isMark); word != "" {
			start := end + strings.Index(message[end:], word)
			end = start + len(word)
			words = append(words, span{start, end})
		}
	}
	return words
}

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
	words, copied := wordsOf(message), 0
	for first := 0; first < len(words); first++ {
		last := first
		for last+1 < len(words) && strings.Contains(source, message[words[last].from:words[last+1].to]) {
			last++
		}
		if from, to := words[first].from, words[last].to; last > first && to-from >= minQuote {
			out.WriteString(message[copied:from] + "…")
			copied = to
		}
		first = last
	}
	return out.String() + message[copied:]
}
