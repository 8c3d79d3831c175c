package source

import (
	"iter"
	"regexp"
	"strings"

	"pinbot/internal/pins"
)

// Hash is a checksum of any kind.
type Hash struct {
	Spot
	Text string
	Hex  string // as [pins.Hex] gives it; empty if pinbot cannot write such a hash
}

var (
	checksum = regexp.MustCompile(`\bsha(?:1|256|384|512)[-:][0-9A-Za-z+/]{27,}=+|\bsha384-[0-9A-Za-z+/]{64}` +
		`|\b[0-9a-fA-F]{32,128}\b|\b[0-9a-df-np-sv-z]{52}\b|[0-9A-Za-z+/]{43,86}==?`)
	// notOfFile matches the text before a digest of something else, such as an image, a Go module or a key.
	notOfFile = regexp.MustCompile(`(?:@|@sha256:|\bh1:|(?i:key|keys|fingerprint|token|secret|commit)\W+)$`)
	saysHash  = regexp.MustCompile(`(?i)md5|sha|sum|hash|digest|integrity`)
)

func (f *File) findHashes() {
	for _, m := range checksum.FindAllStringIndex(f.Code, -1) {
		h := Hash{Spot: Spot{f, m[0]}, Text: f.Code[m[0]:m[1]]}
		h.Hex = pins.Hex(h.Text)
		before := h.Before()
		if notOfFile.MatchString(before) {
			continue
		}
		// A short one could as well be a commit or the fingerprint of a key.
		if h.Hex != "" || strings.HasPrefix(h.Text, "sha") || saysHash.MatchString(h.Block()+before+h.After()) {
			f.Hashes = append(f.Hashes, h)
		}
	}
}

// Sums yields the SHA-256 and SHA-512 hashes in data.
// Unlike [Parse], it is quick enough for every file of a repository.
func Sums(data string) iter.Seq[string] {
	inWord := func(i int) bool { return isName(data[i]) && data[i] != '_' }
	return func(yield func(string) bool) {
		// The shortest spelling has 52 characters, so it is enough to look at every 52nd byte.
		for i := 51; i < len(data); i += 52 {
			start := i + 1
			for start > 0 && inWord(start-1) {
				start--
			}
			for start <= i && i+1 < len(data) && inWord(i+1) {
				i++
			}
			if n := i + 1 - start; n == 52 || n == 64 || n == 128 {
				if sum := pins.Hex(data[start : i+1]); sum != "" && !yield(sum) {
					return
				}
			}
		}
		for prefix, length := range map[string]int{"sha256-": 44, "sha512-": 88} {
			for _, rest := range strings.Split(data, prefix)[1:] {
				sum := pins.Hex(prefix + rest[:min(len(rest), length)])
				if sum != "" && !yield(sum) {
					return
				}
			}
		}
	}
}
