package bridge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"pinbot/internal/base/hint"
	"pinbot/internal/plugin"
)

const (
	maxConfig = 1 << 20 // bytes of cclsp.json

	usualTimeout = 30 * time.Second
	longTimeout  = 2 * time.Minute // for Pyright and Vue's server, which are slow on a large project
)

// Server is one language server that the bridge can run.
type Server struct {
	Extensions []string // in lower case, without the dot
	Command    []string
	Root       string          // absolute
	Interval   time.Duration   // between restarts; 0 for never
	Timeout    time.Duration   // for the start, and for each call
	Options    json.RawMessage // initializationOptions
	Settings   json.RawMessage // what it gets when it asks for its configuration
	Env        []string        // NAME=value, added to ours

	Plugin string       // the plugin's name, if it is one
	Scope  plugin.Scope // the zero value holds every file
}

// entry is a server as cclsp.json spells it.
type entry struct {
	Extensions      []string          `json:"extensions"`
	Command         []string          `json:"command"`
	RootDir         string            `json:"rootDir,omitempty"`
	RestartInterval *float64          `json:"restartInterval,omitempty"` // minutes
	Options         json.RawMessage   `json:"initializationOptions,omitempty"`
	Settings        json.RawMessage   `json:"settings,omitempty"`
	Env             map[string]string `json:"env,omitempty"`
}

// ReadConfig reads a cclsp.json. As in cclsp, a relative rootDir starts from dir, the working
// folder, and a key that means nothing is only worth a warning.
func ReadConfig(path, dir string) (servers []Server, warning string, err error) {
	_, tree, err := readTree(path)
	if err != nil {
		return nil, "", err
	}
	tree.Standardize() // keeps each byte's offset
	data := tree.Pack()
	var file struct {
		Servers []entry `json:"servers"`
	}
	err = json.Unmarshal(data, &file)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		line := 1 + bytes.Count(data[:wrong.Offset], []byte("\n"))
		err := fmt.Errorf("%s:%d: %s cannot be this %s", path, line, wrong.Field, wrong.Value)
		return nil, "", hint.Add(err, example)
	}
	if err != nil || file.Servers == nil {
		return nil, "", hint.Add(fmt.Errorf("%s has no list of servers", path), example)
	}
	for i, e := range file.Servers {
		server, err := e.server(dir)
		if err != nil {
			return nil, "", fmt.Errorf("%s: server %d: %w", path, i+1, err)
		}
		servers = append(servers, server)
	}
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	if err := strict.Decode(&file); err != nil {
		warning = fmt.Sprintf("%s: %s is ignored", path, strings.TrimPrefix(err.Error(), "json: "))
	}
	return servers, warning, nil
}

const example = `write it as {"servers": [{"extensions": ["go"], "command": ["gopls"]}]}`

// readTree returns a file's bytes and its JSON, which may have comments and trailing commas.
func readTree(path string) ([]byte, hujson.Value, error) {
	data, err := plugin.ReadBytes(path, maxConfig)
	if err != nil {
		return nil, hujson.Value{}, err
	}
	text := decode(data)
	// The parser recurses, and takes a kilobyte of stack for each level.
	if strings.Count(text, "[")+strings.Count(text, "{") > 10_000 {
		return nil, hujson.Value{}, fmt.Errorf("%s is over the limit of 10,000 lists and objects", path)
	}
	tree, err := hujson.Parse([]byte(text + "\n")) // a last comment needs its line end
	if err != nil {
		return nil, tree, fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	tree.AfterExtra = tree.AfterExtra[:len(tree.AfterExtra)-1]
	return data, tree, nil
}

func (e entry) server(dir string) (Server, error) {
	s := Server{
		Extensions: extensions(e.Extensions),
		Command:    e.Command,
		Root:       absolute(dir, e.RootDir),
		Timeout:    usualTimeout,
		Options:    e.Options,
		Settings:   e.Settings,
	}
	for name, value := range e.Env {
		s.Env = append(s.Env, name+"="+value)
	}

	if s.runs("pyright") || s.isVue() {
		s.Timeout = longTimeout
	}
	switch {
	case len(s.Extensions) == 0 || slices.Contains(s.Extensions, ""):
		return s, errors.New(`extensions must list file extensions, such as ["go"]`)
	case len(s.Command) == 0 || s.Command[0] == "":
		return s, errors.New(`command must list the program and its arguments, such as ["gopls"]`)
	case !overlay(map[string]json.RawMessage{}, e.Settings):
		return s, errors.New(`settings must be an object, such as {"python": {"pythonPath": ".venv/bin/python"}}`)
	case e.RestartInterval == nil:
	case *e.RestartInterval < 1:
		return s, hint.Add(errors.New("restartInterval must be at least 1 minute"), "leave it out for no restarts")
	default:
		const year = 365 * 24 * 60 // far longer would overflow
		s.Interval = time.Duration(min(*e.RestartInterval, year) * float64(time.Minute))
	}
	return s, nil
}

// PluginServer returns the server that runs a plugin through self, the path of pinbot-lsp.
func PluginServer(p *plugin.Plugin, scope plugin.Scope, self, dir string) Server {
	s := Server{
		Extensions: extensions(p.Extensions()),
		Command:    []string{self, "serve", "--plugin", p.Dir},
		Root:       dir,
		Timeout:    usualTimeout,
		Plugin:     p.Name,
		Scope:      scope,
	}
	if len(p.Servers) == 1 {
		for _, declared := range p.Servers {
			s.Options, s.Settings = declared.InitializationOptions, declared.Settings
		}
	}
	return s
}

// extensions brings "GO", ".go" and "*.go" to one spelling.
func extensions(written []string) []string {
	var list []string
	for _, e := range written {
		list = append(list, strings.ToLower(strings.TrimLeft(strings.TrimSpace(e), "*.")))
	}
	return list
}

// hasExtension also takes a whole name, such as Dockerfile, for an extension.
func hasExtension(path string, extensions []string) bool {
	name := "." + strings.ToLower(filepath.Base(path))
	return slices.ContainsFunc(extensions, func(e string) bool { return strings.HasSuffix(name, "."+e) })
}

func (s Server) handles(path string) bool {
	return hasExtension(path, s.Extensions) && s.Scope.HasFile(path)
}

func (s Server) name() string {
	if s.Plugin != "" {
		return s.Plugin
	}
	return strings.Join(s.Command, " ")
}

// runs reports whether a server's name appears in the command, which may start with npx or node.
func (s Server) runs(name string) bool { return strings.Contains(strings.Join(s.Command, " "), name) }

func (s Server) isVue() bool { return s.runs("vue-language-server") || s.runs("@vue/language-server") }
