// Package lock is the format of pins.json, which pinbot writes and pinbot-lsp reads.
package lock

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"pinbot/internal/base/strict"
)

// Format is the version of the file's layout.
const Format = 1

// Lock pins one release.
type Lock struct {
	Format   int              `json:"format"`
	Upstream string           `json:"upstream"`
	Version  string           `json:"version"`
	Tag      string           `json:"tag"`
	Assets   map[string]Asset `json:"assets"` // by file name
}

// Asset pins one file of the release.
type Asset struct {
	URL    string `json:"url"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"` // lower-case hex
}

// Parse reads a lock. It refuses unknown keys, which rewriting the file would lose.
func Parse(data []byte) (Lock, error) {
	var l Lock
	err := strict.Unmarshal(data, &l)
	switch {
	case l.Format > Format:
		return Lock{}, fmt.Errorf("lock format %d needs a newer pinbot", l.Format)
	case err != nil:
		return Lock{}, fmt.Errorf("not a pinbot lock: %w", err)
	case l.Format != Format || l.Version == "":
		return Lock{}, errors.New(`not a pinbot lock: want "format" and "version"`)
	}
	for name, a := range l.Assets {
		sum, err := hex.DecodeString(a.SHA256)
		if err != nil || len(sum) != 32 || a.Size <= 0 {
			return Lock{}, fmt.Errorf("the pin of %q needs a size and a sha256 of 64 hex digits", name)
		}
		a.SHA256 = strings.ToLower(a.SHA256)
		l.Assets[name] = a
	}
	return l, nil
}

// Marshal returns the file's bytes, with the assets sorted by name.
func (l Lock) Marshal() []byte {
	l.Format = Format
	data, _ := json.MarshalIndent(l, "", "  ") // strings and numbers cannot fail
	return append(data, '\n')
}
