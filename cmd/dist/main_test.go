package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"pinbot/internal/base/testenv"
	"pinbot/internal/github/sandbox"
)

// TestRelease follows a release from the build to a pull request by the schedule that it writes.
func TestRelease(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the schedules run on Linux")
	}
	testenv.Program(t, "curl")
	out := filepath.Join(t.TempDir(), "dist")
	again := filepath.Join(t.TempDir(), "dist")
	for _, dir := range []string{out, again} {
		if err := release(testenv.Root(), dir, "1.2.3", []string{"linux/" + runtime.GOARCH}); err != nil {
			t.Fatal(err)
		}
	}
	read := func(dir, name string) []byte {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	if !bytes.Equal(read(out, "SHA256SUMS"), read(again, "SHA256SUMS")) {
		t.Error("two builds differ")
	}

	forge := sandbox.Start(t.TempDir())
	defer forge.Close()
	name := "pinbot-1.2.3-linux-" + runtime.GOARCH + ".tar.gz"
	empty := new(bytes.Buffer)
	packTar(empty, os.DirFS(t.TempDir()))
	forge.Publish("acme/pinbot", "v1.2.3", time.Hour, map[string][]byte{
		"pinbot-1.2.3-linux-amd64.tar.gz": empty.Bytes(),
		"pinbot-1.2.3-linux-arm64.tar.gz": empty.Bytes(),
		name:                              read(out, name),
	})
	forge.Publish("acme/tool", "v1.0.0", 2*time.Hour, map[string][]byte{"tool": []byte("old")})
	forge.Publish("acme/tool", "v1.1.0", time.Hour, map[string][]byte{"tool": []byte("new")})
	clone, err := forge.Host("acme/app",
		map[string]string{"get.sh": "curl -O " + forge.URL + "/acme/tool/releases/download/v1.0.0/tool\n"})
	if err != nil {
		t.Fatal(err)
	}
	shell := func(dir, token, script string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
		cmd.Dir = dir
		cmd.Env = []string{
			"PATH=" + os.Getenv("PATH"), "HOME=" + again, "DIST=" + out, "GITHUB_API_URL=" + forge.URL,
			"GITHUB_TOKEN=" + token,
		}
		cmd.Env = append(cmd.Env, "HTTPS_PROXY=http://127.0.0.1:1") // so that no real host can be reached
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
		return string(output)
	}

	versions := shell(out, "", "sha256sum -c --quiet SHA256SUMS; tar -xzf "+name+
		"; ./pinbot --version; ./pinbot-lsp --version; ./pinbot-lsp-linux-* --version")
	if strings.Count(versions, " 1.2.3\n") != 3 {
		t.Errorf("the version is not stamped in:\n%s", versions)
	}
	shell(clone, "", `"$DIST/pinbot" init --yes --from acme/pinbot@1.2.3`)
	for _, args := range []string{"add --all", "commit -qm Adopt", "push -q origin main"} {
		if _, err := sandbox.Git(clone, strings.Fields(args)...); err != nil {
			t.Fatal(err)
		}
	}
	shell(clone, "", "sh .circleci/install-pinbot.sh ~/bin")
	shell(clone, sandbox.Token, "~/bin/pinbot run --prepare ~/work")
	shell(clone, "", "~/bin/pinbot prove ~/work")
	shell(clone, sandbox.Token, "~/bin/pinbot run --proven ~/work")
	if len(forge.Pulls) != 1 || !strings.Contains(forge.Pulls[0].Title, "1.1.0") {
		t.Errorf("got the pull requests %v", forge.Pulls)
	}
}
