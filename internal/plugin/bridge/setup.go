package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plan"
	"pinbot/internal/base/proc"
)

// usual lists the usual servers of each language, the preferred one first.
func usual() []language {
	return []language{
		{"go", []string{"gopls"}, "go install golang.org/x/tools/gopls@latest"},
		{"ts tsx mts cts js jsx mjs cjs", []string{"typescript-language-server --stdio"},
			"npm install -g typescript-language-server typescript"},
		{"py pyi", []string{"pyright-langserver --stdio", "basedpyright-langserver --stdio", "pylsp"},
			"npm install -g pyright"},
		{"vue", []string{"vue-language-server --stdio"}, "npm install -g @vue/language-server typescript"},
		{"svelte", []string{"svelteserver --stdio"}, "npm install -g svelte-language-server"},
		{"rs", []string{"rust-analyzer"}, "rustup component add rust-analyzer"},
		{"c h cc cpp cxx hpp", []string{"clangd"}, "install your system's clangd package"},
		{"java", []string{"jdtls"}, "install Eclipse's JDT language server"},
		{"kt kts", []string{"kotlin-language-server"}, "install kotlin-language-server"},
		{"cs", []string{"csharp-ls", "omnisharp -lsp"}, "dotnet tool install --global csharp-ls"},
		{"rb", []string{"ruby-lsp", "solargraph stdio"}, "gem install ruby-lsp"},
		{"php", []string{"intelephense --stdio"}, "npm install -g intelephense"},
		{"swift", []string{"sourcekit-lsp"}, "install the Swift toolchain"},
		{"dart", []string{"dart language-server"}, "install the Dart SDK"},
		{"ex exs", []string{"elixir-ls"}, "install ElixirLS"},
		{"hs lhs", []string{"haskell-language-server-wrapper --lsp"}, "ghcup install hls"},
		{"lua", []string{"lua-language-server"}, "install lua-language-server"},
	}
}

type language struct {
	extensions string
	commands   []string
	install    string
}

// Proposal is a server for files that the project has and that no entry covers.
type Proposal struct {
	Extensions []string
	Command    []string
	Settings   json.RawMessage
	Files      int
	Install    string // how to get it, if it is not installed
}

// Propose looks at the files of the project in dir that git does not ignore.
func Propose(ctx context.Context, dir string, have []Server) ([]Proposal, error) {
	files, err := projectFiles(ctx, dir)
	if err != nil {
		return nil, err
	}
	var proposals []Proposal
	for _, l := range usual() {
		p := Proposal{Command: strings.Fields(l.commands[0]), Install: l.install}
		p.Extensions = filter(strings.Fields(l.extensions), func(e string) bool {
			return !slices.ContainsFunc(have, func(s Server) bool { return slices.Contains(s.Extensions, e) })
		})
		p.Files = len(filter(files, func(path string) bool { return hasExtension(path, p.Extensions) }))
		if p.Files == 0 {
			continue
		}
		for _, line := range l.commands {
			if command := installed(dir, strings.Fields(line)); command != nil {
				p.Command, p.Install = command, ""
				break
			}
		}
		p.Settings = virtualEnv(dir, p.Command[0])
		proposals = append(proposals, p)
	}
	return proposals, nil
}

// virtualEnv returns the settings that make a Python server use the project's .venv, if there is one.
func virtualEnv(dir, program string) json.RawMessage {
	for _, python := range []string{".venv/bin/python", ".venv/Scripts/python.exe"} {
		_, err := os.Stat(filepath.Join(dir, python))
		switch {
		case err != nil:
		case strings.Contains(program, "pyright"):
			return fmt.Appendf(nil, `{"python":{"pythonPath":%q}}`, python)
		case strings.Contains(program, "pylsp"):
			return json.RawMessage(`{"pylsp":{"plugins":{"jedi":{"environment":".venv"}}}}`)
		}
	}
	return nil
}

// installed returns the command if its program is among the project's own packages or on PATH.
func installed(dir string, command []string) []string {
	for _, folder := range []string{"node_modules/.bin/", ".venv/bin/", ".venv/Scripts/"} {
		if _, err := exec.LookPath(filepath.Join(dir, folder, command[0])); err == nil {
			return append([]string{folder + command[0]}, command[1:]...)
		}
	}
	if _, err := exec.LookPath(command[0]); err == nil {
		return command
	}
	return nil
}

// projectFiles has git read the ignore files. A scratch repository lets it do so in any folder.
func projectFiles(ctx context.Context, dir string) ([]string, error) {
	git := func(args ...string) (string, error) {
		var stdout bytes.Buffer
		var stderr proc.Tail
		cmd := proc.Command(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
		if err := proc.Run(cmd); err != nil {
			return "", fmt.Errorf("git cannot list the project's files: %w\n%s", err, &stderr)
		}
		return stdout.String(), nil
	}
	list := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--exclude=node_modules"}
	out, err := git(list...)
	if out == "" { // no repository, or a folder that the one around it ignores
		var scratch string
		scratch, err = os.MkdirTemp("", "pinbot-lsp-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(scratch)
		_, err = git("init", "--quiet", "--bare", scratch)
		if err == nil {
			out, err = git(append([]string{"--git-dir", scratch, "--work-tree", "."}, list...)...)
		}
	}
	return strings.Split(out, "\x00"), err
}

// AddServers appends entries to a cclsp.json, which need not exist, and keeps all that is in it.
func AddServers(path string, proposals []Proposal) error {
	old, tree, err := readTree(path)
	if errors.Is(err, fs.ErrNotExist) {
		tree, err = hujson.Parse([]byte("{\n  \"servers\": []\n}\n"))
	}
	if err != nil {
		return err
	}
	var servers *hujson.Array
	if top, ok := tree.Value.(*hujson.Object); ok {
		for _, m := range top.Members { // as encoding/json reads it: in any case, and the last counts
			if strings.EqualFold(m.Name.Value.(hujson.Literal).String(), "servers") {
				servers, _ = m.Value.Value.(*hujson.Array)
			}
		}
	}
	if servers == nil {
		return hint.Add(fmt.Errorf("%s has no list of servers", path), example)
	}
	newline := "\n"
	if strings.Contains(decode(old), "\r\n") {
		newline = "\r\n"
	}
	// A comment before the closing bracket is about the entry before it, so it stays with that.
	comment := bytes.TrimRight(servers.AfterExtra, " \t\r\n")
	servers.AfterExtra = servers.AfterExtra[len(comment):]
	if len(servers.Elements) == 0 {
		servers.AfterExtra = []byte(newline + "  ")
	}
	for _, p := range proposals {
		added := entry{Extensions: p.Extensions, Command: p.Command, Settings: p.Settings}
		data, _ := json.Marshal(added) // strings cannot fail
		spaced := strings.NewReplacer(`,"`, `, "`, `":`, `": `).Replace(string(data))
		value, err := hujson.Parse([]byte(string(comment) + newline + "    " + spaced))
		if err != nil {
			return err
		}
		servers.Elements = append(servers.Elements, value)
		comment = nil
	}

	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // a shared file may live anywhere
	}
	p := plan.Plan{Root: filepath.Dir(path)}
	if err := os.MkdirAll(p.Root, 0o755); err != nil {
		return err
	}
	if err := p.WriteFile(filepath.Base(path), encode(tree.String(), old)); err != nil {
		return err
	}
	return p.Apply()
}
