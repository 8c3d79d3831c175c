package scaffold

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"go.yaml.in/yaml/v4"

	"pinbot/internal/adopt"
	"pinbot/internal/base/plan"
	"pinbot/internal/base/testenv"
	"pinbot/internal/bump"
	"pinbot/internal/github"
	"pinbot/internal/github/sandbox"
	"pinbot/internal/hovergen"
)

type fixture struct {
	*testing.T
	Project
	forge   *sandbox.Forge
	swapped atomic.Pointer[[]byte] // if set, every download gives these bytes
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, forge: sandbox.Start(t.TempDir())}
	t.Cleanup(f.forge.Close)
	f.forge.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if data := f.swapped.Load(); data != nil {
			w.Write(*data)
		} else {
			serve(w, r)
		}
	}
	f.Project = Project{&plan.Plan{Root: t.TempDir()}, adopt.Downloads{Hosts: f.hosts(), Dir: t.TempDir()}}
	return f
}

func (f *fixture) hosts() *github.Hosts {
	hosts, err := github.NewHosts(github.Settings{APIURL: f.forge.URL})
	f.check(err)
	return hosts
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.Files.Root, name) }

func (f *fixture) read(name string) string {
	data, err := os.ReadFile(f.path(name))
	f.check(err)
	return string(data)
}

func (f *fixture) apply() {
	f.check(f.Files.Apply())
	f.Files.Changes = nil
}

func (f *fixture) find(name string) Release {
	r, err := f.Find(f.Context(), name)
	f.check(err)
	return r
}

// publish makes a release of scripts, or of tar files with one in them.
func (f *fixture) publish(repo, tag string, assets ...string) *sandbox.Release {
	r := f.forge.Publish(repo, tag, 0, nil)
	for _, name := range assets {
		data := []byte("#!/bin/sh\necho " + name + " " + tag + ` "$@"` + "\n")
		if strings.HasSuffix(name, ".tar") {
			data = tarOf(map[string]string{"program": string(data)})
		}
		r.Upload(name, data)
	}
	return r
}

func tarOf(files map[string]string) []byte {
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o755}
	}
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	w.AddFS(tree)
	w.Close()
	return b.Bytes()
}

func gzipped(data []byte) []byte {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	w.Write(data)
	w.Close()
	return b.Bytes()
}

func (f *fixture) publishPinbot(version string) *sandbox.Release {
	r := f.publish("acme/pinbot", "v"+version, "pinbot-lsp-darwin-amd64", "pinbot-lsp-darwin-arm64",
		"pinbot-lsp-linux-amd64", "pinbot-lsp-linux-arm64")
	for _, arch := range []string{"amd64", "arm64"} {
		r.Upload("pinbot-"+version+"-linux-"+arch+".tar.gz",
			gzipped(tarOf(map[string]string{"pinbot": "#!/bin/sh\necho " + version})))
	}
	return r
}

// job runs update or verify, which must succeed for each target.
func (f *fixture) job(do func(*bump.Job) (bump.Report, error)) {
	report, err := do(&bump.Job{Root: f.Files.Root, Hosts: f.hosts(), Log: func(string) {}})
	f.check(err)
	for _, r := range report.Results {
		f.check(r.Err)
	}
}

func (f *fixture) update() {
	f.job(func(j *bump.Job) (bump.Report, error) { return j.Update(f.Context()) })
}

func (f *fixture) run(program string, args ...string) string {
	f.Helper()
	cmd := exec.CommandContext(f.Context(), testenv.Program(f, program), args...)
	cmd.Dir = f.Files.Root
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}

func scheduled(t *testing.T, ci CI) *fixture {
	f := newFixture(t)
	f.publishPinbot("1.0.0")
	_, err := f.Schedule(t.Context(), ci, Pinbot{Release: new(f.find("acme/pinbot@1.0.0"))})
	f.check(err)
	f.apply()
	return f
}

func TestCircleCIFitsItsSchema(t *testing.T) {
	schema, err := hovergen.Compile(testenv.Data(t, "circleci-schema/0.37.0.json"))
	if err == nil {
		err = schema.Validate([]byte(scheduled(t, CircleCI).read(circleConfig)))
	}
	if err != nil {
		t.Error(err)
	}
}

func TestActionlint(t *testing.T) { scheduled(t, Actions).run("actionlint", workflow) }

func TestAScheduleForEachForge(t *testing.T) {
	for api, name := range map[string]string{
		"": workflow, "https://h/api/v3": workflow, "https://h/api/v1": giteaWorkflow,
	} {
		f := newFixture(t)
		f.Downloads.Hosts, _ = github.NewHosts(github.Settings{APIURL: api, Transport: f.forge})
		_, err := f.Schedule(t.Context(), Actions, Pinbot{URL: "https://h/pinbot.git", Commit: "abc"})
		f.check(err)
		f.apply()
		f.run("actionlint", name)
		f.run("shellcheck", strings.Split(name, "/")[0]+"/install-pinbot.sh")
		if strings.Contains(f.read(name), "artifact@v3") != (api != "") {
			t.Errorf("%s: %s", api, f.read(name))
		}
	}
}

func TestProveGetsNoToken(t *testing.T) {
	var actions struct{ Jobs map[string]yaml.Node }
	f := scheduled(t, Actions)
	f.check(yaml.Unmarshal([]byte(f.read(workflow)), &actions))
	job, err := yaml.Marshal(new(actions.Jobs["upstream-prove"]))
	f.check(err)
	text := string(job)
	if strings.Contains(text, "TOKEN") || strings.Contains(text, ": write") ||
		!strings.Contains(text, "persist-credentials: false") {
		t.Errorf("the job can reach a token:\n%s", job)
	}
	text = scheduled(t, CircleCI).read(circleConfig)
	if !strings.Contains(text, "- upstream-prove:\n          requires: [upstream-prepare]\n      - ") {
		t.Errorf("the job has more than its requirement:\n%s", text)
	}
}

func TestInstallScript(t *testing.T) {
	const script = ".github/install-pinbot.sh"
	f := scheduled(t, Actions)
	testenv.Program(t, "curl")
	if !strings.HasPrefix(f.run("uname"), "Linux") {
		t.Skip("the schedules run on Linux")
	}
	f.publishPinbot("1.1.0")
	f.update()
	if got := f.run("sh", "-c", "sh "+script+" bin && bin/pinbot"); got != "1.1.0\n" {
		t.Errorf("got %q after an update", got)
	}
	f.swapped.Store(new(gzipped(tarOf(map[string]string{"pinbot": "swapped"}))))
	f.run("sh", "-c", "! sh "+script+" other && test ! -e other/pinbot")
	f.run("shellcheck", script)
}

func TestURLStaysText(t *testing.T) {
	f := newFixture(t)
	for _, a := range f.publishPinbot("1.0.0").Assets {
		a.URL = strings.Replace(a.URL, "acme", "$(date)'", 1)
	}
	_, err := f.Schedule(t.Context(), Actions, Pinbot{Release: new(f.find("acme/pinbot"))})
	if err == nil || !strings.Contains(err.Error(), "into a script") {
		t.Errorf("got %v", err)
	}
}
