package config

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Signer says who must sign a target's releases. If it is zero, that is whoever signed the pinned one.
type Signer struct {
	None     bool
	Key      Text // a file with a public key
	Identity Identity
}

// Identity is a signer as a Sigstore certificate has it, without what changes from one release to the next.
type Identity struct {
	Issuer       string
	Name         string // a workflow's URL, or an e-mail address
	Repository   string // the URL of the source
	RepositoryID string
	Workflow     string // the one that was started, if Name is a reusable one
	AtTag        bool   // each release is built from its own tag
}

// Line returns the line of a target that records i.
func (i Identity) Line() string {
	var fields []string
	for _, field := range [][2]string{
		{"issuer", i.Issuer}, {"name", i.Name}, {"repository", i.Repository},
		{"repository_id", i.RepositoryID}, {"workflow", i.Workflow},
	} {
		if field[1] != "" {
			fields = append(fields, field[0]+": "+strconv.Quote(field[1]))
		}
	}
	if i.AtTag {
		fields = append(fields, "at_tag: true")
	}
	return "signer: {" + strings.Join(fields, ", ") + "}"
}

func (d *decoder) signer(n *yaml.Node) Signer {
	const remedy = "write `none`, `{key: FILE}`, or the identity as init and pull requests give it"
	var s Signer
	if followAlias(n).Kind != yaml.MappingNode {
		if text := d.string(n); text != "none" {
			d.fail(lineOf(n).Errorf("%q is not a signer", text), remedy)
		}
		return Signer{None: true}
	}
	i := &s.Identity
	d.object(fields{
		"key":           one(&s.Key, d.path),
		"issuer":        one(&i.Issuer, d.string),
		"name":          one(&i.Name, d.string),
		"repository":    one(&i.Repository, d.string),
		"repository_id": one(&i.RepositoryID, d.string),
		"workflow":      one(&i.Workflow, d.string),
		"at_tag":        one(&i.AtTag, d.boolean),
	})(n)
	isKey := s.Key.Value != "" && *i == Identity{}
	isIdentity := s.Key.Value == "" && i.Issuer != "" && i.Name+i.Repository != ""
	if !isKey && !isIdentity {
		d.fail(lineOf(n).Errorf("not a whole signer"), remedy)
	}
	return s
}

func (d *decoder) boolean(n *yaml.Node) bool {
	t := d.text(n)
	if !strings.EqualFold(t.Value, "true") && !strings.EqualFold(t.Value, "false") {
		d.fail(t.Errorf("%q is neither true nor false", t.Value), "write one of those")
	}
	return strings.EqualFold(t.Value, "true")
}
