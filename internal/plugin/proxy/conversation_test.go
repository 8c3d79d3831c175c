package proxy_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/plugintest"
)

// model is a scripted Messages API. It writes a file, and then reads it until it is told what the test waits for.
type model struct {
	path, text, awaited string

	mu    sync.Mutex
	turns int
	told  string // the last request, which holds the whole conversation
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if r.URL.Path != "/v1/messages" || !strings.Contains(string(body), `"name":"Write"`) {
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.told = string(body)
	m.turns++
	block := `{"type":"text","text":""}`
	delta := `{"type":"text_delta","text":"Done."}`
	stop := "end_turn"
	use := func(tool string, input map[string]string) {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, m.turns, tool)
		delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, lsp.Raw(string(lsp.Raw(input))))
		stop = "tool_use"
	}
	switch {
	case m.turns == 1:
		use("Write", map[string]string{"file_path": m.path, "content": m.text})
	case m.turns < 60 && !strings.Contains(m.told, m.awaited):
		time.Sleep(300 * time.Millisecond) // findings come with a later turn
		use("Read", map[string]string{"file_path": m.path})
	}
	w.Header().Set("Content-Type", "text/event-stream")
	event := func(kind, fields string) { fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, fields) }
	event("message_start", fmt.Sprintf(`,"message":{"id":"msg_%d","type":"message","role":"assistant",`+
		`"model":"scripted","content":[],"usage":{"input_tokens":1,"output_tokens":1}}`, m.turns))
	event("content_block_start", `,"index":0,"content_block":`+block)
	event("content_block_delta", `,"index":0,"delta":`+delta)
	event("content_block_stop", `,"index":0`)
	event("message_delta", `,"delta":{"stop_reason":"`+stop+`"},"usage":{"output_tokens":1}`)
	event("message_stop", "")
}

// converse runs Claude Code with the plugin and a fresh home, and returns all that the model was told.
func converse(t *testing.T, f *plugintest.Fixture, file, text, awaited string) string {
	claude := os.Getenv("PINBOT_TEST_CLAUDE") // so that no test picks up the developer's own
	if claude == "" {
		t.Skip("PINBOT_TEST_CLAUDE is not set")
	}
	m := &model{path: filepath.Join(f.Project, file), text: text, awaited: awaited}
	api := httptest.NewServer(m)
	cmd := exec.CommandContext(t.Context(), claude, "-p", "Write the file.", "--plugin-dir", f.Dir,
		"--permission-mode", "acceptEdits")
	cmd.Dir = f.Project
	cmd.Env = slices.Concat(f.Env, []string{
		"ANTHROPIC_BASE_URL=" + api.URL, "ANTHROPIC_API_KEY=made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	})
	out, err := cmd.CombinedOutput()
	api.Close()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return m.told
}

func TestConversation(t *testing.T) {
	const file, instruction = ".circleci/config.yml", "Act on all that it reports"
	t.Run("a typo and no false error", func(t *testing.T) {
		f := plugintest.New(t)
		f.HostsDown.Store(true)
		told := converse(t, f, file, "bad\n# SAY Orb or version not found\n", "not good")
		for text, want := range map[string]int{
			"not good": 1, "Not checked: orbs": 1, instruction: 1,
			"Orb or version not found": strings.Count(told, "# SAY Orb or version not found"),
		} {
			equal(t, text, strings.Count(told, text), want)
		}
	})
	t.Run("another file", func(t *testing.T) {
		told := converse(t, plugintest.New(t), ".circleci/other.yml", "bad", "tool_result")
		equal(t, "the instruction was told", strings.Contains(told, instruction), false)
	})
	t.Run("a failed download", func(t *testing.T) {
		f := plugintest.New(t)
		f.Upstream.Close()
		const cause = "This file was not checked: cannot download"
		equal(t, "the cause was told", strings.Contains(converse(t, f, file, "good", cause), cause), true)
	})
	t.Run("no pinbot-lsp", func(t *testing.T) {
		f := plugintest.New(t)
		f.Env = append(f.Env, "PINBOT_LSP=not-installed")
		const cause = "cannot find not-installed"
		equal(t, "the cause was told", strings.Contains(converse(t, f, file, "good", cause), cause), true)
	})
}
