//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"pinbot/internal/base/proc"
	"pinbot/internal/base/testenv"
	"pinbot/internal/github/sandbox"
)

func TestLifeOfAPullRequestOnGitea(t *testing.T) {
	t.Parallel()
	g := startGitea(t)
	g.call("POST", "user/repos", `{"name": "tool", "auto_init": true, "private": true}`)
	g.call("POST", "user/repos", `{"name": "plugin", "private": true}`)
	g.call("POST", "repos/acme/plugin/labels", `{"name": "automated", "color": "#cccccc"}`)
	g.call("PUT", "repos/acme/plugin/collaborators/reviewer", `{}`)
	c := g.clone(usualFiles())
	g.publish("1.0.0", "", "linux", "darwin")
	c.want("current", "run")

	upload := g.publish("1.1.0", "Thanks @bystander!\n```\n@bystander", "linux")
	if got := c.want("waiting", "run"); len(got.Missing) != 1 || got.Missing[0] != "darwin" {
		t.Errorf("missing = %q", got.Missing)
	}
	upload("darwin")
	first := c.want("proposed", "run").PR
	p := g.pull(1)
	if p.Title != "Update tool from 1.0.0 to 1.1.0" || len(p.Labels) != 1 || len(p.Reviewers) != 1 ||
		c.proposed("install.sh") != installer("1.1.0") {
		t.Errorf("proposed %+v", p)
	}
	c.want("proposed", "run")
	if g.pull(1).Body != p.Body {
		t.Error("a second run changed the body")
	}

	g.publish("1.2.0", "", "linux", "darwin")
	if c.want("proposed", "run").PR != first || c.proposed("install.sh") != installer("1.2.0") ||
		!strings.Contains(c.proposed("plugin.json"), "0.1.1") {
		t.Errorf("the pull request did not move to 1.2.0: %+v", g.pull(1))
	}

	c.git("checkout", "--quiet", "FETCH_HEAD")
	c.git("commit", "--quiet", "--allow-empty", "--message=Reviewed")
	c.git("push", "--quiet", "origin", "HEAD:refs/heads/pinbot/tool")
	c.git("checkout", "--quiet", "main")
	c.want("held", "run")
	c.want("held", "run")
	if n := g.pull(1).Comments; n != 1 {
		t.Errorf("%d comments, want 1", n)
	}

	g.call("PATCH", "repos/acme/plugin/pulls/1", `{"state": "closed"}`)
	g.call("DELETE", "repos/acme/plugin/branches/pinbot/tool", "")
	c.want("declined", "run")

	g.publish("1.3.0", "", "linux", "darwin")
	if c.want("proposed", "run").PR == first {
		t.Error("the closed pull request was used again")
	}
	g.flushQueues() // which may close it, for the deletion above
	c.want("proposed", "run")
	g.eventually(func() error { return g.try("POST", "repos/acme/plugin/pulls/2/merge", `{"Do": "squash"}`, nil) })
	if got := c.want("current", "run"); got.Pinned != "1.3.0" {
		t.Errorf("pinned = %s", got.Pinned)
	}
	c.git("pull", "--quiet", "origin", "main")
	c.want("current", "verify")
	c.wantClean()

	g.flushQueues()
	if n := g.unread("bystander"); n != 0 {
		t.Errorf("the notes caused %d notifications", n)
	}
	g.call("POST", "repos/acme/plugin/issues/1/comments", `{"body": "Thanks @bystander!"}`)
	g.flushQueues()
	if n := g.unread("bystander"); n != 1 {
		t.Errorf("a real mention caused %d notifications, so the check above shows nothing", n)
	}
}

// Gitea handles the deletion of a branch from a queue, and then closes what has been opened from that name since.
func TestALateDeletionOnGiteaDeclinesNothing(t *testing.T) {
	t.Parallel()
	g := startGitea(t)
	g.call("POST", "user/repos", `{"name": "plugin", "private": true}`)
	elsewhere := startOtherForge(t)
	files := usualFiles()
	files["pinbot.yml"] = strings.Replace(files["pinbot.yml"], "acme/tool", elsewhere.URL+"/acme/tool", 1)
	files["pinbot.yml"], _, _ = strings.Cut(files["pinbot.yml"], "    test:")
	c := g.clone(files)
	elsewhere.Publish(upstreamRepo, "v1.0.0", time.Hour, assets("1.0.0"))

	for number := 1; ; number++ {
		if number > 10 {
			t.Skip("Gitea was never late")
		}
		version := fmt.Sprintf("1.%d.0", number)
		elsewhere.Publish(upstreamRepo, "v"+version, 0, assets(version))
		c.git("push", "--quiet", "--force", "origin", "main:pinbot/tool")
		g.flushQueues()
		c.git("push", "--quiet", "origin", ":pinbot/tool")
		url := c.want("proposed", "run").PR
		g.flushQueues()
		wasClosed := g.pull(number).State == "closed"
		if c.want("proposed", "run").PR != url || g.pull(number).State != "open" {
			t.Fatalf("after a run, the pull request is %+v", g.pull(number))
		}

		// A person's closing, as quick as Gitea's, declines the version.
		g.call("PATCH", fmt.Sprint("repos/acme/plugin/pulls/", number), `{"state": "closed"}`)
		c.want("declined", "run")
		if wasClosed {
			return
		}
	}
}

func TestAGroupIsMergedWhereGiteaRequiresSignatures(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "gpg")
	g := startGitea(t)
	elsewhere := startOtherForge(t)
	releaseAll(elsewhere, 500*time.Hour, "a=1.0", "b=1.0", "c=1.0")
	releaseAll(elsewhere, 50*time.Hour, "b=1.0.1")
	elsewhere.Publish("acme/a", "v1.1", 75*time.Hour, map[string][]byte{"tool": []byte("a")}).Notes =
		"## What's new\n- **Faster** start, by @bystander in #1\n- `--flag` is [documented](../../docs)\n\n" +
			"![logo](logo.png)\n</details>"
	elsewhere.Publish("acme/c", "v1.1", time.Hour, nil)
	elsewhere.Settle()

	g.call("POST", "user/repos", `{"name": "plugin"}`)
	c := g.clone(groupFiles(elsewhere.URL+"/", os.DevNull))
	g.call("POST", "repos/acme/plugin/branch_protections", `{"rule_name": "main", "require_signed_commits": true}`)
	home := must(os.MkdirTemp("/tmp", "gpg")) // short, for its socket
	c.env = []string{"GNUPGHOME=" + home}
	t.Cleanup(func() { c.shell("gpgconf --kill all; rm -r " + home).Run() })
	key := must(c.shell("gpg -q --batch --passphrase '' --quick-generate-key acme@example.com; " +
		"gpg --export --armor").Output())
	g.call("POST", "user/gpg_keys", fmt.Sprintf(`{"armored_public_key": %q}`, key))
	merge := func() error { return g.try("POST", "repos/acme/plugin/pulls/1/merge", `{"Do": "merge"}`, nil) }

	must(c.command("run").Output())
	g.flushQueues()
	if merge() == nil {
		t.Fatal("Gitea merges an unsigned commit")
	}
	c.git("config", "commit.gpgsign", "true")
	c.git("config", "user.signingkey", "acme@example.com")
	releaseAll(elsewhere, 49*time.Hour, "b=1.0.2")
	must(c.command("run").Output())
	g.flushQueues()
	g.eventually(merge)
	out := must(c.command("run").Output())
	if strings.Count(string(out), ": current") != 2 || g.unread("bystander") > 0 {
		t.Errorf("after the merge: %s", out)
	}
}

// startOtherForge starts a forge for upstreams, which must never see Gitea's token.
func startOtherForge(t *testing.T) *sandbox.Forge {
	forge := sandbox.Start(t.TempDir())
	t.Cleanup(forge.Close)
	forge.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("%s got a token", r.URL)
		}
		r.URL.Path = strings.TrimPrefix(r.URL.Path, "/api/v3")
		serve(w, r)
	}
	return forge
}

// gitea is a running Gitea with the users acme, reviewer and bystander. The token is acme's.
type gitea struct {
	t          *testing.T
	url, token string
	run        func(line string) string // a command of Gitea's program
}

func startGitea(t *testing.T) *gitea {
	installed := testenv.Program(t, "gitea")
	dir := must(os.MkdirTemp("/tmp", "gitea")) // TMPDIR may be closed to other users
	t.Cleanup(func() { os.RemoveAll(dir) })
	program := filepath.Join(dir, "gitea") // and so may the folder that it is installed in
	if out, err := exec.Command("cp", installed, program).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	port := listener.Addr().(*net.TCPAddr).Port
	listener.Close()
	g := &gitea{t: t, url: fmt.Sprintf("http://127.0.0.1:%d", port)}
	ini := filepath.Join(dir, "app.ini")
	sandbox.WriteFile(ini, fmt.Sprintf(`[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %d
ROOT_URL = %s/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
[cron.update_checker]
ENABLED = false
[repository.signing]
SIGNING_FORMAT = ssh
SIGNING_KEY = %s/key.pub
SIGNING_NAME = Gitea
SIGNING_EMAIL = gitea@example.com
INITIAL_COMMIT = never
MERGES = commitssigned
`, port, g.url, dir))
	must(exec.Command(testenv.Program(t, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", dir+"/key").Output())

	command := func(args ...string) *exec.Cmd {
		cmd := proc.Command(t.Context(), program, append([]string{"--work-path", dir, "--config", ini}, args...)...)
		cmd.Dir = dir
		cmd.Env = []string{"HOME=" + dir, "USER=gitea", "PATH=" + os.Getenv("PATH")}
		if os.Geteuid() == 0 { // Gitea refuses to run as root
			const nobody = 65534
			os.Chown(dir, nobody, nobody)
			os.Chown(ini, nobody, nobody)
			os.Chown(dir+"/key", nobody, nobody)
			cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		}
		return cmd
	}
	g.run = func(line string) string {
		out, err := command(strings.Fields(line)...).CombinedOutput()
		if err != nil {
			t.Fatalf("gitea %s: %v\n%s", line, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	g.run("migrate")
	for _, user := range []string{"acme", "reviewer", "bystander"} {
		g.run("admin user create --admin --random-password --must-change-password=false --username " + user +
			" --email " + user + "@example.com")
	}
	g.token = g.run("admin user generate-access-token --raw --scopes all --username acme")
	web := command("web")
	if err := web.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { web.Wait() })
	g.eventually(func() error { return g.try("GET", "version", "", nil) })
	return g
}

// flushQueues waits until Gitea has done what it has put off.
func (g *gitea) flushQueues() { g.run("manager flush-queues") }

func (g *gitea) eventually(try func() error) {
	g.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		err := try()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			g.t.Fatal(err)
		}
	}
}

func (g *gitea) send(method, path, contentType string, body io.Reader, reply any) error {
	req := must(http.NewRequest(method, g.url+"/api/v1/"+path, body))
	req.Header = http.Header{"Authorization": {"token " + g.token}, "Content-Type": {contentType}}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if resp.StatusCode >= 300 {
		return fmt.Errorf("%s %s: %s %s", method, path, resp.Status, data)
	}
	if reply != nil {
		return json.Unmarshal(data, reply)
	}
	return err
}

func (g *gitea) try(method, path, body string, reply any) error {
	return g.send(method, path, "application/json", strings.NewReader(body), reply)
}

func (g *gitea) check(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *gitea) call(method, path, body string) {
	g.t.Helper()
	g.check(g.try(method, path, body, nil))
}

// publish makes a release with some of its assets, and returns a func that uploads another.
func (g *gitea) publish(version, notes string, names ...string) (upload func(name string)) {
	var release struct{ ID int }
	request := fmt.Sprintf(`{"tag_name": "v%s", "body": %q}`, version, notes)
	g.check(g.try("POST", "repos/acme/tool/releases", request, &release))
	upload = func(name string) {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		must(form.CreateFormFile("attachment", name)).Write(assets(version)[name])
		form.Close()
		g.check(g.send("POST", fmt.Sprintf("repos/acme/tool/releases/%d/assets", release.ID),
			form.FormDataContentType(), &body, nil))
	}
	for _, name := range names {
		upload(name)
	}
	return upload
}

// clone pushes files to our repository. Only the test's own git calls get the token, by a local setting.
func (g *gitea) clone(files map[string]string) checkout {
	c := checkout{t: g.t, dir: g.t.TempDir(), tmp: g.t.TempDir(), api: g.url + "/api/v1", token: g.token}
	for name, text := range files {
		sandbox.WriteFile(filepath.Join(c.dir, name), text)
	}
	origin := g.url + "/" + ourRepo + ".git"
	c.git("init", "--quiet", "--initial-branch=main")
	c.git("remote", "add", "origin", origin)
	c.git("config", "http."+origin+".extraHeader", "Authorization: token "+g.token)
	c.git("add", ".")
	c.git("commit", "--quiet", "--message=Start")
	c.git("push", "--quiet", "origin", "main")
	g.eventually(func() error { return g.try("GET", "repos/acme/plugin/branches/main", "", nil) })
	return c
}

type giteaPull struct {
	Title, Body, State string
	Comments           int
	Labels             []struct{}
	Reviewers          []struct{} `json:"requested_reviewers"`
}

func (g *gitea) pull(number int) (p giteaPull) {
	g.check(g.try("GET", fmt.Sprint("repos/acme/plugin/pulls/", number), "", &p))
	return p
}

func (g *gitea) unread(user string) int {
	var notifications struct{ New int }
	g.check(g.try("GET", "notifications/new?sudo="+user, "", &notifications))
	return notifications.New
}
