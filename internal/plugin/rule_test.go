package plugin

import (
	"os"
	"path/filepath"
	"testing"

	"pinbot/internal/base/testenv"
)

// Whatever server.json is accepted, its rules compile and run, and it reads back the same.
func FuzzServer(f *testing.F) {
	ours, err := os.ReadFile(filepath.Join(testenv.Root(), "plugins", "circleci-yaml-lsp", "server.json"))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(ours, "Cannot find declaration for step a/b", "orbs: {a: {}}")
	f.Fuzz(func(t *testing.T, data []byte, message, text string) {
		server, err := ParseServer(data)
		if err != nil {
			return
		}
		matches, err := Compile(server.FalseErrors)
		if err != nil {
			t.Fatal(err)
		}
		matches(Finding{Message: message, Path: "/test-deploy.yml", Line: text, Text: text})
		again, err := ParseServer(server.Marshal())
		if err != nil || string(again.Marshal()) != string(server.Marshal()) {
			t.Errorf("it reads back as %+v, %v", again, err)
		}
	})
}
