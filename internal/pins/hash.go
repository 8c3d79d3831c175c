package pins

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// The spellings of a SHA-256. {sha256} stands for the first two.
const (
	hexShape = "[0-9a-fA-F]{64}"
	nixShape = "[01][0-9a-df-np-sv-z]{51}"
	sriShape = "sha256-[0-9A-Za-z+/]{43}="
)

// Nix writes the bytes as one little-endian number, in base 32 with digits of its own.
const (
	nixDigits   = "0123456789abcdfghijklmnpqrsvwxyz"
	usualDigits = "0123456789abcdefghijklmnopqrstuv"
	nixLength   = 52
)

// Hex returns a SHA-256 of any spelling in lower-case hex, or "" if text is none.
func Hex(text string) string {
	sum, err := hex.DecodeString(text)
	if encoded, ok := strings.CutPrefix(text, "sha256-"); ok {
		sum, err = base64.StdEncoding.DecodeString(encoded)
	} else if len(text) == nixLength && strings.Trim(text, nixDigits) == "" && text < "2" {
		n, _ := new(big.Int).SetString(swapDigits(text, nixDigits, usualDigits), 32)
		sum, err = n.FillBytes(make([]byte, 32)), nil
		slices.Reverse(sum)
	}
	if err != nil || len(sum) != 32 {
		return ""
	}
	return hex.EncodeToString(sum)
}

// spellLike writes a hash the way that old is written.
func spellLike(old, sha256 string) string {
	sum, _ := hex.DecodeString(sha256) // we computed it
	switch {
	case strings.HasPrefix(old, "sha256-"):
		return "sha256-" + base64.StdEncoding.EncodeToString(sum)
	case len(old) == nixLength:
		slices.Reverse(sum)
		return swapDigits(fmt.Sprintf("%0*s", nixLength, new(big.Int).SetBytes(sum).Text(32)), usualDigits, nixDigits)
	case strings.ContainsAny(old, "ABCDEF"):
		return strings.ToUpper(sha256)
	default:
		return sha256
	}
}

func swapDigits(text, from, to string) string {
	return strings.Map(func(r rune) rune { return rune(to[strings.IndexRune(from, r)]) }, text)
}
