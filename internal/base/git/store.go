package git

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Store is a temporary bare copy of the remote. It has no work tree, so git runs no filter in it.
type Store struct {
	runner
	format  string
	partial bool // it may lack the files of a commit that it has
	objects *objectReader

	token      func() (string, error) // nil without one
	url        string
	authorised string // the token that the settings have
}

// NewStore makes an empty store in the new folder dir. Call [Store.UseOrigin] or [Store.UseToken] before any other use.
func (c *Checkout) NewStore(ctx context.Context, dir string) (*Store, error) {
	from, err := c.lender(ctx)
	if err != nil {
		return nil, err
	}
	s := &Store{runner: runner{dir: dir, env: c.env}, format: from.format}
	for _, sign := range []string{"objects/pack/*.promisor", "shallow"} {
		found, _ := fs.Glob(os.DirFS(from.gitDir), sign) // the patterns are sound
		s.partial = s.partial || len(found) > 0
	}
	if err := from.create(ctx, s.runner, dir, "--bare"); err != nil {
		return nil, err
	}
	s.env = append(without(s.env), "GIT_DIR="+dir, "GIT_COMMON_DIR="+dir)
	s.settings = []setting{
		{"core.hooksPath", os.DevNull},
		{"maintenance.auto", "false"},
		{"http.lowSpeedLimit", "1"},
		{"http.lowSpeedTime", "20"},
		// What a blobless checkout lacks is fetched when it is needed.
		{"remote.origin.promisor", "true"},
		{"remote.origin.partialCloneFilter", "blob:none"},
	}
	return s, nil
}

// UseOrigin makes s fetch from the checkout's origin, with the user's own credentials.
func (s *Store) UseOrigin(ctx context.Context, origin Origin) error {
	s.settings = append(s.settings, setting{"remote.origin.url", origin.url})
	return s.startReading(ctx)
}

// UseToken makes s fetch from and push to an HTTP URL with a token.
//
// Git's configuration can name programs, proxies and logs that would get the token, and a command of the
// user's could add one. So s keeps the user's settings for HTTP as they are now, and reads no others.
func (s *Store) UseToken(ctx context.Context, url string, token func() (string, error)) error {
	entries, err := s.names(ctx, "config", "--null", "--get-regexp", `^http\.`)
	if err != nil && !saidNo(err) {
		return err
	}
	for _, entry := range entries {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		s.settings = append(s.settings, setting{key, value})
	}
	s.settings = append(s.settings,
		setting{"remote.origin.url", url},
		setting{"http." + url + ".extraHeader", ""},          // which empties the list
		setting{"http." + url + ".followRedirects", "false"}, // or the header would follow
	)
	s.env = append(without(s.env, "GIT_CONFIG", "GIT_ASKPASS=", "SSH_ASKPASS="),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull)

	file := filepath.Join(s.dir, "config")
	original, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	s.check = func() error {
		if now, _ := os.ReadFile(file); !bytes.Equal(now, original) {
			return errors.New("another program has changed the settings of pinbot's temporary repository")
		}
		return nil
	}
	s.token, s.url = token, url
	s.settings = append(s.settings, setting{}) // for the token
	return s.Renew(ctx)
}

// Renew gives git the present token. An App's lasts an hour, and tests may take longer. Nothing may use s meanwhile.
func (s *Store) Renew(ctx context.Context) error {
	if s.token == nil {
		return nil
	}
	token, err := s.token()
	if err != nil || token == s.authorised {
		return err
	}
	s.authorised = token
	header := "Authorization: Basic " + Credential(token)
	s.settings[len(s.settings)-1] = setting{"http." + s.url + ".extraHeader", header}
	s.Close()
	return s.startReading(ctx)
}

// Credential is the form in which git sends a token. It is as secret as the token.
func Credential(token string) string {
	if token == "" {
		return ""
	}
	return base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
}

func (s *Store) startReading(ctx context.Context) (err error) {
	s.objects, err = s.newObjectReader(ctx)
	return err
}

// Close ends the processes that s keeps.
func (s *Store) Close() {
	if s.objects != nil {
		s.objects.close()
	}
}

// Fetch copies refs or commits from the remote, and drops the refs that are gone.
func (s *Store) Fetch(ctx context.Context, refspecs ...string) error {
	return s.fetch(ctx, append([]string{"--prune", "--no-filter", "origin"}, refspecs...)...)
}

// FetchHistory completes the history of a shallow clone, without its files.
func (s *Store) FetchHistory(ctx context.Context, refspecs ...string) error {
	if _, err := os.Stat(filepath.Join(s.dir, "shallow")); err != nil {
		return nil
	}
	return s.fetch(ctx, append([]string{"--unshallow", "origin"}, refspecs...)...)
}

// fetchFiles gets the files of a commit that a blobless checkout lacks, so that a workspace need not.
func (s *Store) fetchFiles(ctx context.Context, commit string) error {
	if !s.partial {
		return nil
	}
	out, err := s.run(ctx, "rev-list", "--objects", "--quiet", "--no-walk", "--missing=print", commit)
	if err != nil || out == "" {
		return err
	}
	_, err = s.do(ctx, call{
		args:  []string{"-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags", "--stdin", "origin"},
		stdin: strings.ReplaceAll(out, "?", "") + "\n",
	})
	return err
}

func (s *Store) fetch(ctx context.Context, args ...string) error {
	flags := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"}
	return s.network(ctx, call{args: append(flags, args...)})
}

// CanPush asks the remote whether it would take a push, and sends nothing.
func (s *Store) CanPush(ctx context.Context, commit, branch string) error {
	refspec := commit + ":refs/heads/" + branch
	return s.network(ctx, call{args: []string{"push", "--quiet", "--dry-run", "--force", "origin", refspec}})
}

// Push moves a branch to commit if it is still at expected. The empty commit means no branch.
func (s *Store) Push(ctx context.Context, commit, branch, expected string) error {
	ref := "refs/heads/" + branch
	lease := "--force-with-lease=" + ref + ":" + expected
	return s.network(ctx, call{args: []string{"push", "--quiet", lease, "origin", commit + ":" + ref}})
}

func (s *Store) network(ctx context.Context, c call) error {
	_, err := s.twice(ctx, c)
	return err
}
