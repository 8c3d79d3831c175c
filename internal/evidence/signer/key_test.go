package signer

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"aead.dev/minisign"
	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"pinbot/internal/base/testenv"
	"pinbot/internal/upstream"
)

func TestRealKeys(t *testing.T) {
	read := func(name string) []byte { return testenv.Data(t, "signed/"+name) }
	for _, c := range [][3]string{
		{"openpgp/hashicorp-pgp-key.txt", "openpgp/terraform_1.6.6_SHA256SUMS", ".sig"},
		{"minisign/minisign.pub", "minisign/message.txt", ".minisig"},
	} {
		verify, err := parseKey(append([]byte("\uFEFF"), bytes.ReplaceAll(read(c[0]), []byte("\n"), []byte("\r\n"))...))
		if err != nil {
			t.Fatal(err)
		}
		if err := verify(bytes.NewReader(read(c[1])), read(c[1]+c[2])); err != nil {
			t.Errorf("%s: %v", c[1], err)
		}
		if verify(strings.NewReader("other"), read(c[1]+c[2])) == nil {
			t.Errorf("%s signs other bytes too", c[1])
		}
	}
}

// Each program makes the key "public" in a fresh home, and signs $FILE into "signature".
func TestSignaturesOfRealPrograms(t *testing.T) {
	const gpg = `gpg -q --batch --passphrase '' --quick-generate-key a ed25519; trap 'gpgconf --kill all' EXIT; `
	const cosign = `cosign generate-key-pair; mv cosign.pub public; ` +
		`cosign sign-blob -y --key cosign.key --use-signing-config=false --tlog-upload=false `
	for _, script := range []string{
		gpg + `gpg --export --armor >public; gpg -o signature --detach-sign $FILE`,
		gpg + `gpg --export >public; gpg -o signature --armor --detach-sign $FILE`,
		gpg + `gpg --export --armor >public; gpg -o signature --clearsign list`,
		`minisign -GW -p public -s secret; minisign -S -s secret -m $FILE -x signature`,
		`minisign -GW -p public -s secret; minisign -Sl -s secret -m $FILE -x signature`,
		cosign + `--bundle signature $FILE`,
		cosign + `--new-bundle-format=false --output-signature signature $FILE`,
	} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			testenv.Program(t, strings.Fields(script)[0])
			asset, other := fileOf(t, "tool"), fileOf(t, "other")
			list := sidecar{data: []byte(asset.SHA256 + "  tool\n")}
			list.Name = "list"
			var keys []key
			for _, signed := range []string{"tool", "list"} {
				dir, _ := os.MkdirTemp("", "") // short, for gpg's socket
				defer os.RemoveAll(dir)
				write(t, dir, "tool", []byte("tool"))
				write(t, dir, "list", list.data)
				cmd := exec.Command("sh", "-ec", script)
				cmd.Dir, cmd.Env = dir, append(offline(dir), "FILE="+signed)
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%s: %s", script, out)
				}
				public, _ := os.ReadFile(filepath.Join(dir, "public"))
				verify, err := parseKey(public)
				if err != nil {
					t.Fatal(err)
				}
				s := sidecar{of: signed}
				s.Name = "signature"
				s.data, _ = os.ReadFile(filepath.Join(dir, "signature"))
				if by, refusals := verify.vouch(asset, []sidecar{list}, []sidecar{s}); by == "" {
					t.Errorf("%s of %s: %v", script, signed, refusals)
				}
				if _, refusals := verify.vouch(other, []sidecar{list}, []sidecar{s}); len(refusals) == 0 {
					t.Errorf("%s of %s: other bytes pass", script, signed)
				}
				for _, otherKey := range keys {
					if _, refusals := otherKey.vouch(asset, []sidecar{list}, []sidecar{s}); len(refusals) == 0 {
						t.Errorf("%s: another key passes", script)
					}
				}
				keys = append(keys, verify)
			}
		})
	}
}

func fileOf(t *testing.T, text string) upstream.File {
	asset := upstream.Asset{Name: "tool", SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(text)))}
	return upstream.File{Asset: asset, Path: write(t, t.TempDir(), "tool", []byte(text))}
}

// FuzzKey checks that no key file and no signature, however damaged, passes for a signature of other bytes.
func FuzzKey(f *testing.F) {
	public, private, _ := minisign.GenerateKey(rand.NewChaCha8([32]byte{}))
	text, _ := public.MarshalText()
	f.Add(text, minisign.Sign(private, []byte("signed")))

	entity, _ := openpgp.NewEntity("a", "", "", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	var pgpKey, pgpSignature bytes.Buffer
	entity.Serialize(&pgpKey)
	openpgp.DetachSign(&pgpSignature, entity, strings.NewReader("signed"), nil)
	f.Add(pgpKey.Bytes(), pgpSignature.Bytes())

	f.Fuzz(func(t *testing.T, keyFile, signature []byte) {
		verify, err := parseKey(keyFile)
		if err == nil && verify(strings.NewReader("other"), signature) == nil {
			t.Error("it verifies")
		}
	})
}
