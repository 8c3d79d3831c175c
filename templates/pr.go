// Package templates holds the texts that pinbot fills in.
package templates

import _ "embed" // for go:embed

// PullRequest is the body of a pull request.
//
//go:embed pr-body.md.tmpl
var PullRequest string

// CommitMessage is the message of its commit. It lists the hashes, so that a proof
// is of those bytes, and so that a later run can see them swapped.
//
//go:embed pr-commit.txt.tmpl
var CommitMessage string
