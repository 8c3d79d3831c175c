package sandbox

import (
	"cmp"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// App is a GitHub App that is installed on every repository.
type App struct {
	Key           *rsa.PublicKey
	FirstLifetime time.Duration // of the first token; the others last an hour
	Tokens        []string      // those that it has been given
}

// isApp reports whether a request has one of the App's tokens.
func (f *Forge) isApp(r *http.Request) bool {
	_, password, _ := r.BasicAuth()
	for _, token := range f.App.Tokens {
		if password == token || r.Header.Get("Authorization") == "Bearer "+token {
			return true
		}
	}
	return false
}

// asApp serves a call that takes the App's own signature, and no token.
func (f *Forge) asApp(handle func() reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		jwt := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		end := max(0, strings.LastIndexByte(jwt, '.'))
		signature, _ := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(jwt[end:], "."))
		digest := sha256.Sum256([]byte(jwt[:end]))
		if f.App.Key == nil || rsa.VerifyPKCS1v15(f.App.Key, crypto.SHA256, digest[:], signature) != nil {
			f.send(w, r, refuse(http.StatusUnauthorized, "A JSON web token could not be decoded"))
			return
		}
		f.send(w, r, handle())
	}
}

func installation() reply {
	return reply{status: http.StatusOK, body: json.RawMessage(`{"id": 7, "app_slug": "pins"}`)}
}

func (f *Forge) newToken() reply {
	token := fmt.Sprint("ghs_sandbox", len(f.App.Tokens))
	lifetime := time.Hour
	if len(f.App.Tokens) == 0 {
		lifetime = cmp.Or(f.App.FirstLifetime, lifetime)
	}
	f.App.Tokens = append(f.App.Tokens, token)
	expires := time.Now().Add(lifetime).UTC().Format(time.RFC3339)
	return reply{status: http.StatusCreated, body: map[string]string{"token": token, "expires_at": expires}}
}

func (f *Forge) user(r *http.Request) reply {
	if r.PathValue("login") == "" && f.isApp(r) {
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	}
	login := cmp.Or(r.PathValue("login"), "sandbox")
	return reply{
		status: http.StatusOK,
		body:   json.RawMessage(fmt.Sprintf(`{"id": 9, "login": %q, "name": null, "email": null}`, login)),
	}
}

// createObject makes a blob, a tree or a commit, with real git.
func (f *Forge) createObject(r *http.Request) reply {
	var sent struct {
		Content  []byte
		BaseTree string `json:"base_tree"`
		Tree     json.RawMessage
		Message  string
		Parents  []string
		Author   *struct{}
	}
	if json.NewDecoder(r.Body).Decode(&sent) != nil {
		return refuse(http.StatusUnprocessableEntity, "Invalid request")
	}
	var failure error
	git := func(stdin string, args ...string) string {
		cmd := exec.Command("git",
			append([]string{"-c", "user.name=GitHub", "-c", "user.email=forge@localhost"}, args...)...)
		cmd.Dir, cmd.Stdin = f.Bare(repoOf(r)), strings.NewReader(stdin)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_INDEX_FILE=" + filepath.Join(f.dir, "index")}
		out, err := cmd.Output()
		failure = cmp.Or(failure, err)
		return strings.TrimSpace(string(out))
	}

	var made struct {
		SHA          string `json:"sha"`
		Verification struct {
			Verified bool   `json:"verified"`
			Reason   string `json:"reason"`
		} `json:"verification,omitzero"`
	}
	switch r.PathValue("kind") {
	case "blobs":
		made.SHA = git(string(sent.Content), "hash-object", "-w", "--stdin")
	case "trees":
		var entries []struct{ Path, Mode, SHA string }
		failure = json.Unmarshal(sent.Tree, &entries)
		git("", "read-tree", sent.BaseTree)
		for _, e := range entries {
			line := e.Mode + " " + e.SHA
			if e.SHA == "" {
				line = "0 " + strings.Repeat("0", 40)
			}
			git(line+"\t"+e.Path+"\n", "update-index", "--index-info")
		}
		made.SHA = git("", "write-tree")
	case "commits":
		made.SHA = git(strings.TrimSpace(sent.Message), "commit-tree", strings.Trim(string(sent.Tree), `"`),
			"-p", cmp.Or(sent.Parents...))
		made.Verification.Verified, made.Verification.Reason = false, "unsigned"
		if f.isApp(r) && sent.Author == nil {
			made.Verification.Verified, made.Verification.Reason = true, "valid"
		}
	}
	if failure != nil {
		return refuse(http.StatusUnprocessableEntity, failure.Error())
	}
	return reply{status: http.StatusCreated, body: made}
}
