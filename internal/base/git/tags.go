package git

import (
	"context"
	"os"
	"strings"
)

// RemoteTags lists the tags of any repository. Git brings the user's own credentials, and none of the checkout's.
func RemoteTags(ctx context.Context, env []string, url string) ([]string, error) {
	protocols := "https:ssh:file" // which also keeps a redirect from plain HTTP
	if strings.HasPrefix(url, "http://") {
		protocols += ":http"
	}
	r := runner{
		env:      append(without(env), "GIT_DIR="+os.DevNull, "GIT_ALLOW_PROTOCOL="+protocols),
		settings: []setting{{"http.lowSpeedLimit", "1"}, {"http.lowSpeedTime", "20"}},
	}
	out, err := r.twice(ctx, call{args: []string{"ls-remote", "--tags", "--refs", "--", url}})
	var tags []string
	for line := range strings.SplitSeq(out, "\n") {
		if _, tag, ok := strings.Cut(line, "\trefs/tags/"); ok {
			tags = append(tags, tag)
		}
	}
	return tags, err
}
