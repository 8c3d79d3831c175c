package plugin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Manifest is what Claude Code reads of a plugin, ours or anyone's.
type Manifest struct {
	Name    string
	Version string
	Servers map[string]Declaration
}

// Declaration is one entry of lspServers.
type Declaration struct {
	Command               string            `json:"command"`
	Args                  []string          `json:"args,omitempty"`
	Env                   map[string]string `json:"env,omitempty"`
	ExtensionToLanguage   map[string]string `json:"extensionToLanguage"`
	InitializationOptions json.RawMessage   `json:"initializationOptions,omitempty"`
	Settings              json.RawMessage   `json:"settings,omitempty"`
	WorkspaceFolder       string            `json:"workspaceFolder,omitempty"`
	Diagnostics           *bool             `json:"diagnostics,omitempty"` // absent means true
}

// ReadManifest reads a plugin's plugin.json and .lsp.json. Claude Code requires neither.
func ReadManifest(dir string) (Manifest, error) {
	var file struct {
		Name, Version string
		LSPServers    json.RawMessage
	}
	m := Manifest{Servers: map[string]Declaration{}}
	path := filepath.Join(dir, ".claude-plugin", "plugin.json")
	if err := readJSON(filepath.Join(dir, ".lsp.json"), &m.Servers); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return m, err
	}
	if err := readJSON(path, &file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return m, err
	}
	m.Name, m.Version = file.Name, file.Version
	if err := m.declare(dir, file.LSPServers); err != nil {
		return m, fmt.Errorf("%s: lspServers: %w", path, err)
	}
	return m, nil
}

// declare adds a value of lspServers: the servers themselves, a file of them, or a list of either.
func (m *Manifest) declare(dir string, value json.RawMessage) error {
	var file string
	var list []json.RawMessage
	switch {
	case len(value) == 0 || json.Unmarshal(value, &list) == nil:
		var err error
		for _, item := range list {
			err = errors.Join(err, m.declare(dir, item))
		}
		return err
	case json.Unmarshal(value, &file) == nil:
		return readJSON(filepath.Join(dir, file), &m.Servers)
	}
	return json.Unmarshal(value, &m.Servers)
}

// Languages maps each claimed extension, in lower case and with its dot, to its language.
func (m Manifest) Languages() map[string]string {
	languages := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(m.Servers)) {
		for ext, language := range m.Servers[name].ExtensionToLanguage {
			languages[strings.ToLower(ext)] = language
		}
	}
	return languages
}

// Language returns the language of the file at path, or "" if its extension is not claimed.
func (m Manifest) Language(path string) string {
	return m.Languages()[strings.ToLower(filepath.Ext(path))]
}

// Extensions returns the keys of [Manifest.Languages], sorted.
func (m Manifest) Extensions() []string {
	return slices.Sorted(maps.Keys(m.Languages()))
}

// Diagnostics reports whether the manifest lets findings reach Claude.
func (m Manifest) Diagnostics() bool {
	for _, d := range m.Servers {
		if d.Diagnostics != nil && !*d.Diagnostics {
			return false
		}
	}
	return true
}

func readJSON(path string, v any) error {
	data, err := ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
