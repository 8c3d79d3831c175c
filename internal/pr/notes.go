package pr

import (
	"bytes"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markdownhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"pinbot/internal/base/plain"
)

// Release notes are upstream's Markdown. They are rendered here, and only harmless HTML goes on.
// It has no blank line, so a forge takes it as one block and reads no Markdown in it.

const maxNotes = 20_000

var (
	markdown = goldmark.New(goldmark.WithExtensions(extension.GFM),
		goldmark.WithRendererOptions(markdownhtml.WithUnsafe()))

	blockTags  = strings.Fields("p ul ol li blockquote pre table thead tbody tr h4")
	inlineTags = strings.Fields("strong b em i del code kbd sub sup td th")
	unseenTags = strings.Fields("script style template svg iframe object textarea select noscript")
	heading    = regexp.MustCompile(`^h[1-6]$`)
	// issueNumber is the first digit of a number that a forge would take for a reference.
	issueNumber = regexp.MustCompile(`(?i)(/issues/|/pulls?/|[#!]|GH-)\d`)
)

// notes renders at most limit bytes of a release's notes. page is its address, for relative links.
func notes(limit int, text, page string) string {
	var rendered bytes.Buffer
	_ = markdown.Convert([]byte(plain.Text(cut(text, min(limit, maxNotes)))), &rendered) // a buffer cannot fail
	document, err := html.Parse(&rendered)
	if err != nil { // it is nested too deeply
		return block(limit, "text", text)
	}
	w := notesWriter{}
	w.page, _ = url.Parse(page)
	w.children(document)
	content := escapeDirectives(strings.TrimSpace(w.String()))
	if content == "" { // such as a comment alone; a blank line would end the block
		return "<blockquote></blockquote>"
	}
	return "<blockquote>\n" + content + "\n</blockquote>"
}

type notesWriter struct {
	strings.Builder
	page    *url.URL // may be nil
	pending string   // text that is not written yet, as pieces of it could join up to a directive
	inLink  bool
	inPre   bool
}

func (w *notesWriter) children(n *html.Node) {
	for child := range n.ChildNodes() {
		w.node(child)
	}
	if n.Type == html.DocumentNode {
		w.tag("")
	}
}

func (w *notesWriter) node(n *html.Node) {
	name := heading.ReplaceAllString(n.Data, "h4")
	switch {
	case n.Type == html.TextNode:
		w.pending += n.Data
	case n.Type != html.ElementNode || slices.Contains(unseenTags, name):
	case name == "br" || name == "hr":
		w.tag("<" + name + ">")
	case name == "a":
		w.link(attribute(n, "href"), func() { w.children(n) })
	case name == "img": // a link, as an image would tell its host who is reading
		w.link(attribute(n, "src"), func() { w.pending += "[image: " + attribute(n, "alt") + "]" })
	case slices.Contains(blockTags, name) || slices.Contains(inlineTags, name):
		wasInPre := w.inPre
		w.tag("<" + name + ">")
		w.inPre = w.inPre || name == "pre"
		w.children(n)
		w.tag("</" + name + ">")
		w.inPre = wasInPre
		if slices.Contains(blockTags, name) && !w.inPre {
			w.WriteString("\n")
		}
	default:
		w.children(n)
	}
}

// tag writes the text so far, and then some markup.
func (w *notesWriter) tag(markup string) {
	text := reference.ReplaceAllStringFunc(escapeDirectives(plain.Text(w.pending)), broken)
	lineEnd := " "
	if w.inPre {
		lineEnd = "&#x0a;"
	} else if strings.TrimSpace(text) == "" && strings.Contains(text, "\n") && strings.HasSuffix(w.String(), "\n") {
		text = ""
	}
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "", "\n", lineEnd)
	w.WriteString(escape.Replace(text) + markup)
	w.pending = ""
}

func (w *notesWriter) link(address string, content func()) {
	href, ok := w.href(address)
	if !ok || w.inLink {
		content()
		return
	}
	w.tag(`<a href="` + href + `">`)
	w.inLink = true
	content()
	w.inLink = false
	w.tag("</a>")
}

// href returns an address that works, and leaves no trace on an issue that it leads to.
func (w *notesWriter) href(address string) (string, bool) {
	u, err := url.Parse(address)
	if err == nil && w.page != nil {
		u = w.page.ResolveReference(u)
	}
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.User != nil || len(address) > 2*codeLimit {
		return "", false
	}
	if issueNumber.MatchString(u.Path) && strings.EqualFold(strings.TrimPrefix(u.Host, "www."), "github.com") {
		u.Host = "redirect.github.com" // GitHub's own way to link without a reference
	}
	href := issueNumber.ReplaceAllStringFunc(u.String(), func(found string) string {
		last := len(found) - 1
		return fmt.Sprintf("%s%%%X", found[:last], found[last])
	})
	href = strings.NewReplacer("@", "%40", `"`, "%22", "<", "%3C", ">", "%3E", " ", "%20", "&", "&amp;").Replace(href)
	return href, escapeDirectives(href) == href && plain.Line(href) == href
}

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}
