package provenance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"pinbot/internal/plugin/lsp"
)

func findings(n, size int) []byte {
	all := make([]lsp.Diagnostic, n)
	for i := range all {
		all[i].Message = strings.Repeat("x", size)
	}
	return lsp.Raw(all)
}

func TestSeveralEditorsAtOnce(t *testing.T) {
	dir := t.TempDir()
	os.WriteFile(filepath.Join(dir, File), []byte(`{"format":2,"session":"newer"}`+"\n"+`{"format":1,"session":"cut o`),
		0o600)
	var editors sync.WaitGroup
	for range 8 {
		editors.Go(func() {
			r := NewRecorder(dir, "", nil)
			for i := range 50 {
				r.Published(fmt.Sprint(i), Text{}, findings(2, 100))
			}
			if err := r.Close(nil); err != nil {
				t.Error(err)
			}
		})
	}
	editors.Wait()
	sessions, err := Read(dir)
	if len(sessions) != 8 || err != nil {
		t.Fatalf("%d sessions, %v", len(sessions), err)
	}
	for _, s := range sessions {
		if len(s.Results) != 50 || !s.Ended {
			t.Errorf("%d results, ended: %v", len(s.Results), s.Ended)
		}
	}
}

func TestSizeIsBoundedAndTheStartIsKept(t *testing.T) {
	dir := t.TempDir()
	for i := range 20 {
		r := NewRecorder(dir, "one", nil)
		if i == 0 {
			r.Add(Session{Declared: Declared{Plugin: "mine"}})
		}
		r.Published(fmt.Sprint(i), Text{}, findings(150, 3000))
		r.Close(nil)
		if info, _ := os.Stat(filepath.Join(dir, File)); info.Size() > MaxSize {
			t.Fatalf("the file has %d bytes", info.Size())
		}
	}
	sessions, _ := Read(dir)
	s := sessions[0]
	last := s.Results[len(s.Results)-1]
	if s.Declared.Plugin != "mine" || len(s.Results) == 20 || last.URI != "19" || last.Omitted == 0 ||
		last.Omitted+len(last.Findings) != 150 {
		t.Errorf("got plugin %q and %d results, the last %s with %d omitted",
			s.Declared.Plugin, len(s.Results), last.URI, last.Omitted)
	}
}

func TestLargeTextsDoNotPileUp(t *testing.T) {
	dir, slow := t.TempDir(), make(chan string)
	r := NewRecorder(dir, "", nil)
	for range 100 {
		r.Published("uri", Text{Size: 10 << 20, Get: func() string { return <-slow }}, nil)
	}
	close(slow)
	r.Close(nil)
	if sessions, _ := Read(dir); len(sessions[0].Results) != 7 {
		t.Errorf("%d texts were held at once", len(sessions[0].Results))
	}
}

func TestStuckFileDoesNotHoldUpTheCaller(t *testing.T) {
	dir := t.TempDir()
	lock := flock.New(filepath.Join(dir, ".provenance.lock"))
	lock.Lock()
	r := NewRecorder(dir, "", nil)
	for range 20 * maxWaiting {
		r.Published("uri", Text{}, nil)
	}
	r.Warn(Crash, "it crashed")
	lock.Unlock()
	r.Close(nil)
	sessions, _ := Read(dir)
	got := fmt.Sprint(sessions[0].Warnings)
	if !strings.Contains(got, "it crashed") || !strings.Contains(got, "too fast to be recorded") {
		t.Errorf("got %s", got)
	}
}
