package upstream

import (
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"pinbot/internal/config"
)

func TestChecksumDialects(t *testing.T) {
	file := func(name, text string) File {
		path := filepath.Join(t.TempDir(), "file")
		os.WriteFile(path, []byte(text), 0o600)
		return File{
			Asset{Name: name, Size: int64(len(text)), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(text)))}, path,
		}
	}
	asset := file("tool 1.zip", "bytes")
	other := strings.Repeat("0", 64)
	for _, sum := range []string{
		asset.SHA256, strings.ToUpper(asset.SHA256), fmt.Sprintf("%x", sha512.Sum512([]byte("bytes"))),
	} {
		for list, agrees := range map[string]bool{
			"@  tool 1.zip\n":     true,
			"@ tool 1.zip":        true,
			"@ *./tool 1.zip\r\n": true,
			"\uFEFF@\ttool 1.zip": true,
			"@  tool 1.zip\n" + other + "  debug/tool 1.zip": true,
			"@\r\n":                   true,
			"@  -\n":                  true,
			"SHA256 (tool 1.zip) = @": true,
			"Algorithm Hash Path\r\n--------- ---- ----\r\nSHA256    @    C:\\a\\tool 1.zip\r\n": true,
			"Algorithm : SHA256\r\nHash      : @\r\nPath      : D:\\tool 1.zip\r\n":              true,
			`"SHA256","@","D:\tool 1.zip"`: true,
			"SHA2-256(tool 1.zip)= @":      true,
			"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n@  dist\\tool 1.zip\n" + other +
				"  tool 1.zip.sig": true,

			"@  my-tool 1.zip":                         false,
			"@  tool 1.zip.sbom":                       false,
			"@\n" + other + "  other":                  false,
			"@  tool 1.zip\n" + other + "  tool 1.zip": false,
			"<html>Not found</html>":                   false,
		} {
			text := strings.ReplaceAll(list, "@", sum)
			utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
			wide, _ := utf16.String(strings.TrimPrefix(text, "\uFEFF"))
			for _, text := range []string{text, wide} {
				if err := checkList(config.Target{}, asset.Name, asset, file("SUMS", text)); (err == nil) != agrees {
					t.Errorf("%q: %v", text, err)
				}
			}
		}
	}
}

func TestListsOfURLsAndColumns(t *testing.T) {
	const url = "https://dl.example/1.0/linux/arm64/tool"
	ours := strings.Repeat("a", 64)
	other := strings.Repeat("b", 64)
	for list, agrees := range map[string]bool{
		"tool  0123abcd  " + other + "  " + ours:                             true,
		"tool  0123abcd  " + other + "  " + other:                            false,
		other + "  linux/amd64/tool\n" + ours + "  linux/arm64/tool":         true,
		ours + "  linux/amd64/tool\n" + other + "  linux/arm64/tool":         false,
		ours + "  tool\n" + other + "  tool.sig\n" + other + "  other/tool2": true,
	} {
		path := filepath.Join(t.TempDir(), "list")
		os.WriteFile(path, []byte(list), 0o600)
		err := checkList(config.Target{}, url, File{Asset{Name: url, SHA256: ours}, path}, File{Path: path})
		if (err == nil) != agrees {
			t.Errorf("%q: %v", list, err)
		}
	}
}

// FuzzParseList checks that a list cannot give a sum that it does not hold.
func FuzzParseList(f *testing.F) {
	sum := strings.Repeat("aB", 32)
	f.Add(sum + " *a/b\r\nSHA256 (c) = " + sum + "\nd: " + sum)
	f.Fuzz(func(t *testing.T, list string) {
		for name, sums := range parseList([]byte("\uFEFF" + list)) {
			for _, sum := range slices.Concat(sums...) {
				if len(sum)%64 != 0 || !strings.Contains(strings.ToLower(list), sum) {
					t.Errorf("%q: %q", name, sum)
				}
			}
		}
	})
}
