//go:build unix

package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"pinbot/internal/base/testenv"
	"pinbot/internal/github/sandbox"
)

const (
	recipeUpstream = "sandbox/recipe-server"
	otherSecret    = "a-credential-of-the-ci"
	localAsset     = runtime.GOOS + "-" + runtime.GOARCH
)

// programs are real builds: the server for this machine, and a small program for each other one.
type programs map[string][]byte

func buildPrograms(t *testing.T) programs {
	p := programs{}
	for _, name := range []string{"darwin-amd64", "darwin-arm64", "linux-amd64", "linux-arm64"} {
		goos, goarch, _ := strings.Cut(name, "-")
		pkg := "./internal/evidence/inspect/testdata/hello"
		env := []string{"GOOS=" + goos, "GOARCH=" + goarch}
		if name == localAsset {
			pkg, env = "./cmd/pinbot/testdata/server", nil
		}
		p[name] = must(os.ReadFile(testenv.Build(t, pkg, env...)))
	}
	return p
}

// release returns the demo's assets at a version. The server's trailer is the version that it claims, and its fault.
func (p programs) release(version, trailer string) map[string][]byte {
	files := maps.Clone(p)
	files["schema.json"] = readProject("internal/demo/schema-" + version + ".json")
	files[localAsset] = slices.Concat(p[localAsset], []byte("\n"+trailer))
	return files
}

// recipeFiles is the demo's plugin with our real launcher. edits are pairs of texts to replace in pinbot.yml.
func recipeFiles(edits ...string) map[string]string {
	files := map[string]string{}
	dir := os.DirFS(filepath.Join(testenv.Root(), "internal/demo/repository"))
	fs.WalkDir(dir, ".", func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			files[path] = string(must(fs.ReadFile(dir, path)))
		}
		return nil
	})
	files["plugin/libexec/launch"] = string(readProject("plugins/circleci-yaml-lsp/libexec/launch"))
	files["pinbot.yml"] = strings.NewReplacer(edits...).Replace(files["pinbot.yml"])
	return files
}

// newRecipeSandbox has 1.0.0 pinned.
func newRecipeSandbox(t *testing.T, files map[string]string, first map[string][]byte) (*sandbox.Forge, checkout) {
	forge, c := newSandbox(t, files)
	home := t.TempDir() // where the server leaves a trace
	os.Mkdir(filepath.Join(home, "ran"), 0o755)
	c.env = []string{"HOME=" + home, "CIRCLE_OIDC_TOKEN=" + otherSecret}
	forge.Publish(recipeUpstream, "v1.0.0", 500*time.Hour, first)
	c.want("updated", "update")
	c.git("add", ".")
	c.git("commit", "--quiet", "--message=Pin")
	c.git("push", "--quiet", "origin", "main")
	return forge, c
}

// ran returns how many of upstream's programs ran, and checks that each has ended and never saw the token.
func (c checkout) ran() int {
	c.t.Helper()
	dir := filepath.Join(strings.TrimPrefix(c.env[0], "HOME="), "ran")
	entries := must(os.ReadDir(dir))
	for _, entry := range entries {
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if syscall.Kill(must(strconv.Atoi(entry.Name())), 0) == nil && !bytes.Contains(stat, []byte(") Z ")) {
			c.t.Errorf("process %s is still there", entry.Name())
		}
		seen := string(must(os.ReadFile(filepath.Join(dir, entry.Name()))))
		if strings.Contains(seen, sandbox.Token) || strings.Contains(seen, otherSecret) {
			c.t.Error("upstream's program met the token")
		}
	}
	return len(entries)
}

func TestProbe(t *testing.T) {
	t.Parallel()
	p := buildPrograms(t)
	old := p.release("1.0.0", "1.0.0")

	swapped := p.release("1.1.0", "1.1.0")
	swapped["linux-arm64"] = p["linux-amd64"]
	lax := p.release("1.1.0", "1.1.0")
	strict := p.release("1.1.0", "1.1.0")
	lax["schema.json"] = bytes.Replace(lax["schema.json"], []byte(`["steps"]`), []byte(`[]`), 1)
	strict["schema.json"] = bytes.Replace(strict["schema.json"], []byte(`["steps"]`), []byte(`["serves"]`), 1)
	for want, assets := range map[string]map[string][]byte{
		"linux-arm64 is named for linux/arm64, but it is a program for linux/amd64": swapped,
		"accepts samples/no-steps.yml, which is marked as broken":                   lax,
		"refuses samples/bread.yml, which is marked as valid":                       strict,
		"the server crashed":                              p.release("1.1.0", "1.1.0 crash"),
		"the server did not answer in time":               p.release("1.1.0", "1.1.0 hang"),
		`the server of 1.1.0 reports the version "1.0.0"`: p.release("1.1.0", "1.0.0"),
		"finds nothing in samples/no-steps.yml":           p.release("1.1.0", "1.1.0 silent"),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			forge, c := newRecipeSandbox(t, recipeFiles("    test:", "    timeout: 10s\n    test:"), old)
			forge.Publish(recipeUpstream, "v1.1.0", time.Hour, assets)
			output, err := runPipeline(c, nil)
			wantText(t, output, want)
			if err == nil || len(forge.Pulls) > 0 || forge.Head(ourRepo, "pinbot/recipe") != "" {
				t.Errorf("the job ended with %v and %d pull requests", err, len(forge.Pulls))
			}
			c.ran()
		})
	}

	t.Run("the pipeline shows what changed", func(t *testing.T) {
		t.Parallel()
		forge, c := newRecipeSandbox(t, recipeFiles(), old)
		c.env = append(c.env, "RECIPE_LSP_BINARY=/bin/false") // a user's own override must not stand in for the release
		if output, err := runPipeline(c, nil); err != nil || c.ran() > 0 {
			t.Fatalf("with nothing new: %v\n%s", err, output)
		}
		forge.Publish(recipeUpstream, "v1.1.0", time.Hour, p.release("1.1.0", "1.1.0"))
		forge.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			if strings.HasPrefix(r.URL.Path, "/repos/") && r.Header.Get("Authorization") == "" {
				t.Errorf("an anonymous call: %s", r.URL)
			}
			serve(w, r)
		}
		forge.Settle()
		if output, err := runPipeline(c, nil); err != nil || c.ran() != 2 {
			t.Fatalf("%v after %d programs ran\n%s", err, c.ran(), output)
		}
		wantText(t, forge.Pulls[0].Body, "**Look before you merge.**", "no oven gets that hot", "(error, was warning)",
			"+ serves added", "oven described anew", "Only inspected, not run: darwin-",
			"reports itself as  recipe-server 1.1.0")
	})

	t.Run("findings that come in a later stage count", func(t *testing.T) {
		t.Parallel()
		forge, c := newRecipeSandbox(t, recipeFiles("      compare: [samples/burnt.yml]\n", ""), old)
		forge.Publish(recipeUpstream, "v1.1.0", time.Hour, p.release("1.1.0", "1.1.0 staged"))
		if output, err := runPipeline(c, nil); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		wantText(t, forge.Pulls[0].Body, "give the same diagnostics")
	})

	t.Run("a proof is of one change", func(t *testing.T) {
		t.Parallel()
		forge, c := newRecipeSandbox(t, recipeFiles(), old)
		release := forge.Publish(recipeUpstream, "v1.1.0", time.Hour, p.release("1.1.0", "1.1.0"))
		output, err := runPipeline(c, func() {
			release.Upload(localAsset, p.release("1.1.0", "1.1.0 crash")[localAsset])
		})
		wantText(t, output, "the proof is not of this change")
		if err == nil || len(forge.Pulls) > 0 {
			t.Errorf("the job ended with %v and %d pull requests", err, len(forge.Pulls))
		}
	})

	t.Run("a run with the token leaves it out", func(t *testing.T) {
		t.Parallel()
		forge, c := newRecipeSandbox(t, recipeFiles(), old)
		forge.Publish(recipeUpstream, "v1.1.0", time.Hour, p.release("1.1.0", "1.1.0"))
		c.want("proposed", "run")
		wantText(t, forge.Pulls[0].Body, "The probe was left out")
		if out, err := c.command("prove", c.tmp).CombinedOutput(); err == nil || c.ran() > 0 {
			t.Errorf("prove with a token: %s", out)
		}

		// The pipeline makes up for it.
		output, err := runPipeline(c, nil)
		if err != nil || strings.Contains(forge.Pulls[0].Body, "left out") || c.ran() != 2 {
			t.Errorf("%v\n%s\n%s", err, output, forge.Pulls[0].Body)
		}
		forge.Publish(recipeUpstream, "v1.2.0", 0, p.release("1.1.0", "1.2.0 crash"))
		c.want("proposed", "run")
		if output, err := runPipeline(c, nil); err == nil || len(forge.Pulls[0].Comments) != 1 {
			t.Errorf("%v\n%s\n%v", err, output, forge.Pulls[0].Comments)
		}

		// A run that cannot probe cannot take that back.
		c.want("failed", "run")
		wantText(t, forge.Pulls[0].Body, "**Do not merge.** The new program failed its probe.")
	})

	t.Run("a command", func(t *testing.T) {
		t.Parallel()
		packed := func(trailer, version string) map[string][]byte {
			var data bytes.Buffer
			zipper, _ := gzip.NewWriterLevel(&data, gzip.NoCompression)
			program, archive := p.release("1.0.0", trailer)[localAsset], tar.NewWriter(zipper)
			archive.WriteHeader(&tar.Header{
				Name: "server-" + version + "/server", Mode: 0o755, Size: int64(len(program)),
			})
			archive.Write(program)
			archive.Close()
			zipper.Close()
			return map[string][]byte{"server-" + version + "-" + localAsset + ".tar.gz": data.Bytes()}
		}
		forge, c := newRecipeSandbox(t, map[string]string{"pinbot.yml": `targets:
  recipe:
    upstream: sandbox/recipe-server
    assets: ["server-{version}-` + localAsset + `.tar.gz"]
    pins: [{lock: pins.json}]
    probe: {run: 'echo "$PINBOT_PROGRAM"; server --version'}
`}, packed("1.0.0", "1.0.0"))
		forge.Publish(recipeUpstream, "v1.1.0", time.Hour, packed("1.0.0", "1.1.0"))
		output, _ := runPipeline(c, nil)
		wantText(t, output, "did not print the version 1.1.0")

		forge.Publish(recipeUpstream, "v1.2.0", 0, packed("1.2.0", "1.2.0"))
		if output, err := runPipeline(c, nil); err != nil || c.ran() != 2 {
			t.Fatalf("%v\n%s", err, output)
		}
		wantText(t, forge.Pulls[0].Body, "**Safe to merge.**", "server 1.2.0")

		// An asset that is replaced between the jobs is not run, and says nothing against the pull request.
		c.git("pull", "--quiet", "origin", "main")
		forge.Publish(recipeUpstream, "v1.3.0", 0, packed("1.3.0", "1.3.0"))
		handoff, prover := t.TempDir(), c
		prover.token = ""
		c.want("ready", "run", "--prepare", handoff)
		for _, data := range packed("1.3.0 other", "1.3.0") {
			os.WriteFile(must(filepath.Glob(handoff + "/*.asset"))[0], data, 0o644)
		}
		prover.command("prove", handoff).Run()
		wantText(t, c.want("failed", "run", "--proven", handoff).Error, "not the one that is pinned")
		if c.ran() != 2 || len(forge.Pulls[0].Comments) > 0 {
			t.Errorf("%d programs ran; comments: %v", c.ran(), forge.Pulls[0].Comments)
		}
	})
}

func TestDemo(t *testing.T) {
	t.Parallel()
	c := checkout{t: t, dir: t.TempDir(), tmp: t.TempDir(), api: "http://127.0.0.1:1"}
	out, err := c.command("demo").CombinedOutput()
	wantText(t, string(out), "This is a sandbox", "current at", "waiting", "proposed", `+  "version": "1.1.0"`,
		"no oven gets that hot",
		"Signed by", "has another signer")
	if left := must(os.ReadDir(c.tmp)); err != nil || len(left) > 0 {
		t.Errorf("%v; left %v", err, left)
	}
}
