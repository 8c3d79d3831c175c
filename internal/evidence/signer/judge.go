package signer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/evidence"
	"pinbot/internal/upstream"
)

// Check is the question of who signed a new release.
type Check struct {
	Target  config.Target
	New     Release
	Old     Release // the pinned one; its Release is nil if there is none
	Key     []byte  // the file that the target's signer names, if any
	Roots   *Roots
	Fetcher upstream.Fetcher
}

// ErrUnsigned means that evidence which is expected is not there. It may yet come.
var ErrUnsigned = errors.New("has no signature")

// CheckError means that the evidence could not be checked. It says nothing against the release.
type CheckError struct{ error }

func (e CheckError) Unwrap() error { return e.error }

// Run returns what a reviewer should know, or an error if the release must not be taken.
func (c Check) Run(ctx context.Context) (evidence.Findings, error) {
	switch s := c.Target.Signer; {
	case s.None:
		return evidence.Findings{{Kind: evidence.Unchecked, Text: "Signatures, as the target has signer: none."}}, nil
	case s.Key.Value != "":
		return c.checkKey(ctx)
	}
	var old inventory
	var gathering sync.WaitGroup
	if c.Old.Release != nil {
		gathering.Go(func() { old = c.Roots.gather(ctx, c.Target, c.Old, c.Fetcher) })
	}
	now := c.Roots.gather(ctx, c.Target, c.New, c.Fetcher)
	gathering.Wait()
	return c.judge(old, now)
}

// Learn returns the signer of a release for pinbot.yml. It is zero if there is none, or no single one.
func (r *Roots) Learn(
	ctx context.Context, t config.Target, release Release, fetcher upstream.Fetcher,
) (config.Identity, error) {
	d := r.gather(ctx, t, release, fetcher)
	if s, ok := d.commonSigner(); ok {
		return s.identityAt(d.tag), nil
	}
	if errors.Is(d.fault, upstream.ErrForbidden) {
		return config.Identity{}, nil
	}
	return config.Identity{}, d.fault
}

// commonSigner returns a signer of all the assets that are signed at all. One at the release's own tag goes first.
func (d inventory) commonSigner() (signature, bool) {
	var common []signature
	for _, asset := range d.assets {
		for _, s := range asset.signatures {
			lacksIt := func(other assetSignatures) bool {
				_, like := other.best([]config.Identity{s.identityAt(d.tag)}, d.tag)
				return len(other.signatures) > 0 && like < sameSigner
			}
			if !slices.ContainsFunc(d.assets, lacksIt) {
				common = append(common, s)
			}
		}
		if len(common) > 0 {
			atTag := slices.IndexFunc(common, func(s signature) bool { return s.identityAt(d.tag).AtTag })
			return common[max(0, atTag)], true
		}
	}
	return signature{}, false
}

// best returns the signature that is most like one of some signers.
func (v assetSignatures) best(wanted []config.Identity, tag string) (best signature, like likeness) {
	like = -1
	for _, s := range v.signatures {
		for _, want := range wanted {
			if l := s.likeness(want, tag); l > like {
				best, like = s, l
			}
		}
	}
	return best, like
}

// expected returns who may sign the i'th asset. It is nobody if that asset went unsigned before.
func (c Check) expected(old inventory, i int) []config.Identity {
	var before []config.Identity
	if i < len(old.assets) {
		signatures := old.assets[i].signatures
		atTag := slices.ContainsFunc(signatures, func(s signature) bool { return s.identityAt(old.tag).AtTag })
		for _, s := range signatures {
			s.by.AtTag = atTag && s.ref != "" // the same bytes may have been signed at other refs too
			before = append(before, s.by)
		}
	}
	recorded := c.Target.Signer.Identity
	// An asset that the pinned release lacks is expected to be signed like the others.
	isNew := i >= len(old.assets) || !c.Old.has(i)
	wasLeftOut := old.isSigned() && old.fault == nil && !isNew || c.Target.Assets[i] == c.Target.Hover.Schema
	switch {
	case len(before) == 0 && wasLeftOut:
		return nil
	case recorded != config.Identity{}:
		return []config.Identity{recorded}
	case len(before) == 0 && old.isSigned():
		if s, ok := old.commonSigner(); ok {
			return []config.Identity{s.identityAt(old.tag)}
		}
	}
	return before
}

func (r Release) has(i int) bool {
	_, ok := r.Asset(r.Files[i].Name)
	return ok
}

// judge is the rule itself. It makes no request.
func (c Check) judge(old, now inventory) (evidence.Findings, error) {
	var findings evidence.Findings
	var unsigned, unexpected []string
	var signers []string
	isKnown := false
	for i, asset := range now.assets {
		wanted := c.expected(old, i)
		isKnown = isKnown || len(wanted) > 0
		s, like := asset.best(wanted, now.tag)
		wasFaulty := i < len(old.assets) && len(old.assets[i].otherBytes) > 0
		switch {
		case len(wanted) > 0 && like < offItsTag && now.fault != nil:
			return nil, c.couldNotCheck(now.fault)
		case len(wanted) > 0 && like == anotherSigner:
			return nil, c.refuse(asset.name, "has another signer", wanted[0], s, s.identityAt(now.tag))
		case len(wanted) > 0 && like == anotherTag:
			return nil, c.refuse(asset.name, "was signed at another tag", wanted[0], s, s.by)
		case len(asset.signatures) == 0 && len(asset.otherBytes) > 0 && (len(wanted) > 0 || !wasFaulty):
			return nil, c.reject(asset.name, "is not what "+asset.otherBytes[0]+" signs")
		case len(asset.signatures) == 0 && len(asset.invalid) > 0 && len(wanted) > 0:
			return nil, c.reject(asset.name, "has a signature that does not verify: "+asset.invalid[0])
		case len(asset.signatures) == 0 && len(wanted) > 0:
			unsigned = append(unsigned, asset.name)
			continue
		case len(asset.signatures) == 0:
			if len(asset.invalid) > 0 {
				findings.Add(evidence.Look, "A signature does not verify: %s.", asset.invalid[0])
			}
			unexpected = append(unexpected, asset.name)
			continue
		case len(wanted) == 0:
			s = asset.signatures[0]
		case like < sameSigner:
			findings = append(findings, c.changed(like, wanted[0], s))
		}
		signers = append(signers, s.String())
	}
	if len(unsigned) > 0 {
		return nil, c.unsigned(unsigned, now.unchecked)
	}

	for _, signer := range slices.Compact(slices.Sorted(slices.Values(signers))) {
		findings.Add(evidence.Checked, "Signed by %s.", signer)
	}
	findings = slices.CompactFunc(findings, func(a, b evidence.Finding) bool { return a.Text == b.Text })
	return slices.Concat(findings, c.gaps(old, now, isKnown, unexpected)), nil
}

// gaps says what was not checked, and how to do better.
func (c Check) gaps(old, now inventory, isKnown bool, unsigned []string) evidence.Findings {
	var findings evidence.Findings
	fault := cmp.Or(old.fault, now.fault)
	switch {
	case isKnown && len(unsigned) == 0:
	case fault != nil && isForbidden(old.fault) && isForbidden(now.fault):
		findings.Add(evidence.Unchecked, "Attestations, as the token may not read them.")
	case fault != nil:
		findings.Add(evidence.Look, "Who signed this release and the last could not be checked: %s.", oneLine(fault))
	case len(unsigned) == len(now.assets) && len(now.unchecked) == 0:
		findings.Add(evidence.Unchecked, "Who built it: pinbot found no signature or attestation.")
	case len(unsigned) > 0 && now.isSigned():
		findings.Add(evidence.Unchecked, "Who built %s: no signature covers that.", evidence.Few(unsigned))
	}
	if len(now.unchecked) > 0 && len(unsigned) > 0 {
		findings.Add(evidence.Unchecked, "Found and not checked, as that takes a key or the live log: %s.",
			evidence.Few(now.unchecked))
	}
	if s, ok := now.commonSigner(); ok && c.Target.Signer.Identity == (config.Identity{}) {
		findings = append(findings, evidence.Finding{
			Kind:  evidence.Unchecked,
			Text:  "Nothing records this signer, and old evidence can be deleted. Give " + c.where() + " this line:",
			Lines: []string{s.identityAt(now.tag).Line()},
		})
	}
	return findings
}

// isForbidden reports whether a lack of permission is all that is in some faults, which may be none.
func isForbidden(faults error) bool {
	if all, ok := faults.(interface{ Unwrap() []error }); ok {
		isOther := func(err error) bool { return !errors.Is(err, upstream.ErrForbidden) }
		return !slices.ContainsFunc(all.Unwrap(), isOther)
	}
	return faults == nil
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }

func (c Check) where() string { return c.Target.Name + " in " + config.File }

func (c Check) changed(like likeness, want config.Identity, s signature) evidence.Finding {
	text := "It was built from the same repository as before, but by another workflow, or under another name or owner."
	if like == offItsTag {
		text = "It was built from " + cmp.Or(s.ref, "an unknown ref") +
			", and earlier releases were built from their tags."
	}
	lines := []string{"was: " + want.Line(), "now: " + s.identityAt(c.New.Tag).Line()}
	return evidence.Finding{Kind: evidence.Danger, Text: text, Lines: lines}
}

func (c Check) refuse(asset, why string, want config.Identity, s signature, accept config.Identity) error {
	err := fmt.Errorf("%s of %s %s\n  expected:  %s\n  signed by: %s",
		asset, c.New.Version, why, signature{by: want}, s)
	if want.Issuer != s.by.Issuer || want.RepositoryID != s.by.RepositoryID {
		err = fmt.Errorf("%w\n  issuer and repository id were %s %s, and are %s %s",
			err, want.Issuer, want.RepositoryID, s.by.Issuer, s.by.RepositoryID)
	}
	return hint.Add(err, "find out why; if you trust this release, give %s the line\n    %s", c.where(), accept.Line())
}

func (c Check) reject(asset, why string) error {
	return hint.Add(fmt.Errorf("%s of %s %s", asset, c.New.Version, why),
		"do not trust this release until upstream explains; to stop checking, give %s the line\n"+
			"    signer: none", c.where())
}

func (c Check) unsigned(assets, unchecked []string) error {
	err := fmt.Errorf("%s %w for %s, where one is expected", c.New.Version, ErrUnsigned, evidence.Few(assets))
	if len(unchecked) > 0 {
		err = fmt.Errorf("%w; pinbot cannot check %s", err, evidence.Few(unchecked))
	}
	return hint.Add(err, "ask upstream why; to go on without one, give %s the line\n    signer: none", c.where())
}

func (c Check) couldNotCheck(fault error) error {
	err := CheckError{fmt.Errorf("who signed %s could not be checked: %w", c.New.Version, fault)}
	return hint.Add(err, "this says nothing against the release; run again once that is fixed")
}
