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

// Serve runs the plugin's server until the client leaves, ctx ends or the server stays dead.
// When it returns, the server has ended, each request has its answer and the record is written.
func Serve(ctx context.Context, o Options) error {
	s := newSession(o)
	defer s.close()
	p, loadErr := plugin.Load(o.Dir)
	if loadErr != nil {
		// A plugin that is known by name still gets a record of its failed start.
		p = &plugin.Plugin{}
		p.Dir, _ = filepath.Abs(o.Dir)
		if p.Manifest, _ = plugin.ReadManifest(o.Dir); p.Name == "" && o.Env.Get("CLAUDE_PLUGIN_DATA") == "" {
			return s.refuse(loadErr)
		}
	}
	dataDir, err := plugin.DataDir(p.Name, o.Env)
	if err != nil {
		return s.refuse(err)
	}
	s.plugin, s.quirks, s.secrets = p, p.Server.Quirks, p.Secrets(o.Env)
	s.record = provenance.NewRecorder(dataDir, o.Env.Get(provenance.SessionVariable), s.secrets)
	s.record.Begin(p)

	if err = loadErr; err == nil {
		err = s.serve(ctx, dataDir)
	}
	if err != nil {
		err = s.refuse(errors.New(plain.Redact(err.Error(), s.secrets...)))
	}
	s.survey()
	if lost := s.record.Close(err); lost != nil {
		s.note(fmt.Sprintf("the provenance record is incomplete: %v", lost))
	}
	return err
}

func (s *session) serve(ctx context.Context, dataDir string) error {
	p := s.plugin
	warn := func(message string) { s.warn(provenance.Startup, message) }
	var err error
	if s.scope, err = p.Scope(s.env); err != nil {
		warn(err.Error())
	}
	if path := p.Value(s.env, "DEBUG"); path != "" {
		if s.debug, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
			warn(fmt.Sprintf("%s is ignored: %v", p.Variable("DEBUG"), err))
		}
		defer s.debug.Close()
	}
	s.table = s.findTable()
	s.launcher = &launch.Launcher{Plugin: p, Env: s.env, DataDir: dataDir, Log: s.note, Warn: warn}
	defer s.launcher.Close()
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
