package main

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pinbot/internal/base/testenv"
	"pinbot/internal/github/sandbox"
)

// groupFiles pin a, b and c of an upstream's forge in one file. The test fails for any version 9.
func groupFiles(site, log string) map[string]string {
	test := "echo >>" + log + "; ! grep -q 1.9 versions"
	var settings strings.Builder
	fmt.Fprintf(&settings, "defaults: {group: tools, assets: [tool], bump: [plugin.json], test: '%s'}\n", test)
	settings.WriteString("targets:\n")
	for _, name := range []string{"a", "b", "c"} {
		const target = "  %s: {upstream: %sacme/%[1]s, pins: [{file: versions, patterns: ['%[1]s={version}']}]}\n"
		fmt.Fprintf(&settings, target, name, site)
	}
	return map[string]string{
		"pinbot.yml":  settings.String(),
		"versions":    "a=1.0 b=1.0 c=1.0\n",
		"plugin.json": `{"version": "0.1.0"}`,
	}
}

func releaseAll(forge *sandbox.Forge, age time.Duration, releases ...string) {
	for _, release := range releases {
		name, v, _ := strings.Cut(release, "=")
		forge.Publish("acme/"+name, "v"+v, age, map[string][]byte{"tool": []byte(release)})
	}
	forge.Settle()
}

func TestAGroup(t *testing.T) {
	t.Parallel()
	for name, run := range map[string]func(checkout) error{
		"one job": func(c checkout) error { return c.command("run").Run() },
		"pipeline": func(c checkout) error {
			_, err := runPipeline(c, nil)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			log := filepath.Join(t.TempDir(), "log")
			forge, c := newSandbox(t, groupFiles("", log))
			want := func(green bool, versions string) {
				t.Helper()
				err := run(c)
				forge.Settle()
				got := must(sandbox.Git(forge.Bare(ourRepo), "show", "pinbot/tools:versions",
					"pinbot/tools:plugin.json"))
				if (err == nil) != green || got != versions+"\n"+`{"version": "0.1.1"}` || len(forge.Pulls) != 1 {
					t.Fatalf("got %q, %v, %d pull requests", got, err, len(forge.Pulls))
				}
			}
			releaseAll(forge, 500*time.Hour, "a=1.0", "b=1.0", "c=1.0")
			releaseAll(forge, 9*time.Hour, "a=1.1", "b=1.1")
			forge.Publish("acme/c", "v1.1", time.Hour, nil)
			want(true, "a=1.1 b=1.1 c=1.0")
			wantText(t, forge.Pulls[0].Body, "`a`, safe", "`b`, safe", "Left out: c 1.1 is waiting")
			if runs := len(must(os.ReadFile(log))); runs != 1 {
				t.Errorf("the shared test ran %d times", runs)
			}

			// A member whose next release fails keeps the one that it has, and alone that changes nothing.
			releaseAll(forge, time.Hour, "a=1.9")
			head := forge.Head(ourRepo, "pinbot/tools")
			want(false, "a=1.1 b=1.1 c=1.0")
			if forge.Head(ourRepo, "pinbot/tools") != head {
				t.Error("the branch moved")
			}
			releaseAll(forge, time.Minute, "c=1.2")
			want(false, "a=1.1 b=1.1 c=1.2")
			wantText(t, forge.Pulls[0].Body, "Left out: a 1.9 has failed")

			releaseAll(forge, 0, "a=1.10")
			want(true, "a=1.10 b=1.1 c=1.2")
			forge.Pulls[0].State = "closed"
			forge.Settle()
			if out := must(c.command("run").Output()); strings.Count(string(out), ": declined") != 3 {
				t.Errorf("after closing: %s", out)
			}
		})
	}
}

func TestNamingAMemberDropsNoOther(t *testing.T) {
	t.Parallel()
	forge, c := newSandbox(t, groupFiles("", os.DevNull))
	releaseAll(forge, 500*time.Hour, "a=1.0", "b=1.0", "c=1.0")
	releaseAll(forge, 9*time.Hour, "a=1.1", "b=1.1")
	releaseAll(forge, time.Hour, "a=1.2")
	for _, args := range []string{"run", "run --to 1.1 a", "run --shard 1/2", "run --shard 0/2"} {
		must(c.command(strings.Fields(args)...).Output())
	}
	if got := must(sandbox.Git(forge.Bare(ourRepo), "show", "pinbot/tools:versions")); got != "a=1.1 b=1.1 c=1.0" {
		t.Errorf("got %s", got)
	}
}

func TestAnotherBaseSideBySide(t *testing.T) {
	t.Parallel()
	forge, c := newUsualSandbox(t)
	forge.Publish(upstreamRepo, "v1.0.1", time.Hour, assets("1.0.1"))
	c.git("checkout", "--quiet", "-b", "release/1.0")
	sandbox.WriteFile(filepath.Join(c.dir, "pinbot.yml"), usualFiles()["pinbot.yml"]+"    versions: ~1.0\n")
	c.git("commit", "--quiet", "--all", "--message=Stay")
	c.git("push", "--quiet", "origin", "release/1.0")
	c.git("checkout", "--quiet", "main")

	dir, tokenless := t.TempDir(), c
	tokenless.token = ""
	for range 2 {
		c.want("proposed", "run")
		must(c.command("run", "--base", "release/1.0", "--prepare", dir).Output())
		must(tokenless.command("prove", dir).Output())
		c.want("proposed", "run", "--base", "release/1.0", "--proven", dir)
	}
	forge.Settle()
	var got []string
	for _, p := range forge.Pulls {
		got = append(got, p.State, p.Base.Ref, p.Title)
	}
	want := "[open main Update tool from 1.0.0 to 1.1.0 open release/1.0 Update tool from 1.0.0 to 1.0.1]"
	if fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}

func TestTitleSignOffSignatureAndSummary(t *testing.T) {
	t.Parallel()
	keygen := testenv.Program(t, "ssh-keygen")
	key := filepath.Join(t.TempDir(), "key")
	must(exec.Command(keygen, "-q", "-t", "rsa", "-b", "2048", "-N", "", "-f", key).Output())
	files := usualFiles()
	files["pinbot.yml"] = "defaults: {min_age: 0.001w, pr: {title: 'chore: {name} {to}', signoff: true}}\n" +
		strings.Replace(files["pinbot.yml"], "grep -q sh install.sh", `test -z "$PINBOT_SIGNING_KEY"`, 1)
	forge, c := newReleasedSandbox(t, files)
	summary := filepath.Join(t.TempDir(), "summary")
	c.env = []string{"PINBOT_SIGNING_KEY=" + string(must(os.ReadFile(key))), "GITHUB_STEP_SUMMARY=" + summary}
	c.want("proposed", "run")

	sandbox.WriteFile(key+".allowed", "* "+string(must(os.ReadFile(key+".pub"))))
	c.git("fetch", "--quiet", "origin", "pinbot/tool")
	got := c.git("-c", "gpg.ssh.allowedSignersFile="+key+".allowed", "log", "-1",
		"--format=%G? %s %(trailers:key=Signed-off-by)", "FETCH_HEAD")
	if want := "G chore: tool 1.1.0 Signed-off-by: sandbox <9+sandbox@users.noreply.127.0.0.1>"; got != want {
		t.Errorf("got %s", got)
	}
	wantText(t, string(must(os.ReadFile(summary))), "| tool | proposed | 1.0.0 | 1.1.0 | safe |")

	// A person's title outlives a rebuild, and not a new version.
	forge.Settle()
	forge.Pulls[0].Title = "Mine"
	c.git("commit", "--quiet", "--allow-empty", "--message=Other")
	sandbox.WriteFile(filepath.Join(c.dir, "plugin.json"), `{"version": "0.2.0"}`)
	c.git("commit", "--quiet", "--all", "--message=Raise")
	c.git("push", "--quiet", "origin", "main")
	for _, want := range []string{"Mine", "chore: tool 1.2.0"} {
		forge.Settle()
		c.want("proposed", "run")
		forge.Settle()
		if p := forge.Pulls[0]; p.Title != want || !strings.Contains(p.Body, "0.2.1") {
			t.Errorf("got %s", p.Title)
		}
		forge.Publish(upstreamRepo, "v1.2.0", time.Hour, assets("1.2.0"))
	}

	c.token = ""
	out, err := c.command("prove", t.TempDir()).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "must not meet") {
		t.Errorf("prove with a signing key: %s", out)
	}
}

var appKey = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })

// actAsApp gives c an App's key in place of its token.
func actAsApp(forge *sandbox.Forge, c *checkout) {
	text := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey())})
	forge.App = sandbox.App{Key: &appKey().PublicKey}
	c.token = ""
	c.env = append(c.env, "GITHUB_APP_ID=1", "GITHUB_APP_PRIVATE_KEY="+strings.ReplaceAll(string(text), "\n", `\n`))
}

func TestAsAnApp(t *testing.T) {
	t.Parallel()
	forge, c := newUsualSandbox(t)
	actAsApp(forge, &c)

	forge.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if strings.HasSuffix(r.URL.Path, "/git/trees") {
			fmt.Fprint(w, `{"sha": "4b825dc642cb6eb9a060e54bf8d69288fbee4904"}`)
			return
		}
		serve(w, r)
	}
	forge.Settle()
	wantText(t, c.want("failed", "run").Error, "the proven one")
	forge.Settle()
	forge.Intercept = nil
	forge.Settle()
	wantText(t, fmt.Sprint(c.want("proposed", "run").Notes), "it is verified")
	head := forge.Head(ourRepo, "pinbot/tool")
	c.want("proposed", "run")
	if forge.Head(ourRepo, "pinbot/tool") != head || c.proposed("install.sh") != installer("1.1.0") {
		t.Error("the forge's commit was not taken for pinbot's")
	}

	// The first token runs out during the tests, so git needs another for the push.
	settings := strings.Replace(usualFiles()["pinbot.yml"], "grep -q sh install.sh", "sleep 2", 1)
	sandbox.WriteFile(filepath.Join(c.dir, "pinbot.yml"), settings)
	c.git("commit", "--quiet", "--all", "--message=Slow")
	c.git("push", "--quiet", "origin", "main")
	forge.Settle()
	forge.App.FirstLifetime, forge.App.Tokens = 10*time.Minute+2*time.Second, nil
	var pushedWith atomic.Value
	forge.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		_, token, _ := r.BasicAuth()
		if strings.HasSuffix(r.URL.Path, "/git-receive-pack") {
			pushedWith.Store(token)
		}
		serve(w, r)
	}
	forge.Settle()
	c.want("proposed", "run")
	if token := pushedWith.Load(); token != "ghs_sandbox1" {
		t.Errorf("pushed with %v", token)
	}

	out, err := c.command("prove", t.TempDir()).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "must not meet") {
		t.Errorf("prove with an App's key: %s", out)
	}
}
