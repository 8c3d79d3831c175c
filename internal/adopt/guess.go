package adopt

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"pinbot/internal/config"
	"pinbot/internal/pins/source"
)

// guess is an upstream that a download's versions may come from.
type guess struct {
	upstream config.Upstream
	form     string // of its tags; empty if it is the usual one, or not known
}

//go:embed hosts.yml
var hostTable []byte

// host is a row of that table.
type host struct {
	URL  string
	From []struct{ Repo, Tags, Page, Pattern, Tag string }

	fits *regexp.Regexp
}

var hosts = sync.OnceValue(func() []host {
	var rows []host
	if err := yaml.Load(hostTable, &rows); err != nil {
		panic(err)
	}
	for i, row := range rows {
		rows[i].fits = regexp.MustCompile(`^https?://(?:` + row.URL + `)`)
	}
	return rows
})

// guessByHost looks a URL up in the table. It also returns where in the URL the tag is, if the table says.
func guessByHost(url string) (guesses []guess, tag span) {
	for _, row := range hosts() {
		m := row.fits.FindStringSubmatchIndex(url)
		if m == nil {
			continue
		}
		fill := func(template string) string { return string(row.fits.ExpandString(nil, template, url, m)) }
		for _, from := range row.From {
			u, _ := config.ParseUpstream(fill(from.Repo))
			u.Tags, u.Page, u.Pattern = fill(from.Tags), fill(from.Page), fill(from.Pattern)
			if u != (config.Upstream{}) && !strings.Contains(u.String(), source.Gap) {
				guesses = append(guesses, guess{u, from.Tag})
			}
		}
		if i := row.fits.SubexpIndex("tag"); i >= 0 {
			tag = span{m[2*i], m[2*i+1]}
		}
		return guesses, tag
	}
	return nil, span{}
}

var (
	renovateComment = regexp.MustCompile(`(?:#|//)\s*renovate:(.*)`)
	renovateField   = regexp.MustCompile(`(\w+)=["']?([^\s"']+)`)
	// tagPrefix is what extractVersion has before the version, as in ^tool/v(?<version>.*)$.
	tagPrefix = regexp.MustCompile(`^\^?([\w./\\-]*?)(?:v\?)?\(\?P?<version>`)
)

// guessByComment reads Renovate's comment on the line of a spot, or in the comments just above it.
func guessByComment(at source.Spot) []guess {
	fields := map[string]string{}
	for _, m := range renovateField.FindAllStringSubmatch(commentAt(at), -1) {
		fields[m[1]] = m[2]
	}
	name := fields["depName"]
	for _, better := range []string{"lookupName", "packageName"} {
		if fields[better] != "" {
			name = fields[better]
		}
	}
	forge, kind, _ := strings.Cut(fields["datasource"], "-")
	site := map[string]string{
		"github":  "https://github.com",
		"gitlab":  "https://gitlab.com",
		"gitea":   "https://gitea.com",
		"forgejo": "https://code.forgejo.org",
	}[forge]
	if fields["registryUrl"] != "" {
		site = strings.TrimSuffix(fields["registryUrl"], "/")
	}

	var u config.Upstream
	switch {
	case forge == "git":
		u.Tags = name
	case site == "" || name == "":
		return nil
	case kind == "tags" || forge == "gitlab":
		u.Tags = site + "/" + name + ".git"
	default:
		u, _ = config.ParseUpstream(site + "/" + name)
	}
	if u.Repo == "" && !strings.HasPrefix(u.Tags, "https://") {
		return nil
	}
	g := guess{upstream: u}
	if m := tagPrefix.FindStringSubmatch(fields["extractVersion"]); m != nil {
		g.form = strings.ReplaceAll(m[1], `\`, "") + "{version}"
	}
	return []guess{g}
}

func commentAt(at source.Spot) string {
	data, code := string(at.File.Data[:at.At+len(at.After())]), at.File.Code
	for own := true; data != ""; own = false {
		start := strings.LastIndexByte(data, '\n') + 1
		line := data[start:]
		isComment := strings.TrimSpace(code[start:len(data)]) == "" && strings.TrimSpace(line) != ""
		if !own && !isComment {
			break
		}
		if m := renovateComment.FindStringSubmatch(line); m != nil {
			return m[1]
		}
		data = data[:max(0, start-1)]
	}
	return ""
}
