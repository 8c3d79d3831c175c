package leftover

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/upstream/version"
)

type memory map[string]string

func (m memory) ReadFile(name string) ([]byte, error) {
	text, ok := m[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(text), nil
}

func (m memory) walk(keep func(string) bool, visit func(string, []byte)) error {
	for _, name := range slices.Sorted(maps.Keys(m)) {
		if keep(name) {
			visit(name, []byte(m[name]))
		}
	}
	return nil
}

func release(tag string, size int64, names ...string) Release {
	_, v := version.Split(tag)
	r := Release{Version: v, Tag: tag}
	for _, name := range names {
		data := []byte(name + tag)
		digests := []string{fmt.Sprintf("%x", sha256.Sum256(data)), fmt.Sprintf("%x", sha512.Sum512(data))}
		r.Assets = append(r.Assets, Asset{Name: name, Size: size, Digests: digests})
	}
	r.Assets = append(r.Assets, Asset{Name: "LICENSE", Size: 1075, Digests: []string{strings.Repeat("1c", 32)}})
	return r
}

const configuration = `exclude: [legacy]
targets:
  tool: {upstream: acme/tool, assets: [tool-linux],
    pins: [{file: get.sh, patterns: ["TOOL_VERSION={version}", "SUM={sha256}"]}]}
  older: {upstream: acme/tool, assets: [tool-linux], pins: [{file: older.sh, patterns: ["download/v{version}/"]}]}
`

// check bumps get.sh from 1.2.0, with more text in it or in other files. It returns "stop", "look" or "".
func check(t testing.TB, more memory, next Release, save func(string) string) (string, string) {
	c, err := config.Parse([]byte(configuration))
	if err != nil {
		t.Fatal(err)
	}
	old := release("v1.2.0", 7654321, "tool-linux", "tool-darwin")
	raw := sha512.Sum512([]byte("tool-linuxv1.2.0"))
	fill := strings.NewReplacer("<url>", "https://github.com/acme/tool/releases/download",
		"<sum>", old.Assets[0].Digests[0], "<SUM>", strings.ToUpper(old.Assets[1].Digests[0]),
		"<sri>", "sha512-"+base64.StdEncoding.EncodeToString(raw[:]), "<foreign>", strings.Repeat("ab", 32))
	files := maps.Clone(more)
	files["get.sh"] = "TOOL_VERSION=1.2.0\nSUM=<sum>\n" + files["get.sh"] + "\n"
	for name, text := range files {
		files[name] = save(fill.Replace(text))
	}
	search, err := New(c, pins.NewOwners(c.Targets, files), []Pin{{c.Targets[0], old}}, files.walk)
	if err != nil {
		t.Fatal(err)
	}
	findings, err := search.Bump("tool", next, nil).Check()
	switch {
	case err != nil:
		return "stop", err.Error()
	case len(findings.Alarms()) > 0:
		return "look", fmt.Sprint(findings.Alarms())
	}
	return "", ""
}

func TestCheck(t *testing.T) {
	usual := release("v1.3.0", 7654999, "tool-linux", "tool-darwin")
	for _, c := range []struct {
		want string
		more memory
		next Release
	}{
		// What belongs to an old asset.
		{want: "stop", more: memory{"sums/darwin": "<SUM>"}},
		{want: "stop", more: memory{"deps.json": `{"integrity": "<sri>"}`}},
		{want: "stop", more: memory{"ci.yml": "run: curl <url>/v1.2.0/tool-darwin"}},
		{want: "stop", more: memory{"get.sh": "[ $(wc -c <pkg) = 7654321 ]"}},
		{want: "stop", more: memory{"tool.json": `{"size": 7654321}`}},
		{want: "look", more: memory{"fetch_test.go": `const url = "<url>/v1.2.0/tool-linux"`}},
		{more: memory{"README.md": "<url>/v1.2.0/tool-linux <sum>", "flake.lock": "<sum>", "legacy/get.sh": "<sum>"}},
		{more: memory{"get.sh": "# was <SUM> in 1.2.0", "Makefile": "x = 1 # <url>/v1.2.0/tool-linux"}},
		{more: memory{"older.sh": "curl <url>/v1.2.0/tool-linux"}},
		{more: memory{"get.sh": "LICENCE_SUM=" + strings.Repeat("1c", 32) + "\nLICENCE_SIZE=1075"}},
		{more: memory{"ids.csv": "tool\n7654321\n"}},

		// The old version.
		{want: "look", more: memory{"get.sh": "cd build-1.2.0"}},
		{want: "look", more: memory{"get.sh": "ln -s /opt/lib/1.2/bin x"}},
		{want: "look", more: memory{"get.sh": "cd tool_1_2_0"}},
		{want: "look", more: memory{".tool-versions": "node 20.1.0\ntool 1.2.0\n"}},
		{want: "look", more: memory{"Dockerfile": "FROM registry.example/acme/tool:v1.2"}},
		{want: "look", more: memory{"Makefile": "TOOL_VERSION ?= v1.2.0"}},
		{want: "look", more: memory{"ci.yml": "- uses: acme/setup-tool@v3\n  with:\n    version: 1.2.0\n"}},
		{want: "look", more: memory{".tool-version": "1.2.0\n"}},
		{want: "look", more: memory{"versions.json": `{"stable": {"version": "1.2.0"}}`}},
		{more: memory{"VERSION": "1.2.0\n"}},
		{more: memory{"get.sh": "ln -s /opt/tool-1.2/bin x"}, next: release("v1.2.1", 9, "tool-linux")},
		{more: memory{"get.sh": "echo 11.2.0 1.2.01 1.2.5 0.1.2 1.2.0-rc1 1.2s"}},
		{more: memory{"get.sh": `test "$v" -ge 1.2; need 'tool >= 1.2.0'`}},
		{more: memory{"other/package.json": `{"name": "other", "version": "1.2.0"}`}},
		{more: memory{"Makefile": "tool: ; pip install other==1.2.0\nOTHER_VERSION = 1.2.0\nscale = 1.2"}},

		// A digest that the version selects.
		{want: "look", more: memory{"get.sh": "docker run image:$TOOL_VERSION@sha256:<foreign>"}},
		{want: "look", more: memory{"get.sh": "D=sha256:<foreign>\nI=image:${TOOL_VERSION}-slim\ndocker run $I@$D"}},
		{want: "look", more: memory{"compose.yml": "image: image:${TOOL_VERSION}@sha256:<foreign>"}},
		{want: "look", more: memory{
			"get.sh": "curl https://mirror.example/src-$TOOL_VERSION.tgz\necho '<foreign>  src.tgz' | sha256sum -c",
		}},
		{more: memory{"get.sh": "docker run debian:12@sha256:<foreign> install $TOOL_VERSION"}},
		{more: memory{
			"get.sh": "curl <url>/v$TOOL_VERSION/tool-linux\nJQ_SUM=<foreign>\ncurl https://jq.example/jq-1.7.tgz\n" +
				"check $JQ_SUM",
		}},

		// What was written exists.
		{more: memory{"get.sh": "curl <url>/v$TOOL_VERSION/tool-$(uname)"}},
		{want: "stop", more: memory{"get.sh": "curl <url>/v$TOOL_VERSION/tool-linux"},
			next: release("1.3.0", 9, "tool-linux")},
		{want: "stop", more: memory{"get.sh": "curl <url>/v$TOOL_VERSION/tool-darwin"},
			next: release("v1.3.0", 9, "tool-linux")},
		{want: "stop", more: memory{"ci.yml": "run: curl <url>/v${TOOL_VERSION}/tool-linux"},
			next: release("1.3.0", 9, "tool-linux")},
		{want: "look", more: memory{}, next: release("1.3.0", 9, "tool-linux")},
		{want: "look", more: memory{
			"get.sh": "patch <$ROOT/patches/$TOOL_VERSION/a.patch", "patches/1.2.0/a.patch": "",
		}},
		{more: memory{
			"get.sh": "patch <patches/$TOOL_VERSION.patch", "patches/1.2.0.patch": "", "patches/1.3.0.patch": "",
		}},
		{more: memory{"get.sh": "cd /opt/tool-$TOOL_VERSION", "patches/tool-1.2.0/a.patch": ""}},
	} {
		if c.next.Tag == "" {
			c.next = usual
		}
		for _, save := range []func(string) string{
			func(text string) string { return text },
			func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			if got, why := check(t, c.more, c.next, save); got != c.want {
				t.Errorf("%q: got %q, want %q\n%s", c.more, got, c.want, why)
			}
		}
	}
}

func TestAFolderOfAReleaseLine(t *testing.T) {
	b := &Bump{Old: release("v4.1.8", 0), next: release("v4.2.0", 0)}
	for name, want := range map[string]bool{
		"4.1/Dockerfile": true, "tool@4.1.8.rb": true, "14.1/x": false, "4.1.2/x": false,
	} {
		if b.isNamedAfterOld(name) != want {
			t.Errorf("%s: got %t", name, !want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("curl <url>/v$TOOL_VERSION/tool-linux\n<foreign>", "tool 1.2.0 <sri> 7654321")
	f.Add("digest: <foreign>\nx:$TOOL_VERSION@sha256:", "1.2")
	f.Fuzz(func(t *testing.T, pinned, other string) {
		next := release("v1.3.0", 9, "tool-linux")
		got, _ := check(t, memory{"get.sh": pinned, "other": other, "z": "<sum>"}, next, strings.Clone)
		if got != "stop" {
			t.Errorf("the old hash was missed")
		}
	})
}
