package pr

import (
	"net/url"
	"regexp"
	"strings"

	"pinbot/internal/base/plain"
)

const (
	blockLimit = 4000
	codeLimit  = 300
)

var (
	backticks = regexp.MustCompile("`+")
	markup    = regexp.MustCompile("[\\\\`*\\[\\]<>&~|$]|\\b_|_\\b|^[-+#=]")
	// What acts even in code: our own record, a run that needs a fence as long as itself,
	// and the words that stop CI's schedule once a squash copies the body into a commit.
	active = regexp.MustCompile("<!-- pinbot|`{8}|(?i)\\[(skip ci|ci skip)\\]")
	// What notifies a person or links to something. Escapes do not stop that on every forge.
	reference = regexp.MustCompile(`@|[#!]\b|://|(?i:www\.|GH-)`)
)

// prose returns outside text as words of a paragraph.
func prose(text string) string { return markup.ReplaceAllString(quiet(text), `\$0`) }

// summary is [prose] inside an HTML element.
func summary(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;").Replace(quiet(text))
}

func quiet(text string) string {
	return reference.ReplaceAllStringFunc(inert(plain.Line(cut(text, codeLimit))), broken)
}

// block returns a fenced block with at most limit bytes of text.
func block(limit int, language, text string) string {
	text = cut(inert(plain.Text(cut(strings.TrimRight(text, " \r\n"), 2*limit))), limit) // the inner cut only saves work
	fence := fenceFor(text, 3)
	return fence + language + "\n" + text + "\n" + fence
}

// code returns a code span.
func code(text string) string {
	text = inert(plain.Line(cut(text, codeLimit)))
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
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || strings.ContainsAny(u.String(), "<>\\ ") || len(address) > codeLimit {
		return text
	}
	return "[" + text + "](<" + u.String() + ">)"
}

func inert(text string) string { return active.ReplaceAllStringFunc(text, broken) }

// broken puts a space of no width after the first character.
func broken(s string) string { return s[:1] + "\u200b" + s[1:] }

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
