package plugin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"pinbot/internal/base/strict"
)

// Format is the version of server.json's layout.
const Format = 1

// Server is server.json: all that is particular to one language server.
type Server struct {
	Format int `json:"format"`
	// Assets names the release asset for each "os/arch", in Go's words. A name may hold {version} or {tag}.
	Assets map[string]string `json:"assets"`
	// Program is the server's path in an archive, or the end of that path, without ".exe".
	// It may be left out if the archive holds one executable file.
	Program string   `json:"program,omitempty"`
	Args    []string `json:"args,omitempty"`
	// VariablePrefix, with an underscore, starts the name of each variable that a user can set.
	VariablePrefix string `json:"variablePrefix,omitempty"`
	// Scope is a regular expression for the paths that the server may see. Empty means all.
	Scope  string  `json:"scope,omitempty"`
	Quirks Quirks  `json:"quirks,omitzero"`
	Setup  []Setup `json:"setup,omitempty"`
	// Schema names the pinned JSON Schema from which hover comes while the plugin has no hover.json.
	Schema string `json:"schema,omitempty"`
	// Instruction is told to the model when it edits a file in scope.
	Instruction string   `json:"instruction,omitempty"`
	Lookups     []Lookup `json:"lookups,omitempty"`
	FalseErrors []Rule   `json:"falseErrors,omitempty"`
}

// Quirks are the faults of a server that the proxy makes up for.
type Quirks struct {
	// ByteColumns: it counts columns in UTF-8 bytes without saying so.
	ByteColumns bool `json:"byteColumns,omitempty"`
	// ReplayChanges: it applies changes wrongly or late, so it gets each new text as an open.
	ReplayChanges bool `json:"replayChanges,omitempty"`
	// OpenFilesOnly: it copes only with open documents that have a file URI, and clears nothing on close.
	OpenFilesOnly bool `json:"openFilesOnly,omitempty"`
}

// Setup is a command that is sent after initialisation if its variable is set.
type Setup struct {
	Command  string `json:"command"`
	Variable string `json:"variable"` // without the prefix; its value is the one argument
	Secret   bool   `json:"secret,omitempty"`
}

// ParseServer reads server.json. It refuses unknown keys, as a misspelt scope would widen it silently.
func ParseServer(data []byte) (Server, error) {
	var s Server
	err := strict.Unmarshal(data, &s)
	switch {
	case s.Format > Format:
		return Server{}, fmt.Errorf("format %d needs a newer pinbot-lsp", s.Format)
	case err != nil:
		return Server{}, err
	case s.Format != Format || len(s.Assets) == 0:
		return Server{}, errors.New(`want "format" and "assets"`)
	case len(s.Setup) > 0 && s.VariablePrefix == "":
		return Server{}, errors.New(`"setup" needs a "variablePrefix"`)
	}
	if _, err := compileScope(s.Scope); err != nil {
		return Server{}, fmt.Errorf("scope: %w", err)
	}
	if _, err := Compile(s.FalseErrors); err != nil {
		return Server{}, fmt.Errorf("falseErrors: %w", err)
	}
	for _, lookup := range s.Lookups {
		if err := lookup.validate(); err != nil {
			return Server{}, fmt.Errorf("lookups: %w", err)
		}
	}
	return s, nil
}

// Marshal returns the file's bytes.
func (s Server) Marshal() []byte {
	s.Format = Format
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false) // rules hold < and &
	_ = encoder.Encode(s)        // strings and numbers cannot fail
	return data.Bytes()
}
