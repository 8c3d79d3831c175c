package pins

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// Nix writes the bytes as one little-endian number, in base 32 with digits of its own.
const (
	nixDigits   = "0123456789abcdfghijklmnpqrsvwxyz"
	usualDigits = "0123456789abcdefghijklmnopqrstuv"
	nixLength   = 52
)

// Hex returns a SHA-256 or SHA-512 of any spelling in lower-case hex, or "" if text is none.
func Hex(text string) string {
	var sum []byte
	var err error
	switch {
	case strings.HasPrefix(text, "sha256-") || strings.HasPrefix(text, "sha512-"):
		sum, err = base64.StdEncoding.DecodeString(text[len("sha256-"):])
	case len(text) == nixLength && strings.Trim(text, nixDigits) == "" && text < "2": // or it has over 256 bits
		n, _ := new(big.Int).SetString(swapDigits(text, nixDigits, usualDigits), 32)
		sum = n.FillBytes(make([]byte, 32))
		slices.Reverse(sum)
	default:
		sum, err = hex.DecodeString(text)
	}
	if err != nil || len(sum) != 32 && len(sum) != 64 {
		return ""
	}
	return hex.EncodeToString(sum)
}

// spellLike writes a hash the way that old is written.
func spellLike(old, hash string) string {
	sum, _ := hex.DecodeString(hash) // we computed it
	switch {
	case strings.HasPrefix(old, "sha") && strings.Contains(old, "-"):
		return fmt.Sprintf("sha%d-%s", 8*len(sum), base64.StdEncoding.EncodeToString(sum))
	case len(old) == nixLength:
		slices.Reverse(sum)
		return swapDigits(fmt.Sprintf("%0*s", nixLength, new(big.Int).SetBytes(sum).Text(32)), usualDigits, nixDigits)
	case strings.ContainsAny(old, "ABCDEF"):
		return strings.ToUpper(hash)
	default:
		return hash
	}
}

func swapDigits(text, from, to string) string {
	return strings.Map(func(r rune) rune { return rune(to[strings.IndexRune(from, r)]) }, text)
}
