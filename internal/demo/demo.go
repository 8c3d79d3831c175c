// Package demo plays the whole job against the sandbox.
package demo

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pinbot/internal/bump"
	"pinbot/internal/evidence/signer"
	"pinbot/internal/evidence/signer/mint"
	"pinbot/internal/github"
	"pinbot/internal/github/sandbox"
)

const (
	upstream = "sandbox/recipe-server"
	ours     = "sandbox/recipe-plugin"
	from, to = "1.0.0", "1.1.0"
	forged   = "1.1.1"
)

//go:embed all:repository schema-*.json
var files embed.FS

// Stage is what the demo needs of the program around it.
type Stage struct {
	Self  string // pinbot's executable, which also plays the language server
	Path  string // where git and sh are
	Scene func(title string)
	Show  func(bump.Report) error
}

// Outcome is the pull request that the demo ends with.
type Outcome struct{ Diff, Title, Body string }

type play struct {
	Stage
	forge     *sandbox.Forge
	sigstore  *mint.Sigstore
	dir, root string
}

// Run tells the story: current, waiting, proposed, and a release that is stopped.
func Run(ctx context.Context, stage Stage) (Outcome, error) {
	dir, err := os.MkdirTemp("", "pinbot-demo-")
	if err != nil {
		return Outcome{}, err
	}
	defer os.RemoveAll(dir)
	p := &play{Stage: stage, forge: sandbox.Start(dir), sigstore: mint.New(), dir: dir}
	defer p.forge.Close()
	if err := p.setUp(ctx); err != nil {
		return Outcome{}, err
	}

	p.Scene("1. The plugin pins " + from + ", and upstream has nothing newer")
	if err := p.show(p.job(sandbox.Token).Run(ctx)); err != nil {
		return Outcome{}, err
	}

	p.Scene("2. Upstream publishes " + to + ", but has uploaded only two of its five files")
	assets := p.assets(to)
	first := map[string][]byte{"linux-amd64": assets["linux-amd64"], "linux-arm64": assets["linux-arm64"]}
	release := p.forge.Publish(upstream, "v"+to, 0, first)
	release.Notes = "Recipes take `serves`. An empty step is now an error. Thanks, @contributor!"
	if err := p.show(p.job(sandbox.Token).Run(ctx)); err != nil {
		return Outcome{}, err
	}

	p.Scene("3. The rest arrives. One job prepares the change, one proves it without the token, one proposes it")
	for name, data := range assets {
		release.Upload(name, data)
	}
	p.attest(upstream, to, assets)
	if err := p.pipeline(ctx); err != nil {
		return Outcome{}, err
	}

	p.Scene("4. Someone with a stolen token publishes " + forged + ". Its hashes are right, but its signer is not")
	for name := range assets {
		assets[name] = append(slices.Clone(assets[name]), '\n')
	}
	p.forge.Publish(upstream, "v"+forged, 0, assets)
	p.attest("sandbox/impostor", forged, assets)
	report, err := p.job(sandbox.Token).Run(ctx)
	if err != nil {
		return Outcome{}, err
	}
	if err := p.Show(report); err != nil {
		return Outcome{}, err
	}
	diff, err := sandbox.Git(p.forge.Bare(ours), "diff", "main", "pinbot/recipe")
	return Outcome{diff + "\n", p.forge.Pulls[0].Title, p.forge.Pulls[0].Body}, err
}

// setUp hosts a plugin whose pins pinbot itself has written.
func (p *play) setUp(ctx context.Context) error {
	if err := os.WriteFile(p.trustedRoot(), p.sigstore.TrustedRoot(), 0o600); err != nil {
		return err
	}
	p.forge.Publish(upstream, "v"+from, 30*24*time.Hour, p.assets(from))
	p.attest(upstream, from, p.assets(from))
	tree := map[string]string{}
	err := fs.WalkDir(files, "repository", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			tree[strings.TrimPrefix(path, "repository/")] = string(read(path))
		}
		return err
	})
	if err != nil {
		return err
	}
	p.root, err = p.forge.Host(ours, tree)
	if err != nil {
		return err
	}
	if err := failure(p.job("").Update(ctx)); err != nil {
		return err
	}
	for _, args := range []string{"add --all", "commit --message=Pin", "push origin main"} {
		if _, err := sandbox.Git(p.root, strings.Fields(args)...); err != nil {
			return err
		}
	}
	return nil
}

func (p *play) trustedRoot() string { return filepath.Join(p.dir, "trusted-root.json") }

// attest lets a repository's release workflow vouch for some files.
func (p *play) attest(repo, version string, assets map[string][]byte) {
	build := mint.Build{
		Repository: "https://forge.example/" + repo,
		ID:         fmt.Sprint(len(repo)),
		Workflow:   ".github/workflows/release.yml",
		Ref:        "refs/tags/v" + version,
	}
	p.forge.Settle()
	for name, data := range assets {
		sum := fmt.Sprintf("%x", sha256.Sum256(data))
		bundle := p.sigstore.Attest(build, mint.Provenance, name, data)
		p.forge.Attestations[sum] = append(p.forge.Attestations[sum], bundle)
	}
	p.forge.Settle()
}

func (p *play) pipeline(ctx context.Context) error {
	handoff := filepath.Join(p.dir, "handoff")
	prepare, prove, propose := p.job(sandbox.Token), p.job(""), p.job(sandbox.Token)
	prepare.Prepare, propose.Proven = handoff, handoff
	if err := failure(prepare.Run(ctx)); err != nil {
		return err
	}
	if err := failure(prove.Prove(ctx, handoff)); err != nil {
		return err
	}
	return p.show(propose.Run(ctx))
}

// job sees nothing of the user's environment but PATH.
func (p *play) job(token string) *bump.Job {
	hosts, _ := github.NewHosts(github.Settings{APIURL: p.forge.URL, Token: token}) // the URL is sound
	env := []string{"PATH=" + p.Path, "HOME=" + p.dir, "GIT_CONFIG_NOSYSTEM=1"}
	return &bump.Job{
		Root:    p.root,
		Hosts:   hosts,
		Roots:   signer.NewRoots(p.trustedRoot(), nil),
		Env:     env,
		Self:    p.Self,
		Runtime: p.Self,
		Log:     func(string) {},
	}
}

func (p *play) assets(version string) map[string][]byte {
	assets := map[string][]byte{"schema.json": read("schema-" + version + ".json")}
	for _, name := range []string{"darwin-amd64", "darwin-arm64", "linux-amd64", "linux-arm64"} {
		assets[name] = fmt.Appendf(nil, "#!/bin/sh\n# for %s\nexec \"$PINBOT_LSP\" demo server %s\n", name, version)
	}
	return assets
}

func (p *play) show(report bump.Report, err error) error {
	if err := failure(report, err); err != nil {
		return err
	}
	return p.Show(report)
}

func failure(report bump.Report, err error) error {
	if err != nil {
		return err
	}
	return report.Results[0].Err
}

func read(name string) []byte {
	data, _ := files.ReadFile(name) // it is embedded
	return data
}
