package git

import (
	"context"
	"os"
	"strconv"
	"strings"
	"time"
)

// RemoteHead returns the commit that a repository's default branch is at.
func RemoteHead(ctx context.Context, env []string, url string) (string, error) {
	list := call{args: []string{"ls-remote", "--exit-code", "--", url, "HEAD"}}
	out, err := remoteRunner(env, url, os.DevNull).twice(ctx, list)
	commit, _, _ := strings.Cut(out, "\t")
	return commit, err
}

// RemoteTags lists the tags of any repository. Git brings the user's own credentials, and none of the checkout's.
func RemoteTags(ctx context.Context, env []string, url string) ([]string, error) {
	list := call{args: []string{"ls-remote", "--tags", "--refs", "--", url}}
	out, err := remoteRunner(env, url, os.DevNull).twice(ctx, list)
	var tags []string
	for line := range strings.SplitSeq(out, "\n") {
		if _, tag, ok := strings.Cut(line, "\trefs/tags/"); ok {
			tags = append(tags, tag)
		}
	}
	return tags, err
}

// RemoteTagDates returns the date of each tag's commit. It fetches those commits without their files or history.
func RemoteTagDates(ctx context.Context, env []string, url string, tags []string) (map[string]time.Time, error) {
	dir, err := os.MkdirTemp("", "pinbot-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	r := remoteRunner(env, url, dir)
	if _, err := r.run(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return nil, err
	}
	fetch := []string{"fetch", "--quiet", "--no-tags", "--depth=1", "--filter=tree:0", "--", url}
	for _, tag := range tags {
		fetch = append(fetch, "refs/tags/"+tag+":refs/tags/"+tag)
	}
	if _, err := r.twice(ctx, call{args: fetch}); err != nil {
		return nil, err
	}

	// One of the two dates is empty: the second is for an annotated tag.
	out, err := r.run(ctx, "for-each-ref", "--format=%(refname:strip=2) %(committerdate:unix)%(*committerdate:unix)")
	dates := map[string]time.Time{}
	for line := range strings.SplitSeq(out, "\n") {
		tag, seconds, _ := strings.Cut(line, " ")
		if unix, err := strconv.ParseInt(seconds, 10, 64); err == nil {
			dates[tag] = time.Unix(unix, 0)
		}
	}
	return dates, err
}

// remoteRunner runs git for a repository of someone else's, with gitDir as its own.
func remoteRunner(env []string, url, gitDir string) *runner {
	protocols := "https:ssh:file" // which also keeps a redirect from plain HTTP
	if strings.HasPrefix(url, "http://") {
		protocols += ":http"
	}
	return &runner{
		env: append(without(env), "GIT_DIR="+gitDir, "GIT_ALLOW_PROTOCOL="+protocols),
		settings: []setting{
			{"core.hooksPath", os.DevNull},
			{"maintenance.auto", "false"},
			{"http.lowSpeedLimit", "1"},
			{"http.lowSpeedTime", "20"},
		},
	}
}
