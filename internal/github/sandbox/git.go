package sandbox

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Host creates a repository whose branch main holds files, and returns the folder of a clone of it.
// A file that starts with #! is executable.
func (f *Forge) Host(repo string, files map[string]string) (string, error) {
	clone := filepath.Join(f.dir, "clones", repo)
	for name, text := range files {
		if err := WriteFile(filepath.Join(clone, name), text); err != nil {
			return "", err
		}
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--template=", "--initial-branch=main"},
		{"add", "--all"},
		{"commit", "--quiet", "--message=Start"},
		{"clone", "--quiet", "--bare", "--template=", ".", f.Bare(repo)},
		{"remote", "add", "origin", f.URL + "/" + repo + ".git"},
	} {
		if _, err := Git(clone, args...); err != nil {
			return "", err
		}
	}
	return clone, nil
}

// WriteFile writes a file and the folders above it. Text that starts with #! is executable.
func WriteFile(path, text string) error {
	mode := os.FileMode(0o644)
	if strings.HasPrefix(text, "#!") {
		mode = 0o755
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), mode)
}

// Git runs git as a person with the token would, whatever this machine's own settings.
func Git(dir string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=A person", "-c", "user.email=person@localhost",
		"-c", "http.extraHeader=Authorization: Bearer " + Token}, args...)...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w\n%s", args[0], err, out)
	}
	return strings.TrimSpace(string(out)), nil
}

// Head returns the commit that a branch is at, or "".
func (f *Forge) Head(repo, branch string) string {
	id, _ := Git(f.Bare(repo), "rev-parse", "--verify", "--quiet", "refs/heads/"+branch)
	return id
}

// Bare returns the folder of a hosted repository.
func (f *Forge) Bare(repo string) string { return filepath.Join(f.dir, repo+".git") }

// repository is a repository, with GitHub's names.
type repository struct {
	Name          string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
	CloneURL      string `json:"clone_url"`
	Archived      bool   `json:"archived"`
}

func (f *Forge) repository(r *http.Request) reply {
	name := repoOf(r)
	head, err := os.ReadFile(filepath.Join(f.Bare(name), "HEAD"))
	if err != nil && f.releases[name] == nil {
		return notFound()
	}
	branch := strings.TrimSpace(strings.TrimPrefix(string(head), "ref: refs/heads/"))
	return reply{status: http.StatusOK, body: repository{name, branch, f.URL + "/" + name + ".git", f.Archived[name]}}
}

func (f *Forge) serveGit(w http.ResponseWriter, r *http.Request) {
	if strings.Contains(r.URL.String(), "receive-pack") && !f.authorised(r) {
		w.Header().Set("WWW-Authenticate", `Basic realm="sandbox"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	// CGI cannot take the chunked body of a large push.
	body, err := io.ReadAll(r.Body)
	git, missing := exec.LookPath("git")
	if err != nil || missing != nil {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.ContentLength = int64(len(body))
	r.TransferEncoding = nil
	backend := cgi.Handler{
		Path: git, Dir: f.dir, Stderr: io.Discard,
		Args: []string{
			"-c", "http.receivePack", "-c", "uploadpack.allowFilter", "-c", "receive.autogc=false", "http-backend",
		},
		Env: []string{"GIT_PROJECT_ROOT=" + f.dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1"},
	}
	backend.ServeHTTP(w, r)
}
