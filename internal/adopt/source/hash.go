package source

import (
	"encoding/base64"
	"encoding/hex"
	"iter"
	"regexp"
	"strings"
)

// Hash is a checksum of any kind.
type Hash struct {
	Spot
	Text   string
	SHA256 string // in lower-case hex; empty if it is not written in a way that pinbot can write
}

var (
	checksum = regexp.MustCompile(`\bsha(?:1|256|384|512)[-:][0-9A-Za-z+/]{27,}=+|\bsha384-[0-9A-Za-z+/]{64}` +
		`|\b[0-9a-fA-F]{32,128}\b|\b[0-9a-df-np-sv-z]{52}\b|[0-9A-Za-z+/]{43,86}==?`)
	saysHash = regexp.MustCompile(`(?i)md5|sha-?\d|sum|hash|digest|integrity`)
)

func (f *File) findHashes() {
	for _, m := range checksum.FindAllStringIndex(f.Code, -1) {
		h := Hash{Spot: Spot{f, m[0]}, Text: f.Code[m[0]:m[1]]}
		h.SHA256 = decode(h.Text)
		before := h.Before()
		if strings.HasSuffix(before, "@") || strings.HasSuffix(before, "@sha256:") { // a commit or an image
			continue
		}
		// A short one could as well be a commit or the fingerprint of a key.
		if h.SHA256 != "" || len(h.Text) == 128 || saysHash.MatchString(before+h.After()) {
			f.Hashes = append(f.Hashes, h)
		}
	}
}

func decode(text string) string {
	sum, err := hex.DecodeString(text)
	if encoded, ok := strings.CutPrefix(text, "sha256-"); ok {
		sum, err = base64.StdEncoding.DecodeString(encoded)
	}
	if err != nil || len(sum) != 32 {
		return ""
	}
	return hex.EncodeToString(sum)
}

// Sums yields the SHA-256 hashes in data. Unlike [Parse], it is quick enough for every file of a repository.
func Sums(data string) iter.Seq[string] {
	isHex := func(i int) bool {
		c := data[i]
		return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'f'
	}
	return func(yield func(string) bool) {
		for i := 63; i < len(data); i += 64 { // every run of 64 holds one of these
			start := i + 1
			for start > 0 && isHex(start-1) {
				start--
			}
			for start <= i && i+1 < len(data) && isHex(i+1) {
				i++
			}
			if i+1-start == 64 && !yield(decode(data[start:i+1])) {
				return
			}
		}
		const sri = len("sha256-") + 44
		for i := strings.Index(data, "sha256-"); i >= 0 && i+sri <= len(data); i = strings.Index(data, "sha256-") {
			if sum := decode(data[i : i+sri]); sum != "" && !yield(sum) {
				return
			}
			data = data[i+1:]
		}
	}
}
