// Package config reads pinbot.yml.
package config

import (
	"fmt"
	"slices"
	"time"

	"github.com/Masterminds/semver/v3"
)

// File is the configuration's name, at the top of the repository.
const File = "pinbot.yml"

// Target is one upstream and the files that pin it.
type Target struct {
	Name      string
	Upstream  string // owner/name
	Tag       string // the form of a tag; empty for the version with or without a v
	Versions  *semver.Constraints
	MinAge    time.Duration
	Patience  time.Duration
	Timeout   time.Duration // for each of the user's commands
	Assets    []string      // names may hold {version} and {tag}
	Checksums string        // may also hold {asset}
	Pins      []Pin
	Hover     Hover
	Bump      []Text
	Generate  []Generator
	Probe     Probe
	Test      string
	Labels    []string
	Reviewers []string

	Line, AssetsLine Line
}

// Pin is a file that pins the release: a lock if it has no patterns.
type Pin struct {
	File     Text
	Asset    string // for patterns without {asset}
	Patterns []Text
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
	for _, g := range t.Generate {
		files = append(files, g.Outputs...)
	}
	return files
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
