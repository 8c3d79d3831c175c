package adopt

import (
	"slices"
	"strings"

	"pinbot/internal/base/lazy"
)

var (
	wordShape = lazy.Regexp(`[A-Z]+[a-z]*\d*|[a-z]+\d*|\d+`)
	// versionWord may stand between a tool's name and its version.
	versionWord = lazy.Regexp(`^(?:v|ver|version|tag|release|rev|ref|pkgver|software|default|pinned|releases|download|archive|refs|tags|blob|tree|raw)$`)
	// plainWord says nothing of whose a hash is.
	plainWord = lazy.Regexp(`^(?:sha\d*|\d+|md5|sums?|checksums?|shasum|hash|digest|integrity|expected|x\d*|url|` +
		`linux|darwin|mac|macos|os|osx|win\d*|windows|amd64|arm\d*|armv\d|aarch64|i\d86|intel|bit|musl|gnu|tar|tgz|zip)$`)
)

// words splits a name, in any style, into its lower-case words.
func words(name string) []string {
	found := wordShape().FindAllString(name, -1)
	for i, w := range found {
		found[i] = strings.ToLower(w)
	}
	return found
}

// subject returns what a variable's name is about: "nodejs" for NODE_JS_VERSION, and "" for VERSION.
func subject(name string) string {
	return strings.Join(slices.DeleteFunc(words(name), versionWord().MatchString), "")
}

// hashSubject is [subject] for a variable that holds a hash.
func hashSubject(name string) string {
	return strings.Join(slices.DeleteFunc(words(name), plainWord().MatchString), "")
}

// names are the ways that a tool is called, as [subject] spells them.
type names []string

func (n *names) add(name string) {
	if s := subject(name); s != "" && !slices.Contains(*n, s) {
		*n = append(*n, s)
	}
}

var (
	nameShape = lazy.Regexp(`[A-Za-z][\w-]*`)
	qualified = lazy.Regexp(`([\w-]+/[\w-]+)[@:]v?$`)
)

// end reports whether the tool is the last thing that text names.
func (n names) end(text string) bool {
	for _, m := range slices.Backward(nameShape().FindAllStringIndex(text, -1)) {
		if s := subject(text[m[0]:m[1]]); s != "" {
			// In owner/name@version and image/name:version, the owner is part of the name.
			if q := qualified().FindStringSubmatch(text); q != nil {
				s = subject(q[1])
			}
			return slices.Contains(n, s) && !strings.ContainsAny(text[m[1]:], ",;&|")
		}
	}
	return false
}

// in reports whether text names the tool anywhere.
func (n names) in(text string) bool {
	all := words(text)
	for i := range all {
		for end := i + 1; end <= min(len(all), i+4); end++ {
			if slices.Contains(n, strings.Join(all[i:end], "")) {
				return true
			}
		}
	}
	return false
}
