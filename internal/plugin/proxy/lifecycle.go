package proxy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/provenance"
)

const ownPrefix = `"pinbot-lsp:`

// handshake is what a new server must be told to take the place of a dead one.
type handshake struct {
	initialize  *lsp.Message
	initialized *lsp.Message
	settings    *lsp.Message  // the last configuration
	folders     []lsp.Message // each change of the workspace folders
	encoding    lsp.Encoding  // of the client's columns
	answered    bool          // the client has the answer to initialize
	ready       bool          // this run of the server has answered it
	backlog     []incoming    // what the client sent while a server was being restored
	backlogSize int
}

func (h *handshake) restoring() bool { return h.answered && !h.ready }

// ownID is the id of a request of ours, whose answer the client must not see.
func ownID(name string) json.RawMessage { return lsp.Raw(ownPrefix[1:] + name) }

// start verifies the server and runs it.
func (s *session) start(ctx context.Context) error {
	program, err := s.launcher.Program(ctx)
	if err != nil {
		return err
	}
	s.record.Add(provenance.Session{Program: program})
	if !program.Pinned && s.server == nil {
		warning := fmt.Sprintf("%s names %s, which is not the pinned server", program.Override, program.Path)
		s.warn(provenance.Startup, warning)
	}
	server, err := s.spawn(ctx, program.Path)
	if err == nil {
		s.server, s.ready = server, false
	}
	return err
}

// initializeAnswered handles the server's answer to initialize, the client's own or our repeat of it.
func (s *session) initializeAnswered(m lsp.Message, body []byte) {
	repeat := isOwn(m.ID)
	if m.Error != nil {
		s.warn(provenance.Startup, "the server refused to initialise: "+m.Error.Message)
		if s.answered {
			s.server.kill()
		} else {
			s.toClient(lsp.Message{ID: s.initialize.ID, Error: m.Error})
			s.initialize = nil // the client may try again
		}
		return
	}
	var result struct {
		Capabilities struct{ PositionEncoding lsp.Encoding }
		ServerInfo   lsp.ServerInfo
	}
	_ = json.Unmarshal(m.Result, &result) // all of it is optional
	s.ready = true
	s.encoding = cmp.Or(result.Capabilities.PositionEncoding, lsp.UTF16)
	s.record.Add(provenance.Session{Server: &result.ServerInfo})
	if !s.answered {
		s.answered = true
		if result, changed := s.withHover(m.Result); changed || repeat {
			m.ID, m.Result = s.initialize.ID, result
			body = m.Encode()
		}
		s.sendClient(m, body)
		s.survey()
	}
	if repeat {
		s.restore()
	}
}

// restore brings a restarted server to where the client believes it is.
func (s *session) restore() {
	if s.initialized != nil {
		s.toServer(*s.initialized)
		s.setUp()
	}
	if s.settings != nil {
		s.toServer(*s.settings)
	}
	for _, m := range s.folders {
		s.toServer(m)
	}
	for _, path := range slices.Sorted(maps.Keys(s.documents)) {
		d := s.documents[path]
		d.watched = false
		if !slices.Contains(s.suspects, d) {
			s.sendOpen(d)
		}
	}
	s.trySuspect()
	for _, in := range s.takeBacklog() {
		s.route(in)
	}
}

// postpone keeps a message until the server is restored. Past the limit the waiting requests fail,
// which frees the edits behind them to go into the mirror.
func (s *session) postpone(in incoming) {
	s.backlog = append(s.backlog, in)
	s.backlogSize += len(in.body)
	if s.backlogSize <= maxBacklog {
		return
	}
	for _, in := range s.takeBacklog() {
		if isSync(in.Message) {
			s.route(in)
		} else {
			const reason = "the server is still restarting, and the document has changed since"
			s.fail(in.Message, lsp.CodeInternalError, reason)
		}
	}
}

func (h *handshake) takeBacklog() []incoming {
	backlog := h.backlog
	h.backlog, h.backlogSize = nil, 0
	return backlog
}

// setUp sends the commands of server.json whose variables are set, and those that cut off a host.
func (s *session) setUp() {
	for _, setup := range s.plugin.Server.Setup {
		if value := s.plugin.Value(s.env, setup.Variable); value != "" {
			s.execute(setup.Command, value)
		}
	}
	for _, h := range s.hosts {
		if h.cutOff && h.CutOff.Command != "" {
			s.execute(h.CutOff.Command, deadAddress)
		}
	}
}

func (s *session) execute(command, argument string) {
	params := struct {
		Command   string   `json:"command"`
		Arguments []string `json:"arguments"`
	}{command, []string{argument}}
	s.toServer(lsp.Message{ID: ownID(command), Method: "workspace/executeCommand", Params: lsp.Raw(params)})
}

func isOwn(id []byte) bool { return strings.HasPrefix(idKey(id), ownPrefix) }

// survey records the workspace once. It runs git, so it waits until the start is over.
func (s *session) survey() {
	if s.surveyed {
		return
	}
	s.surveyed = true
	var params struct {
		RootURI, RootPath     string
		WorkspaceFolders      []struct{ URI string }
		InitializationOptions json.RawMessage
	}
	if s.initialize != nil {
		_ = json.Unmarshal(s.initialize.Params, &params) // all of it is optional
	}
	if params.RootURI == "" && len(params.WorkspaceFolders) > 0 {
		params.RootURI = params.WorkspaceFolders[0].URI
	}
	root, _ := lsp.Path(params.RootURI)
	cwd, _ := os.Getwd()
	root = cmp.Or(root, params.RootPath, s.env.Get("CLAUDE_PROJECT_DIR"), cwd)
	s.record.Survey(s.plugin, s.env, root, params.InitializationOptions)
}
