package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pinbot/internal/evidence/signer/mint"
	"pinbot/internal/github/sandbox"
)

// Each of these times a feature at its usual size and at ten times that.

// oneTarget returns the files of a repository that pins one version, and no hash.
func oneTarget(upstream, assets, pinned string) map[string]string {
	const settings = "targets:\n  tool: {upstream: %s, assets: [%s], pins: [{file: pins, patterns: ['V={version}']}]}\n"
	return map[string]string{"pins": "V=" + pinned + "\n", "pinbot.yml": fmt.Sprintf(settings, upstream, assets)}
}

// newSite serves a page at /index, and at any other path a file with that path in it.
func newSite(b *testing.B, page string) string {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/index":
			fmt.Fprint(w, page)
		case strings.HasSuffix(r.URL.Path, ".bin"):
			fmt.Fprint(w, r.URL.Path)
		default:
			http.NotFound(w, r)
		}
	}))
	b.Cleanup(site.Close)
	return site.URL
}

// BenchmarkVersions reads tags and a page, with the newest version pinned and with one in the middle.
func BenchmarkVersions(b *testing.B) {
	for _, count := range []int{500, 5000} {
		var versions []string
		var page, refs strings.Builder
		for i := range count {
			v := fmt.Sprintf("%d.%d.%d", 1+i/250, i/10%25, i%10)
			versions = append(versions, v)
			fmt.Fprintf(&page, "<a>tool-%s</a>\n", v)
			fmt.Fprintf(&refs, "create refs/tags/v%s main\n", v)
		}
		site := newSite(b, page.String())
		tagged, _ := newSandbox(b, map[string]string{"file": ""})
		tag := exec.Command("sh", "-c", "git update-ref --stdin && git pack-refs --all")
		tag.Dir, tag.Stdin = tagged.Bare(ourRepo), strings.NewReader(refs.String())
		must(tag.Output())

		asset := "'" + site + "/{version}/tool.bin'"
		for kind, upstream := range map[string]string{
			"tags": "{tags: " + tagged.Bare(ourRepo) + "}",
			"page": "{page: " + site + "/index, pattern: 'tool-{version}<'}",
		} {
			name := fmt.Sprint(kind, "/", count)
			_, c := newSandbox(b, oneTarget(upstream, asset, versions[count-1]))
			c.bench(b, name+"/check", nil, "check")
			c.bench(b, name+"/run with nothing new", nil, "run")
			_, c = newSandbox(b, oneTarget(upstream, asset, versions[count/2]))
			c.bench(b, name+"/update", func() { c.git("checkout", ".") }, "update")
		}
	}
}

// BenchmarkBehind updates a pin that many releases have passed.
func BenchmarkBehind(b *testing.B) {
	for _, count := range []int{90, 900} {
		forge, c := newSandbox(b, usualFiles())
		for i := range count {
			v := fmt.Sprintf("1.%d.0", i)
			forge.Publish(upstreamRepo, "v"+v, time.Duration(count-i)*time.Hour, assets(v))
		}
		c.bench(b, fmt.Sprint(count), func() { c.git("checkout", ".") }, "update")
	}
}

func BenchmarkGroup(b *testing.B) {
	for _, count := range []int{5, 50} {
		files := map[string]string{"pinbot.yml": "defaults: {group: tools, assets: [tool], test: 'true'}\ntargets:\n"}
		for i := range count {
			const target = "  t%d: {upstream: acme/t%[1]d, pins: [{file: pins, patterns: ['T%[1]d={version}']}]}\n"
			files["pinbot.yml"] += fmt.Sprintf(target, i)
			files["pins"] += fmt.Sprintf("T%d=1.0\n", i)
		}
		forge, c := newSandbox(b, files)
		for i := range count {
			releaseAll(forge, 500*time.Hour, fmt.Sprintf("t%d=1.0", i))
			releaseAll(forge, time.Hour, fmt.Sprintf("t%d=1.1", i))
		}
		c.bench(b, fmt.Sprint(count), func() {
			forge.Pulls = nil
			sandbox.Git(forge.Bare(ourRepo), "update-ref", "-d", "refs/heads/pinbot/tools")
		}, "run")
	}
}

func BenchmarkAttestedAssets(b *testing.B) {
	sigstore := mint.New()
	root := filepath.Join(b.TempDir(), "root.json")
	sandbox.WriteFile(root, string(sigstore.TrustedRoot()))
	for _, count := range []int{4, 40} {
		var names []string
		for i := range count {
			names = append(names, fmt.Sprint("tool", i))
		}
		forge, c := newSandbox(b, oneTarget(upstreamRepo, strings.Join(names, ", "), "1.0"))
		c.env = []string{"PINBOT_TRUSTED_ROOT=" + root}
		for _, tag := range []string{"v1.0", "v1.1"} {
			release := forge.Publish(upstreamRepo, tag, time.Hour, nil)
			build := mint.Build{Repository: forge.URL + "/acme/tool", ID: "7", Workflow: "w", Ref: "refs/tags/" + tag}
			for _, name := range names {
				data := release.Upload(name, []byte(name+tag)).Data
				forge.Attestations[sum(data)] = [][]byte{sigstore.Attest(build, mint.Provenance, name, data)}
			}
		}
		c.bench(b, fmt.Sprint(count), func() { c.git("checkout", ".") }, "update")
	}
}

func BenchmarkAssetsAtURLs(b *testing.B) {
	site := newSite(b, "[1.0] [1.1]")
	for _, count := range []int{4, 40} {
		var urls []string
		for i := range count {
			urls = append(urls, fmt.Sprintf("'%s/{version}/tool%d.bin'", site, i))
		}
		upstream := "{page: " + site + "/index, pattern: '[{version}]'}"
		_, c := newSandbox(b, oneTarget(upstream, strings.Join(urls, ", "), "1.0"))
		c.bench(b, fmt.Sprint(count), func() { c.git("checkout", ".") }, "update")
	}
}
