package source

import (
	"regexp"
	"slices"
	"strings"
)

var (
	wordShape = regexp.MustCompile(`[A-Z]+[a-z]*\d*|[a-z]+\d*|\d+`)
	// versionWord may stand between a tool's name and its version.
	versionWord = regexp.MustCompile(`^(?:v|ver|version|tag|release|rev|ref|pkgver|software|default|pinned|releases|` +
		`download|archive|refs|tags|blob|tree|raw)$`)
	// plainWord says nothing of whose a hash is.
	plainWord = regexp.MustCompile(`^(?:` +
		`sha\d*|\d+|md5|sums?|checksums?|shasum|hash|digest|integrity|expected|url|` +
		`linux|darwin|mac|macos|os|osx|win\d*|windows|musl|gnu|` +
		`x\d*|amd64|arm\d*|armv\d|aarch64|i\d86|intel|bit|` +
		`tar|tgz|zip)$`)
)

// SplitName splits a name, in any style, into its lower-case words.
func SplitName(name string) []string {
	found := wordShape.FindAllString(name, -1)
	for i, w := range found {
		found[i] = strings.ToLower(w)
	}
	return found
}

// Subject returns what a variable's name is about: "nodejs" for NODE_JS_VERSION, and "" for VERSION.
func Subject(name string) string {
	return strings.Join(slices.DeleteFunc(SplitName(name), versionWord.MatchString), "")
}

// HashSubject is [Subject] for a variable that holds a hash.
func HashSubject(name string) string {
	return strings.Join(slices.DeleteFunc(SplitName(name), plainWord.MatchString), "")
}

// HoldsVersion reports whether a variable's name says that it is a version.
func HoldsVersion(name string) bool {
	return slices.ContainsFunc(SplitName(name), versionWord.MatchString)
}

// Names are the ways that a tool is called, as [Subject] spells them.
type Names []string

// Add adds a spelling.
func (n *Names) Add(name string) {
	if s := Subject(name); s != "" && !slices.Contains(*n, s) {
		*n = append(*n, s)
	}
}

var nameShape = regexp.MustCompile(`[A-Za-z][\w-]*`)

// End reports whether the tool is the last thing that text names.
func (n Names) End(text string) bool {
	for _, m := range slices.Backward(nameShape.FindAllStringIndex(text, -1)) {
		if s := Subject(text[m[0]:m[1]]); s != "" {
			return slices.Contains(n, s) && !strings.ContainsAny(text[m[1]:], ",;&|")
		}
	}
	return false
}

// In reports whether text names the tool anywhere.
func (n Names) In(text string) bool {
	all := SplitName(text)
	for i := range all {
		for end := i + 1; end <= min(len(all), i+4); end++ {
			if slices.Contains(n, strings.Join(all[i:end], "")) {
				return true
			}
		}
	}
	return false
}
