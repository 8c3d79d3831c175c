// Package config reads pinbot.yml.
package config

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"pinbot/internal/upstream/version"
)

// File is the configuration's name, at the top of the repository.
const File = "pinbot.yml"

// Config is all that [File] says.
type Config struct {
	Targets []Target // in the order of the file
	Exclude []string // globs of the files that no search reads
}

// Upstream is where versions come from: a repository's releases, its tags, or a page.
type Upstream struct {
	Site string // such as https://github.com; empty for the forge that our own repository is on
	Repo string // OWNER/NAME

	Tags string // the URL of a git repository

	Page    string // a URL
	Pattern string // finds the versions on that page
}

// String returns the repository or the URL, as pinbot.yml has it.
func (u Upstream) String() string {
	if u.Site == "" {
		return cmp.Or(u.Repo, u.Tags, u.Page)
	}
	return u.Site + "/" + u.Repo
}

// Name returns the repository's own name, or "" for a page.
func (u Upstream) Name() string {
	if u.Page != "" {
		return ""
	}
	return strings.TrimSuffix(path.Base(u.String()), ".git")
}

// Target is one upstream and the files that pin it.
type Target struct {
	Name      string
	Group     string // the name of the pull request that it shares; may be empty
	Upstream  Upstream
	Tag       version.Forms
	Versions  *semver.Constraints
	Ignore    []string // globs of tags
	MinAge    time.Duration
	Patience  time.Duration
	Timeout   time.Duration // for each of the user's commands
	Assets    []string      // templates of names or URLs
	Checksums string        // may also hold {asset}
	Signer    Signer
	Pins      []Pin
	Hover     Hover
	Bump      []Text
	Generate  []Generator
	Probe     Probe
	Test      string
	Title     string // of its pull requests, with {name}, {from} and {to}; may be empty
	Signoff   bool
	Labels    []string
	Reviewers []string

	Line, AssetsLine Line
}

// Unit names the pull request that a target is in.
func (t Target) Unit() string { return cmp.Or(t.Group, t.Name) }

// Pin is a file that pins the release: a lock if it has no patterns.
type Pin struct {
	File     Text
	Asset    string // for patterns without {asset}
	Patterns []Text
	// Template is the file's name in pinbot.yml, if that holds the version. File then gets the present name.
	Template string
}

// IsLock reports whether the file is pinbot's own.
func (p Pin) IsLock() bool { return len(p.Patterns) == 0 }

// Hover says how to make hover text from a schema. Without one, Schema is empty.
type Hover struct {
	Schema   string
	Output   Text
	Block    string
	Template Text
}

// Generator is a command of the user's, and the files or folders that it writes.
type Generator struct {
	Run     string
	Outputs []Text
}

// Probe says how to try the new program: by a command, as a plugin's language server, or both.
type Probe struct {
	Run                    string
	Plugin                 Text
	Valid, Broken, Compare []Text // globs of sample files
}

// Runs reports whether the probe executes anything.
func (p Probe) Runs() bool { return p.Run != "" || p.Plugin.Value != "" }

// Files lists the files and folders that a bump may change.
func (t Target) Files() []Text {
	files := slices.Clone(t.Bump)
	for _, p := range t.Pins {
		files = append(files, p.File)
	}
	if t.Hover.Schema != "" {
		files = append(files, t.Hover.Output)
	}
	return append(files, t.Outputs()...)
}

// Outputs lists the files and folders that the generators write.
func (t Target) Outputs() []Text {
	var outputs []Text
	for _, g := range t.Generate {
		outputs = append(outputs, g.Outputs...)
	}
	return outputs
}

// Owned lists the files that pinbot writes whole: locks, and a hover table.
func (t Target) Owned() []Text {
	var owned []Text
	for _, p := range t.Pins {
		if p.IsLock() {
			owned = append(owned, p.File)
		}
	}
	if t.Hover.Schema != "" && t.Hover.Block == "" {
		owned = append(owned, t.Hover.Output)
	}
	return owned
}

// Text is a value that can turn out to be wrong later, with the line to blame.
type Text struct {
	Value string
	Line
}

// Line is a line of [File].
type Line int

// Errorf returns an [Error] at l.
func (l Line) Errorf(format string, args ...any) error {
	return &Error{l, fmt.Errorf(format, args...)}
}

// Where returns the file and the line.
func (l Line) Where() string { return fmt.Sprintf("%s:%d", File, l) }

// Error is a mistake in [File].
type Error struct {
	Line Line
	Err  error
}

func (e *Error) Error() string { return e.Line.Where() + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }
