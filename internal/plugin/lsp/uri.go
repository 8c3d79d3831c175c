package lsp

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
)

// URI returns the file URI of an absolute path.
func URI(path string) string {
	u := url.URL{Scheme: "file", Path: filepath.ToSlash(path)}
	if hasDrive(u.Path) {
		u.Path = "/" + strings.ReplaceAll(u.Path, `\`, "/")
	} else if share, ok := strings.CutPrefix(u.Path, "//"); ok {
		u.Host, u.Path, _ = strings.Cut(share, "/")
	}
	return u.String()
}

// Path returns the file that a URI names. Clients and servers spell one file's URI in several
// ways, so compare paths, never URIs. A drive letter comes out in upper case.
func Path(uri string) (string, error) {
	scheme, rest, _ := strings.Cut(uri, ":")
	// url.Parse would cut the name at a "#" or "?", which some clients leave unescaped.
	path, err := url.PathUnescape(rest)
	if err != nil || !strings.EqualFold(scheme, "file") || !strings.HasPrefix(path, "/") {
		return "", fmt.Errorf("%q is not the URI of a file", uri)
	}
	if local := strings.TrimLeft(path, "/"); hasDrive(local) {
		path = strings.ToUpper(local[:1]) + strings.ReplaceAll(local[1:], `\`, "/")
	} else if local, ok := strings.CutPrefix(path, "//localhost/"); ok {
		path = "/" + local
	} else if strings.HasPrefix(path, "///") {
		path = path[2:]
	}
	return filepath.FromSlash(path), nil
}

func hasDrive(path string) bool {
	return len(path) > 2 && 'a' <= path[0]|0x20 && path[0]|0x20 <= 'z' && (path[1:3] == ":/" || path[1:3] == `:\`)
}
