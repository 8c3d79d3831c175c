// Package signer enforces the rule that whoever signed the pinned release signs the next.
package signer

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"

	"pinbot/internal/config"
)

// signature is a Sigstore bundle that has been verified.
type signature struct {
	by          config.Identity
	ref, commit string            // of the source; may be empty
	digests     map[string]string // what it signs: names by SHA-256. A name may be empty
}

func newSignature(c *certificate.Summary) signature {
	s := signature{
		by: config.Identity{
			Issuer:       c.Issuer,
			Name:         withoutRef(c.SubjectAlternativeName),
			Repository:   c.SourceRepositoryURI,
			RepositoryID: c.SourceRepositoryIdentifier,
		},
		ref:    cmp.Or(c.SourceRepositoryRef, c.GithubWorkflowRef),
		commit: cmp.Or(c.SourceRepositoryDigest, c.GithubWorkflowSHA),
	}
	if s.by.Repository == "" && c.GithubWorkflowRepository != "" { // an older certificate
		s.by.Repository = "https://github.com/" + c.GithubWorkflowRepository
	}
	if workflow := withoutRef(c.BuildConfigURI); workflow != s.by.Name { // then the name is a reusable workflow's
		s.by.Workflow = strings.TrimPrefix(workflow, s.by.Repository+"/")
	}
	return s
}

// withoutRef cuts the tag, branch or commit from a workflow's address. An e-mail address stays whole.
func withoutRef(name string) string {
	if strings.Contains(name, "://") {
		name, _, _ = strings.Cut(name, "@")
	}
	return name
}

// identityAt returns the signer as pinbot.yml would record it, for a release with that tag.
func (s signature) identityAt(tag string) config.Identity {
	s.by.AtTag = s.ref == "refs/tags/"+tag
	return s.by
}

func (s signature) String() string {
	text := s.by.Name
	if s.by.Repository != "" {
		text += ", from " + s.by.Repository
	}
	if s.by.Workflow != "" {
		text += " by its workflow " + s.by.Workflow
	}
	if s.commit != "" {
		text += fmt.Sprintf(", at commit %s (%s)", s.commit, s.ref)
	}
	return text
}

// likeness says how well a signature fits the expected signer. Higher is better.
type likeness int

const (
	anotherSigner likeness = iota
	anotherTag
	offItsTag  // it was made on a branch, where releases were signed at their tags
	sameSource // but another workflow, name or owner
	sameSigner
)

func (s signature) likeness(want config.Identity, tag string) likeness {
	got := s.by
	// A field that either side lacks says nothing.
	differs := func(a, b string) bool { return a != "" && b != "" && !strings.EqualFold(a, b) }
	var isSameSource bool
	switch {
	case want.RepositoryID != "" && got.RepositoryID != "": // which outlives a rename, and exposes a reused name
		isSameSource = want.RepositoryID == got.RepositoryID
	case want.Repository != "":
		isSameSource = strings.EqualFold(want.Repository, got.Repository)
	default:
		isSameSource = want.Name == got.Name
	}

	isRenamed := differs(want.Repository, got.Repository) || differs(want.Name, got.Name)
	isOffTag := want.AtTag && s.ref != "refs/tags/"+tag
	switch {
	case want.Issuer != got.Issuer || !isSameSource:
		return anotherSigner
	case isOffTag && strings.HasPrefix(s.ref, "refs/tags/"):
		return anotherTag
	case isRenamed || differs(want.Workflow, got.Workflow):
		return sameSource
	case isOffTag:
		return offItsTag
	default:
		return sameSigner
	}
}
