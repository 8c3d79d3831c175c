package bump

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"pinbot/internal/base/hint"
	"pinbot/internal/evidence/signer"
	"pinbot/internal/evidence/signer/mint"
	"pinbot/internal/github"
	"pinbot/internal/github/sandbox"
)

// signing is an upstream with the pinned release 1.0 and the new one 1.1.
type signing struct {
	*testing.T
	forge    *sandbox.Forge
	sigstore *mint.Sigstore
	roots    string
	releases map[string]*sandbox.Release
	keys     string // more of them for the target
}

// proofOf is one way to sign a release's file.
type proofOf func(s *signing, v string, b mint.Build)

func bundled(s *signing, v string, b mint.Build) {
	s.releases[v].Upload("tool.sigstore.json", s.sigstore.Sign(b, []byte(v)))
}

func attested(s *signing, v string, b mint.Build) {
	s.attest(v, s.sigstore.Attest(b, mint.Provenance, "tool", []byte(v)))
}

func listed(s *signing, v string, b mint.Build) { s.list(v, v, b) }

func (s *signing) attest(v string, bundle []byte) {
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(v)))
	s.forge.Attestations[sum] = append(s.forge.Attestations[sum], bundle)
}

func (s *signing) list(v, content string, b mint.Build) {
	list := fmt.Appendf(nil, "%x  tool\n", sha256.Sum256([]byte(content)))
	s.releases[v].Upload("tool_checksums.txt", list)
	s.releases[v].Upload("tool_checksums.txt.sig", s.sigstore.Sign(b, list))
}

// by signs a release as its usual workflow would, with pairs of texts replaced in the repository, id, workflow and ref.
func by(v string, proof proofOf, changes ...string) func(*signing) {
	return func(s *signing) {
		change := strings.NewReplacer(changes...).Replace
		proof(s, v, mint.Build{
			Repository: change("https://github.com/acme/tool"), ID: change("77"),
			Workflow: change("release.yml"), Ref: change("refs/tags/v" + v),
		})
	}
}

func keys(text string) func(*signing) { return func(s *signing) { s.keys = text + ", " } }

func old(s *signing) { s.releases["1.1"].Published = time.Now().Add(-30 * time.Hour) }

func answer(status int) func(*signing) {
	return func(s *signing) {
		s.forge.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			if strings.Contains(r.URL.Path, "/attestations/") {
				http.Error(w, "{}", status)
				return
			}
			serve(w, r)
		}
	}
}

func TestWhoeverSignedTheLastReleaseSignsTheNext(t *testing.T) {
	type given = []func(*signing)
	pinned := by("1.0", bundled)
	impostor := []string{"acme", "evil", "77", "78"}
	recorded := keys("signer: {issuer: '" + mint.Issuer + "', repository: 'https://github.com/acme/tool'}")
	for name, c := range map[string]struct {
		given given
		want  string
	}{
		"nobody signs":     {nil, "updated untested.*found no signature"},
		"the same":         {given{pinned, by("1.1", bundled)}, "untested.*Signed by .*release.yml.*at commit"},
		"another format":   {given{pinned, by("1.1", attested)}, "untested.*Signed by"},
		"by way of a list": {given{by("1.0", attested), by("1.1", listed)}, "untested.*Signed by"},
		"one among others": {given{pinned, by("1.1", attested, impostor...), by("1.1", attested)},
			"untested.*Signed by"},
		"the first time":   {given{by("1.1", attested)}, `untested.*Signed by.*signer: {issuer.*"77", at_tag: true}`},
		"another workflow": {given{pinned, by("1.1", bundled, "release", "hack")}, "updated look.*another workflow"},
		"another owner":    {given{pinned, by("1.1", bundled, "acme", "heir")}, "updated look.*another workflow"},
		"from a branch":    {given{pinned, by("1.1", bundled, "tags/v1.1", "heads/x")}, "updated look.*refs/heads/x"},
		"always a branch": {given{
			by("1.0", bundled, "tags/v1.0", "heads/x"), by("1.1", bundled, "tags/v1.1", "heads/y"),
		}, "untested"},
		"another signer": {given{pinned, by("1.1", bundled, impostor...)},
			"failed.*another signer.*acme.*evil.*signer: {"},
		"a reused name": {given{pinned, by("1.1", listed, "77", "78")}, "failed.*another signer"},
		"another tag":   {given{pinned, by("1.1", bundled, "v1.1", "v0.9")}, "failed.*another tag"},
		"other bytes": {given{
			pinned, by("1.1", func(s *signing, v string, b mint.Build) { s.list(v, "other", b) }),
		}, "failed.*is not what"},
		"another authority": {given{pinned, func(s *signing) { s.sigstore = mint.New() }, by("1.1", bundled)},
			"failed.*does not verify"},
		"in no log": {given{pinned, by("1.1", func(s *signing, v string, b mint.Build) {
			b.Unlogged = true
			bundled(s, v, b)
		})}, "failed.*does not verify"},
		"only a release attestation": {given{pinned, old, by("1.1", func(s *signing, v string, b mint.Build) {
			s.attest(v, s.sigstore.Attest(b, "https://in-toto.io/attestation/release/v0.1", "tool", []byte(v)))
		})}, "failed.*has no signature"},
		"gone for now":  {given{pinned}, "waiting"},
		"gone for good": {given{pinned, old}, "failed.*has no signature.*signer: none"},
		"gone since an earlier release": {given{pinned, old, func(s *signing) {
			s.publish("1.2", time.Hour)
		}}, "failed.*like 1.1 before it"},
		"recorded": {given{recorded, old}, "failed.*has no signature"},
		"recorded over the pinned one": {given{recorded, by("1.0", bundled, impostor...), by("1.1", bundled)},
			"untested.*Signed by"},
		"turned off": {given{pinned, keys("signer: none"), old}, "updated untested"},
		"detached": {given{func(s *signing) { s.releases["1.1"].Upload("tool.sig", []byte("MEUCIQ==")) }},
			"untested.*Found and not checked.*tool.sig"},
		"a fault with a known signer": {given{pinned, answer(http.StatusTeapot)}, "failed.*says nothing against"},
		"a fault that hides nothing": {given{pinned, by("1.1", bundled), answer(http.StatusTeapot)},
			"updated untested"},
		"a fault with none": {given{answer(http.StatusTeapot)}, "updated look.*could not be checked"},
		"no permission":     {given{answer(http.StatusForbidden)}, "untested.*may not read"},
		"no roots": {given{recorded, by("1.1", bundled), func(s *signing) { s.roots += "?" }},
			"failed.*says nothing against"},
		"too many bundles": {given{recorded, func(s *signing) {
			s.releases["1.1"].Upload("tool.bundle", []byte(strings.Repeat("{}", 101)))
		}}, "failed.*limit of 100 bundles"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSigning(t)
			for _, do := range c.given {
				do(s)
			}
			if got := s.update(); !regexp.MustCompile("(?s)" + c.want).MatchString(got) {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestTheLineInARefusalAcceptsTheRelease(t *testing.T) {
	s := newSigning(t)
	by("1.0", bundled)(s)
	by("1.1", bundled, "77", "78", "v1.1", "v0.9")(s)
	keys(regexp.MustCompile(`signer: \{.*\}`).FindString(s.update()))(s)
	if got := s.update(); !strings.HasPrefix(got, "updated untested") {
		t.Errorf("with %s: %s", s.keys, got)
	}
}

func newSigning(t *testing.T) *signing {
	t.Parallel()
	s := &signing{
		T: t, forge: sandbox.Start(t.TempDir()), sigstore: mint.New(), releases: map[string]*sandbox.Release{},
	}
	t.Cleanup(s.forge.Close)
	s.roots = filepath.Join(t.TempDir(), "root.json")
	os.WriteFile(s.roots, s.sigstore.TrustedRoot(), 0o600)
	s.publish("1.0", 900*time.Hour)
	s.publish("1.1", 2*time.Hour)
	return s
}

func (s *signing) publish(v string, age time.Duration) {
	s.releases[v] = s.forge.Publish("acme/tool", "v"+v, age, map[string][]byte{"tool": []byte(v)})
}

// update returns all that a person would be told.
func (s *signing) update() string {
	job := Job{Root: s.TempDir(), Roots: signer.NewRoots(s.roots, nil), Log: func(string) {}}
	job.Hosts, _ = github.NewHosts(github.Settings{APIURL: s.forge.URL, Token: sandbox.Token})
	os.WriteFile(filepath.Join(job.Root, "pins"), []byte(pinsOf("1.0")), 0o600)
	os.WriteFile(filepath.Join(job.Root, "pinbot.yml"), []byte("targets: {tool: {upstream: acme/tool, assets: [tool], "+
		s.keys+"pins: [{file: pins, patterns: ['V={version}', 'SUM={sha256}']}]}}"), 0o600)
	s.forge.Settle()
	report, err := job.Update(s.Context())
	if err != nil {
		s.Fatal(err)
	}
	r := report.Results[0]
	if r.Err != nil {
		return fmt.Sprint(r.Status, " ", hint.Text(r.Err))
	}
	return fmt.Sprint(r.Status, " ", r.Verdict, " ", r.Findings)
}
