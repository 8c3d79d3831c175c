package upstream

import (
	"testing"

	"pinbot/internal/config"
)

// FuzzPage checks that whatever a page holds, only tags of the target's form come of it.
func FuzzPage(f *testing.F) {
	f.Add(`<a href="go1.22.3.linux">`, "go{version}.linux")
	f.Add(`{"tag": "v1.2-rc1"}`, `"tag": "{tag}"`)
	f.Add("curl-8_5_0.tar", "curl-{version:1_2_3}")
	f.Fuzz(func(t *testing.T, page, pattern string) {
		from, err := config.ReadUpstream("{page: 'https://127.0.0.1/', pattern: '" + pattern + "'}")
		if err != nil || from.Page == "" {
			return
		}
		target := config.Target{Upstream: from}
		tags, _ := tagsOn(page, target)
		for _, tag := range tags {
			if _, ok := target.Tag.Read(tag); !ok {
				t.Errorf("%q is no tag", tag)
			}
		}
	})
}
