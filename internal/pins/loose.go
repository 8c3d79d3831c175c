package pins

import (
	"fmt"
	"regexp"
	"strings"

	"pinbot/internal/config"
)

var (
	anyHash = regexp.MustCompile(`\b(` + hexShape + `|` + nixShape + `)\b|` + sriShape)
	comment = regexp.MustCompile(`(^|\s)(#|//|<!--)(\s|$)`)
)

// Loose finds the hashes in t's files that are in no comment, and in no place of any of the targets.
func Loose(t config.Target, targets []config.Target, files Reader) ([]Claim, error) {
	var loose []Claim
	seen := map[string]bool{}
	for _, pin := range t.Pins {
		name := pin.File.Value
		if pin.IsLock() || seen[name] {
			continue
		}
		seen[name] = true
		data, err := files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		placed := placeStarts(name, data, targets)
		offset, number := 0, 0
		for line := range strings.Lines(string(data)) {
			number++
			for _, at := range anyHash.FindAllStringIndex(line, -1) {
				if !placed[offset+at[0]] && !comment.MatchString(line[max(0, at[0]-200):at[0]]) {
					loose = append(loose, Claim{SHA256: Hex(line[at[0]:at[1]]), Size: -1, Where: fmt.Sprintf("%s:%d", name, number)})
				}
			}
			offset += len(line)
		}
	}
	return loose, nil
}

func placeStarts(name string, data []byte, targets []config.Target) map[int]bool {
	starts := map[int]bool{}
	for _, t := range targets {
		for _, pin := range t.Pins {
			if pin.File.Value != name {
				continue
			}
			found, _ := places(t, pin, data) // a target reports its own mistakes
			for _, p := range found {
				starts[p.start] = true
			}
		}
	}
	return starts
}
