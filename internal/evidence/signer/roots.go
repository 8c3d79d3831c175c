package signer

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/tuf"
	"github.com/theupdateframework/go-tuf/v2/metadata"

	"pinbot/internal/base/download"
	"pinbot/internal/base/plain"
	"pinbot/internal/upstream"
)

// Roots are the authorities that certificates must come from. Each is fetched once, on first use.
type Roots struct {
	public, github func() (root.TrustedMaterial, error)
}

// GitHub's own TUF repository is trusted from this version of its root on. The digest is that of
// the root's signed part, as JSON with sorted keys and no spaces.
const (
	githubTUF         = "https://tuf-repo.github.com"
	githubRootVersion = 9
	githubRootDigest  = "afdd49110b71ca64d0077e656832fc348fc090320bcb10ec52f77880b828a3bb"
)

// NewRoots returns Sigstore's public authorities and GitHub's, or else those in a file, if one is named.
func NewRoots(file string, transport http.RoundTripper) *Roots {
	if file != "" {
		read := sync.OnceValues(func() (root.TrustedMaterial, error) { return readRoots(file) })
		return &Roots{read, read}
	}
	from := tufFetcher{upstream.Web{Transport: transport}}
	return &Roots{
		public: sync.OnceValues(func() (root.TrustedMaterial, error) {
			return fetchRoots(from, tuf.DefaultMirror, tuf.DefaultRoot())
		}),
		github: sync.OnceValues(func() (root.TrustedMaterial, error) {
			url := fmt.Sprintf("%s/%d.root.json", githubTUF, githubRootVersion)
			anchor, err := fetchAnchor(from, url, githubRootDigest)
			if err != nil {
				return nil, err
			}
			return fetchRoots(from, githubTUF, anchor)
		}),
	}
}

// readRoots reads one trusted root, or several in a row as `gh attestation trusted-root` writes them.
func readRoots(file string) (root.TrustedMaterial, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("PINBOT_TRUSTED_ROOT: %w", err)
	}
	var all root.TrustedMaterialCollection
	for _, document := range documents(data) {
		one, err := root.NewTrustedRootFromJSON(document)
		if err != nil {
			return nil, fmt.Errorf("PINBOT_TRUSTED_ROOT: %w", err)
		}
		all = append(all, one)
	}
	if len(all) == 0 {
		return nil, errors.New("PINBOT_TRUSTED_ROOT names no JSON file")
	}
	return all, nil
}

// documents returns the JSON objects that data starts with.
func documents(data []byte) []json.RawMessage {
	var all []json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(plain.TrimBOM(data)))
	for {
		var document json.RawMessage
		if decoder.Decode(&document) != nil || document[0] != '{' {
			return all
		}
		all = append(all, document)
	}
}

// tufFetcher downloads with pinbot's own time limits.
// The library's would try an unreachable host for a quarter of an hour.
type tufFetcher struct{ upstream.Web }

func (f tufFetcher) DownloadFile(url string, limit int64, _ time.Duration) ([]byte, error) {
	data, err := f.Read(context.Background(), url, limit)
	if status, ok := errors.AsType[download.StatusError](err); ok { // by which TUF knows the last root
		return nil, &metadata.ErrDownloadHTTP{StatusCode: int(status), URL: url}
	}
	return data, err
}

// fetchRoots follows a TUF repository from a root that is trusted already. Nothing is kept on disk.
func fetchRoots(from tufFetcher, url string, anchor []byte) (root.TrustedMaterial, error) {
	options := &tuf.Options{Root: anchor, RepositoryBaseURL: url, DisableLocalCache: true, Fetcher: from}
	trusted, err := root.FetchTrustedRootWithOptions(options)
	if err != nil {
		return nil, fmt.Errorf("the trusted roots from %s: %w", url, err)
	}
	return trusted, nil
}

// fetchAnchor downloads a TUF root that is pinned by its digest.
func fetchAnchor(from tufFetcher, url, digest string) ([]byte, error) {
	data, err := from.DownloadFile(url, 1<<20, 0)
	if err != nil {
		return nil, fmt.Errorf("the trusted roots: %w", err)
	}
	var document map[string]any // whose keys Marshal sorts
	_ = json.Unmarshal(data, &document)
	canonical, _ := json.Marshal(document["signed"])
	if fmt.Sprintf("%x", sha256.Sum256(canonical)) != digest {
		return nil, fmt.Errorf("%s is not the root that pinbot trusts", url)
	}
	// Only what was hashed goes on, as another parser could read a repeated key differently.
	return json.Marshal(map[string]any{"signed": document["signed"], "signatures": document["signatures"]})
}
