package signer

import (
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/verify"
)

// errUncheckable is for evidence that cannot be judged offline, or that says nothing of a builder.
var errUncheckable = errors.New("cannot be checked")

// rootError means that nothing is known about a bundle, as the authorities could not be had.
type rootError struct{ error }

func (e rootError) Unwrap() error { return e.error }

// verifyBundle returns who signed what.
func (r *Roots) verifyBundle(data []byte) (signature, error) {
	var b bundle.Bundle
	if err := b.UnmarshalJSON(data); err != nil {
		if strings.Contains(string(data[:min(len(data), 200)]), "vnd.dev.sigstore.bundle") {
			return signature{}, err
		}
		return signature{}, errUncheckable
	}
	digests, err := claimedDigests(&b)
	if err != nil {
		return signature{}, err
	}
	content, err := b.VerificationContent()
	if err != nil || content.Certificate() == nil { // made with a key
		return signature{}, errUncheckable
	}

	// GitHub's own authority keeps no public log.
	load := r.public
	rules := []verify.VerifierOption{
		verify.WithSignedCertificateTimestamps(1), verify.WithTransparencyLog(1), verify.WithObserverTimestamps(1),
	}
	if slices.Contains(content.Certificate().Issuer.Organization, "GitHub, Inc.") {
		load, rules = r.github, []verify.VerifierOption{verify.WithSignedTimestamps(1)}
	}
	trusted, err := load()
	if err != nil {
		return signature{}, rootError{err}
	}
	verifier, err := verify.NewVerifier(trusted, rules...)
	if err != nil {
		return signature{}, err
	}

	// One digest proves the signature, and with it all the others. The caller judges the signer.
	digest, _ := hex.DecodeString(slices.Min(slices.Collect(maps.Keys(digests))))
	policy := verify.NewPolicy(verify.WithArtifactDigest("sha256", digest), verify.WithoutIdentitiesUnsafe())
	result, err := verifier.Verify(&b, policy)
	if err != nil {
		return signature{}, err
	}
	s := newSignature(result.Signature.Certificate)
	s.digests = digests
	return s, nil
}

// errReleaseAttestation is for what GitHub signs for every immutable release. It says who published, not who built.
var errReleaseAttestation = errors.New("a release attestation")

// claimedDigests returns what a bundle says that it signs: names by SHA-256.
func claimedDigests(b *bundle.Bundle) (map[string]string, error) {
	content, err := b.SignatureContent()
	if err != nil {
		return nil, err
	}
	digests := map[string]string{}
	if envelope := content.EnvelopeContent(); envelope != nil {
		statement, err := envelope.Statement()
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(statement.GetPredicateType(), "https://in-toto.io/attestation/release/") {
			return nil, errReleaseAttestation
		}
		for _, subject := range statement.GetSubject() {
			if digest := subject.GetDigest()["sha256"]; digest != "" {
				digests[strings.ToLower(digest)] = subject.GetName()
			}
		}
	} else if message := content.MessageSignatureContent(); message.DigestAlgorithm() == "SHA2_256" {
		digests[hex.EncodeToString(message.Digest())] = ""
	}
	if len(digests) == 0 {
		return nil, errUncheckable
	}
	return digests, nil
}
