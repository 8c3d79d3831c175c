package adopt

import (
	"context"
	"fmt"
	"strings"

	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/pins/source"
	"pinbot/internal/upstream"
)

// FindByURL returns the release that one of its files' URLs leads to, and a target with its upstream and its tag.
// The release has that file, and its like for other platforms. from may be zero if the host is a known one.
func (d Downloads) FindByURL(
	ctx context.Context, url string, from config.Upstream,
) (config.Target, *upstream.Release, error) {
	// As a script would have it, with variables for the platform and the names that those may have.
	script := "curl " + anyPlatform(url) + "\ncurl " + url + "\nmacos osx"
	r := &repository{tree: &tree{}, home: d.Hosts.HomeSite(), downloads: map[*source.File][]*link{}}
	links := r.linksIn(source.Parse("", []byte(script)))
	if len(links) == 0 || links[0].version.IsZero() {
		return config.Target{}, nil, fmt.Errorf("%s is not the URL of a file with a version in it", url)
	}
	for _, l := range links {
		if from != (config.Upstream{}) {
			l.guesses = []guess{{upstream: from}}
		}
	}
	if len(links[0].guesses) == 0 {
		return config.Target{}, nil, hint.Add(fmt.Errorf("nothing says where the versions of %s come from", url),
			"add --upstream OWNER/NAME, or any other value of that key in %s", config.File)
	}
	m, p := matchRelease(ctx, d, r.tree, links)
	if p != nil {
		return config.Target{}, nil, fmt.Errorf("%s: %s", url, p.reason)
	}
	if len(m.leadsTo[links[len(links)-1]]) == 0 {
		return config.Target{}, nil, fmt.Errorf("found no file at %s", url)
	}
	return m.target, m.release, nil
}

// anyPlatform puts variables in place of the system and the processor in a URL's path.
func anyPlatform(url string) string {
	start := len(strings.Join(strings.SplitN(url, "/", 4)[:min(3, strings.Count(url, "/")+1)], "/"))
	path := url[start:]
	for variable, words := range map[string][]string{"${OS}": systems.usual, "${ARCH}": processors.usual} {
		for _, word := range words {
			path = strings.ReplaceAll(path, word, variable)
		}
	}
	return url[:start] + path
}
