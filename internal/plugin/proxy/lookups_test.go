package proxy_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"pinbot/internal/pins/lock"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/plugintest"
)

func (e *editor) findings() (messages []string) {
	e.t.Helper()
	for _, d := range e.published().Diagnostics {
		messages = append(messages, d.Message)
	}
	return messages
}

const withOrb = `orbs:
  node: circleci/node@5 # SAY Orb circleci/node does not exist or is private.
steps:
  - node/install # SAY Cannot find declaration for step node/install
  - nod/install # SAY Cannot find declaration for step nod/install
  - chekout # SAY Cannot find declaration for step chekout
`

func TestLookupsGiveWayToOneNote(t *testing.T) {
	f := plugintest.New(t)
	f.HostsDown.Store(true)
	e := start(t, f)
	e.open(config, withOrb)
	equal(t, "findings", e.findings(), []string{
		"Cannot find declaration for step nod/install",
		"Cannot find declaration for step chekout",
		"Not checked: orbs (" + f.Hosts.Listener.Addr().String() +
			" answers with status 503). The rest of the file was checked.",
	})

	before := e.inside().PID
	f.HostsDown.Store(false)
	e.open(config, withOrb)
	equal(t, "findings while the host is asked", len(e.findings()), 3)
	equal(t, "findings after that", len(e.findings()), 4)
	equal(t, "the server that remembers the failure still runs", e.inside().PID == before, false)
	record := e.leave()
	equal(t, "crashes", record.Crashes(), nil)
	contains(t, fmt.Sprint(record.Warnings), "Not checked: orbs")
}

func TestMissingOrbStaysWhenTheHostAnswers(t *testing.T) {
	e := start(t, plugintest.New(t))
	e.open(config, withOrb)
	equal(t, "findings", len(e.findings()), 4)
}

func TestServerIsCutOffFromAHostThatHangs(t *testing.T) {
	t.Parallel()
	f := plugintest.New(t)
	f.HostsDown.Store(true)
	e := start(t, f)
	e.open(config, "WAIT\nbad")
	equal(t, "findings", e.findings(), []string{"not good"})
	contains(t, strings.Join(e.inside().Received, "\n"), `"setSelfHostedUrl","arguments":["http://127.0.0.1:0"]`)
}

func TestKnownFalseErrors(t *testing.T) {
	const testDeploy = "file:///project/.circleci/test-deploy.yml"
	const step = "\n- my/greet # SAY Cannot find declaration for step my/greet"
	const unused = "build: # SAY Job is unused\n"
	e := start(t, plugintest.New(t))
	for _, c := range []struct {
		uri, text string
		stay      int
	}{
		{testDeploy, "orbs:\r\n  my: {}\r" + step, 0},
		{testDeploy, "orbs:\n  other: {}" + step, 1},
		{config, "orbs:\n  my: {}" + step, 1},
		{config, unused + `- "build" # SAY Cannot find declaration for job ""`, 0},
		{config, unused + "jobs: [lint, build]", 0},
		{config, unused + "jobs: [build-all]", 1},
	} {
		e.open(c.uri, c.text)
		equal(t, c.text, len(e.findings()), c.stay)
	}
}

func TestFrozenServerIsReportedAndReplaced(t *testing.T) {
	t.Parallel()
	e := start(t, plugintest.New(t))
	e.notify("test/hang", "{}")
	e.open(config, "bad")
	contains(t, e.findings()[0], "This file was not checked")
	equal(t, "findings", e.findings(), []string{"not good"})
}

func TestEditsBehindARequestObeyTheLimit(t *testing.T) {
	t.Parallel()
	f := plugintest.New(t)
	stuckOnRestart := `[ ! -e "$HOME/ran" ] || exec sleep 600; : >"$HOME/ran"; exec`
	f.Pin("1.0.0", "server", []byte(strings.Replace(string(f.StandIn()), "exec", stuckOnRestart, 1)))
	e := start(t, f)
	e.call("test/crash", "{}")
	waiting := e.request("test/echo", "{}")
	for range 2 {
		e.notify("textDocument/didClose", `{"textDocument":{"uri":%q}%s}`, config, strings.Repeat(" ", lsp.MaxFrame/2))
	}
	contains(t, e.answer(waiting).Error, "still restarting")
}

func TestFirstInstallHasHover(t *testing.T) {
	const schema = `{"properties": {"jobs": {"description": "The jobs."}}}`
	f := plugintest.New(t)
	pins := f.Load().Pins
	pins.Assets["schema.json"] = lock.Asset{
		URL: f.Upstream.URL + "/schema", Size: int64(len(schema)),
		SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(schema))),
	}
	f.Write(filepath.Join(f.Dir, "pins.json"), string(pins.Marshal()))
	f.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/schema" {
			fmt.Fprint(w, schema)
		}
		return r.URL.Path == "/schema"
	})
	for range 2 { // the second start has it in the cache
		e := start(t, f)
		e.open(config, "jobs: {}")
		hover := e.call("textDocument/hover", `{"textDocument":{"uri":%q},"position":{"line":0,"character":1}}`, config)
		contains(t, string(hover.Result), "The jobs.")
		e.leave()
		f.Upstream.Close()
	}
}
