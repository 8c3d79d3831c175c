// Package mint is a Sigstore of its own, for tests and the demo: an authority, a certificate log and a signature log.
// Its functions panic, as only a broken source of randomness can make them fail.
package mint

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/base64"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"math/big"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Issuer is the one in every certificate.
const Issuer = "https://token.actions.githubusercontent.com"

// Build is the run of a workflow that signs.
type Build struct {
	Repository string // its URL
	ID         string
	Workflow   string // a path in it
	Ref        string
	Unlogged   bool // the certificate is in no log
}

// Sigstore holds the keys.
type Sigstore struct {
	authority, certificateLog, signatureLog *ecdsa.PrivateKey
	certificate                             *x509.Certificate
	now                                     time.Time
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func hash(parts ...[]byte) []byte {
	sum := sha256.Sum256(slices.Concat(parts...))
	return sum[:]
}

func sign(key *ecdsa.PrivateKey, message []byte) []byte {
	return must(ecdsa.SignASN1(rand.Reader, key, hash(message)))
}

func public(key *ecdsa.PrivateKey) []byte { return must(x509.MarshalPKIXPublicKey(key.Public())) }

var b64 = base64.StdEncoding.EncodeToString

// New makes new keys.
func New() *Sigstore {
	s := &Sigstore{authority: newKey(), certificateLog: newKey(), signatureLog: newKey(), now: time.Now()}
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{Organization: []string{"sigstore.dev"}, CommonName: "sandbox"},
		NotBefore: s.now.Add(-time.Hour), NotAfter: s.now.Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	der := must(x509.CreateCertificate(rand.Reader, template, template, s.authority.Public(), s.authority))
	s.certificate = must(x509.ParseCertificate(der))
	return s
}

// TrustedRoot returns the file for PINBOT_TRUSTED_ROOT.
func (s *Sigstore) TrustedRoot() []byte {
	const valid = `"validFor":{"start":"2000-01-01T00:00:00Z"}`
	log := func(key *ecdsa.PrivateKey) string {
		return fmt.Sprintf(`[{"baseUrl":"https://log.example","hashAlgorithm":"SHA2_256","logId":{"keyId":%q},`+
			`"publicKey":{"rawBytes":%q,`+
			`"keyDetails":"PKIX_ECDSA_P256_SHA_256",%s}}]`, b64(hash(public(key))), b64(public(key)), valid)
	}
	return fmt.Appendf(nil,
		`{"mediaType":"application/vnd.dev.sigstore.trustedroot+json;version=0.1","tlogs":%s,"ctlogs":%s,`+
			`"certificateAuthorities":[{"uri":"https://ca.example",`+
			`"certChain":{"certificates":[{"rawBytes":%q}]},%s}]}`,
		log(s.signatureLog), log(s.certificateLog), b64(s.certificate.Raw), valid)
}

// certify returns a certificate for a build's key.
func (s *Sigstore) certify(b Build, key *ecdsa.PrivateKey) []byte {
	name := b.Repository + "/" + b.Workflow + "@" + b.Ref
	template := &x509.Certificate{
		SerialNumber: big.NewInt(2), URIs: []*url.URL{must(url.Parse(name))},
		NotBefore: s.now.Add(-time.Minute), NotAfter: s.now.Add(10 * time.Minute),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning},
	}
	owner := b.Repository[:strings.LastIndexByte(b.Repository, '/')]
	commit := fmt.Sprintf("%x", hash([]byte(name))[:20])
	// Fulcio's extensions, by the last number of their identifiers.
	for number, value := range map[int]string{
		8: Issuer, 9: name, 12: b.Repository, 13: commit, 14: b.Ref, 15: b.ID, 16: owner, 18: name,
	} {
		template.ExtraExtensions = append(template.ExtraExtensions, pkix.Extension{
			Id:    asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 57264, 1, number},
			Value: must(asn1.MarshalWithParams(value, "utf8")),
		})
	}
	create := func() []byte {
		return must(x509.CreateCertificate(rand.Reader, template, s.certificate, key.Public(), s.authority))
	}
	if !b.Unlogged {
		template.ExtraExtensions = append(template.ExtraExtensions, s.promise(must(x509.ParseCertificate(create()))))
	}
	return create()
}

// promise returns the certificate log's timestamp for a certificate, as RFC 6962 embeds it.
func (s *Sigstore) promise(c *x509.Certificate) pkix.Extension {
	sized := func(width int, data []byte) []byte {
		return append(binary.BigEndian.AppendUint32(nil, uint32(len(data)))[4-width:], data...)
	}
	millis := binary.BigEndian.AppendUint64(nil, uint64(s.now.UnixMilli()))
	version := []byte{0}
	precertificate := []byte{0, 1}
	noExtensions := []byte{0, 0}
	ecdsaSHA256 := []byte{4, 3}
	signed := slices.Concat(version, []byte{0}, millis, precertificate,
		hash(public(s.authority)), sized(3, c.RawTBSCertificate), noExtensions)
	timestamp := slices.Concat(version, hash(public(s.certificateLog)), millis, noExtensions,
		ecdsaSHA256, sized(2, sign(s.certificateLog, signed)))
	return pkix.Extension{
		Id:    asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 11129, 2, 4, 2},
		Value: must(asn1.Marshal(sized(2, sized(2, timestamp)))),
	}
}

// Sign returns a bundle with a signature of some bytes, as cosign makes it.
func (s *Sigstore) Sign(b Build, data []byte) []byte {
	key := newKey()
	certificate, signature := s.certify(b, key), b64(sign(key, data))
	entry := fmt.Sprintf(`{"apiVersion":"0.0.1","kind":"hashedrekord","spec":{"data":{"hash":{"algorithm":"sha256",`+
		`"value":"%x"}},"signature":{"content":%q,`+
		`"publicKey":{"content":%q}}}}`, hash(data), signature, inPEM(certificate))
	content := fmt.Sprintf(`"messageSignature":{"messageDigest":{"algorithm":"SHA2_256","digest":%q},"signature":%q}`,
		b64(hash(data)), signature)
	return s.bundle(certificate, "hashedrekord", entry, content)
}

// Provenance is the usual predicate of an attestation.
const Provenance = "https://slsa.dev/provenance/v1"

// Attest returns a bundle with a statement about a file.
func (s *Sigstore) Attest(b Build, predicate, name string, data []byte) []byte {
	const payloadType = "application/vnd.in-toto+json"
	statement := fmt.Appendf(nil, `{"_type":"https://in-toto.io/Statement/v1","predicateType":%q,"predicate":{},`+
		`"subject":[{"name":%q,"digest":{"sha256":"%x"}}]}`, predicate, name, hash(data))
	key := newKey()
	certificate := s.certify(b, key)
	signed := fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(payloadType), payloadType, len(statement), statement)
	signature := b64(sign(key, signed))
	envelope := fmt.Sprintf(`{"payload":%q,"payloadType":%q,"signatures":[{"sig":%q}]}`, b64(statement), payloadType,
		signature)
	entry := fmt.Sprintf(`{"apiVersion":"0.0.1","kind":"dsse","spec":{"envelopeHash":{"algorithm":"sha256",`+
		`"value":"%x"},`+
		`"payloadHash":{"algorithm":"sha256","value":"%x"},"signatures":[{"signature":%q,"verifier":%q}]}}`,
		hash([]byte(envelope)), hash(statement), signature, inPEM(certificate))
	return s.bundle(certificate, "dsse", entry, `"dsseEnvelope":`+envelope)
}

func inPEM(certificate []byte) string {
	return b64(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
}

// bundle puts an entry into a log that has no other.
func (s *Sigstore) bundle(certificate []byte, kind, entry, content string) []byte {
	id := hash(public(s.signatureLog))
	body := b64([]byte(entry))
	rootHash := b64(hash([]byte{0}, []byte(entry)))
	promise := fmt.Appendf(nil, `{"body":%q,"integratedTime":%d,"logID":"%x","logIndex":0}`, body, s.now.Unix(), id)
	signedPromise := b64(sign(s.signatureLog, promise))
	note := "log.example - 1\n1\n" + rootHash + "\n"
	checkpoint := note + "\n— log.example " + b64(slices.Concat(id[:4], sign(s.signatureLog, []byte(note)))) + "\n"
	return fmt.Appendf(nil, `{"mediaType":"application/vnd.dev.sigstore.bundle.v0.3+json",%s,"verificationMaterial":`+
		`{"certificate":{"rawBytes":%q},"tlogEntries":[{"logIndex":"0","logId":{"keyId":%q},"integratedTime":"%d",`+
		`"kindVersion":{"kind":%q,"version":"0.0.1"},"canonicalizedBody":%q,`+
		`"inclusionPromise":{"signedEntryTimestamp":%q},`+
		`"inclusionProof":{"logIndex":"0","treeSize":"1","rootHash":%q,"checkpoint":{"envelope":%q}}}]}}`,
		content, b64(certificate), b64(id), s.now.Unix(), kind, body, signedPromise, rootHash, checkpoint)
}
