package upstream

import (
	"crypto/sha512"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/upstream/version"
)

const (
	maxList = 8 << 20
	sumText = `(?P<sum>[0-9a-fA-F]{128}|[0-9a-fA-F]{64})`
)

// A line of a list has one or more sums, and perhaps a name.
var dialects = []*regexp.Regexp{
	regexp.MustCompile(`^(?:(?i:sha\d+):)?` + sumText + `(?:\s+\*?(?P<name>.+))?$`),       // GNU, or a bare hash
	regexp.MustCompile(`^(?i:SHA2?-?(?:256|512)) ?\((?P<name>.+)\) ?= ?` + sumText + `$`), // BSD and OpenSSL
	regexp.MustCompile(`^"?SHA(?:256|512)[\s",]+` + sumText + `[\s",]+(?P<name>.+?)"?$`),  // PowerShell's table or CSV
	regexp.MustCompile(`^(?P<name>\S+?):?(?P<sum>(?:\s+[0-9A-Za-z+/=]{8,})+)$`),           // a column per algorithm
}

var (
	wholeSum = regexp.MustCompile(`^` + sumText + `$`)
	// PowerShell's Format-List gives each field a line.
	listedFields = regexp.MustCompile(`(?m)^Hash\s*: (\w+)\s+Path\s*: `)
)

// entry is the sums on a line that have the length of a SHA-256 or a SHA-512, in lower case.
type entry []string

// parseList returns a list's entries by the paths that it gives.
// A bare hash has the name "". Other lines, such as a signature, are passed over.
func parseList(data []byte) map[string][]entry {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // after an error, entries are just missing
	entries := map[string][]entry{}
	for line := range strings.Lines(listedFields.ReplaceAllString(string(data), "$1  ")) {
		if name, sums := parseLine(strings.TrimSpace(line)); len(sums) > 0 {
			entries[name] = append(entries[name], sums)
		}
	}
	return entries
}

func parseLine(line string) (name string, sums entry) {
	for _, dialect := range dialects {
		m := dialect.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		for sum := range strings.FieldsSeq(m[dialect.SubexpIndex("sum")]) {
			if wholeSum.MatchString(sum) {
				sums = append(sums, strings.ToLower(sum))
			}
		}
		name = path.Clean(strings.ReplaceAll(m[dialect.SubexpIndex("name")], `\`, "/"))
		if name == "." || name == "-" { // sha256sum calls its standard input "-"
			name = ""
		}
		return name, sums
	}
	return "", nil
}

// entriesFor returns the entries whose path ends the asset's name or URL, or else those with its file name.
func entriesFor(asset string, entries map[string][]entry) []entry {
	for end := asset; end != ""; _, end, _ = strings.Cut(end, "/") {
		if found := entries[end]; found != nil {
			return found
		}
	}
	var found []entry
	for name, more := range entries { // the list may have been made in another folder
		if path.Base(name) == version.FileName(asset) {
			found = append(found, more...)
		}
	}
	return found
}

// Lists reports whether a checksum list has an entry for a file, and whether all such entries agree with it.
func Lists(list []byte, file File) (listed, agrees bool) {
	entries := parseList(list)
	sums := entriesFor(file.Name, entries)
	if len(sums) == 0 && len(entries) == 1 { // a bare hash is for whichever file the list is for
		sums = entries[""]
	}
	if len(sums) == 0 {
		return false, false
	}
	return true, !slices.ContainsFunc(sums, file.contradicts)
}

func (f File) contradicts(listed entry) bool {
	if slices.Contains(listed, f.SHA256) {
		return false
	}
	if f.SHA512 == "" && slices.ContainsFunc(listed, func(sum string) bool { return len(sum) == 128 }) {
		f.SHA512, _ = f.digest(sha512.New()) // a file that cannot be read agrees with nothing
	}
	return !slices.Contains(listed, f.SHA512)
}

// checkList compares a downloaded asset with upstream's checksum list.
func checkList(t config.Target, asset string, file, list File) error {
	data, err := list.Read(maxList)
	if err != nil {
		return err
	}
	entries := parseList(data)
	named := entriesFor(file.Name, entries)
	listed, agrees := Lists(data, file)
	switch {
	case agrees:
		return nil
	case len(named) == 0 && asset == t.Hover.Schema: // lists often have only the programs
		return nil
	case !listed:
		return hint.Add(fmt.Errorf("%s has no SHA-256 or SHA-512 for %s", list.Name, file.Name),
			"check `checksums` in %s", config.File)
	}
	named = append(named, entries[""]...)
	wrong := named[slices.IndexFunc(named, file.contradicts)]
	err = fmt.Errorf("%s does not agree with %s\n  listed:     %s\n  downloaded: %s",
		file.Name, list.Name, wrong[0], file.SHA256)
	return hint.Add(err, "do not trust this release until upstream explains")
}
