package pins

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/upstream/version"
)

type memory map[string]string

func (m memory) ReadFile(name string) ([]byte, error) {
	if text, ok := m[name]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}
func (m memory) WriteFile(name string, data []byte) error { m[name] = string(data); return nil }
func (m memory) Replace(name string, data []byte) error   { return m.WriteFile(name, data) }
func (m memory) Rename(from, to string) error {
	if text, ok := m[from]; ok {
		delete(m, from)
		m[to] = text
	}
	return nil
}

func target(assets string, patterns ...string) config.Target {
	pin := config.Pin{File: config.Text{Value: "file"}}
	for _, p := range patterns {
		pin.Patterns = append(pin.Patterns, config.Text{Value: p})
	}
	return config.Target{Assets: strings.Fields(assets), Pins: []config.Pin{pin}}
}

// release returns a version's pins, and a func that fills them into a text.
// <v> is the version, <1_2_3> and the like its spellings, and <0.hex> and the like are of the first asset.
func release(t config.Target, text string) (Release, func(string) string) {
	v, _ := version.Parse(text)
	l := Release{Version: v, Tag: append(t.Tag.Tags(v), "v"+text)[0], Assets: map[string]Asset{}}
	stamp := fmt.Sprint("2026-", len(text), "-", v.Number(1))
	pairs := []string{"<v>", text, "<stamp>", stamp}
	for _, s := range version.Spellings[1:] {
		pairs = append(pairs, "<"+string(s)+">", s.Of(v))
	}
	for i, name := range t.Assets {
		sum := sha256.Sum256([]byte(name + text))
		long := sha512.Sum512([]byte(name + text))
		a := Asset{Size: int64(sum[0]) * int64(sum[1]), SHA256: fmt.Sprintf("%x", sum), SHA512: fmt.Sprintf("%x", long)}
		a.Name = strings.Replace(version.Expand(name, text, l.Tag), "*", stamp, 1)
		l.Assets[name] = a
		for form, text := range map[string]string{
			"hex": a.SHA256, "HEX": strings.ToUpper(a.SHA256), "size": fmt.Sprint(a.Size),
			"512": a.SHA512, "sri512": "sha512-" + base64.StdEncoding.EncodeToString(long[:]),
			"sri": "sha256-" + base64.StdEncoding.EncodeToString(sum[:]),
		} {
			pairs = append(pairs, fmt.Sprintf("<%d.%s>", i, form), text)
		}
	}
	return l, strings.NewReplacer(pairs...).Replace
}

// moves checks that a file goes from one version to another with no other change, and then stays.
func moves(t *testing.T, target config.Target, text, from, to string) {
	t.Helper()
	_, old := release(target, from)
	l, want := release(target, to)
	files := memory{"file": old(text)}
	for range 2 {
		if err := Write(target, files, l); err != nil {
			t.Fatalf("%v\nin %q", err, old(text))
		}
		if diff := cmp.Diff(want(text), files["file"]); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestWrite(t *testing.T) {
	for name, c := range map[string]struct {
		target config.Target
		text   string
	}{
		"each place keeps its form": {target("a", "V={version}", "tag: {tag}", "sum {sha256}", "sri {sri}"),
			"V=<v> V=v<v> tag: v<v> sum <0.HEX> sri <0.sri>"},
		"white space": {target("a b", "V={version}", "{asset}\n  sha {sha256}\n"),
			"\uFEFFV=<v>\r\na\r\n\tsha\t<0.hex>\r\nb sha <1.hex>\xff"},
		"the file's own braces": {target("a", `${version}/#{tag}/{{size}} ${V:-{version}}`),
			"${version}/#{tag}/{{size}} ${V:-<v>}"},
		"another tool's version": {target("a", "VERSION={version}"),
			"NODE_VERSION=1.2.3\nVERSION=<v>\nXVERSION=1.2.3"},
		"the end of a name": {target("a", "V={version}", "linux.zip {sha256}"), "V=<v> tool_linux.zip <0.hex>"},
		"a name goes on":    {target("a", "tool-{version}"), "tool-<v>-linux.tar.gz tool-<v>_amd64.deb"},
		"names within names": {target("t t.gz x-t", "V={version}", "{sha256} {asset}"),
			"V=<v>\n<0.hex> t\n<1.hex> t.gz\n<2.hex> x-t\n" + strings.Repeat("0", 64) + " t.sig"},
		"a version in the name": {target("t-{version}.zip t-{tag}.gz", "{tag}/{asset} {sha256} {size}"),
			"v<v>/t-<v>.zip <0.hex> <0.size>\nv<v>/t-v<v>.gz <1.hex> <1.size>"},
		"one place, two patterns": {target("a", "V={version}", "V={version} {sha256}"), "V=<v> <0.hex>"},
	} {
		t.Run(name, func(t *testing.T) { moves(t, c.target, c.text, "1.2.3", "2025.08.07") })
	}
}

func TestARewriteChangesOnlyThePinnedSpans(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	version := func() string {
		return fmt.Sprint(random.IntN(3000)) + pick("", ".0", ".08.07", "-01-05", ".1.6.1") +
			pick("", "", "-rc.1", "+k3s1")
	}
	target := target("t-{version}-a.zip b", `VERSION="{version}"`, `{asset}) size={size}; sha="{sha256}"`)
	for range 300 {
		space := func() string { return pick(" ", "\t", "  ", "\r\n  ") }
		lines := []string{
			`VERSION="` + pick("", "v") + `<v>"`,
			"t-<v>-a.zip)" + space() + "size=<0.size>;" + space() + `sha="<0.` + pick("hex", "HEX") + `>"`,
			"b)" + space() + `size=<1.size>; sha="<1.hex>"`,
		}
		for range random.IntN(8) {
			lines = append(lines, pick(`GO_VERSION="1.2"`, "# é\xfe 1.2.3", "",
				"---", `x-b) size=1; sha="`+strings.Repeat("f", 64)+`"`, "{version}"))
		}
		random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		moves(t, target, strings.Join(lines, pick("\n", "\r\n")), version(), version())
	}
}

func TestRefusals(t *testing.T) {
	twoOwners := target("a b", "V={version} {sha256}")
	twoOwners.Pins = append(twoOwners.Pins, twoOwners.Pins[0])
	twoOwners.Pins[0].Asset, twoOwners.Pins[1].Asset = "a", "b"
	for _, c := range []struct {
		target     config.Target
		text, want string
	}{
		{target("a", "V={version}"), "V=1.0\nV=1.1", "ambiguous: it matches 1.0 on line 1 and 1.1 on line 2"},
		{target("a", "V={version}", "W={version}"), "V=1.0\nW=1.1",
			"disagree on the version: file:1 has 1.0, file:2 has 1.1"},
		{target("a", "V={version}"), "V=1.1.1beef", "matches nowhere"},
		{target("a", "V={version}"), "\xff\xfeV\x00=\x001\x00", "UTF-16"},
		{target("a", "t-{version}"), "t-1.0-386.zip", "may be 1.0-386, or less"},
		{target("a", "V={ver}"), "V={ver}", "no placeholder"},
		{target("a", "{sha256}"), "<0.hex>", "no pattern holds the version"},
		{target("a", "V={version}", "={sha256}"), "V=1 =<0.hex>0", "matches nowhere"},
		{target("a b", "V={version} {sha256}"), "V=1 <0.hex>", "which asset"},
		{target("a b", "V={version}", "{asset} {sha256}"), "V=1 a <0.hex>", "for the hash of b"},
		{twoOwners, "V=1 <0.hex>", "claimed for a and for another asset"},
	} {
		l, fill := release(c.target, "2.0")
		files := memory{"file": fill(c.text)}
		_, err := Read(c.target, files)
		if err == nil {
			err = Write(c.target, files, l)
		}
		if err == nil || !strings.Contains(hint.Text(err), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestBump(t *testing.T) {
	files := memory{
		"plugin.json": "\uFEFF{\r\n\t\"x\": {\"version\": \"0.1.9\"}, \"tags\": [1,2],\r\n" +
			"\t\"name\": \"p\", \"version\" : \"<v>\" }",
		"package-lock.json": `{"version": "<v>", "packages": {"": {"version": "<v>"}, "dep": {"version": "0.1.9"}}}`,
		"marketplace.json": `{"version": "3.0.0", "metadata": {"version": "<v>"}, "plugins": [{"name": "p",` +
			` "version": "<v>"}, {"name": "q", "version": "0.1.9"}]}`,
	}
	want := memory{}
	for name, text := range files {
		files[name] = strings.ReplaceAll(text, "<v>", "0.1.9")
		want[name] = strings.ReplaceAll(text, "<v>", "0.1.10")
	}
	manifests := Manifests{{Value: "marketplace.json"}, {Value: "plugin.json"}, {Value: "package-lock.json"}}
	if own, err := manifests.Version(files); err != nil || own != "0.1.9" {
		t.Fatal(own, err)
	}
	if err := manifests.Write(files, "0.1.10"); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, files); diff != "" {
		t.Error(diff)
	}

	files["package-lock.json"] = `{"version": "0.1.2"}`
	_, err := manifests.Version(files)
	if err == nil || !strings.Contains(err.Error(), "0.1.10 in plugin.json and 0.1.2 in package-lock.json") {
		t.Errorf("manifests that disagree: %v", err)
	}
}

// FuzzPattern holds any pattern and file to this: a write is refused, or a second one changes nothing.
func FuzzPattern(f *testing.F) {
	f.Add(`V="{version}"`, `{asset}) {size} {sha256}`, `V="<v>" a) 1 <0.hex> b-<v>.gz) 2 <1.HEX>`)
	f.Add(`{tag}/{asset}`, `{asset} {sri}`, "v<v>/a <0.sri> b-<v>.gz <1.sri>")
	f.Add(`{version}{version}`, `{size}`, "1.2.3.4")
	f.Fuzz(func(t *testing.T, first, second, text string) {
		target := target("a b-{version}.gz", first, second)
		_, fill := release(target, "1.0")
		l, _ := release(target, "2.10.0")
		files := memory{"file": fill(text)}
		if Write(target, files, l) != nil {
			return
		}
		once := files["file"]
		if err := Write(target, files, l); err != nil || files["file"] != once {
			t.Errorf("%q became %q: %v", once, files["file"], err)
		}
	})
}

func TestRaiseKeepsTheSpelling(t *testing.T) {
	for version, want := range map[string]string{
		"0.1.9": "0.1.10", "v1.0.0-beta.3": "v1.0.0-beta.4", "1.0.0-beta": "1.0.1-beta", "2026.01.05": "2026.01.06",
		"1.2.3+7": "1.2.4+7",
	} {
		if got := Raise(version); got != want {
			t.Errorf("Raise(%q) = %q", version, got)
		}
	}
}
