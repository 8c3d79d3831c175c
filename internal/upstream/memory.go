package upstream

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// Memory is a folder with the hashes of files that were downloaded before, so that a file is
// hashed again only if its server says that it changed. It never gives a pin, and may be lost at any time.
type Memory string

type remembered struct {
	Size           int64
	SHA256, SHA512 string
}

func (m Memory) path(a Asset) string {
	return filepath.Join(string(m), fmt.Sprintf("%x", sha256.Sum256([]byte(a.URL+"\n"+a.Validator))))
}

// Recall returns a with its size and both hashes, if they are known.
func (m Memory) Recall(a Asset) (Asset, bool) {
	if m == "" || a.Validator == "" {
		return a, false
	}
	var r remembered
	data, _ := os.ReadFile(m.path(a))
	if json.Unmarshal(data, &r) != nil || r.SHA256 == "" || r.SHA512 == "" {
		return a, false
	}
	a.Size, a.SHA256, a.SHA512 = r.Size, r.SHA256, r.SHA512
	return a, true
}

// Keep remembers a downloaded asset. A failure only costs a download next time.
func (m Memory) Keep(a Asset) {
	if m == "" || a.Validator == "" {
		return
	}
	data, _ := json.Marshal(remembered{a.Size, a.SHA256, a.SHA512})
	_ = os.MkdirAll(string(m), 0o700)
	_ = os.WriteFile(m.path(a), data, 0o600)
}
