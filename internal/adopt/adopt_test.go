package adopt_test

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"pinbot/internal/adopt"
	"pinbot/internal/base/plan"
	"pinbot/internal/bump"
	"pinbot/internal/config"
	"pinbot/internal/github"
	"pinbot/internal/github/sandbox"
)

// In a case's files, «…» marks each value that an update must move, and nothing else may change:
// «v» is acme/tool's version and «o» is acme/other's, which is the same number until the update.
// «sha A», «SHA A», «sri A», «nix A» and «size A» describe an asset, with V for the version in its name.
// «old sha A» is a hash that must stay. «minor», «joined» and «stamp» are parts and spellings of the version.
// The file "web" lists URLs to serve: a download, by the name in its hashes, or a page and its text.
var mark = regexp.MustCompile(`«(old )?(\w+) ?(.*?)»`)

type release struct{ tool, other string }

var before, after = release{"1.2.3", "1.2.3"}, release{"1.10.0", "2.0.0"}

const assetNames = `tool-V-linux-amd64.tar.gz tool-V-linux-arm64.tar.gz tool-V-linux-amd64.tar.gz.sig
	tool-V-darwin-amd64.tar.gz tool-V-darwin-arm64.tar.gz tool-V-windows-amd64.zip tool-V-windows-arm64.zip
	tool-V-freebsd-amd64.tar.gz tool-vV.tar.gz tl_Linux_x86_64 SHA256SUMS other-linux sub_V_linux.zip`

func (r release) bytes(asset string) []byte {
	v := r.tool
	if strings.HasPrefix(asset, "other") {
		v = r.other
	}
	return []byte(strings.Repeat(asset+v, 20+len(v)))
}

func (r release) stamp() string { return fmt.Sprint(20260100 + len(r.tool)) }

func (r release) fill(text string) string {
	return mark.ReplaceAllStringFunc(text, func(s string) string {
		m, r := mark.FindStringSubmatch(s), r
		if m[1] != "" {
			r = before
		}
		sum := sha256.Sum256(r.bytes(m[3]))
		return map[string]string{
			"sha512": fmt.Sprintf("%x", sha512.Sum512(r.bytes(m[3]))),
			"minor":  r.tool[:strings.LastIndexByte(r.tool, '.')],
			"joined": strings.ReplaceAll(r.tool, ".", "_"),
			"stamp":  r.stamp(),
			"v":      r.tool,
			"o":      r.other,
			"size":   strconv.Itoa(len(r.bytes(m[3]))),
			"nix":    nixBase32(sum),
			"sha":    fmt.Sprintf("%x", sum),
			"SHA":    fmt.Sprintf("%X", sum),
			"sri":    "sha256-" + base64.StdEncoding.EncodeToString(sum[:]),
		}[m[2]]
	})
}

func nixBase32(sum [32]byte) (text string) {
	const digits = "0123456789abcdfghijklmnpqrsvwxyz"
	padded := append(sum[:], 0)
	for bit := 255; bit >= 0; bit -= 5 {
		pair := int(padded[bit/8]) | int(padded[bit/8+1])<<8
		text += string(digits[pair>>(bit%8)&31])
	}
	return text
}

type fixture struct {
	testing.TB
	forge   *sandbox.Forge
	root    string
	tracked []string
	digests bool

	repositories string
}

func newFixture(t testing.TB, digests bool) *fixture {
	f := &fixture{TB: t, repositories: t.TempDir(), root: t.TempDir(), digests: digests}
	f.forge = sandbox.Start(f.repositories)
	t.Cleanup(f.forge.Close)
	f.publish(before, 2*time.Hour)
	f.publish(after, time.Hour)
	return f
}

func (f *fixture) publish(r release, age time.Duration) {
	tool := f.forge.Publish("acme/tool", "v"+r.tool, age, nil)
	sub := f.forge.Publish("acme/many", "sub/v"+r.tool, age, nil)
	other := f.forge.Publish("acme/other", r.other, age, nil)
	for name := range strings.FieldsSeq(assetNames) {
		to := tool
		if strings.HasPrefix(name, "other") {
			to = other
		} else if strings.HasPrefix(name, "sub") {
			to = sub
		}
		a := to.Upload(strings.Replace(name, "V", r.tool, 1), r.bytes(name))
		if !f.digests {
			a.Digest = nil
		}
	}
}

func (f *fixture) write(name, text string) {
	os.MkdirAll(filepath.Dir(filepath.Join(f.root, name)), 0o755)
	os.WriteFile(filepath.Join(f.root, name), []byte(text), 0o644)
	f.tracked = append(f.tracked, name)
}

func (f *fixture) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(f.root, name))
	return string(data)
}

// gitEnv makes git find every https:// repository among the sandbox's.
func (f *fixture) gitEnv() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_COUNT=2",
		"GIT_CONFIG_KEY_0=url." + f.repositories + "/.insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/",
		"GIT_CONFIG_KEY_1=url." + f.repositories + "/.insteadOf", "GIT_CONFIG_VALUE_1=https://",
	}
}

func (f *fixture) hosts() *github.Hosts {
	hosts, err := github.NewHosts(github.Settings{Transport: f.forge, Env: f.gitEnv()})
	if err != nil {
		f.Fatal(err)
	}
	return hosts
}

func (f *fixture) init() adopt.Report {
	f.Helper()
	files := &plan.Plan{Root: f.root}
	report, err := adopt.Search{
		Files: files, Tracked: f.tracked, Downloads: adopt.Downloads{Hosts: f.hosts(), Dir: f.TempDir()},
	}.Run(f.Context())
	if err == nil {
		err = files.Apply()
	}
	if err != nil {
		f.Fatal(err)
	}
	return report
}

func (f *fixture) update() {
	f.Helper()
	report, err := (&bump.Job{Root: f.root, Hosts: f.hosts(), Log: func(string) {}}).Update(f.Context())
	if err != nil {
		f.Fatal(err)
	}
	for _, r := range report.Results {
		if r.Err != nil {
			f.Errorf("update %s: %v", r.Name, r.Err)
		}
	}
}

// TestCases runs init and then update on each case, as several editors would save it.
// The lines of a case's comment that start with "note: " are the notes that it must give.
func TestCases(t *testing.T) {
	same := func(s string) string { return s }
	variants := map[string]func(string) string{
		"plain": same, "no digests": same,
		"windows": func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		"tabs":    func(s string) string { return strings.ReplaceAll(s, "\n    ", "\n\t\t\t\t") },
	}
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		for name, save := range variants {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+name, func(t *testing.T) {
				t.Parallel()
				archive, err := txtar.ParseFile(path)
				if err != nil {
					t.Fatal(err)
				}
				runCase(newFixture(t, name != "no digests"), archive, save)
			})
		}
	}
}

// serve plays the hosts of a case, for both releases.
func (f *fixture) serve(lines string) {
	bodies := map[string][]byte{}
	for _, r := range []release{before, after} {
		for line := range strings.Lines(r.fill(lines)) {
			url, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
			switch kind, text, _ := strings.Cut(rest, " "); kind {
			case "page":
				bodies[url] = append(bodies[url], text+"\n"...)
			case "tag":
				f.forge.Host(url, map[string]string{"file": ""})
				sandbox.Git(f.forge.Bare(url), "tag", text, "main")
			case "release":
				tag, asset, _ := strings.Cut(text, " ")
				f.forge.Publish(url, tag, time.Duration(9-len(r.tool))*time.Hour,
					map[string][]byte{asset: r.bytes("file")})
			default:
				bodies[url] = r.bytes(kind)
			}
		}
	}
	f.forge.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if body, ok := bodies["https://"+r.Host+r.URL.RequestURI()]; ok {
			w.Write(body)
		} else {
			serve(w, r)
		}
	}
}

func runCase(f *fixture, archive *txtar.Archive, save func(string) string) {
	if web := archive.Files[0]; web.Name == "web" {
		f.serve(string(web.Data))
		archive.Files = archive.Files[1:]
	}
	for _, file := range archive.Files {
		f.write(before.fill(file.Name), save(before.fill(string(file.Data))))
	}
	report := f.init()
	written := f.read(config.File)
	f.Logf("%s:\n%s", config.File, written)
	checkNotes(f, string(archive.Comment), report)
	f.init()
	if f.read(config.File) != written {
		f.Errorf("a second run wrote more:\n%s", f.read(config.File))
	}
	if written != "" {
		f.update()
	}
	for _, file := range archive.Files {
		if diff := cmp.Diff(save(after.fill(string(file.Data))), f.read(after.fill(file.Name))); diff != "" {
			f.Errorf("%s (-want +got):\n%s", file.Name, diff)
		}
	}
}

func checkNotes(t testing.TB, comment string, report adopt.Report) {
	var notes []string
	for _, left := range report.Left {
		notes = append(notes, left.String())
	}
	for _, found := range report.Found {
		for _, where := range found.Unhashed {
			notes = append(notes, "no hash protects "+where)
		}
		if len(found.Looks) > 0 {
			notes = append(notes, "look at "+strings.Join(found.Looks, ", "))
		}
	}
	want := regexp.MustCompile(`(?m)^note: (.*)`).FindAllStringSubmatch(comment, -1)
	for i, note := range notes {
		if i >= len(want) || !strings.HasPrefix(note, want[i][1]) {
			t.Errorf("unwanted note: %s", note)
		}
	}
	if len(notes) < len(want) {
		t.Errorf("got %d notes, want %d", len(notes), len(want))
	}
}

func installer(repo, version, asset string) string {
	return before.fill(fmt.Sprintf("curl -LO https://github.com/%s/releases/download/%s/%s\n"+
		"echo '«sha %s»  file' | sha256sum -c\n",
		repo, version, strings.Replace(asset, "V", "«v»", 1), asset))
}

func TestPatternsAreShort(t *testing.T) {
	f := newFixture(t, true)
	f.write("install.sh", before.fill(`VERSION="«v»"
case $1 in
  tool-«v»-linux-amd64.tar.gz) size=«size tool-V-linux-amd64.tar.gz»; sha="«sha tool-V-linux-amd64.tar.gz»" ;;
  tool-«v»-linux-arm64.tar.gz) size=«size tool-V-linux-arm64.tar.gz»; sha="«sha tool-V-linux-arm64.tar.gz»" ;;
esac
curl -LO "https://github.com/acme/tool/releases/download/v$VERSION/$1"
`))
	f.init()
	_, got, _ := strings.Cut(f.read(config.File), "    pins:\n")
	want := `      - file: install.sh
        patterns:
          - '{asset}) size={size}; sha="{sha256}"'
          - 'VERSION="{version}"'
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// A second run only inserts text, in the manner of the user's file.
func TestSecondRun(t *testing.T) {
	const patterns = `['download/v{version}/{asset}', '''{sha256}']`
	const blockStyle = "# mine\ntargets:\n  mine: # too\n    upstream: acme/tool\n" +
		"    assets: ['tool-{version}-linux-amd64.tar.gz']\n" +
		"    pins:\n    - file: a.sh\n      patterns: " + patterns + "\n    test: |\n      make\n      # no comment"
	wide := strings.NewReplacer("    - ", "          - ", "      patterns", "            patterns").Replace(blockStyle)
	wide = regexp.MustCompile(`(?m)^( +)(mine|upstream|assets|pins|test|make|#)`).ReplaceAllString(wide, "$1$1$2")
	for name, old := range map[string]string{
		"block":        blockStyle,
		"windows":      "\uFEFF" + strings.ReplaceAll(blockStyle+"\n", "\n", "\r\n"),
		"wide":         wide + "\n",
		"document end": "---\n" + blockStyle + "\n...\n",
		"flow": "# é\n{targets: {mine: {test: é, upstream: acme/tool, " +
			"assets: ['tool-{version}-linux-amd64.tar.gz'], pins: [{file: a.sh, patterns: " + patterns + "}]}}}\n",
		"no targets": "# later\ntargets:\n",
		"empty flow": "targets: {}\n",
		"comments":   "# later",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, true)
			f.write(config.File, old)
			f.write("a.sh", installer("acme/tool", "v«v»", "tool-V-linux-amd64.tar.gz"))
			f.write("b.sh", installer("acme/tool", "v«v»", "tool-V-linux-amd64.tar.gz"))
			f.write("c.sh", installer("acme/other", "«o»", "other-linux"))
			f.init()
			text := f.read(config.File)
			targets, err := config.Parse([]byte(text))
			if err != nil || len(targets.Targets) != 2 {
				t.Fatalf("got %d targets, %v in\n%s", len(targets.Targets), err, text)
			}
			rest := text
			for line := range strings.SplitAfterSeq(strings.NewReplacer("[", "[\n", "{", "{\n").Replace(old), "\n") {
				var kept bool
				_, rest, kept = strings.Cut(rest, strings.TrimSuffix(line, "\n"))
				if !kept {
					t.Fatalf("%q is gone from\n%s", line, text)
				}
			}
			if name == "windows" && strings.Count(text, "\n") != strings.Count(text, "\r\n") {
				t.Errorf("mixed line ends in %q", text)
			}
			f.update()
			for _, file := range []string{"a.sh", "b.sh", "c.sh"} {
				if strings.Contains(f.read(file), before.tool) {
					t.Errorf("%s did not move with\n%s", file, text)
				}
			}
		})
	}
}

func TestReleaseLinesStayApart(t *testing.T) {
	f := newFixture(t, true)
	f.write("1.2/get.sh", "curl https://github.com/acme/tool/releases/download/v1.2.3/tl_Linux_x86_64")
	f.write("1.10/get.sh", "curl https://github.com/acme/tool/releases/download/v1.10.0/tl_Linux_x86_64")
	f.write("lagging.sh", "curl https://github.com/acme/other/releases/download/1.2.3/other-linux")
	f.write("recent.sh", "curl https://github.com/acme/other/releases/download/2.0.0/other-linux")
	var got []string
	for _, found := range f.init().Found {
		got = append(got, fmt.Sprint(found.Target.Name, " ", found.Target.Versions))
	}
	if diff := cmp.Diff([]string{"tool-1.10 ~1.10", "tool-1.2 ~1.2", "other <nil>", "other-2 <nil>"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTargetsThatShareAFileAreGrouped(t *testing.T) {
	f := newFixture(t, true)
	f.write("ci/tools.sh",
		installer("acme/tool", "v«v»", "tl_Linux_x86_64")+installer("acme/other", "«o»", "other-linux"))
	f.write("alone.sh", installer("acme/many", "sub/v«v»", "sub_V_linux.zip"))
	f.init()
	if text := f.read(config.File); strings.Count(text, "group:") != 2 || strings.Count(text, "group: tools\n") != 2 {
		t.Error(text)
	}
}

func TestWhatIsExcludedDoesNotComeBack(t *testing.T) {
	f := newFixture(t, true)
	f.write(config.File, "exclude: [old]\n")
	f.write("old/get.sh", installer("acme/tool", "v«v»", "tl_Linux_x86_64"))
	if report := f.init(); len(report.Found)+len(report.Left) > 0 {
		t.Errorf("got %+v", report)
	}
}

func TestCrowdedFileIsLeftOut(t *testing.T) {
	f := newFixture(t, true)
	f.write("table.sh", strings.Repeat(installer("acme/tool", "v«v»", "tl_Linux_x86_64"), 1001))
	report := f.init()
	if len(report.Found) > 0 || len(report.Left) != 1 || !strings.Contains(report.Left[0].Reason, "over the limit") {
		t.Errorf("got %+v", report)
	}
}

// BenchmarkManyTools has 300 upstreams, in a file each and in one file.
func BenchmarkManyTools(b *testing.B) {
	for _, files := range []int{300, 1} {
		b.Run(fmt.Sprint(files, " files"), func(b *testing.B) {
			f, texts := newFixture(b, true), map[string]string{}
			for i := range 300 {
				name := fmt.Sprintf("tool%d", i)
				f.forge.Publish("acme/"+name, "v1.2.3", 0, map[string][]byte{name + "-1.2.3.tgz": before.bytes(name)})
				const rule = "http_archive(\n    name = %q,\n    sha256 = \"«sha %[1]s»\",\n" +
					"    url = \"https://github.com/acme/%[1]s/releases/download/v«v»/%[1]s-«v».tgz\",\n)\n"
				texts[fmt.Sprint(i%files, ".bzl")] += before.fill(fmt.Sprintf(rule, name))
			}
			for name, text := range texts {
				f.write(name, text)
			}
			for b.Loop() {
				os.Remove(filepath.Join(f.root, config.File))
				if report := f.init(); len(report.Found) != 300 {
					b.Fatal(report.Left)
				}
			}
		})
	}
}

func BenchmarkLargeRepository(b *testing.B) {
	f := newFixture(b, true)
	code := strings.Repeat("func example(name string) error { return fmt.Errorf(\"no %s\", name) }\n", 60)
	for i := range 50_000 {
		f.write(fmt.Sprintf("src/%d/%d.go", i/100, i), code)
	}
	f.write("Dockerfile", before.fill("ARG TOOL_VERSION=«v»\n")+
		installer("acme/tool", "v${TOOL_VERSION}", "tl_Linux_x86_64"))
	for b.Loop() {
		os.Remove(filepath.Join(f.root, config.File))
		if len(f.init().Found) != 1 {
			b.Fatal("the pin was not found")
		}
	}
}
