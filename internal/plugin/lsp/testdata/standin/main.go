// Command standin is a language server with the bad manners that real ones show only by chance.
// Its argument says how it delivers diagnostics. A document that starts with "bad" has one, which
// quotes it. The documents "crash", "garble" and "hang" do that to the server.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"pinbot/internal/plugin/lsp"
)

type server struct {
	manner string
	in     *lsp.Reader
	out    *lsp.Writer
	texts  map[string]string
}

type document struct {
	URI, Text string
	Version   int
}

func main() {
	s := server{os.Args[1], lsp.NewReader(os.Stdin), lsp.NewWriter(os.Stdout), map[string]string{}}
	for {
		m := s.next()
		var params struct{ TextDocument document }
		json.Unmarshal(m.Params, &params)
		doc, reply := params.TextDocument, lsp.Message{ID: m.ID}
		switch m.Method {
		case "initialize":
			offer := ""
			if s.manner == "pull" || s.manner == "null" {
				offer = `"diagnosticProvider":{}`
			}
			reply.Result = []byte(`{"serverInfo":{"name":"standin","version":"1.2.3"},"capabilities":{` + offer + `}}`)
		case "textDocument/didOpen":
			s.open(doc)
		case "textDocument/didClose":
			if s.manner != "null" && s.manner != "silent" {
				s.publish(doc.URI, nil, "")
			}
		case "textDocument/diagnostic":
			if s.manner != "null" {
				reply.Result = lsp.Raw(map[string]any{"kind": "full", "items": analyse(s.texts[doc.URI])})
			}
		case "standin/interview":
			reply.Result = lsp.Raw(s.interview())
		case "standin/progress":
			s.send("", "$/progress", string(m.Params))
		case "shutdown":
		case "exit":
			return
		default:
			reply.Error = &lsp.Error{Code: lsp.CodeMethodNotFound, Message: "unknown"}
		}
		if m.IsRequest() {
			s.out.Write(reply.Encode())
		}
	}
}

func (s server) next() lsp.Message {
	body, err := s.in.Read()
	if err != nil {
		os.Exit(0)
	}
	m, _ := lsp.Parse(body)
	return m
}

func (s server) send(id, method, params string) {
	s.out.Write(lsp.Message{ID: []byte(id), Method: method, Params: []byte(params)}.Encode())
}

func (s server) publish(uri string, version *int, text string) {
	p := lsp.PublishDiagnostics{URI: uri, Version: version, Diagnostics: analyse(text)}
	s.send("", "textDocument/publishDiagnostics", string(lsp.Raw(p)))
}

func analyse(text string) []lsp.Diagnostic {
	if strings.HasPrefix(text, "bad") {
		return []lsp.Diagnostic{{Message: text}}
	}
	return []lsp.Diagnostic{}
}

func (s server) open(doc document) {
	switch s.texts[doc.URI] = doc.Text; doc.Text {
	case "crash":
		fmt.Fprintln(os.Stderr, "out of cheese")
		os.Exit(3)
	case "garble":
		fmt.Println("hello")
		return
	case "hang":
		time.Sleep(time.Hour)
	}
	verdict := func() { s.publish(doc.URI, nil, doc.Text) }
	switch s.manner {
	case "push", "null":
		verdict()
	case "slow": // the first text takes longest, so that its verdict could overtake the next one's
		delay := 10 * time.Millisecond
		if doc.Text == "bad start" {
			delay = 100 * time.Millisecond
		}
		time.AfterFunc(delay, verdict)
	case "stages":
		s.publish(doc.URI, nil, "")
		time.Sleep(20 * time.Millisecond)
		verdict()
	case "progress":
		s.send("", "$/progress", `{"token":1,"value":{"kind":"begin"}}`)
		s.publish(doc.URI, nil, "bad guess")
		time.Sleep(300 * time.Millisecond)
		s.send("", "$/progress", `{"token":1,"value":{"kind":"end"}}`)
		verdict()
	case "stale":
		s.publish(doc.URI, &doc.Version, doc.Text)
		s.publish(doc.URI, new(doc.Version-1), "bad and old")
	case "register":
		s.send("1", "client/registerCapability", `{"registrations":[{"method":"textDocument/diagnostic"}]}`)
	}
}

// interview returns the client's answers to what servers ask of it.
func (s server) interview() (answers []string) {
	for _, q := range [][3]string{
		{"1", "workspace/configuration", `{"items":[{},{}]}`},
		{`"two"`, "workspace/applyEdit", `{}`},
		{"0", "window/workDoneProgress/create", `{"token":1}`},
		{"4", "unheard/of", `{}`},
		{"5", "tsserver/request", `[7,"_vue:projectInfo",{}]`},
		{"", "tsserver/request", `[[8,"_vue:projectInfo",{}]]`},
	} {
		s.send(q[0], q[1], q[2])
		if m := s.next(); m.Error != nil {
			answers = append(answers, m.Error.Error())
		} else {
			answers = append(answers, string(m.Result)+string(m.Params))
		}
	}
	return answers
}
