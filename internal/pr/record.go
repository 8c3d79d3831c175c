package pr

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"pinbot/internal/base/git"
	"pinbot/internal/github"
)

const recordFormat = 1

// Record is what a later run needs to know about a pull request. It is a hidden line of the body.
type Record struct {
	Format     int    `json:"format"`
	From       string `json:"from"`
	Version    string `json:"version"`
	Commit     string `json:"commit"`               // the one that the body describes
	Alert      string `json:"alert,omitempty"`      // a digest of the warning at the top
	Chosen     bool   `json:"chosen,omitempty"`     // a person asked for this version
	Unprobed   bool   `json:"unprobed,omitempty"`   // the probe was left out
	Unfinished bool   `json:"unfinished,omitempty"` // labels and reviewers are still to come
	Retired    bool   `json:"retired,omitempty"`    // pinbot closed it, so it is no veto
}

var recordLine = regexp.MustCompile(`<!-- pinbot (\{.*\}) -->`)

// Pull is a pull request from a target's branch.
type Pull struct {
	*github.Pull
	Record
}

func readPull(p *github.Pull) *Pull {
	pull := &Pull{Pull: p}
	found := recordLine.FindStringSubmatch(p.GetBody())
	if found == nil || json.Unmarshal([]byte(found[1]), &pull.Record) != nil {
		pull.Record = Record{Version: lastWord(p.GetTitle())} // a person rewrote the body
	}
	return pull
}

// lastWord is the version, in every title of ours.
func lastWord(title string) string { return title[strings.LastIndex(title, " ")+1:] }

// line returns r as a body holds it.
func (r Record) line() string {
	r.Format = recordFormat
	data, _ := json.Marshal(r) // strings cannot fail, and it escapes the > that would end the comment
	return fmt.Sprintf("<!-- pinbot %s -->", data)
}

// body returns p's body with its record, and with text in place of ours unless that is empty.
// What a person added below the record stays.
func (p *Pull) body(text string) string {
	parts := append(recordLine.Split(p.GetBody(), 2), "")
	return strings.TrimSpace(cmp.Or(text, parts[0])) + "\n\n" + p.line() + parts[1]
}

// Digest stands in for a text that only needs comparing. It is empty for the empty text.
func Digest(text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

const sealTrailer = "\nPinbot-Seal: "

// Seal names a change: a commit's files, parents and message, but not its author or date.
func Seal(c git.Commit) string {
	message, _, _ := strings.Cut(c.Message, sealTrailer)
	return Digest(strings.Join(append([]string{c.Tree, message}, c.Parents...), "\x00"))
}

// Sealed returns c with its seal as a trailer. An author's name would not do
// to tell our commits from a person's: it survives an amend.
func Sealed(c git.Commit) git.Commit {
	c.Message += sealTrailer + Seal(c) + "\n"
	return c
}

func intact(c git.Commit) bool { return strings.HasSuffix(c.Message, sealTrailer+Seal(c)+"\n") }
