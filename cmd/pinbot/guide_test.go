package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pinbot/internal/base/testenv"
	"pinbot/internal/github/sandbox"
)

// TestGuide runs each command of docs/guide.md, and wants the output that stands below it.
func TestGuide(t *testing.T) {
	t.Parallel()
	forge, c := newSandbox(t, map[string]string{"README.md": ""})
	forge.Publish(upstreamRepo, "v1.0.0", 500*time.Hour, map[string][]byte{"tool-linux": []byte("1.0.0")})
	forge.Publish(upstreamRepo, "v1.1.0", time.Hour, map[string][]byte{"tool-linux": []byte("1.1.0")})
	guide := string(must(os.ReadFile(filepath.Join(testenv.Root(), "docs", "guide.md"))))
	guide = strings.NewReplacer("https://github.com", forge.URL, "OWNER/app", ourRepo, "OWNER", "acme").Replace(guide)
	blocks := func(language string) (all string) {
		for _, m := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(guide, -1) {
			all += m[1]
		}
		return all
	}
	sandbox.WriteFile(filepath.Join(c.dir, "Dockerfile"), blocks("dockerfile"))
	c.git("config", "user.name", "A person")
	c.git("config", "user.email", "person@example.com")
	c.git("config", "http.extraHeader", "Authorization: Bearer "+sandbox.Token)
	c.git("add", "Dockerfile")

	steps := strings.Split("\n"+blocks("console"), "\n$ ")[1:]
	if len(steps) == 0 {
		t.Fatal("the guide has no commands")
	}
	for _, step := range steps {
		command, want, _ := strings.Cut(step, "\n")
		var stderr strings.Builder
		cmd := c.shell(command)
		cmd.Stderr = &stderr
		got, err := cmd.Output()
		diff := cmp.Diff(strings.TrimSpace(want), strings.TrimSpace(string(got)))
		if err != nil || diff != "" {
			t.Fatalf("%s: %v (-guide +got):\n%s%s", command, err, diff, &stderr)
		}
		forge.Settle()
	}
}
