package scaffold

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/testenv"
	"pinbot/internal/bump"
	"pinbot/internal/config"
	"pinbot/internal/github/sandbox"
	"pinbot/internal/plugin"
	"pinbot/internal/upstream"
)

func (f *fixture) spec(server string) *Plugin {
	return &Plugin{
		Release: f.find(server), Name: "ls", Owner: "acme", Marketplace: "tools",
		Languages: map[string]string{".go": "go"},
	}
}

// The version, the pins and the hover table are left out, as each bump moves them.
func TestOurPluginIsFromTheTemplates(t *testing.T) {
	const dir, repo = "plugins/circleci-yaml-lsp/", "CircleCI-Public/circleci-yaml-language-server"
	ours, err := plugin.Load(filepath.Join(testenv.Root(), dir))
	f := newFixture(t)
	f.check(err)
	f.publish(repo, "1.0.0", slices.Collect(maps.Values(ours.Server.Assets))...).
		Upload("schema.json", []byte(`{"properties": {"jobs": {"description": "The jobs."}}}`))
	server := ours.Server
	server.Assets = nil // init has to find them
	f.check(f.Plugin(t.Context(), &Plugin{
		Release: f.find(repo), Name: "circleci-yaml-lsp", Owner: "pinbot", Marketplace: "pinbot",
		Languages: map[string]string{".yaml": "yaml", ".yml": "yaml"},
		Server:    server,
	}))
	f.apply()

	version := regexp.MustCompile(`"version": ".*"`)
	runtime := regexp.MustCompile(`(?s)\n\n# pinbot keeps this pin.*?\nfi\n`) // a hosted copy has it
	for _, name := range []string{
		marketplace, dir + ".claude-plugin/plugin.json", dir + "libexec/launch", dir + "libexec/hook",
		dir + "server.json",
	} {
		have, _ := os.ReadFile(filepath.Join(testenv.Root(), name))
		have = runtime.ReplaceAll(have, []byte("\n"))
		diff := cmp.Diff(version.ReplaceAllString(f.read(name), ""), version.ReplaceAllString(string(have), ""))
		if diff != "" {
			t.Errorf("%s (-template +ours):\n%s", name, diff)
		}
	}
	if !strings.Contains(f.read(dir+"hover.json"), "The jobs.") {
		t.Error("the hover table lacks the schema's text")
	}
	f.job(func(j *bump.Job) (bump.Report, error) { return j.Verify(t.Context()) })
}

func TestPlatformAssets(t *testing.T) {
	// Each asset is followed by the platforms that it should be chosen for.
	for _, names := range []string{
		"ls_1.0_Linux_x86_64.tar.gz=linux/amd64 ls_1.0_Linux_x86_64.tar.gz.sig ls_1.0_linux_amd64.deb " +
			"ls_1.0_Linux_i386.tar.gz ls_1.0_freebsd_amd64.tar.gz " +
			"ls_1.0_Darwin_all.tar.gz=darwin/amd64,darwin/arm64 ls_1.0_Windows_arm64.zip checksums.txt",
		"ls-linux-x64=linux/amd64 a-linux-x64 ls_tools-linux-x64 tools-linux-x64 tools-linux-arm64",
		"ra-x86_64-unknown-linux-gnu.gz=linux/amd64 ra-x86_64-unknown-linux-musl.gz " +
			"ra-aarch64-unknown-linux-musl.gz=linux/arm64 ra-aarch64-apple-darwin.gz=darwin/arm64 " +
			"ra-x86_64-pc-windows-gnu.zip ra-x86_64-pc-windows-msvc.zip ra-linux-x64.vsix",
		"lua-1.0-linux-x64.tar.gz=linux/amd64 lua-1.0-linux-x64-debug.tar.gz lua-1.0-win32-x64.zip " +
			"lua-1.0-win32-ia32.zip",
		"mark-macos=darwin/amd64 mark-macos-arm64=darwin/arm64 mark-linux=linux/amd64 mark.exe",
		"fmt-linux-amd64 fmt-linux-arm64 fmt-lsp-linux-amd64=linux/amd64",
	} {
		spec := &Plugin{Release: Release{Release: &upstream.Release{}}}
		want := map[string]string{}
		for entry := range strings.FieldsSeq(names) {
			name, platforms, _ := strings.Cut(entry, "=")
			spec.Assets = append(spec.Assets, upstream.Asset{Name: name, Size: 1})
			for platform := range strings.FieldsFuncSeq(platforms, func(r rune) bool { return r == ',' }) {
				want[platform] = name
			}
		}
		if diff := cmp.Diff(want, spec.platformAssets()); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestProgramInArchive(t *testing.T) {
	for files, want := range map[string]string{
		"only": "", "bin/ls bin/helper": "ls", "x/fmt x/fmt-lsp": "fmt-lsp", "one two": "an error",
	} {
		f, contents := newFixture(t), map[string]string{}
		for name := range strings.FieldsSeq(files) {
			contents[name] = "#!/bin/sh"
		}
		f.publish("acme/server", "tool-1.0").Upload("tool-1.0-linux-amd64.tar", tarOf(contents))
		spec := f.spec("acme/server")
		if err := f.Plugin(t.Context(), spec); err != nil && strings.Contains(hint.Text(err), "--program") {
			spec.Server.Program = "an error"
		}
		if spec.Server.Program != want {
			t.Errorf("%s: got %q, want %q", files, spec.Server.Program, want)
		}
	}
}

func TestMarketplaceKeepsItsText(t *testing.T) {
	const old = "\uFEFF{\r\n\t\"plugins\": [{\"name\": \"é\"}], \"name\": \"mine\"\r\n}"
	f := newFixture(t)
	f.check(sandbox.WriteFile(f.path(marketplace), old))
	f.publish("acme/server", "v1.0", "ls-linux-amd64")
	spec := f.spec("acme/server")
	f.check(f.Plugin(t.Context(), spec))
	f.apply()
	want := strings.Replace(old, "}]",
		"},\r\n\t\t{\r\n\t\t\t\"name\": \"ls\",\r\n\t\t\t\"source\": \"./plugins/ls\"\r\n\t\t}]", 1)
	if got := f.read(marketplace); got != want || spec.Marketplace != "mine" {
		t.Errorf("got %q for %s", got, spec.Marketplace)
	}
}

func TestAServerFromAURL(t *testing.T) {
	f := newFixture(t)
	f.publish("acme/ls", "v1.0.0", "notes")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !slices.Contains([]string{"/1.0.0/linux/amd64/ls", "/1.0.0/darwin/arm64/ls"}, r.URL.Path) {
			w.WriteHeader(http.StatusNotFound)
		}
		w.Write([]byte(r.URL.Path))
	}))
	defer site.Close()
	url := site.URL + "/1.0.0/linux/amd64/ls"
	_, err := f.FindByURL(t.Context(), url, config.Upstream{})
	if err == nil || !strings.Contains(hint.Text(err), "--upstream") {
		t.Errorf("with no upstream: %v", err)
	}
	spec := f.spec("acme/ls")

	spec.Release, err = f.FindByURL(t.Context(), url, config.Upstream{Repo: "acme/ls"})
	f.check(err)
	f.check(f.Plugin(t.Context(), spec))
	f.apply()

	p, err := plugin.Load(f.path("plugins/ls"))
	f.check(err)
	name, pin, err := p.Asset("darwin/arm64")
	if err != nil || name != "ls" || pin.URL != site.URL+"/1.0.0/darwin/arm64/ls" || len(p.Pins.Assets) != 2 {
		t.Errorf("got %s, %v, %v", name, p.Pins, err)
	}
	f.job(func(j *bump.Job) (bump.Report, error) { return j.Verify(t.Context()) })
}
