// Package proxy stands between a client and a plugin's language server. It keeps other documents
// away from the server, makes up for its quirks, answers hover and restarts it when it dies.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plain"
	"pinbot/internal/plugin"
	"pinbot/internal/plugin/launch"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/provenance"
)

// Options say which plugin to serve, and to whom.
type Options struct {
	Dir string     // the plugin's folder
	Env plugin.Env // its CLAUDE_PLUGIN_DATA names the folder for the cache and the record
	In  io.Reader  // from the client
	Out io.Writer  // to the client; carries only the protocol
	Err io.Writer  // our notes and the server's; must be safe for concurrent use
}

// Serve runs the plugin's server until the client leaves or ctx ends.
// When it returns, the server has ended, each request has its answer and the record is written.
func Serve(ctx context.Context, o Options) error {
	s := newSession(o)
	defer s.close()
	err := s.run(ctx, o.Dir)
	if err != nil {
		s.standIn(ctx, err)
	}
	return err
}

// run serves the plugin in dir and keeps the record of that.
func (s *session) run(ctx context.Context, dir string) error {
	p, loadErr := plugin.Load(dir)
	if loadErr != nil {
		// What can be read of it still decides which files are told, and where the failure is recorded.
		p = &plugin.Plugin{}
		p.Dir, _ = filepath.Abs(dir)
		p.Manifest, _ = plugin.ReadManifest(dir)
		p.Server, _ = plugin.ReadServer(dir)
	}
	s.plugin = p
	s.quirks = p.Server.Quirks
	s.secrets = p.Secrets(s.env)
	s.rules = newRules(p.Server)
	var scopeErr error
	s.scope, scopeErr = p.Scope(s.env)
	if p.Name == "" && s.env.Get("CLAUDE_PLUGIN_DATA") == "" { // there is nowhere to keep a record
		return s.asText(loadErr)
	}
	dataDir, err := plugin.DataDir(p.Name, s.env)
	if err != nil {
		return s.asText(err)
	}
	s.record = provenance.NewRecorder(dataDir, s.env.Get(provenance.SessionVariable), s.secrets)
	s.record.Begin(p)
	if scopeErr != nil {
		s.warn(provenance.Startup, scopeErr.Error())
	}

	err = loadErr
	if err == nil {
		err = s.serve(ctx, dataDir)
	}
	if err != nil {
		err = s.asText(err)
	}
	s.survey()
	if lost := s.record.Close(err); lost != nil {
		s.note(fmt.Sprintf("the provenance record is incomplete: %v", lost))
	}
	return err
}

// asText returns an error as the record and the client get it: with its hints, and without secrets.
func (s *session) asText(err error) error {
	return errors.New(plain.Redact(hint.Text(err), s.secrets...))
}

func (s *session) serve(ctx context.Context, dataDir string) error {
	p := s.plugin
	warn := func(message string) { s.warn(provenance.Startup, message) }
	var err error
	if path := p.Value(s.env, "DEBUG"); path != "" {
		s.debug, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			warn(fmt.Sprintf("%s is ignored: %v", p.Variable("DEBUG"), err))
		}
		defer s.debug.Close()
	}
	s.launcher = &launch.Launcher{Plugin: p, Env: s.env, DataDir: dataDir, Log: s.note, Warn: warn}
	defer s.launcher.Close()
	s.table = s.findTable(ctx)
	if err := s.start(ctx); err != nil {
		return err
	}
	return s.loop(ctx)
}

// note tells the person who reads the client's log.
func (s *session) note(message string) {
	fmt.Fprintf(s.stderr, "pinbot-lsp: %s\n", plain.Line(plain.Redact(message, s.secrets...)))
}

func (s *session) warn(kind provenance.Kind, message string) {
	s.note(message)
	s.record.Warn(kind, message)
}

// trace writes a message's envelope to the _DEBUG file. The payload may hold a secret, and stays out.
func (s *session) trace(direction string, m lsp.Message, size int, uri string) {
	if s.debug == nil {
		return
	}
	line := fmt.Sprintf("%s %s id=%s bytes=%d %s", direction, m.Method, m.ID, size, uri)
	fmt.Fprintln(s.debug, plain.Line(plain.Redact(line, s.secrets...)))
}
