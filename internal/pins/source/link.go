package source

import (
	"net/url"
	"strings"

	"pinbot/internal/base/lazy"
	"pinbot/internal/upstream/version"
)

// Link is a URL, with its variables filled in. Any of its strings may hold a [Gap].
type Link struct {
	Spot
	URL       string
	Variables []string // the names that it uses

	// The rest is set if it leads to a release.
	Site    string // github.com's address, or empty for the host that was asked for
	Repo    string
	Tag     string // the form of the tag, as in pinbot.yml
	Version string
	Asset   string // empty if the name is added elsewhere
	Family  string // Asset, with a gap for every variable
	Open    bool   // the tag has a gap, so the version is somewhere else
	Archive bool   // it is GitHub's archive of the source, and no asset

	text text
}

var (
	scheme  = lazy.Regexp(`\b(?:https?|ftp)://`)
	release = lazy.Regexp(`([^/]*)/([\w.*-]+/[\w.*-]+|\*)/(releases/download|archive(?:/refs/tags)?)/([^?#]*)`)
	// inCommand is a release's URL in $(…).
	inCommand = lazy.Regexp(`\$\(\w+ [^)]*/releases/download/`)
	packed    = lazy.Regexp(`\.(?:tar\.gz|zip)$`)
	number    = lazy.Regexp(version.Pattern)
)

// Links returns the file's URLs in order. Releases are those on github.com or on host.
func (f *File) Links(host string, outside Outside) []Link {
	var links []Link
	for _, w := range f.Words(outside) {
		l := Link{Spot: w.Spot, URL: w.Text, Variables: w.Variables, text: w.chars}
		if l.parse(host) || scheme().MatchString(l.URL) {
			links = append(links, l)
		}
	}
	return links
}

func (l *Link) parse(host string) bool {
	m := release().FindStringSubmatchIndex(l.URL)
	if m == nil {
		return false
	}
	site, _, _ := strings.Cut(strings.ToLower(l.URL[m[2]:m[3]]), ":")
	l.Archive = l.URL[m[6]] == 'a'
	if strings.TrimPrefix(site, "www.") != "github.com" && site != host && (l.Archive || !strings.HasSuffix(site, Gap)) {
		return false
	}
	if strings.TrimPrefix(site, "www.") == "github.com" {
		l.Site = "https://github.com"
	}
	l.Repo = l.URL[m[4]:m[5]]
	rest := l.URL[m[8]:m[9]]
	tag, asset, _ := strings.Cut(rest, "/")
	if l.Archive {
		tag, asset = packed().ReplaceAllString(tag, ""), ""
	} else if more, name, _ := strings.Cut(asset, "/"); name != "" || more != "" && !strings.ContainsAny(tag, "0123456789*") && isVersion(more) {
		tag, asset = tag+"/"+more, name // tool/v1.2.3
	}
	l.Tag, l.Version = SplitTag(unescape(tag))
	l.Open = strings.Contains(tag, Gap)
	name := l.text[m[9]-len(asset) : m[9]]
	l.Asset = glob(name, func(c char) bool { return c.varies })
	l.Family = glob(name, func(c char) bool { return c.File != l.File || c.Line() != l.Line() })
	return true
}

func isVersion(s string) bool {
	_, ok := version.Parse(s)
	return ok
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// SplitTag returns a tag's form, which is empty for the usual one, and its version.
// A tag with a gap has no version yet.
func SplitTag(tag string) (form, v string) {
	if strings.Contains(tag, Gap) {
		form = strings.Replace(tag, Gap, "{version}", 1)
	} else {
		for _, m := range number().FindAllStringIndex(tag, -1) {
			if m[1]-m[0] > len(v) {
				form, v = tag[:m[0]]+"{version}"+tag[m[1]:], tag[m[0]:m[1]]
			}
		}
	}
	if strings.TrimLeft(form, "vV") == "{version}" {
		form = ""
	}
	return form, v
}

func glob(name text, open func(char) bool) string {
	var b []byte
	for _, c := range name {
		if !open(c) && c.b != Gap[0] {
			b = append(b, c.b)
		} else if len(b) == 0 || b[len(b)-1] != Gap[0] {
			b = append(b, Gap[0])
		}
	}
	return unescape(string(b))
}

// Origins returns where the URL's copies of a version are written. It is not ok if one
// is put together from pieces.
func (l Link) Origins(v string) (spots []Spot, ok bool) {
	start := 0
	if l.Repo != "" {
		start = strings.Index(l.URL, l.Repo) + len(l.Repo)
	}
	for _, at := range Occurrences(l.URL[start:], v) {
		first := l.text[start+at].Spot
		if !strings.HasPrefix(first.File.Code[first.At:], v) {
			return nil, false
		}
		spots = append(spots, first)
	}
	return spots, true
}
