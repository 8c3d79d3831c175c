package launch_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pinbot/internal/base/hint"
	"pinbot/internal/plugin"
	"pinbot/internal/plugin/launch"
	"pinbot/internal/plugin/plugintest"
)

func TestMain(m *testing.M) { plugintest.Main(m) }

func launcher(f *plugintest.Fixture) *launch.Launcher {
	return &launch.Launcher{
		Plugin: f.Load(), Env: f.Env, DataDir: f.DataDir, Log: func(string) {}, Warn: func(string) {},
	}
}

func try(f *plugintest.Fixture) (launch.Program, error) {
	l := launcher(f)
	defer l.Close()
	return l.Program(context.Background())
}

// get returns the program's path, having checked what it holds.
func get(t *testing.T, f *plugintest.Fixture, want string) string {
	t.Helper()
	program, err := try(f)
	data, _ := os.ReadFile(program.Path)
	_, notRunnable := exec.LookPath(program.Path)
	if err != nil || notRunnable != nil || string(data) != want || !program.Pinned {
		t.Errorf("got %+v holding %q, %v, %v; want %q", program, data, err, notRunnable, want)
	}
	return program.Path
}

func refused(t *testing.T, f *plugintest.Fixture, want string) {
	t.Helper()
	_, err := try(f)
	if err == nil || !strings.Contains(hint.Text(err), want) || !strings.Contains(hint.Text(err), "\nhint: ") {
		t.Errorf("got %v, want %q and a hint", err, want)
	}
}

// cached lists the files in the cache, other than its own.
func cached(f *plugintest.Fixture) (names []string) {
	filepath.WalkDir(filepath.Join(f.DataDir, "servers"), func(path string, d os.DirEntry, err error) error {
		if err == nil && !d.IsDir() && !slices.Contains([]string{".install", ".in-use", ".running"}, d.Name()) {
			names = append(names, filepath.Base(filepath.Dir(path))+"/"+d.Name())
		}
		return nil
	})
	return names
}

func pinned(t *testing.T) *plugintest.Fixture {
	f := plugintest.New(t)
	f.Pin("1.0.0", "server", []byte("right"))
	return f
}

func TestFirstStartsDownloadOnce(t *testing.T) {
	f := pinned(t)
	var starts sync.WaitGroup
	for range 8 {
		starts.Go(func() { get(t, f, "right") })
	}
	starts.Wait()
	f.Upstream.Close()
	get(t, f, "right")
	if f.Downloads.Load() != 1 {
		t.Errorf("%d downloads", f.Downloads.Load())
	}
}

func TestDamagedCacheIsMended(t *testing.T) {
	f := pinned(t)
	path := get(t, f, "right")
	for _, spoil := range []func(){
		func() { f.Write(path, "wrong") },
		func() { f.Write(path, "ri") },
		func() { os.Chmod(path, 0o644) },
		func() { os.Remove(path); os.Mkdir(path, 0o755) },
		func() { os.Remove(path); os.Symlink(f.Write("other", "wrong"), path) },
	} {
		spoil()
		get(t, f, "right")
	}
}

func TestOfflineWithASwappedCache(t *testing.T) {
	t.Parallel()
	f := pinned(t)
	f.Write(get(t, f, "right"), "wrong")
	f.Upstream.Close()
	refused(t, f, "cannot download server 1.0.0")
}

// Each fault strikes once, and then for good. Nothing wrong is kept, and the next start succeeds.
func TestDownloadFaults(t *testing.T) {
	status := func(code int) func(http.ResponseWriter) { return func(w http.ResponseWriter) { w.WriteHeader(code) } }
	body := func(text string) func(http.ResponseWriter) {
		return func(w http.ResponseWriter) { io.WriteString(w, text) }
	}
	var all sync.WaitGroup
	for _, c := range []struct {
		want    string
		retried bool
		fault   func(http.ResponseWriter)
	}{
		{"503", true, status(503)},
		{"429", true, status(429)},
		{"404", false, status(404)},
		{"wrong size", false, body("<html>an error page</html>")},
		{"wrong size", false, body("")},
		{"wrong SHA-256", false, body("wrong")},
		{"EOF", true, func(http.ResponseWriter) { panic(http.ErrAbortHandler) }},
		{"EOF", true, func(w http.ResponseWriter) { w.Header().Set("Content-Length", "5"); io.WriteString(w, "ri") }},
	} {
		f := pinned(t)
		f.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			n := f.Downloads.Load()
			if n == 1 || c.retried && n <= 5 { // the four tries of one start, and the first of the next
				c.fault(w)
				return true
			}
			return false
		})
		all.Go(func() {
			refused(t, f, c.want)
			if cached(f) != nil {
				t.Errorf("%s: left %v", c.want, cached(f))
			}
			get(t, f, "right")
		})
	}
	all.Wait()
}

func TestKilledDuringAStalledDownload(t *testing.T) {
	f := pinned(t)
	stalled := make(chan struct{})
	f.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if f.Downloads.Load() > 1 {
			return false
		}
		io.WriteString(w, "ri")
		w.(http.Flusher).Flush()
		close(stalled)
		<-r.Context().Done()
		return true
	})
	cmd := exec.Command(f.Launch())
	cmd.Env = f.Env
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	<-stalled
	cmd.Process.Kill()
	cmd.Wait()
	get(t, f, "right")
	if !slices.Equal(cached(f), []string{"1.0.0/server"}) {
		t.Errorf("left %v", cached(f))
	}
}

func TestNothingRunsWithoutAPin(t *testing.T) {
	f := pinned(t)
	f.Configure(func(s *plugin.Server) { s.Assets[launch.Platform] = "other" })
	refused(t, f, "no pin for other")
	f.Configure(func(s *plugin.Server) { s.Assets = map[string]string{"plan9/386": "server"} })
	refused(t, f, "no server for "+launch.Platform)

	f.Set("BINARY", f.Write("mine", "mine"))
	if program, err := try(f); err != nil || program.Pinned || f.Downloads.Load() != 0 {
		t.Errorf("got %+v, %v", program, err)
	}
}

func TestOldVersionsArePrunedOnceIdle(t *testing.T) {
	f := pinned(t)
	old := launcher(f)
	old.Program(t.Context())
	f.Pin("../2", "../server", []byte("newer"))
	get(t, f, "newer")
	if len(cached(f)) != 2 {
		t.Errorf("while the old one runs: %v", cached(f))
	}
	old.Close()
	get(t, f, "newer")
	if !slices.Equal(cached(f), []string{"%2E.%2F2/%2E.%2Fserver"}) {
		t.Errorf("afterwards: %v", cached(f))
	}
}

func TestArchives(t *testing.T) {
	var packed bytes.Buffer
	single := gzip.NewWriter(&packed)
	io.WriteString(single, "single")
	single.Close()
	f := plugintest.New(t)
	f.Pin("1", "server-{tag}.gz", bytes.Clone(packed.Bytes()))
	get(t, f, "single")

	packed.Reset()
	many := zip.NewWriter(&packed)
	for _, name := range []string{"x-2/bin/server", "x-2/bin/other-server", "x-2/lib/data"} {
		w, _ := many.Create(name)
		io.WriteString(w, name)
	}
	many.Close()
	f.Pin("2", "x-{version}.zip", packed.Bytes())
	refused(t, f, "cannot tell which file")
	f.Configure(func(s *plugin.Server) { s.Program = "server" })
	path := get(t, f, "x-2/bin/server")

	f.Upstream.Close()
	f.Write(path, "swapped")
	get(t, f, "x-2/bin/server")
	data := f.Write(filepath.Join(path, "../../lib/data"), "swapped")
	get(t, f, "x-2/bin/server")
	if got, _ := os.ReadFile(data); string(got) != "x-2/lib/data" {
		t.Errorf("a file beside the program holds %q", got)
	}

	running := launcher(f)
	running.Program(t.Context())
	index := f.Write(path+".index", "the server's own")
	get(t, f, "x-2/bin/server")
	if _, err := os.Stat(index); err != nil {
		t.Errorf("a second start took a running server's file: %v", err)
	}
	running.Close()
	get(t, f, "x-2/bin/server")
	if _, err := os.Stat(index); err == nil {
		t.Error("an added file stays although no server runs")
	}
}

func TestLauncherWithoutTheProgram(t *testing.T) {
	f := plugintest.New(t)
	var stdout, stderr strings.Builder
	cmd := exec.Command(f.Launch())
	f.Env = append(f.Env, "PINBOT_LSP="+filepath.Join(f.Home, "missing"))
	cmd.Env, cmd.Stdout, cmd.Stderr = f.Env, &stdout, &stderr
	err := cmd.Run()
	if err == nil || stdout.Len() > 0 || strings.Count(stderr.String(), "\n") != 1 ||
		!strings.Contains(stderr.String(), "PINBOT_LSP") {
		t.Errorf("got %v, %q and %q", err, stdout.String(), stderr.String())
	}
}
