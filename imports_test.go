package pinbot

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the top down. A package may import only those after it.
var layers = strings.Fields(`
	demo adopt/scaffold adopt adopt/source bump pr probe upstream pins hovergen inspect
	plugin/bridge plugin/doctor plugin/proxy plugin/provenance plugin/launch plugin/hover plugin
	sandbox config github git plan lsp download archive lock version proc plain lazy`)

func list(t *testing.T, args ...string) []string {
	out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(out), "pinbot/internal/", "+")), "\n")
}

func TestImportsRunDownwards(t *testing.T) {
	for _, line := range list(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./internal/...") {
		paths := strings.Fields(line)
		name := paths[0][1:]
		if name == "testenv" || name == "plugin/plugintest" {
			continue
		}
		if !slices.Contains(layers, name) {
			t.Errorf("%s has no place in the layers", name)
		}
		for _, path := range paths[1:] {
			if imported, ours := strings.CutPrefix(path, "+"); ours && slices.Index(layers, imported) < slices.Index(layers, name) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
}

func TestTheRuntimeCannotWriteToGitHub(t *testing.T) {
	for _, path := range list(t, "-deps", "./cmd/pinbot-lsp") {
		if path == "+github" || path == "+git" || strings.Contains(path, "go-github") || strings.Contains(path, "santhosh-tekuri") {
			t.Errorf("pinbot-lsp links %s", path)
		}
	}
}
