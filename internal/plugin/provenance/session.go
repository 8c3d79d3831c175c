// Package provenance records which analyser really ran, and reads that record back.
package provenance

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pinbot/internal/plugin"
	"pinbot/internal/plugin/launch"
	"pinbot/internal/plugin/lsp"
)

const (
	// File is the record's name in a plugin's data folder.
	File = "provenance.jsonl"
	// Format is the version of a line's layout.
	Format = 1
	// SessionVariable can give a session its id, so that whoever started it can find it.
	SessionVariable = "PINBOT_LSP_SESSION"
)

// Session is one run of pinbot-lsp serve. Each line of the file holds a part of one,
// and [Read] puts the parts together. What was never learnt stays zero.
type Session struct {
	ID        string          `json:"session"`
	Time      time.Time       `json:"time"` // of the first line
	PID       int             `json:"pid,omitempty"`
	Declared  Declared        `json:"declared,omitzero"`
	Program   launch.Program  `json:"program,omitzero"` // the last that was started
	Server    *lsp.ServerInfo `json:"server,omitempty"` // its own report; nil if it never initialised
	Config    Config          `json:"config,omitzero"`
	Workspace Workspace       `json:"workspace,omitzero"`
	Rivals    []plugin.Claim  `json:"rivals,omitzero"`
	Warnings  []Warning       `json:"warnings,omitempty"`
	Results   []Result        `json:"results,omitempty"`
	Ended     bool            `json:"ended,omitempty"`
	Failure   string          `json:"failure,omitempty"` // why it ended, unless the client ended it
}

// Declared is the server that the manifest and the pin promise.
type Declared struct {
	Plugin        string   `json:"plugin"`
	PluginVersion string   `json:"pluginVersion"`
	Dir           string   `json:"dir"`
	Commands      []string `json:"commands"`
	Extensions    []string `json:"extensions"`
	Diagnostics   bool     `json:"diagnostics"` // whether the manifest lets findings through
	Upstream      string   `json:"upstream"`
	Version       string   `json:"version"`
	Asset         string   `json:"asset"`
	SHA256        string   `json:"sha256"` // of the asset, which may be an archive
}

// Config identifies what the server was given, without revealing it.
type Config struct {
	SHA256    string   `json:"sha256"`
	Variables []string `json:"variables"` // the names of those that were set
}

// Workspace is the folder that the client opened.
type Workspace struct {
	Root   string `json:"root"`
	Commit string `json:"commit,omitempty"`
	Dirty  *bool  `json:"dirty,omitempty"` // nil if git did not say
}

// Kind classes a warning.
type Kind string

// The kinds of warning.
const (
	Startup     Kind = "startup"
	Crash       Kind = "crash"
	Restart     Kind = "restart"
	Arbitration Kind = "arbitration"
	Protocol    Kind = "protocol"
	Rule        Kind = "rule" // a rule of server.json dropped or replaced findings
)

// Warning is something that went wrong and did not end the session.
type Warning struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
}

// Result is one set of findings that reached the client.
type Result struct {
	Time     time.Time        `json:"time"`
	URI      string           `json:"uri"`
	SHA256   string           `json:"sha256,omitempty"` // of the text; empty if the document was not open
	Findings []lsp.Diagnostic `json:"findings"`
	Omitted  int              `json:"omitted,omitempty"` // findings that did not fit the line
	// Overlapped: the server still had an earlier text and named no version, so the findings may be of that one.
	Overlapped bool `json:"overlapped,omitempty"`
}

// Crashes returns the message of each crash of the server.
func (s Session) Crashes() []string {
	var crashes []string
	for _, w := range s.Warnings {
		if w.Kind == Crash {
			crashes = append(crashes, w.Message)
		}
	}
	return crashes
}

// line is the stored form of a part of a session.
type line struct {
	Format int `json:"format"`
	Session
}

// Read returns the sessions recorded in a data folder, oldest first.
// It passes over lines that are cut off or of another format.
func Read(dataDir string) ([]Session, error) {
	file, err := os.Open(filepath.Join(dataDir, File))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var sessions []Session
	index := map[string]int{}
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, MaxSize)
	for lines.Scan() {
		var part line
		if json.Unmarshal(lines.Bytes(), &part) != nil || part.Format != Format {
			continue
		}
		if n, seen := index[part.ID]; seen {
			sessions[n].add(part.Session)
		} else {
			index[part.ID] = len(sessions)
			sessions = append(sessions, part.Session)
		}
	}
	slices.SortStableFunc(sessions, func(a, b Session) int { return a.Time.Compare(b.Time) })
	return sessions, lines.Err()
}

func (s *Session) add(part Session) {
	if part.Config.SHA256 != "" {
		s.Config = part.Config
	}
	s.Program = cmp.Or(part.Program, s.Program)
	s.Server = cmp.Or(part.Server, s.Server)
	s.Workspace = cmp.Or(part.Workspace, s.Workspace)
	s.Rivals = append(s.Rivals, part.Rivals...)
	s.Warnings = append(s.Warnings, part.Warnings...)
	s.Results = append(s.Results, part.Results...)
	s.Ended = s.Ended || part.Ended
	s.Failure = cmp.Or(part.Failure, s.Failure)
}
