package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"pinbot/internal/github/sandbox"
)

// These time the real command against the sandbox on loopback, with no delay added:
//
//	go test ./cmd/pinbot -run '^$' -bench . -benchtime 3x

func (c checkout) bench(b *testing.B, name string, reset func(), args ...string) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			if reset != nil {
				b.StopTimer()
				reset()
				b.StartTimer()
			}
			if out, err := c.command(args...).CombinedOutput(); err != nil {
				b.Fatalf("%v\n%s", err, out)
			}
		}
	})
}

// benchJob times each command on the way from one release to the next.
func benchJob(b *testing.B, forge *sandbox.Forge, c checkout, next map[string][]byte) {
	forge.Publish(upstreamRepo, "v1.0.0", 500*time.Hour, assets("1.0.0"))
	c.bench(b, "check", nil, "check")
	c.bench(b, "run with nothing new", nil, "run")
	forge.Publish(upstreamRepo, "v1.1.0", time.Hour, next)
	c.bench(b, "run", func() {
		forge.Pulls = nil
		sandbox.Git(forge.Bare(ourRepo), "update-ref", "-d", "refs/heads/pinbot/tool")
	}, "run")
	c.bench(b, "run with its pull request open", nil, "run")
	c.bench(b, "update", func() { c.git("checkout", "install.sh", "plugin.json") }, "update")
	c.bench(b, "verify", nil, "verify")
}

func BenchmarkAssets(b *testing.B) {
	for _, megabytes := range []int{65, 1000} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			forge, c := newSandbox(b, usualFiles())
			benchJob(b, forge, c, map[string][]byte{"linux": bytes.Repeat([]byte{1}, megabytes*1e6), "darwin": {1}})
		})
	}
}

// BenchmarkLargeRepository has 50,000 files and 20,000 commits.
func BenchmarkLargeRepository(b *testing.B) {
	forge, c := newSandbox(b, usualFiles())
	var history strings.Builder
	for commit := range 20_000 {
		fmt.Fprintf(&history, "commit refs/heads/main\ncommitter A <a@localhost> %d +0000\ndata 0\n",
			1_700_000_000+commit)
		if commit == 0 {
			history.WriteString("from refs/heads/main^0\n")
		}
		for file := commit * 5; file < commit*5+5; file++ {
			fmt.Fprintf(&history, "M 644 inline src/%d/%d.txt\ndata 9\n%8d\n", file%50_000/100, file%100, file)
		}
	}
	load := exec.Command("git", "-C", forge.Bare(ourRepo), "fast-import", "--quiet")
	load.Stdin = strings.NewReader(history.String())
	if err := load.Run(); err != nil {
		b.Fatal(err)
	}
	c.git("-c", "gc.auto=0", "pull", "--quiet", "origin", "main")
	benchJob(b, forge, c, assets("1.1.0"))
}

// BenchmarkOneFile updates 150 targets, in a file each and all in one. More would wait for GitHub's limit on reads.
func BenchmarkOneFile(b *testing.B) {
	for _, count := range []int{150, 1} {
		files := map[string]string{"pinbot.yml": "targets:\n"}
		for i := range 150 {
			name := fmt.Sprint("pins", i%count)
			files[name] += fmt.Sprintf("T%d_VERSION=1.0.0\nT%[1]d_SUM=%x\n", i, sha256.Sum256(fmt.Append(nil, i)))
			files["pinbot.yml"] += fmt.Sprintf("  t%d: {upstream: acme/t%[1]d, assets: [a], "+
				"pins: [{file: %s, patterns: ['T%[1]d_VERSION={version}', 'T%[1]d_SUM={sha256}']}]}\n", i, name)
		}
		forge, c := newSandbox(b, files)
		for i := range 150 {
			forge.Publish(fmt.Sprint("acme/t", i), "v1.0.0", 2*time.Hour, map[string][]byte{"a": fmt.Append(nil, i)})
		}
		c.bench(b, fmt.Sprint(count, " files/check"), nil, "check")
		for i := range 150 {
			next := map[string][]byte{"a": fmt.Append(nil, i, "new")}
			forge.Publish(fmt.Sprint("acme/t", i), "v1.0.1", time.Hour, next)
		}
		c.bench(b, fmt.Sprint(count, " files/update"), func() { c.git("checkout", ".") }, "update")
	}
}

// BenchmarkTargets stays below 900 requests, past which GitHub's limit on reads makes pinbot wait a minute.
func BenchmarkTargets(b *testing.B) {
	for _, n := range []int{25, 250} {
		files := map[string]string{"pinbot.yml": "targets:\n"}
		for i := range n {
			files[fmt.Sprint(i)] = installer("1.0.0")
			files["pinbot.yml"] += fmt.Sprintf("  t%d: {upstream: acme/t%[1]d, assets: [linux, darwin], "+
				"pins: [{file: '%[1]d', patterns: ['VERSION={version}', '{asset}={sha256}']}]}\n", i)
		}
		forge, c := newSandbox(b, files)
		for i := range n {
			forge.Publish(fmt.Sprint("acme/t", i), "v1.0.0", time.Hour, assets("1.0.0"))
		}
		c.bench(b, fmt.Sprint(n, "/check"), nil, "check")
		c.bench(b, fmt.Sprint(n, "/run with nothing new"), nil, "run")
	}
}
