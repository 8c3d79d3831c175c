// Package plugintest sets up plugins for tests: a copy of the project's own, whose release is on loopback.
package plugintest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pinbot/internal/base/testenv"
	"pinbot/internal/pins/lock"
	"pinbot/internal/plugin"
	"pinbot/internal/plugin/launch"
	"pinbot/internal/plugin/proxy"
	"pinbot/internal/upstream/version"
)

// Prefix starts the plugin's variables.
const Prefix = "CIRCLECI_YAML_LSP_"

// Main is a TestMain that lets the test program also be pinbot-lsp and the stand-in server.
func Main(m *testing.M) {
	switch {
	case len(os.Args) == 4 && os.Args[1] == "serve":
		options := proxy.Options{Dir: os.Args[3], Env: os.Environ(), In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
		if err := proxy.Serve(context.Background(), options); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	case len(os.Args) == 4 && os.Args[1] == "hook":
		if err := plugin.Instruct(os.Args[3], os.Environ(), os.Stdin, os.Stdout); err != nil {
			panic(err)
		}
	case len(os.Args) == 2 && os.Args[1] == "-stdio":
		standIn()
	default:
		m.Run()
	}
}

// Fixture is a plugin, a home and a project, each in a folder of its own.
type Fixture struct {
	Dir, Home, DataDir, Project string
	Env                         plugin.Env
	Upstream                    *httptest.Server
	Hosts                       *httptest.Server // stands for the hosts of the look-ups
	HostsDown                   atomic.Bool
	Downloads                   atomic.Int32

	t     testing.TB
	asset atomic.Pointer[[]byte]
	fault atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

// New returns a fixture that pins the stand-in as version 1.0.0 and has no hover table.
func New(t testing.TB) *Fixture {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the launcher and the stand-in are shell scripts")
	}
	top, _ := filepath.EvalSymlinks(t.TempDir())
	f := &Fixture{
		Dir: filepath.Join(top, "the plugin"), Home: filepath.Join(top, "home"),
		DataDir: filepath.Join(top, "data"), Project: filepath.Join(top, "my projéct"), t: t,
	}
	f.must(os.CopyFS(f.Dir, os.DirFS(filepath.Join(testenv.Root(), "plugins", "circleci-yaml-lsp"))))
	f.must(os.RemoveAll(filepath.Join(f.Dir, "hover.json")))
	f.must(os.Mkdir(f.Home, 0o755))
	f.must(os.Mkdir(f.Project, 0o755))
	f.Env = plugin.Env{
		"PATH=" + os.Getenv("PATH"), "HOME=" + f.Home, "CLAUDE_PLUGIN_DATA=" + f.DataDir, "PINBOT_LSP=" + f.self(),
		"GORACE=atexit_sleep_ms=0",
	}
	f.Upstream = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.Downloads.Add(1)
		if fault := f.fault.Load(); fault == nil || !(*fault)(w, r) {
			_, _ = w.Write(*f.asset.Load()) // the launcher notices a short body
		}
	}))
	t.Cleanup(f.Upstream.Close)
	f.Hosts = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if f.HostsDown.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(f.Hosts.Close)
	f.Pin("1.0.0", "server", f.StandIn())
	f.Configure(func(s *plugin.Server) { // no test asks a real host
		for i := range s.Lookups {
			s.Lookups[i].URL = f.Hosts.URL
		}
	})
	return f
}

func (f *Fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *Fixture) self() string {
	path, err := os.Executable()
	f.must(err)
	return path
}

// StandIn returns a script that runs the stand-in server.
func (f *Fixture) StandIn() []byte { return Script(f.self()) }

// Script returns a script that runs the program at path.
func Script(path string) []byte {
	return fmt.Appendf(nil, "#!/bin/sh\nexec '%s' \"$@\"\n", strings.ReplaceAll(path, "'", `'\''`))
}

// Pin publishes an asset upstream and makes it this platform's server.
func (f *Fixture) Pin(release, name string, asset []byte) {
	f.asset.Store(&asset)
	f.Configure(func(s *plugin.Server) { s.Assets = map[string]string{launch.Platform: name} })
	pin := lock.Asset{
		URL: f.Upstream.URL + "/asset", Size: int64(len(asset)), SHA256: fmt.Sprintf("%x", sha256.Sum256(asset)),
	}
	pins := lock.Lock{Upstream: "acme/server", Version: release, Tag: "v" + release}
	pins.Assets = map[string]lock.Asset{version.Expand(name, pins.Version, pins.Tag): pin}
	f.Write(filepath.Join(f.Dir, "pins.json"), string(pins.Marshal()))
}

// Intercept lets fault answer downloads in upstream's place. It reports whether it did.
func (f *Fixture) Intercept(fault func(http.ResponseWriter, *http.Request) bool) {
	f.fault.Store(&fault)
}

// Configure edits server.json.
func (f *Fixture) Configure(edit func(*plugin.Server)) {
	server := f.Load().Server
	edit(&server)
	f.Write(filepath.Join(f.Dir, "server.json"), string(server.Marshal()))
}

// Replace edits a file of the plugin.
func (f *Fixture) Replace(name, from, to string) {
	f.t.Helper()
	data, err := os.ReadFile(filepath.Join(f.Dir, name))
	f.must(err)
	if !strings.Contains(string(data), from) {
		f.t.Fatalf("%s does not hold %q", name, from)
	}
	f.Write(filepath.Join(f.Dir, name), strings.Replace(string(data), from, to, 1))
}

// Load reads the plugin.
func (f *Fixture) Load() *plugin.Plugin {
	f.t.Helper()
	p, err := plugin.Load(f.Dir)
	f.must(err)
	return p
}

// Set sets one of the plugin's variables.
func (f *Fixture) Set(suffix, value string) {
	f.Env = append(slices.Clip(f.Env), Prefix+suffix+"="+value)
}

// Write makes an executable file and its folders, and returns its path. A relative name lies in the project.
func (f *Fixture) Write(name, text string) string {
	f.t.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(f.Project, name)
	}
	f.must(os.MkdirAll(filepath.Dir(name), 0o755))
	f.must(os.WriteFile(name, []byte(text), 0o755))
	return name
}

// Launch is the path of the plugin's launcher.
func (f *Fixture) Launch() string { return filepath.Join(f.Dir, "libexec", "launch") }
