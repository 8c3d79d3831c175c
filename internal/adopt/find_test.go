package adopt

import (
	"testing"

	"pinbot/internal/pins/source"
)

// FuzzLinks checks that in any file, each place where a version is said to be written lies inside that file.
func FuzzLinks(f *testing.F) {
	f.Add("V=1.2.3\ncurl https://github.com/o/n/releases/download/v$V/n-${V}-$(uname -m).tgz\n")
	f.Add("# renovate: datasource=github-tags depName=o/n extractVersion=^n/v(?<version>.*)$\n" +
		"N_VERSION = \"8_5_0\"\nurl = \"https://dl.k8s.io/release/v{}/bin/%s\".format(N_VERSION)\n")
	f.Fuzz(func(t *testing.T, text string) {
		r := &repository{tree: &tree{}, downloads: map[*source.File][]*link{}}
		for _, l := range r.linksIn(source.Parse("get.sh", []byte(text))) {
			for _, p := range l.origins {
				if p.At < 0 || p.end <= p.At || p.end > len(text) {
					t.Errorf("%s is said to be at %d to %d", l.title(), p.At, p.end)
				}
			}
			if l.isFetched() && len(addressesOf(l, text)) > maxAddresses {
				t.Errorf("too many requests for %s", l.family())
			}
		}
	})
}
