package git

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha512"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

// Author is who makes a commit. The zero value is pinbot itself, and signs nothing.
type Author struct {
	Name, Email string
	Key         ssh.Signer // signs in this process, so that no file holds the key

	signing []setting // the user's own, if git is set up to sign
}

func (a Author) String() string { return a.Name + " <" + a.Email + ">" }

// Signs reports whether a's commits are signed.
func (a Author) Signs() bool { return a.Key != nil || a.signing != nil }

// ParseKey reads a private SSH key.
func ParseKey(text string) (ssh.Signer, error) { return ssh.ParsePrivateKey([]byte(text)) }

// Author returns what the user's environment says of the author, which may be nothing.
// Git's own identity counts only if git signs, as a forge verifies a signature against it.
// Ask before any command of the user's has run: one could name a program to sign with.
func (c *Checkout) Author(ctx context.Context) (Author, error) {
	var a Author
	signs, err := c.run(ctx, "config", "--type=bool", "commit.gpgsign")
	if err != nil && !saidNo(err) {
		return a, err
	}
	if signs == "true" {
		entries, _ := c.names(ctx, "config", "--null", "--get-regexp", `^(gpg\.|user\.)`) // there may be none
		a.signing = []setting{}
		for _, entry := range entries {
			key, value, _ := strings.Cut(entry, "\n")
			a.signing = append(a.signing, setting{key, value})
			switch key {
			case "user.name":
				a.Name = value
			case "user.email":
				a.Email = value
			}
		}
	}
	for _, entry := range c.env {
		if name, ok := strings.CutPrefix(entry, "GIT_AUTHOR_NAME="); ok {
			a.Name = cmp.Or(name, a.Name)
		} else if email, ok := strings.CutPrefix(entry, "GIT_AUTHOR_EMAIL="); ok {
			a.Email = cmp.Or(email, a.Email)
		}
	}
	return a, nil
}

// Commit stores c and returns its id. The same c gives the same id, so two runs at once agree.
func (s *Store) Commit(ctx context.Context, c Commit, by Author) (string, error) {
	id, err := s.commit(ctx, c, by)
	if err != nil || by.Key == nil {
		return id, err
	}
	unsigned, err := s.do(ctx, call{args: []string{"cat-file", "commit", id}})
	if err != nil {
		return "", err
	}
	signature, err := signWithSSH(by.Key, unsigned)
	if err != nil {
		return "", fmt.Errorf("signing the commit: %w", err)
	}
	field := "gpgsig"
	if s.format == "sha256" {
		field = "gpgsig-sha256"
	}
	header, message, _ := strings.Cut(unsigned, "\n\n")
	continued := strings.ReplaceAll(strings.TrimSpace(signature), "\n", "\n ")
	signed := header + "\n" + field + " " + continued + "\n\n" + message
	return s.line(ctx, call{args: []string{"hash-object", "-t", "commit", "-w", "--stdin"}, stdin: signed})
}

func (r *runner) commit(ctx context.Context, c Commit, by Author) (string, error) {
	args := []string{"commit-tree", c.Tree}
	for _, parent := range c.Parents {
		args = append(args, "-p", parent)
	}
	var defaults []string
	for _, who := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		defaults = append(defaults,
			who+"NAME="+cmp.Or(by.Name, "pinbot"),
			who+"EMAIL="+cmp.Or(by.Email, "pinbot@localhost"),
			who+"DATE="+c.Time.UTC().Format(time.RFC3339))
	}
	committer := *r
	committer.env = slices.Concat(defaults, r.env)
	if by.signing == nil || by.Key != nil {
		return committer.line(ctx, call{args: append(args, "--no-gpg-sign"), stdin: c.Message})
	}
	committer.settings = by.signing // the signing program must not get the settings that hold the token
	return committer.line(ctx, call{args: append(args, "--gpg-sign"), stdin: c.Message})
}

// signWithSSH makes what `ssh-keygen -Y sign -n git` does, as OpenSSH's PROTOCOL.sshsig describes it.
func signWithSSH(key ssh.Signer, message string) (string, error) {
	const magic, namespace, algorithm = "SSHSIG", "git", "sha512"
	digest := sha512.Sum512([]byte(message))
	signed := ssh.Marshal(struct{ Namespace, Reserved, Algorithm, Digest string }{
		namespace, "", algorithm, string(digest[:]),
	})
	signer, ok := key.(ssh.AlgorithmSigner)
	if !ok {
		return "", errors.New("the key is of an unknown kind")
	}
	kind := strings.Replace(key.PublicKey().Type(), ssh.KeyAlgoRSA, ssh.KeyAlgoRSASHA512, 1)
	signature, err := signer.SignWithAlgorithm(rand.Reader, append([]byte(magic), signed...), kind)
	if err != nil {
		return "", err
	}
	blob := ssh.Marshal(struct {
		Version                                        uint32
		Key, Namespace, Reserved, Algorithm, Signature string
	}{1, string(key.PublicKey().Marshal()), namespace, "", algorithm, string(ssh.Marshal(signature))})
	return string(pem.EncodeToMemory(&pem.Block{Type: "SSH SIGNATURE", Bytes: append([]byte(magic), blob...)})), nil
}
