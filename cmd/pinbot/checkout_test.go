//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinbot/internal/base/testenv"
	"pinbot/internal/github/sandbox"
)

func TestACheckoutThatLacksFiles(t *testing.T) {
	t.Parallel()
	files := usualFiles()
	files["deep/needed"] = "by the tests"
	files["pinbot.yml"] = strings.Replace(files["pinbot.yml"], "grep -q sh install.sh", "grep -q tests deep/needed", 1)
	_, c := newReleasedSandbox(t, files)
	sparse := filepath.Join(t.TempDir(), "sparse")
	c.git("clone", "--quiet", "--filter=blob:none", "--sparse", c.git("remote", "get-url", "origin"), sparse)
	c.dir = sparse
	c.want("proposed", "run")
}

func TestAWorkspaceDownloadsNothingFromLFS(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "git-lfs")
	files := usualFiles()
	files[".gitattributes"] = "large filter=lfs -text\n"
	files["large"] = "version https://git-lfs.github.com/spec/v1\noid sha256:" + sum([]byte("large")) + "\nsize 5\n"
	_, c := newReleasedSandbox(t, files)
	sandbox.WriteFile(filepath.Join(c.tmp, ".gitconfig"),
		"[filter \"lfs\"]\nprocess = git-lfs filter-process\nrequired = true\n")
	c.want("proposed", "run")
}

func TestARepositoryWithSHA256Objects(t *testing.T) {
	t.Parallel()
	forge, c := newUsualSandbox(t)
	os.RemoveAll(filepath.Join(c.dir, ".git"))
	os.RemoveAll(forge.Bare(ourRepo))
	c.git("init", "--quiet", "--object-format=sha256", "--initial-branch=main")
	c.git("init", "--quiet", "--object-format=sha256", "--initial-branch=main", "--bare", forge.Bare(ourRepo))
	c.git("remote", "add", "origin", forge.URL+"/"+ourRepo+".git")
	c.git("add", ".")
	c.git("commit", "--quiet", "--message=Start")
	c.git("push", "--quiet", forge.Bare(ourRepo), "main")
	c.want("proposed", "run")
	if c.proposed("install.sh") != installer("1.1.0") {
		t.Error(c.proposed("install.sh"))
	}
}

func TestShardsNeverPickOneNumber(t *testing.T) {
	t.Parallel()
	files := usualFiles()
	_, target, _ := strings.Cut(files["pinbot.yml"], "\n")
	files["pinbot.yml"] += strings.NewReplacer("  tool:", "  other:", "install.sh", "other.sh").Replace(target)
	files["other.sh"] = files["install.sh"]
	_, c := newReleasedSandbox(t, files)
	prover := c
	prover.token = ""
	folders := map[string]string{"0/2": t.TempDir(), "1/2": t.TempDir()}
	for shard, dir := range folders {
		c.want("ready", "run", "--shard", shard, "--prepare", dir)
		prover.want("ready", "prove", dir)
	}
	for shard, dir := range folders {
		c.want("proposed", "run", "--shard", shard, "--proven", dir)
	}
	c.git("fetch", "--quiet", "origin")
	wantText(t, c.git("show", "origin/pinbot/tool:plugin.json", "origin/pinbot/other:plugin.json"), "0.1.1", "0.1.2")
}
