package pinbot

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const internal = "pinbot/internal/"

func goList(t *testing.T, args ...string) []string {
	out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

// TestWhatEachPackageKnowsNothingOf keeps the table in docs/architecture.md true.
func TestWhatEachPackageKnowsNothingOf(t *testing.T) {
	for packages, unknown := range map[string][]string{
		"bump":         {"net/http", "github.com/google/go-github", internal + "adopt"},
		"upstream/...": {internal + "pins", internal + "github"},
		"pins/...":     {"net/http", internal + "base/download", internal + "github"},
		"evidence/...": {internal + "pr", internal + "github", internal + "bump"},
		"pr":           {internal + "evidence/", internal + "plugin", internal + "github"},
		"github":       {internal + "bump", internal + "pr", internal + "pins"},
		"plugin/...":   {internal + "bump", internal + "config", internal + "github"},
	} {
		for _, path := range goList(t, "-f", `{{join .Imports " "}}`, "./internal/"+packages) {
			if slices.ContainsFunc(unknown, func(prefix string) bool { return strings.HasPrefix(path, prefix) }) {
				t.Errorf("%s imports %s", packages, path)
			}
		}
	}
}

func TestBaseKnowsOnlyItself(t *testing.T) {
	for _, path := range goList(t, "-deps", "./internal/base/...") {
		if strings.HasPrefix(path, internal) && !strings.HasPrefix(path, internal+"base/") {
			t.Errorf("base links %s", path)
		}
	}
}

func TestTheRuntimeCannotWriteToGitHub(t *testing.T) {
	forbidden := []string{internal + "github", internal + "base/git", "go-github", "sigstore"}
	for _, path := range goList(t, "-deps", "./cmd/pinbot-lsp") {
		if slices.ContainsFunc(forbidden, func(part string) bool { return strings.Contains(path, part) }) {
			t.Errorf("pinbot-lsp links %s", path)
		}
	}
}
