package pr

import (
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"pinbot/internal/base/plain"
)

const (
	blockLimit = 4000
	codeLimit  = 300
)

var (
	backticks = regexp.MustCompile("`+")
	markup    = regexp.MustCompile("[\\\\`*\\[\\]<>&~|$]|\\b_|_\\b|^[-+#=]")
	// directive matches what acts even inside a code fence. A squash can copy the body
	// into a commit message, where fences mean nothing.
	directive = regexp.MustCompile(`(?im)` + strings.Join([]string{
		`<!-- pinbot`, // our own record
		"`{8}",        // a run that needs a fence as long as itself
		`\[(skip|no)[ _-]?(ci|actions)\]|\[(ci|actions)[ _-]?skip\]|NO_CI`,
		`^\s*(skip-checks|[a-z-]+-by):`, // trailers, such as Co-authored-by
		`\b(close[sd]?|fix(e[sd])?|resolve[sd]?|reopen(s|ed)?):?\s+\S*([#!]|GH-|/)\d`,
		`\B@\w|[#!]\d|\bGH-\d|/(issues|pulls?)/\d`, // mentions of a person or an issue
	}, "|"))
	// reference matches what notifies a person or links to something. Escapes do not stop that on every forge.
	reference = regexp.MustCompile(`@\b|[#!]\b|://|(?i:www\.)`)
)

// prose returns outside text as words of a paragraph.
func prose(text string) string { return markup.ReplaceAllString(withoutReferences(text), `\$0`) }

// summary is [prose] inside an HTML element.
func summary(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;").Replace(withoutReferences(text))
}

// withoutReferences returns one short line that notifies nobody and links to nothing.
func withoutReferences(text string) string {
	return reference.ReplaceAllStringFunc(escapeDirectives(plain.Line(cut(text, codeLimit))), broken)
}

// block returns a fenced block with at most limit bytes of text.
func block(limit int, language, text string) string {
	text = cut(strings.TrimRight(text, " \r\n"), 2*limit) // which only saves work
	text = cut(escapeDirectives(plain.Text(text)), limit)
	fence := fenceFor(text, 3)
	return fence + language + "\n" + text + "\n" + fence
}

// code returns a code span.
func code(text string) string {
	text = escapeDirectives(plain.Line(cut(text, codeLimit)))
	fence := fenceFor(text, 1)
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// cell is [code] for a table.
func cell(text string) string { return strings.ReplaceAll(code(text), "|", `\|`) }

// link links text to a web address, if it is one.
func link(text, address string) string {
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") {
		return text
	}
	if strings.ContainsAny(u.String(), "<>\\ ") || len(address) > codeLimit {
		return text
	}
	return "[" + text + "](<" + u.String() + ">)"
}

// escapeDirectives keeps text from acting on the forge, whether it is rendered or not.
func escapeDirectives(text string) string {
	for directive.MatchString(text) { // one directive can lie inside another
		text = directive.ReplaceAllStringFunc(text, broken)
	}
	return text
}

// broken puts a zero-width space after the first character. The text looks the same, and no longer acts.
func broken(s string) string {
	start := len(s) - len(strings.TrimLeft(s, " \t\n"))
	_, size := utf8.DecodeRuneInString(s[start:])
	return s[:start+size] + "\u200b" + s[start+size:]
}

func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "… (cut)"
}

func fenceFor(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
