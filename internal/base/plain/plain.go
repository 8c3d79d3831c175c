// Package plain keeps outside text from acting on a terminal or a log.
package plain

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
)

// Text spells out control and direction-changing characters, other than tab and line feed.
func Text(s string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Line is [Text] on one line, so that s cannot pose as a line of ours.
func Line(s string) string {
	return Text(strings.Join(strings.Fields(s), " "))
}

// Redact hides each secret by value, as tokens have no reliable shape.
func Redact(s string, secrets ...string) string {
	for _, secret := range secrets {
		if secret != "" {
			s = strings.ReplaceAll(s, secret, "[redacted]")
		}
	}
	return s
}

// TrimBOM drops the byte order mark that Windows editors put before UTF-8.
func TrimBOM(data []byte) []byte {
	return bytes.TrimPrefix(data, []byte("\uFEFF"))
}
