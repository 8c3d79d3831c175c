package inspect

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Universal is the architecture of a macOS asset that serves both amd64 and arm64.
const Universal = "universal"

// Platform reads the system and the architecture from an asset's name, in Go's words or as
// [Universal]. Each is empty where the name does not say.
func Platform(assetName string) (goos, goarch string) {
	goos, archs := platforms(assetName)
	if len(archs) == 0 {
		return goos, ""
	}
	return goos, archs[0]
}

// IsVague reports whether an asset's name leaves its architecture open to more than one reading, as "arm" does.
func IsVague(assetName string) bool {
	words := platformWords(strings.ToLower(assetName))
	return !slices.ContainsFunc(words, func(w word) bool { return w.arch != "" && !w.vague })
}

// A word of a name may give a system, an architecture or both.
type word struct {
	os, arch string
	vague    bool // also an ordinary word or number
	position int
}

// platforms returns every architecture that the name may mean, the likeliest first. A cross
// compiler's name has two.
func platforms(assetName string) (goos string, archs []string) {
	name := strings.ToLower(assetName)
	if _, address, isURL := strings.Cut(name, "://"); isURL { // its folders may tell, but not its host
		_, name, _ = strings.Cut(address, "/")
	}
	words := platformWords(name)
	var system word
	for _, w := range words {
		if w.os != "" {
			system = w // a tool's own name comes first
		}
	}
	goos = cmp.Or(system.os, map[string]string{
		".exe": "windows", ".msi": "windows", ".dmg": "darwin", ".deb": "linux", ".rpm": "linux", ".appimage": "linux",
	}[path.Ext(name)])

	words = slices.DeleteFunc(words, func(w word) bool {
		return w.arch == "" || w.arch == Universal && goos != "darwin"
	})
	if slices.ContainsFunc(words, func(w word) bool { return !w.vague }) {
		words = slices.DeleteFunc(words, func(w word) bool { return w.vague })
	}
	slices.Reverse(words)
	if system.os != "" {
		distance := func(w word) int { return max(w.position-system.position, system.position-w.position) }
		slices.SortStableFunc(words, func(a, b word) int { return distance(a) - distance(b) })
	}
	for _, w := range words {
		if goos == "darwin" && w.vague { // Apple left 32 bits long ago
			w.arch = cmp.Or(map[string]string{"arm": "arm64", "386": "amd64"}[w.arch], w.arch)
		}
		archs = append(archs, w.arch)
	}
	if goos == "darwin" && slices.Contains(archs, "amd64") && slices.Contains(archs, "arm64") {
		archs = slices.Insert(archs, 0, Universal)
	}
	return goos, archs
}

// platformWords returns the words of a lower-case name that are about a platform. A vague one
// counts only beside another or at the end, so that "arm-tools" and "win-acme" say nothing.
func platformWords(name string) (found []word) {
	v := vocabulary()
	name = strings.ReplaceAll(name, "-unknown-", "-")
	name = v.split64.ReplaceAllString(name, "${1}64")
	name = v.splitBits.ReplaceAllString(name, "${1}bit")
	name = v.extensions.ReplaceAllString(name, "")
	name = v.version.ReplaceAllString(name, "-")
	var words []word
	texts := v.word.FindAllString(name, -1)
	for i, text := range texts {
		w := v.read(text)
		w.position = i
		words = append(words, w)
	}
	says := func(i int) bool { return i >= 0 && i < len(words) && words[i].os+words[i].arch != "" }
	for i, w := range words {
		supported := says(i-1) || says(i+1) || i == len(words)-1
		if strings.Trim(texts[i], "0123456789") == "" { // a bare number is more often a build's
			supported = i > 0 && words[i-1].os != ""
		}
		if says(i) && (!w.vague || w.os != "" && w.arch != "" || supported) {
			found = append(found, w)
		}
	}
	return found
}

type spelling struct {
	pattern *regexp.Regexp
	meaning string
	vague   bool
}

type spellings struct {
	systems, archs                                []spelling
	split64, splitBits, extensions, version, word *regexp.Regexp
}

// read takes a word such as "linux", "x64", "win64" or "freebsd14".
func (v spellings) read(text string) word {
	arch := func(text string) (word, bool) {
		for _, a := range v.archs {
			if a.pattern.MatchString(text) {
				return word{arch: a.meaning, vague: a.vague}, true
			}
		}
		return word{}, false
	}
	for _, s := range v.systems {
		prefix := s.pattern.FindString(text)
		if prefix == "" {
			continue
		}
		if w, ok := arch(text[len(prefix):]); ok {
			w.os = s.meaning
			return w
		}
		if strings.Trim(text[len(prefix):], "0123456789") == "" {
			return word{os: s.meaning, vague: s.vague}
		}
	}
	w, _ := arch(text)
	return w
}

var vocabulary = sync.OnceValue(func() spellings {
	list := func(end string, rows ...string) (list []spelling) {
		for _, row := range rows {
			meaning, pattern, _ := strings.Cut(row, " ")
			meaning, vague := strings.CutSuffix(meaning, "?")
			list = append(list, spelling{regexp.MustCompile("^(?:" + pattern + ")" + end), meaning, vague})
		}
		return list
	}
	// Each row is a meaning, with a question mark if it is vague, and its spellings.
	return spellings{
		systems: list("",
			"linux (many|musl)?linux", "linux? ubuntu|debian|alpine|musl",
			"darwin darwin|macosx?|osx", "darwin? mac|apple",
			"windows windows|win32|mingw(32)?|msvc", "windows? win",
			"freebsd freebsd", "netbsd netbsd", "openbsd openbsd", "dragonfly? dragonfly(bsd)?",
			"solaris solaris|sunos", "illumos illumos", "aix? aix", "plan9 plan9",
			"android? android(eabi)?", "ios? ios"),
		archs: list("$",
			"amd64 (amd64|x8664|x64)(v[1-4])?", "amd64? 64|64bit|intel",
			"arm64 (arm64|aarch64)(e|v8a?)?|armv8a?", "arm64? silicon|m1",
			"386 i[3-6]86|ia32", "386? 386|x86|32|32bit",
			"arm armv?[5-7][a-z]*|armhf|armel|arm32(v[5-7])?", "arm? arm",
			"universal universal2", "universal? universal|all",
			"riscv64 riscv64(gc)?", "s390x s390x", "loong64 loong(arch)?64",
			"ppc64le (ppc|powerpc)64(le|el)", "ppc64 (ppc|powerpc)64",
			"mips64le mips64(le|el)", "mips64 mips64", "mipsle mips(le|el)", "mips? mips"),
		split64:   regexp.MustCompile(`(x86|arm|aarch|amd)[-_. ]64(?:[-_ ]?bit)?`),
		splitBits: regexp.MustCompile(`(32|64)[-_ ]?bits?`),
		extensions: regexp.MustCompile(
			`(\.(tar|t?[gx]z|bz2|zst|zip|7z|exe|msi|dmg|pkg|deb|rpm|appimage|vsix|whl|bin))+$`),
		version: regexp.MustCompile(`(^|[^a-z0-9])v?\d+(\.\d+)+`),
		word:    regexp.MustCompile(`[a-z0-9]+`),
	}
})
