package git

import (
	"context"
	"os"
	"slices"
	"strings"
)

// RemoteHead returns the commit that a repository's default branch is at.
func RemoteHead(ctx context.Context, env []string, url string) (string, error) {
	out, err := listRemote(ctx, env, "--exit-code", "--", url, "HEAD")
	commit, _, _ := strings.Cut(out, "\t")
	return commit, err
}

// RemoteTags lists the tags of any repository. Git brings the user's own credentials, and none of the checkout's.
func RemoteTags(ctx context.Context, env []string, url string) ([]string, error) {
	out, err := listRemote(ctx, env, "--tags", "--refs", "--", url)
	var tags []string
	for line := range strings.SplitSeq(out, "\n") {
		if _, tag, ok := strings.Cut(line, "\trefs/tags/"); ok {
			tags = append(tags, tag)
		}
	}
	return tags, err
}

func listRemote(ctx context.Context, env []string, args ...string) (string, error) {
	protocols := "https:ssh:file" // which also keeps a redirect from plain HTTP
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "http://") }) {
		protocols += ":http"
	}
	r := runner{
		env:      append(without(env), "GIT_DIR="+os.DevNull, "GIT_ALLOW_PROTOCOL="+protocols),
		settings: []setting{{"http.lowSpeedLimit", "1"}, {"http.lowSpeedTime", "20"}},
	}
	return r.twice(ctx, call{args: append([]string{"ls-remote"}, args...)})
}
