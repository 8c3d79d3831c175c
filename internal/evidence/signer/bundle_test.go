package signer

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pinbot/internal/base/testenv"
	"pinbot/internal/evidence/signer/mint"
)

func write(t *testing.T, dir, name string, data []byte) string {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRealBundles(t *testing.T) {
	read := func(name string) []byte { return testenv.Data(t, "signed/"+name) }
	roots := map[string]*Roots{}
	for _, name := range []string{"public-good", "github"} {
		roots[name] = NewRoots(write(t, t.TempDir(), name, read("roots/"+name+".json")), nil)
	}
	sum := func(name string) string { return fmt.Sprintf("%x", sha256.Sum256(read(name))) }
	const hello = "slsa/binary-linux-amd64-push-v14"
	for _, c := range []struct{ bundle, root, digest, signer string }{
		{"slsa/binary-linux-amd64-push-v13.0.30.build.slsa", "public-good", sum(hello),
			"example-package .*refs/tags/v13.0.30"},
		{hello + ".build.slsa", "public-good", sum(hello), "example-package .*refs/tags/v14"},
		{"slsa/binary-linux-amd64-workflow_dispatch.build.slsa", "public-good", sum(hello),
			"example-package .*refs/heads/"},
		{"slsa/generic-v2.1.0.intoto.jsonl", "public-good",
			"376e7e01348585b6e6643bc6663146b9d525d9b41228bf180eaeb4d4a3706caa", "generic"},
		{"attest/custom-issuer.sigstore.json", "public-good", sum("attest/custom-issuer-artifact"), "github.com"},
		{"attest/reusable-workflow-attestation.sigstore.json", "public-good",
			"49a3aa6075e0f49f82843e74b5baa614ad2a588e6675612bf108a0a008c5ac25", "by its workflow"},
		{"attest/github_provenance_demo-0.0.12-py3-none-any-bundle.jsonl", "github",
			"ae57936def59bc4c75edd3a837d89bcefc6d3a5e31d55a6fa7a71624f92c3c3b", "github.com"},
		{"cosign/cosign-v3-blob.sigstore.json", "public-good", sum("cosign/cosign-v3-blob.txt"), "@"},
	} {
		for name, root := range roots {
			s, err := root.verifyBundle(documents(read(c.bundle))[0])
			_, signs := s.digests[c.digest]
			valid := err == nil && signs && regexp.MustCompile(c.signer).MatchString(s.String())
			if valid != (name == c.root) {
				t.Errorf("%s with %s: %v, %v", c.bundle, name, s, err)
			}
		}
	}
	for bundle, want := range map[string]error{
		"slsa/generic-v2.0.0.intoto.jsonl":        errUncheckable,
		"cosign/tofu_1.6.0_SHA256SUMS.sig":        errUncheckable,
		"release/communique-v0.1.9.sigstore.json": errReleaseAttestation,
	} {
		if _, err := roots["github"].verifyBundle(read(bundle)); !errors.Is(err, want) {
			t.Errorf("%s: %v", bundle, err)
		}
	}
}

// The bundles that the other tests mint are real ones, and so are the faults in them.
func TestCosignAgrees(t *testing.T) {
	cosign, dir := testenv.Program(t, "cosign"), t.TempDir()
	sigstore, data := mint.New(), []byte("tool")
	root := write(t, dir, "root.json", sigstore.TrustedRoot())
	build := mint.Build{
		Repository: "https://github.com/acme/tool", ID: "1", Workflow: "release.yml", Ref: "refs/tags/v1",
	}
	unlogged := build
	unlogged.Unlogged = true
	for _, c := range []struct {
		command string
		bundle  []byte
		valid   bool
	}{
		{"verify-blob", sigstore.Sign(build, data), true},
		{"verify-blob-attestation --type " + mint.Provenance, sigstore.Attest(build, mint.Provenance, "tool", data),
			true},
		{"verify-blob", sigstore.Sign(build, []byte("other")), false},
		{"verify-blob", sigstore.Sign(unlogged, data), false},
		{"verify-blob", mint.New().Sign(build, data), false},
	} {
		s, err := NewRoots(root, nil).verifyBundle(c.bundle)
		_, signs := s.digests[fmt.Sprintf("%x", sha256.Sum256(data))]
		cmd := exec.Command(cosign, append(strings.Fields(c.command),
			"--bundle", write(t, dir, "bundle.json", c.bundle), "--trusted-root", root,
			"--certificate-oidc-issuer", mint.Issuer,
			"--certificate-identity", build.Repository+"/release.yml@"+build.Ref,
			write(t, dir, "tool", data))...)
		cmd.Env = offline(dir)
		out, theirs := cmd.CombinedOutput()
		if (err == nil && signs) != c.valid || (theirs == nil) != c.valid {
			t.Errorf("%s, valid %v: we say %v, and cosign says %s", c.command, c.valid, err, out)
		}
	}
}

func offline(home string) []string {
	return []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "HTTPS_PROXY=http://127.0.0.1:1", "COSIGN_PASSWORD="}
}

func FuzzBundle(f *testing.F) {
	sigstore := mint.New()
	file := filepath.Join(f.TempDir(), "root.json")
	os.WriteFile(file, sigstore.TrustedRoot(), 0o600)
	roots := NewRoots(file, nil)
	build := mint.Build{Repository: "https://github.com/acme/tool", Workflow: "a"}
	f.Add(mint.New().Sign(build, nil))
	f.Add(mint.New().Attest(build, mint.Provenance, "tool", nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := roots.verifyBundle(data); err == nil {
			t.Errorf("accepted a bundle that our authority never made: %v", s)
		}
	})
}
