package upstream

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"pinbot/internal/config"
	"pinbot/internal/github"
	"pinbot/internal/github/sandbox"
	"pinbot/internal/upstream/version"
)

func TestLongLists(t *testing.T) {
	const n = 350
	for name, c := range map[string]struct {
		oldestFirst bool
		lastPage    string // after which the forge refuses
		pinned      string
		requests    int
	}{
		"a recent pin costs one request":       {pinned: "1.340", requests: 1},
		"an old pin is paged to":               {pinned: "1.200", requests: 2},
		"a pin that ends a page needs another": {pinned: "1.251", requests: 2},
		"another order is read whole":          {pinned: "1.5", requests: 4, oldestFirst: true},
		"a pin past the end is asked for":      {pinned: "1.5", requests: 5, lastPage: "3"},
	} {
		t.Run(name, func(t *testing.T) {
			forge := sandbox.Start(t.TempDir())
			defer forge.Close()
			for i := 1; i <= n; i++ {
				number := i
				if c.oldestFirst {
					number = n + 1 - i
				}
				forge.Publish("acme/tool", fmt.Sprintf("v1.%d", number), time.Duration(n-number)*time.Hour, nil)
			}
			forge.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
				if c.lastPage != "" && r.URL.Query().Get("page") == c.lastPage {
					w.WriteHeader(http.StatusUnprocessableEntity)
				} else {
					serve(w, r)
				}
			}
			client, _ := github.New(forge.URL, "")
			pinned, _ := version.Parse(c.pinned)
			l, err := List(t.Context(), client, config.Target{Upstream: "acme/tool"}, pinned, "")
			if err != nil {
				t.Fatal(err)
			}
			if requests := forge.Requests(); l.Pinned == nil || l.Newer[0].Tag != "v1.350" || len(requests) != c.requests {
				t.Errorf("pinned %v, highest %s, after %q", l.Pinned, l.Newer[0].Tag, requests)
			}
		})
	}
}

func TestOneRepositoryWithSeveralTools(t *testing.T) {
	forge := sandbox.Start(t.TempDir())
	defer forge.Close()
	for i, tag := range []string{"a/v1.0", "a/v1.1", "b/v9.0"} {
		forge.Publish("acme/tools", tag, time.Duration(9-i)*time.Hour, nil)
	}
	client, _ := github.New(forge.URL, "")
	for form, want := range map[string]string{"a/v{version}": "1.1", "b/v{version}": "9.0"} {
		l, err := List(t.Context(), client, config.Target{Upstream: "acme/tools", Tag: form}, version.Version{}, "")
		if err != nil || l.Newer[0].Version.String() != want {
			t.Errorf("%s: %+v, %v", form, l, err)
		}
	}
	if requests := forge.Requests(); len(requests) != 3 {
		t.Errorf("want the list once, and the latest release for each: %q", requests)
	}
}
