package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pinbot/internal/github/sandbox"
)

// openAsTheFirstVersion pushes a branch and opens a pull request in format 1, byte for byte.
func openAsTheFirstVersion(forge *sandbox.Forge, c checkout) *sandbox.Pull {
	base := c.git("rev-parse", "HEAD")
	sandbox.WriteFile(filepath.Join(c.dir, "install.sh"), installer("1.1.0"))
	sandbox.WriteFile(filepath.Join(c.dir, "plugin.json"), `{"version": "0.1.1"}`)
	c.git("add", ".")
	tree, files := c.git("write-tree"), assets("1.1.0")
	c.git("reset", "--quiet", "--hard")
	const title = "Update tool from 1.0.0 to 1.1.0"
	message := fmt.Sprintf("%s\n\nPinned from the assets of acme/tool:\n\n%s  linux\n%s  darwin\n",
		title, sum(files["linux"]), sum(files["darwin"]))
	message += "\nPinbot-Seal: " + sum([]byte(tree+"\x00"+message+"\x00"+base))
	commit := c.git("commit-tree", "-p", base, "-m", message, tree)
	c.git("push", "--quiet", "origin", commit+":refs/heads/pinbot/tool")

	p := &sandbox.Pull{Number: 1, URL: forge.URL + "/pull/1", State: "open", Title: title}
	p.Body = "**Safe to merge.** No check failed, and nothing needs your eye.\n\n### Pins\n\n" +
		`<!-- pinbot {"format":1,"from":"1.0.0","version":"1.1.0","commit":"` + commit + `"} -->` +
		"\nShip it on Monday."
	p.Head = sandbox.Branch{Ref: "pinbot/tool", Label: "acme:pinbot/tool"}
	p.Base.Ref = "main"
	p.Head.Repo.Name = ourRepo
	forge.Pulls = append(forge.Pulls, p)
	forge.Settle()
	return p
}

func TestPullRequestsOfFormat1AreCarriedOn(t *testing.T) {
	t.Parallel()
	t.Run("an open one is judged again, and moves on", func(t *testing.T) {
		forge, c := newUsualSandbox(t)
		p := openAsTheFirstVersion(forge, c)
		p.Comments = []sandbox.Comment{{ID: 9, Body: "**Do not merge this.**\n\n<!-- pinbot: changed 0f -->"}}
		forge.Settle()
		c.want("proposed", "run")
		wantText(t, p.Body, `"verdict":"safe"`, "Ship it on Monday.")
		wantText(t, p.Comments[0].Body, "taken back")
		forge.Publish(upstreamRepo, "v1.2.0", 0, assets("1.2.0"))
		c.want("proposed", "run")
		if len(forge.Pulls) != 1 || c.proposed("install.sh") != installer("1.2.0") {
			t.Errorf("got %+v", forge.Pulls)
		}
	})
	t.Run("its pins are checked", func(t *testing.T) {
		forge, c := newSandbox(t, usualFiles())
		forge.Publish(upstreamRepo, "v1.0.0", 500*time.Hour, assets("1.0.0"))
		forge.Publish(upstreamRepo, "v1.1.0", time.Hour, assets("swapped"))
		p := openAsTheFirstVersion(forge, c)
		c.want("failed", "run")
		if !strings.HasPrefix(p.Body, "**Do not merge.**") || strings.Contains(p.Body, "Safe to merge") {
			t.Error(p.Body)
		}
	})
	t.Run("a closed one stays declined, unless pinbot closed it", func(t *testing.T) {
		forge, c := newUsualSandbox(t)
		p := openAsTheFirstVersion(forge, c)
		p.State = "closed"
		forge.Settle()
		c.want("declined", "run")
		p.Body = strings.Replace(p.Body, `"} -->`, `","retired":true} -->`, 1)
		forge.Settle()
		c.want("proposed", "run")
	})
}
