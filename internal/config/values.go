package config

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/Masterminds/semver/v3"
	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"

	"pinbot/internal/upstream/version"
)

var (
	repository = regexp.MustCompile(`^(?:(https?://[\w.:\[\]-]+(?:/[\w-]+)*)/)?(\w[\w.-]*/\.*[\w-][\w.-]*)$`)
	assetName  = regexp.MustCompile(`^[^[:cntrl:]/\\{}*]*\*?[^[:cntrl:]/\\{}*]*$`)
	assetURL   = regexp.MustCompile(`^https?://[^[:cntrl:]\s\\{}*#@/]+/[^[:cntrl:]\s\\{}*#]+$`)
	// otherGitURL is a repository by SSH, or on this machine.
	otherGitURL = regexp.MustCompile(`^(?:ssh://\w|file:///|/|\w[\w.-]*@\w[\w.-]*:)[^[:cntrl:]]+$`)
)

// ParseUpstream reads OWNER/NAME, or a repository's web address.
func ParseUpstream(text string) (Upstream, bool) {
	if strings.Contains(text, "://") {
		text = strings.TrimSuffix(strings.TrimSuffix(text, "/"), ".git")
	}
	m := repository.FindStringSubmatch(text)
	if m == nil {
		return Upstream{}, false
	}
	u := Upstream{Site: m[1], Repo: m[2]}
	// Other forges may live under a path. On github.com, that is a page inside a repository.
	isPage := strings.HasPrefix(strings.ToLower(u.Site), "https://github.com/")
	return u, u.Site == "" || IsSecure(u.Site) && !isPage
}

// ReadUpstream reads any value of the key "upstream", in YAML.
func ReadUpstream(text string) (Upstream, error) {
	var document yaml.Node
	if err := yaml.Load([]byte(text), &document); err != nil || len(document.Content) == 0 {
		return Upstream{}, fmt.Errorf("%q is not an upstream", text)
	}
	var d decoder
	u := d.upstream(document.Content[0])
	if mistake, ok := errors.AsType[*Error](d.err); ok {
		return u, mistake.Err
	}
	return u, nil
}

// IsSecure reports whether nobody on the network could change what a URL serves.
func IsSecure(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	isLocal := ip.IsLoopback() || u.Hostname() == "localhost"
	return u.Scheme == "https" || u.Scheme == "http" && isLocal
}

func (d *decoder) upstream(n *yaml.Node) Upstream {
	if followAlias(n).Kind == yaml.MappingNode {
		return d.tagsOrPage(n)
	}
	t := d.text(n)
	u, ok := ParseUpstream(t.Value)
	if !ok {
		d.fail(t.Errorf("%q is not a repository", t.Value), "write OWNER/NAME, or https://HOST/OWNER/NAME")
	}
	return u
}

func (d *decoder) tagsOrPage(n *yaml.Node) Upstream {
	var u Upstream
	d.object(fields{
		"tags":    one(&u.Tags, d.string),
		"page":    one(&u.Page, d.string),
		"pattern": one(&u.Pattern, d.string),
	})(n)
	line := lineOf(n)
	_, placeholders, _ := version.Forms{}.Finder(u.Pattern)
	address, _ := url.Parse(u.String())
	isTags := u.Tags != "" && u.Page == "" && u.Pattern == ""
	isPage := u.Tags == "" && u.Page != "" && u.Pattern != ""
	hasPassword := address != nil && address.User != nil && address.Scheme != "ssh"
	switch {
	case !isTags && !isPage:
		d.fail(line.Errorf("upstream is incomplete"), "give either `tags`, or `page` with `pattern`")
	case hasPassword:
		d.fail(line.Errorf("the URL holds a credential"), "take it out, as pull requests show this URL")
	case !IsSecure(u.String()) && !otherGitURL.MatchString(u.Tags):
		d.fail(line.Errorf("%q is not a secure URL", u), "write one that starts with https://")
	case u.Page != "" && (len(placeholders) == 0 || !version.SpellingOf(placeholders[0]).Whole()):
		d.fail(line.Errorf("the pattern holds no version"), "copy text from the page, with {version} in its place")
	}
	return u
}

func (d *decoder) path(n *yaml.Node) Text {
	t := d.text(n)
	t.Value = path.Clean(strings.ReplaceAll(t.Value, `\`, "/"))
	if strings.ContainsFunc(t.Value, unicode.IsControl) {
		d.fail(t.Errorf("%q is not a path", t.Value), "in double quotes a backslash is an escape; use /")
	}
	if !filepath.IsLocal(t.Value) {
		d.fail(t.Errorf("%s leaves the repository", t.Value), "write paths from its top folder")
	}
	return t
}

func (d *decoder) fileGlob(n *yaml.Node) string {
	t := d.path(n)
	if !doublestar.ValidatePattern(t.Value) {
		d.fail(t.Errorf("%q is not a glob", t.Value), `for example "examples/**"`)
	}
	return t.Value
}

func (d *decoder) tagForms(n *yaml.Node) version.Forms {
	if followAlias(n).Kind != yaml.SequenceNode {
		return version.Forms{d.tagForm(n)}
	}
	var forms []string
	many(d, &forms, d.tagForm)(n)
	return forms
}

func (d *decoder) tagForm(n *yaml.Node) string {
	t := d.text(n)
	if !version.ValidForm(t.Value) {
		d.fail(t.Errorf("tag must hold {version} once"), `for example "tool/v{version}" or "v{version}-fork{n}"`)
	}
	return t.Value
}

// isAsset reports whether a template gives a file's name or a secure URL.
func isAsset(template string) bool {
	name := version.Expand(template, "1", "1")
	return assetName.MatchString(name) || assetURL.MatchString(name) && IsSecure(name)
}

func (d *decoder) asset(n *yaml.Node) string {
	t := d.text(n)
	if !isAsset(t.Value) {
		d.fail(t.Errorf("%q is not an asset's name or URL", t.Value),
			"write a file name or an https:// URL; it may hold {version} or {tag}, and a name may hold one *")
	}
	return t.Value
}

func (d *decoder) checksums(n *yaml.Node) string {
	t := d.text(n)
	if !isAsset(strings.ReplaceAll(t.Value, "{asset}", "a")) {
		d.fail(t.Errorf("%q is not an asset's name or URL", t.Value),
			"write a file name or an https:// URL; it may hold {version}, {tag} or {asset}")
	}
	return t.Value
}

func (d *decoder) constraint(n *yaml.Node) *semver.Constraints {
	t := d.text(n)
	c, err := semver.NewConstraint(t.Value)
	if err != nil {
		d.fail(t.Errorf("%q is not a version constraint", t.Value), `for example "<3" or "~1.4"`)
	}
	return c
}

var daysOrWeeks = regexp.MustCompile(`\d*\.?\d+[dw]`)

func (d *decoder) duration(n *yaml.Node) time.Duration {
	t := d.text(n)
	duration, err := time.ParseDuration(daysOrWeeks.ReplaceAllStringFunc(t.Value, func(text string) string {
		count, _ := strconv.ParseFloat(text[:len(text)-1], 64)
		if strings.HasSuffix(text, "w") {
			count *= 7
		}
		return strconv.FormatFloat(24*count, 'f', -1, 64) + "h"
	}))
	if err != nil || duration < 0 {
		d.fail(t.Errorf("%q is not a duration", t.Value), "write a number and a unit, such as 2w, 3d, 12h or 30m")
	}
	return duration
}
