package upstream

import (
	"crypto/sha512"
	"fmt"
	"path"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/lazy"
	"pinbot/internal/config"
)

const (
	maxList = 8 << 20
	sumText = `(?P<sum>[0-9a-fA-F]{128}|[0-9a-fA-F]{64})`
)

var dialects = []func() *regexp.Regexp{
	lazy.Regexp(`^(?:(?i:sha\d+):)?` + sumText + `(?:\s+\*?(?P<name>.+))?$`),       // GNU, or a bare hash
	lazy.Regexp(`^(?i:SHA2?-?(?:256|512)) ?\((?P<name>.+)\) ?= ?` + sumText + `$`), // BSD and OpenSSL
	lazy.Regexp(`^(?P<name>\S+?):?\s+` + sumText + `$`),
}

// parseList returns the SHA-256 and SHA-512 sums in a list by the paths that it gives.
// A bare hash has the name "". Other lines, such as a signature, are passed over.
func parseList(data []byte) map[string][]string {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // what is cut off is then missing
	sums := map[string][]string{}
	for line := range strings.Lines(string(data)) {
		for _, dialect := range dialects {
			if m := dialect().FindStringSubmatch(strings.TrimSpace(line)); m != nil {
				name := path.Clean(strings.ReplaceAll(m[dialect().SubexpIndex("name")], `\`, "/"))
				if name == "." || name == "-" { // sha256sum calls its standard input "-"
					name = ""
				}
				sums[name] = append(sums[name], strings.ToLower(m[dialect().SubexpIndex("sum")]))
				break
			}
		}
	}
	return sums
}

// checkList holds a downloaded asset against upstream's list.
func checkList(t config.Target, asset string, file, list File) error {
	data, err := list.Read(maxList)
	if err != nil {
		return err
	}
	entries := parseList(data)
	sums := entries[file.Name]
	if len(sums) == 0 { // the list may have been made one folder up
		for name, more := range entries {
			if path.Base(name) == file.Name {
				sums = append(sums, more...)
			}
		}
	}
	if len(sums) == 0 && asset == t.Hover.Schema {
		return nil
	}
	if len(sums) == 0 && len(entries) == 1 { // a bare hash is for whichever file the list is for
		sums = entries[""]
	}
	if len(sums) == 0 {
		return hint.Add(fmt.Errorf("%s has no SHA-256 or SHA-512 for %s", list.Name, file.Name),
			"check `checksums` in %s", config.File)
	}
	for _, listed := range sums {
		got := file.SHA256
		if len(listed) != len(got) {
			if got, err = file.digest(sha512.New()); err != nil {
				return err
			}
		}
		if got != listed {
			return hint.Add(fmt.Errorf("%s does not agree with %s\n  listed:     %s\n  downloaded: %s", file.Name, list.Name, listed, got),
				"do not trust this release until upstream explains")
		}
	}
	return nil
}
