package git

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

var ownerAndName = regexp.MustCompile(`([\w.-]+/[\w.-]+?)(\.git)?/*$`)

// Origin returns the OWNER/NAME of the repository that origin names.
func (r *Repo) Origin(ctx context.Context) (string, error) {
	url, err := r.run(ctx, "config", "remote.origin.url")
	if err != nil {
		return "", fmt.Errorf("the repository has no remote named origin (%w)\nhint: add it with `git remote add origin URL`", err)
	}
	m := ownerAndName.FindStringSubmatch(url)
	if m == nil { // the URL is not shown, as it may hold a password
		return "", errors.New("origin's URL does not end in OWNER/NAME")
	}
	return m[1], nil
}

// UseOriginOf makes r fetch from where other does, with the user's own credentials.
func (r *Repo) UseOriginOf(ctx context.Context, other *Repo) error {
	url, err := other.run(ctx, "remote", "get-url", "origin")
	if !strings.Contains(url, ":") && !filepath.IsAbs(url) {
		url = filepath.Join(other.Dir, url)
	}
	r.use(url)
	return err
}

// UseToken makes r fetch from and push to an HTTP URL with a token.
func (r *Repo) UseToken(url, token string) {
	r.use(url)
	r.settings = append(r.settings,
		// The longest match wins, so these undo a global rule that turns HTTPS into read-only SSH.
		"url."+url+".insteadOf", url,
		"url."+url+".pushInsteadOf", url,
		"credential.helper", "",
		"http."+url+".extraHeader", "",
		"http."+url+".extraHeader", "Authorization: Basic "+Credential(token),
		"http."+url+".followRedirects", "false", // or the header would follow
	)
}

// Credential is the form in which git sends a token. It is as secret as the token.
func Credential(token string) string {
	if token == "" {
		return ""
	}
	return base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
}

func (r *Repo) use(url string) {
	r.settings = append(r.settings,
		"remote.origin.url", url,
		"remote.origin.promisor", "true", // what a blobless checkout lacks is fetched when needed
		"http.lowSpeedLimit", "1",
		"http.lowSpeedTime", "20",
	)
}

// Fetch copies refs from the remote by their refspecs, and drops those that are gone.
func (r *Repo) Fetch(ctx context.Context, refspecs ...string) error {
	return r.network(ctx, append([]string{"fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "origin"}, refspecs...)...)
}

// CanPush asks the remote whether it would take a push, and sends nothing.
func (r *Repo) CanPush(ctx context.Context, commit, branch string) error {
	return r.network(ctx, "push", "--quiet", "--dry-run", "--force", "origin", commit+":refs/heads/"+branch)
}

// Push moves a branch to commit if it is still at expected. The empty commit means no branch.
func (r *Repo) Push(ctx context.Context, commit, branch, expected string) error {
	ref := "refs/heads/" + branch
	return r.network(ctx, "push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no",
		"--force-with-lease="+ref+":"+expected, "origin", commit+":"+ref)
}

// network tries twice. Each of these calls is safe to repeat.
func (r *Repo) network(ctx context.Context, args ...string) error {
	_, err := r.run(ctx, args...)
	if err != nil {
		_, err = r.run(ctx, args...)
	}
	return err
}
