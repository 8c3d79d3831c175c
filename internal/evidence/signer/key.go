package signer

import (
	"bytes"
	"context"
	"crypto"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"aead.dev/minisign"
	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/clearsign"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
	sigstore "github.com/sigstore/sigstore/pkg/signature"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plain"
	"pinbot/internal/evidence"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// key verifies a detached signature. Its error is errOtherKind for one that no such key could have made.
type key func(message io.ReadSeeker, signature []byte) error

var errOtherKind = errors.New("another kind of signature")

// CheckKey returns an error unless data is a public key that pinbot can use.
func CheckKey(data []byte) error {
	_, err := parseKey(data)
	return err
}

func parseKey(data []byte) (key, error) {
	text := bytes.ReplaceAll(plain.TrimBOM(data), []byte("\r\n"), []byte("\n"))
	var small minisign.PublicKey
	if small.UnmarshalText(bytes.TrimSpace(text)) == nil {
		return minisignKey(small), nil
	}
	if public, err := cryptoutils.UnmarshalPEMToPublicKey(text); err == nil {
		return cosignKey(public)
	}
	// A file may have several blocks, such as a key and its renewal, and the library reads only the first.
	entities, _ := openpgp.ReadKeyRing(bytes.NewReader(data))
	const begin = "-----BEGIN PGP PUBLIC KEY BLOCK-----"
	for _, block := range bytes.Split(text, []byte(begin))[1:] {
		more, err := openpgp.ReadArmoredKeyRing(bytes.NewReader(append([]byte(begin), block...)))
		if err != nil {
			return nil, err
		}
		entities = append(entities, more...)
	}
	if len(entities) == 0 {
		return nil, errors.New("it is no public key of OpenPGP, minisign or cosign")
	}
	return pgpKey(entities), nil
}

func minisignKey(public minisign.PublicKey) key {
	return func(message io.ReadSeeker, text []byte) error {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
		var s minisign.Signature
		if s.UnmarshalText(text) != nil {
			return errOtherKind
		}
		var valid bool
		if s.Algorithm == minisign.HashEdDSA {
			reader := minisign.NewReader(message)
			if _, err := io.Copy(io.Discard, reader); err != nil {
				return err
			}
			valid = reader.Verify(public, text)
		} else { // the older kind signs the bytes themselves
			whole, err := io.ReadAll(io.LimitReader(message, 1<<30))
			valid = err == nil && minisign.Verify(public, whole, text)
		}
		if !valid {
			return errors.New("it is by another key, or of other bytes")
		}
		return nil
	}
}

func cosignKey(public crypto.PublicKey) (key, error) {
	verifier, err := sigstore.LoadDefaultVerifier(public)
	return func(message io.ReadSeeker, text []byte) error {
		var inBundle struct {
			Base64Signature  []byte
			MessageSignature struct{ Signature []byte }
		}
		signature, err := base64.StdEncoding.DecodeString(string(bytes.TrimSpace(text)))
		if err != nil && json.Unmarshal(text, &inBundle) == nil {
			signature = slices.Concat(inBundle.Base64Signature, inBundle.MessageSignature.Signature)
		} else if err != nil {
			signature = nil
		}
		if len(signature) == 0 {
			return errOtherKind
		}
		return verifier.VerifySignature(bytes.NewReader(signature), message)
	}, err
}

func pgpKey(entities openpgp.EntityList) key {
	return func(message io.ReadSeeker, signature []byte) error {
		if block, err := armor.Decode(bytes.NewReader(signature)); err == nil {
			signature, _ = io.ReadAll(block.Body) // a cut one does not verify
		}
		if len(signature) == 0 || signature[0]&0x80 == 0 { // every packet has that bit
			return errOtherKind
		}
		// One copy of a key may have expired and another be renewed. A revocation in any counts.
		verdict := pgperrors.ErrUnknownIssuer
		for _, entity := range entities {
			if _, err := message.Seek(0, io.SeekStart); err != nil {
				return err
			}
			ring := openpgp.EntityList{entity}
			_, err := openpgp.CheckDetachedSignature(ring, message, bytes.NewReader(signature), nil)
			if errors.Is(err, pgperrors.ErrKeyRevoked) {
				return err
			}
			if verdict != nil && !errors.Is(err, pgperrors.ErrUnknownIssuer) {
				verdict = err
			}
		}
		return verdict
	}
}

// checkKey wants a signature by the target's key on each asset, or on a list that has its hash.
func (c Check) checkKey(ctx context.Context) (evidence.Findings, error) {
	verify, err := parseKey(c.Key)
	if err != nil {
		return nil, c.Target.Signer.Key.Errorf("%s: %w", c.Target.Signer.Key.Value, err)
	}
	f := &finder{target: c.Target, release: *c.New.Release, fetcher: c.Fetcher}
	assets := namesOf(c.New.Files)
	listNames := f.lists(ctx, assets)
	signatures := f.signatures(ctx, slices.Concat(assets, listNames), keySuffixes)
	lists := f.download(ctx, listNames)

	var unsigned, used []string
	for i, asset := range c.New.Files {
		by, refusals := verify.vouch(asset, lists, signatures)
		switch {
		case by != "":
			used = append(used, by)
		case len(f.faults) > 0:
			return nil, c.couldNotCheck(errors.Join(f.faults...))
		case len(refusals) > 0:
			err := fmt.Errorf("%s of %s is not signed by the key in %s\n  %s",
				asset.Name, c.New.Version, c.Target.Signer.Key.Value, refusals[0])
			return nil, hint.Add(err, "find out why; if upstream has a new key that you trust, put it in that file")
		case c.Target.Assets[i] != c.Target.Hover.Schema && !signatureName.MatchString(asset.Name):
			unsigned = append(unsigned, asset.Name)
		}
	}
	if len(unsigned) > 0 {
		return nil, c.unsigned(unsigned, nil)
	}
	var findings evidence.Findings
	findings.Add(evidence.Checked, "Signed by the key in %s: %s.",
		c.Target.Signer.Key.Value, evidence.Few(slices.Compact(used)))
	return findings, nil
}

// vouch returns the name of a good signature that leads to an asset, or else why each one that should does not.
func (verify key) vouch(asset upstream.File, lists, signatures []sidecar) (by string, refusals []string) {
	for _, s := range signatures {
		var list []byte
		var err error
		i := slices.IndexFunc(lists, func(l sidecar) bool { return l.Name == s.of })
		block, _ := clearsign.Decode(s.data)
		switch {
		case block != nil: // a list with its signature around it
			signature, _ := io.ReadAll(block.ArmoredSignature.Body)
			list = block.Plaintext
			err = verify(bytes.NewReader(block.Bytes), signature)
		case i >= 0:
			list = lists[i].data
			err = verify(bytes.NewReader(list), s.data)
		case s.of == asset.Name:
			err = verify.file(asset.Path, s.data)
		default:
			continue
		}
		if list != nil {
			listed, agrees := upstream.Lists(list, asset)
			if !listed {
				continue
			}
			if err == nil && !agrees {
				err = errors.New("its list has another hash")
			}
		}
		if err == nil {
			return version.FileName(s.Name), nil
		}
		if !errors.Is(err, errOtherKind) {
			refusals = append(refusals, fmt.Sprintf("%s: %v", version.FileName(s.Name), err))
		}
	}
	return "", refusals
}

func (verify key) file(path string, signature []byte) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return verify(file, signature)
}
