package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pinbot/internal/github/sandbox"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"pinbot": main})
}

// TestScripts runs the real command against the sandbox, one case a file.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Condition: func(name string) (bool, error) {
			return name == "root" && os.Geteuid() == 0, nil
		},
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			w := &world{
				Forge: sandbox.Start(filepath.Join(env.WorkDir, ".forge")), releases: map[string]*sandbox.Release{},
			}
			env.Defer(w.Close)
			env.Values[worldKey{}] = w
			env.Setenv("GITHUB_API_URL", w.URL)
			env.Setenv("GITHUB_TOKEN", sandbox.Token)
			env.Setenv("HTTPS_PROXY", nowhere)
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: scriptCommands,
	})
}

// The repositories in the scripts.
const (
	upstreamRepo = "acme/tool"
	ourRepo      = "acme/plugin"
)

// nowhere is a proxy that refuses, so that no test can reach a real host.
const nowhere = "http://127.0.0.1:1"
