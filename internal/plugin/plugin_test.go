package plugin

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pinbot/internal/base/testenv"
)

// ours loads a copy of the project's plugin, with each file passed through edit.
func ours(t *testing.T, edit func(name, text string) string) (*Plugin, error) {
	dir := t.TempDir()
	os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "plugins", "circleci-yaml-lsp")))
	for _, name := range []string{".claude-plugin/plugin.json", "server.json", "pins.json"} {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		os.WriteFile(filepath.Join(dir, name), []byte(edit(name, string(data))), 0o644)
	}
	return Load(dir)
}

func unchanged(_, text string) string { return text }

func TestOurPluginPinsEachPlatform(t *testing.T) {
	p, err := ours(t, unchanged)
	if err != nil {
		t.Fatal(err)
	}
	for _, platform := range []string{"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64"} {
		if _, pin, err := p.Asset(platform); err != nil || pin.URL == "" {
			t.Errorf("%s: got %v, %v", platform, pin, err)
		}
	}
}

func TestScope(t *testing.T) {
	p, _ := ours(t, unchanged)
	for _, c := range []struct {
		variable string
		in, out  []string
	}{
		{"", []string{
			"/p/.circleci/config.yml", "/p/.circleci/config.yaml", "/p/.circleci/continue_config.yml",
			"/p/.circleci/continue-config.yml", "/p/.circleci/setup_config.yml", "/p/.circleci/test-deploy.yml",
			"/p/.CircleCI/Config.YML", "/my%20p/%2Ecircleci/config.yml", "/c%3A/p/.circleci/config.yml",
			"/C:%5Cp%5C.circleci%5Cconfig.yml",
		}, []string{
			"/p/config.yml", "/p/.circleci/test-suites.yml", "/p/.circleci/db-config.yml",
			"/p/.circleci/eslint.config.yml",
			"/p/.circleci/sub/config.yml", "/p/x.circleci/config.yml", "/p/.circleci/config.yml.bak",
			"/%zz/.circleci/config.yml",
			"/p/.circleci/../config.yml",
		}},
		{"SCOPE=off", []string{"/p/any.yml"}, []string{"/%zz.yml"}},
		{`SCOPE_PATTERN=^file:///P/ci/.*\.yml$`, []string{"/p/ci/a.yml", "/p/%63i/a.yml"},
			[]string{"/p/.circleci/config.yml"}},
		{`SCOPE_PATTERN=my%20p`, []string{"/my%20p/a.yml"}, []string{"/p/a.yml"}},
		{`SCOPE_PATTERN=\.circleci/(?!test-suites)`, []string{"/p/.circleci/a.yml"},
			[]string{"/p/.circleci/test-suites.yml"}},
		{`SCOPE_PATTERN=(`, []string{"/p/.circleci/config.yml"}, []string{"/p/a.yml"}},
	} {
		scope, err := p.Scope(Env{"CIRCLECI_YAML_LSP_" + c.variable})
		if (err != nil) != strings.HasSuffix(c.variable, "(") {
			t.Errorf("%s: got %v", c.variable, err)
		}
		for _, path := range slices.Concat(c.in, c.out) {
			if want := slices.Contains(c.in, path); scope.HasURI("file://"+path) != want {
				t.Errorf("with %q, %s in scope: want %v", c.variable, path, want)
			}
		}
	}
}

func TestFilesSavedOnWindows(t *testing.T) {
	want, _ := ours(t, unchanged)
	got, err := ours(t, func(_, text string) string {
		return "\uFEFF" + strings.NewReplacer("\n", "\r\n", "  ", "\t").Replace(text)
	})
	if err != nil {
		t.Fatal(err)
	}
	got.Dir = want.Dir
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestBadFiles(t *testing.T) {
	for _, c := range []struct{ file, from, to, want string }{
		{"server.json", `"scope"`, `"scopes"`, `server.json: json: unknown field "scopes"`},
		{"server.json", `"format": 1`, `"format": 2, "new": 1`, "needs a newer pinbot-lsp"},
		{"server.json", `"scope": "`, `"scope": "(`, "scope: error parsing regexp"},
		{"pins.json", `{`, `[`, "pins.json: not a pinbot lock"},
		{".claude-plugin/plugin.json", `"name"`, `"title"`, "is not a plugin"},
		{".claude-plugin/plugin.json", `"lspServers"`, `"lspServers": "./gone.json", "x"`, "gone.json"},
		{".claude-plugin/plugin.json", `{`, strings.Repeat(" ", 32<<20) + `{`, "over the limit of 32 MiB"},
	} {
		_, err := ours(t, func(name, text string) string {
			if name == c.file {
				return strings.Replace(text, c.from, c.to, 1)
			}
			return text
		})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestManifestForms(t *testing.T) {
	dir := t.TempDir()
	os.Mkdir(filepath.Join(dir, ".claude-plugin"), 0o755)
	for name, text := range map[string]string{
		".lsp.json":                  `{"a":{"extensionToLanguage":{".A":"a"}}}`,
		"more.json":                  `{"b":{"extensionToLanguage":{".b":"b"},"diagnostics":false}}`,
		".claude-plugin/plugin.json": `{"lspServers":["./more.json",{"c":{"extensionToLanguage":{".c":"c"}}}]}`,
	} {
		os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644)
	}
	m, err := ReadManifest(dir)
	if err != nil || !slices.Equal(m.Extensions(), []string{".a", ".b", ".c"}) || m.Diagnostics() {
		t.Errorf("got %+v, %v", m, err)
	}
}
