package signer

import (
	"crypto"
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	sigstore "github.com/sigstore/sigstore/pkg/signature"
	"github.com/theupdateframework/go-tuf/v2/metadata"

	"pinbot/internal/base/testenv"
	"pinbot/internal/evidence/signer/mint"
)

func serveFiles(t *testing.T, files map[string][]byte) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if files[r.URL.Path] == nil {
			w.WriteHeader(http.StatusNotFound)
		}
		w.Write(files[r.URL.Path])
	}))
	t.Cleanup(server.Close)
	return server
}

func signedBy[T metadata.Roles](key ed25519.PrivateKey, role *metadata.Metadata[T]) []byte {
	signer, _ := sigstore.LoadSigner(key, crypto.Hash(0))
	role.ClearSignatures()
	role.Sign(signer)
	data, _ := role.ToBytes(false)
	return data
}

func TestTUF(t *testing.T) {
	public, key, _ := ed25519.GenerateKey(nil)
	later := time.Now().Add(time.Hour)
	trusted := mint.New().TrustedRoot()
	root := metadata.Root(time.Now().Add(-time.Hour))
	targets := metadata.Targets(later)
	for _, role := range []string{"root", "targets", "snapshot", "timestamp"} {
		k, _ := metadata.KeyFromPublicKey(public)
		root.Signed.AddKey(k, role)
	}
	expired := signedBy(key, root)
	root.Signed.Version, root.Signed.Expires = 2, later
	targets.Signed.Targets["trusted_root.json"], _ = metadata.TargetFile().FromBytes("trusted_root.json", trusted,
		"sha256")
	target := fmt.Sprintf("/targets/%x.trusted_root.json", sha256.Sum256(trusted))

	for want, spoil := range map[string]func(map[string][]byte){
		"":        func(map[string][]byte) {},
		"expired": func(files map[string][]byte) { delete(files, "/2.root.json") },
		"hash":    func(files map[string][]byte) { files[target] = []byte(strings.Repeat(" ", len(trusted))) },
		"404":     func(files map[string][]byte) { delete(files, "/timestamp.json") },
	} {
		files := map[string][]byte{
			"/2.root.json":     signedBy(key, root),
			"/timestamp.json":  signedBy(key, metadata.Timestamp(later)),
			"/1.snapshot.json": signedBy(key, metadata.Snapshot(later)),
			"/1.targets.json":  signedBy(key, targets),
			target:             trusted,
		}
		spoil(files)
		_, err := fetchRoots(tufFetcher{}, serveFiles(t, files).URL, expired)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

type refusing struct{}

func (refusing) RoundTrip(*http.Request) (*http.Response, error) { return nil, http.ErrServerClosed }

func TestUnreachableRootsAccuseNobody(t *testing.T) {
	bundle := mint.New().Sign(mint.Build{Repository: "https://github.com/acme/tool"}, nil)
	_, err := NewRoots("", refusing{}).verifyBundle(bundle)
	if _, ok := errors.AsType[rootError](err); !ok {
		t.Errorf("got %v", err)
	}
}

func TestGitHubsRootIsPinned(t *testing.T) {
	genuine := testenv.Data(t, "signed/roots/github.tuf-root.json")
	forged := []byte(strings.Replace(string(genuine), "2027", "2037", 1))
	server := serveFiles(t, map[string][]byte{"/genuine": genuine, "/forged": forged})
	anchor, err := fetchAnchor(tufFetcher{}, server.URL+"/genuine", githubRootDigest)
	if err != nil {
		t.Fatal(err)
	}
	root, err := metadata.Root().FromBytes(anchor)
	if err != nil || root.VerifyDelegate("root", root) != nil || root.Signed.Version != githubRootVersion {
		t.Errorf("the anchor does not verify itself: %v", err)
	}
	if _, err := fetchAnchor(tufFetcher{}, server.URL+"/forged", githubRootDigest); err == nil {
		t.Error("a forged root passes")
	}
}
