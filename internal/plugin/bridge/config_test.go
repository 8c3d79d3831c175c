package bridge

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"pinbot/internal/base/testenv"
)

const cleanConfig = `{
  "servers": [
    {"extensions": ["py"], "command": ["npx", "pyright-langserver"], "rootDir": "sürce", "restartInterval": 1.5,
     "initializationOptions": {"a":1}}
  ]
}
`

func (s *session) config(text string) ([]Server, string, error) {
	s.write("cclsp.json", text)
	return ReadConfig(s.path("cclsp.json"), s.dir)
}

func TestConfigAsEditorsSaveIt(t *testing.T) {
	s := project(t, nil)
	want := []Server{{
		Extensions: []string{"py"}, Command: []string{"npx", "pyright-langserver"}, Root: s.path("sürce"),
		Interval: 90 * time.Second, Timeout: longTimeout, Options: []byte(`{"a":1}`),
	}}
	change := func(old, other string) string { return strings.ReplaceAll(cleanConfig, old, other) }
	for name, text := range map[string]string{
		"clean":          cleanConfig,
		"CRLF and BOM":   "\uFEFF" + change("\n", "\r\n"),
		"tabs":           change("  ", "\t"),
		"UTF-16LE":       string(encode(cleanConfig, []byte("\xff\xfe"))),
		"UTF-16BE":       string(encode(cleanConfig, []byte("\xfe\xff"))),
		"comments":       "/* mine */" + change("}}\n", "}}, // Python\n") + "// end",
		"dot and case":   change(`"py"`, `".PY"`),
		"case of keys":   change("rootDir", "rootdir"),
		"absolute root":  change("sürce", filepath.ToSlash(s.path("sürce"))),
		"trailing slash": change("sürce", "./sürce/"),
	} {
		if got, warning, err := s.config(text); err != nil || warning != "" || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %q, %v", name, got, warning, err)
		}
	}
	_, warning, err := s.config(change("rootDir", "root"))
	if err != nil || !strings.Contains(warning, `"root" is ignored`) {
		t.Errorf("an unknown key: %q, %v", warning, err)
	}
	for text, want := range map[string]string{
		"":                     "cclsp.json: line 2",
		"[]":                   "no list of servers",
		"{}":                   "no list of servers",
		cleanConfig[:40]:       "cclsp.json: line",
		change("1.5", "0.5"):   "server 1: restartInterval must be at least 1",
		change("1.5", `"5"`):   "cclsp.json:3: servers.restartInterval cannot be this string",
		change(`["py"]`, "[]"): "extensions must list",
		change(`["npx", "pyright-langserver"]`, `"npx"`): "servers.command cannot be this string",
		change(`"npx", "pyright-langserver"`, ""):        "command must list",
		strings.Repeat("[", 100_000):                     "over the limit",
		strings.Repeat(" ", maxConfig+1):                 "over the limit of 1 MiB",
	} {
		if _, _, err := s.config(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q: got %v, want %s", text, err, want)
		}
	}
}

func TestOptionsKeepTheUsersChoices(t *testing.T) {
	for options, want := range map[string]string{
		`null`: `{"tsserver":{"useSyntaxServer":"never"}}`,
		`{"a":9007199254740993,"tsserver":{"b":2}}`: `{"a":9007199254740993,"tsserver":{"b":2,"useSyntaxServer":"never"}}`,
		`{"tsserver":{"useSyntaxServer":"auto"}}`:   `{"tsserver":{"useSyntaxServer":"auto"}}`,
		`[1]`: `[1]`,
	} {
		got := (Server{Command: []string{"npx", "typescript-language-server"}, Options: []byte(options)}).options()
		if string(got) != want {
			t.Errorf("%s gave %s", options, got)
		}
	}
}

func TestPropose(t *testing.T) {
	git := testenv.Program(t, "git")
	for _, repository := range []bool{false, true} {
		s := project(t, files{
			".gitignore": "/build\r\n", "build/a.rs": "", "node_modules/x/a.lua": "", "sub/.gitignore": "*.py\n",
			"sub/a.py":               "",
			"sub/deep/er/still/é.GO": "", "a.js": "", "a.ts": "", "a.vue": "",
			"node_modules/.bin/vue-language-server": "",
		})
		os.Chmod(s.path("node_modules/.bin/vue-language-server"), 0o755)
		if repository {
			exec.Command(git, "init", s.dir).Run()
		}
		bin := t.TempDir()
		os.Symlink(git, filepath.Join(bin, "git"))
		os.Symlink(git, filepath.Join(bin, "gopls"))
		t.Setenv("PATH", bin)
		got, err := Propose(t.Context(), s.dir,
			[]Server{{Extensions: []string{"ts", "tsx", "mts", "cts", "mjs", "cjs"}}})
		want := []Proposal{
			{[]string{"go"}, []string{"gopls"}, nil, 1, ""},
			{[]string{"js", "jsx"}, []string{"typescript-language-server", "--stdio"}, nil, 1,
				"npm install -g typescript-language-server typescript"},
			{[]string{"vue"}, []string{"node_modules/.bin/vue-language-server", "--stdio"}, nil, 1, ""},
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("repository %t: got %+v, %v", repository, got, err)
		}
	}
}

func TestProposeFindsAVirtualEnvironment(t *testing.T) {
	s := project(t, files{"a.py": "", ".venv/bin/python": "", ".venv/bin/pyright-langserver": ""})
	os.Chmod(s.path(".venv/bin/pyright-langserver"), 0o755)
	got, err := Propose(t.Context(), s.dir, nil)
	if err != nil || len(got) != 1 || got[0].Command[0] != ".venv/bin/pyright-langserver" ||
		string(got[0].Settings) != `{"python":{"pythonPath":".venv/bin/python"}}` {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAddServersKeepsTheRest(t *testing.T) {
	const added = `    {"extensions": ["c", "h"], "command": ["clangd"]}`
	const windows = "\uFEFF{\"x\": 1.0, \"servers\": [\r\n\t{\"a\": 1}"
	for before, after := range map[string]string{
		"":                                  "{\n  \"servers\": [\n" + added + "\n  ]\n}\n",
		windows + " // mine\r\n]}":          windows + ", // mine\r\n" + added + "\r\n]}",
		"{\"servers\": [\n{} // mine\n]}\n": "{\"servers\": [\n{}, // mine\n" + added + "\n]}\n",
		`{"Servers":[{},]}`:                 "{\"Servers\":[{},\n" + added + "]}",
	} {
		s := project(t, nil)
		if before != "" {
			s.write("dir/cclsp.json", before)
		}
		err := AddServers(s.path("dir/cclsp.json"),
			[]Proposal{{Extensions: []string{"c", "h"}, Command: []string{"clangd"}}})
		if err != nil {
			t.Error(err)
		}
		s.holds(files{"dir/cclsp.json": after})
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(cleanConfig)
	f.Add("{\"servers\":[/* none */]} // yet")
	s := project(f, nil)
	f.Fuzz(func(t *testing.T, text string) {
		s := &session{TB: t, dir: s.dir}
		before, _, err := s.config(text)
		clangd := []Proposal{{Extensions: []string{"c"}, Command: []string{"clangd"}}}
		if err != nil || AddServers(s.path("cclsp.json"), clangd) != nil {
			s.holds(files{"cclsp.json": text})
			return
		}
		after, _, err := ReadConfig(s.path("cclsp.json"), s.dir)
		if err != nil || len(after) != len(before)+1 ||
			len(before) > 0 && !reflect.DeepEqual(after[:len(before)], before) {
			t.Errorf("%+v became %+v, %v", before, after, err)
		}
	})
}
