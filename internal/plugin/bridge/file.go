package bridge

import (
	"bytes"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pinbot/internal/base/plain"
	"pinbot/internal/plugin"
)

// maxSource is the size of the largest document, which leaves room in a frame for its escapes.
const maxSource = 16 << 20

// readText returns a document as an editor shows it.
func readText(path string) (string, error) {
	data, err := plugin.ReadBytes(path, maxSource)
	return decode(data), err
}

// decode obeys a byte order mark and drops it. Without one for UTF-16, every byte is kept.
func decode(data []byte) string {
	if isUTF16(data) {
		data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // bad units become U+FFFD
	}
	return string(plain.TrimBOM(data))
}

func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
}

// encode returns text in the encoding of old, and with its byte order mark.
func encode(text string, old []byte) []byte {
	if !isUTF16(old) {
		return append(bytes.Clone(old[:len(old)-len(plain.TrimBOM(old))]), text...)
	}
	data, _ := unicode.UTF16(old[0] == 0xff, unicode.UseBOM).NewEncoder().Bytes([]byte(text)) // as in decode
	return data
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// within reports whether path lies under root, and spells it from root if so. Through a link a
// folder has two names, and a server would take them for two projects.
func within(root, path string) (string, bool) {
	if rel, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rel) {
		return path, true
	}
	realRoot, _ := filepath.EvalSymlinks(root) // on failure, "" makes Rel fail
	realPath, _ := filepath.EvalSymlinks(path)
	if rel, err := filepath.Rel(realRoot, realPath); err == nil && realRoot != "" && filepath.IsLocal(rel) {
		return filepath.Join(root, rel), true
	}
	return path, false
}
