package plugin

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/dlclark/regexp2"

	"pinbot/internal/plugin/lsp"
)

// Scope is the set of documents that the server may see.
type Scope struct {
	pattern   *regexp2.Regexp // nil matches everything
	onURI     bool            // a user's pattern is written for the URI, the plugin's for the path
	filesOnly bool
}

// Scope returns the scope of server.json, unless the user's _SCOPE or _SCOPE_PATTERN overrides it.
// If that pattern is invalid, the error is a warning and comes with the scope of server.json.
func (p *Plugin) Scope(env Env) (Scope, error) {
	s := Scope{filesOnly: p.Server.Quirks.OpenFilesOnly}
	if strings.EqualFold(p.Value(env, "SCOPE"), "off") {
		return s, nil
	}
	variable := p.Variable("SCOPE_PATTERN")
	var err error
	s.pattern, err = compileScope(env.Get(variable))
	if s.pattern != nil {
		s.onURI = true
		return s, nil
	}
	if err != nil {
		err = fmt.Errorf("%s is ignored: %w", variable, err)
	}
	s.pattern, _ = compileScope(p.Server.Scope) // ParseServer has checked it
	return s, err
}

// compileScope takes JavaScript's syntax, in which users have written their patterns, lookaheads and all.
func compileScope(pattern string) (*regexp2.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	re, err := regexp2.Compile(pattern, regexp2.ECMAScript|regexp2.IgnoreCase)
	if err != nil {
		return nil, err
	}
	re.MatchTimeout = time.Second
	return re, nil
}

func (s Scope) matches(text string) bool {
	found, _ := s.pattern.MatchString(text) // a time-out is no match
	return found
}

// HasURI reports whether a document is in scope.
func (s Scope) HasURI(uri string) bool {
	path, err := lsp.Path(uri)
	switch {
	case s.filesOnly && (err != nil || !wellFormed(uri)):
		return false
	case s.pattern == nil:
		return true
	case err != nil:
		return s.matches(uri)
	}
	path = filepath.ToSlash(filepath.Clean(path))
	if s.onURI {
		return s.matches(uri) || s.matches("file:///"+strings.TrimPrefix(path, "/"))
	}
	return s.matches(path)
}

func wellFormed(uri string) bool {
	_, err := url.ParseRequestURI(uri)
	return err == nil
}

// HasFile reports whether the file at an absolute path is in scope.
func (s Scope) HasFile(path string) bool { return s.HasURI(lsp.URI(path)) }
