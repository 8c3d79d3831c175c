package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestWhichForgeOriginIsOn(t *testing.T) {
	// ssh reads the account's own configuration, so this one stands in for it.
	bin := t.TempDir()
	ssh := "#!/bin/sh\ncase $3 in hub.work) echo hostname github.com ;; lab) echo hostname gitlab.com ;; " +
		"*) echo hostname $3 ;; esac\n"
	os.WriteFile(filepath.Join(bin, "ssh"), []byte(ssh), 0o755)
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))

	for url, want := range map[string]bool{
		"https://github.com/acme/app.git":             true,
		"https://user:secret@www.GitHub.com/acme/app": true,
		"git@github.com:acme/app.git":                 true,
		"ssh://git@ssh.github.com:443/acme/app.git":   true,
		"git@github.com-work:acme/app.git":            true,
		"git@hub.work:acme/app.git":                   true,
		"hub:acme/app":                                true,
		"/mirrors/acme/app.git":                       true,
		"https://github.com:8443/acme/app.git":        false,
		"https://git.example/acme/app.git":            false,
		"git@notgithub.com:acme/app.git":              false,
		"git@lab:acme/app.git":                        false,
		"other:acme/app":                              false,
	} {
		dir := t.TempDir()
		for _, args := range [][]string{
			{"init"}, {"remote", "add", "origin", url},
			{"config", "url.https://github.com/.insteadOf", "hub:"},
			{"config", "url.https://git.example/.insteadOf", "other:"},
		} {
			exec.Command("git", append([]string{"-C", dir}, args...)...).Run()
		}
		origin, err := Open(dir, nil).Origin(t.Context())
		if err != nil || origin.Repo != "acme/app" || origin.MayBeOn("https://github.com") != want {
			t.Errorf("%s: got %+v, %v", url, origin, err)
		}
	}
}
