package source

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	pageKey = regexp.MustCompile(`(?i)home|licen[cs]e|changelog|website|documentation|bugs|schema|label|description`)
	fileURL = regexp.MustCompile(`(?:\b(?:https?|ftp)://[^/]+|^\*)/.*(?:[\d*]|\.\w+$)`)
	pageURL = regexp.MustCompile(`\.html?$|/releases/tag/|/(?:blob|tree|compare|issues|pull)/`)
)

// IsDownload reports whether a word is the URL of a file, and not of a page for people to read.
func IsDownload(w Word) bool {
	if strings.Contains(w.Text, "/releases/download/") {
		return true
	}
	return strings.Contains(w.Text, "://") && fileURL.MatchString(w.Text) &&
		!pageURL.MatchString(w.Text) && !pageKey.MatchString(w.Before())
}

// Unescape returns a URL's text without its percent signs. One that is not sound stays as it is.
func Unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// maxDistance is how many lines may lie between a hash, or its use, and its download.
const maxDistance = 6

// DownloadOf returns the download that a hash is there to check, among those of its file.
func DownloadOf(h Hash, downloads []Word) (Word, bool) {
	at := h.Spot
	key, isVariable := h.Key()
	if isVariable {
		if uses := key.Uses(); len(uses) > 0 {
			at = uses[0]
		}
	}
	w, ok := Nearest(at, downloads)
	if !ok {
		return Word{}, false
	}
	isFar := max(w.Line()-at.Line(), at.Line()-w.Line()) > maxDistance
	inOtherBlock := at.Shared(w.Spot) < min(at.Indent(), w.Indent())
	if isFar || inOtherBlock {
		return Word{}, false
	}
	// A variable such as NODE_SHA256 is only for a URL that has that name.
	whose := HashSubject(key.Name)
	if whose != "" && at == h.Spot && strings.ContainsAny(h.Before(), "=:") {
		return w, strings.Contains(strings.Join(SplitName(w.Text), ""), whose)
	}
	return w, true
}

// Fits reports whether a name fits a shape that may hold gaps, in any letter case.
func Fits(shape, name string) bool {
	parts := strings.Split(strings.ToLower(shape), Gap)
	rest, ok := strings.CutPrefix(strings.ToLower(name), parts[0])
	if !ok || len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		_, rest, ok = strings.Cut(rest, part)
		if !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}

// ToolIn returns the name that a file's name starts with, before any version or platform.
func ToolIn(file string) string {
	start, _, _ := strings.Cut(file, "{")
	start, _, _ = strings.Cut(start, ".")
	words := SplitName(start)
	if end := slices.IndexFunc(words, plainWord.MatchString); end >= 0 {
		words = words[:end]
	}
	return strings.Join(words, "-")
}
