package pr

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"pinbot/internal/base/git"
)

const sealTrailer = "\nPinbot-Seal: "

// Digest returns a short form of a text that is only ever compared. It is empty for the empty text.
func Digest(text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

// seal is a digest of a commit's files, parents and message, but not its author or date.
func seal(c git.Commit) string {
	message, _, _ := strings.Cut(c.Message, sealTrailer)
	return Digest(strings.Join(append([]string{c.Tree, message}, c.Parents...), "\x00"))
}

// Sealed returns c with its seal as a trailer. An author's name would not do
// to tell our commits from a person's: it survives an amend.
func Sealed(c git.Commit) git.Commit {
	c.Message += sealTrailer + seal(c) + "\n"
	return c
}

// Intact reports whether c is a commit of pinbot's that nobody has changed.
func Intact(c git.Commit) bool {
	return strings.HasSuffix(strings.TrimSuffix(c.Message, "\n"), sealTrailer+seal(c)) // a forge may drop the line end
}

// Pinned is what a commit's message says that one target pins.
type Pinned struct {
	Version string
	Hashes  map[string]string // SHA-256 by asset
}

var (
	titleLine = regexp.MustCompile(`^(?:Update (\S+) from \S+ to|Pin (\S+) to|Refresh the pins of (\S+)) (\S+)$`)
	hashLine  = regexp.MustCompile(`^([0-9a-f]{64})  (.+)$`)
)

// ReadMessage returns what the message of a commit of pinbot's pins, by target.
// That stays readable whatever becomes of pinbot.yml.
func ReadMessage(message string) map[string]Pinned {
	pinned := map[string]Pinned{}
	var current Pinned
	for line := range strings.SplitSeq(message, "\n") {
		if m := titleLine.FindStringSubmatch(line); m != nil {
			current = Pinned{m[4], map[string]string{}}
			pinned[m[1]+m[2]+m[3]] = current
		} else if m := hashLine.FindStringSubmatch(line); m != nil && current.Hashes != nil {
			current.Hashes[m[2]] = m[1]
		}
	}
	return pinned
}
