package scaffold

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"pinbot/internal/adopt"
	"pinbot/internal/base/archive"
	"pinbot/internal/base/hint"
	"pinbot/internal/bump"
	"pinbot/internal/evidence/inspect"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// NoSchema is the Schema of a plugin that leaves hover to the server.
const NoSchema = "none"

var (
	// notRunnable matches packages and installers, and what is published beside a program.
	notRunnable = regexp.MustCompile(`(?i)\.(?:deb|rpm|apk|msi|msix|dmg|pkg|vsix|whl|nupkg|snap|flatpak|7z|jar|txt|` +
		`jsonl?|ya?ml|pdb|so|dll|dylib|sh|ps1)$` +
		`|[._-](?:debug|dbg|dsym|symbols|pdb|src|source|setup|installer)(?:[._-]|$)`)
	serverWord = regexp.MustCompile(`(?i)lsp|lang(?:uage)?.?server|ls(?:[._-]|$)`)
	// plural matches words that end in "ls" and do not mean a language server.
	plural = regexp.MustCompile(`(?i)(?:too|uti|mode|symbo)ls`)
)

// platformAssets picks an asset for each of the platforms that the launcher runs on, where there is one.
func (spec *Plugin) platformAssets() map[string]string {
	best, bestRank := map[string]string{}, map[string][]int{}
	for _, a := range spec.Assets {
		goos, goarch := inspect.Platform(a.Name)
		isProgram := !adopt.IsSidecar(a.Name) && !notRunnable.MatchString(a.Name)
		if !isProgram || goos != "darwin" && goos != "linux" {
			continue
		}
		for _, arch := range []string{"amd64", "arm64"} {
			// A name without a processor is for amd64, which a Mac with arm64 runs too.
			isImplied := goarch == "" && (arch == "amd64" || goos == "darwin")
			if goarch != arch && goarch != inspect.Universal && !isImplied {
				continue
			}
			platform, rank := goos+"/"+arch, spec.rank(a.Name, goarch == arch)
			order := cmp.Or(slices.Compare(rank, bestRank[platform]), strings.Compare(a.Name, best[platform]))
			if best[platform] == "" || order < 0 {
				best[platform], bestRank[platform] = a.Name, rank
			}
		}
	}
	// In a release of several tools, a platform that only another tool has is not the server's.
	var tool []int
	for _, rank := range bestRank {
		if tool == nil || slices.Compare(rank[:3], tool) < 0 {
			tool = rank[:3]
		}
	}
	maps.DeleteFunc(best, func(platform, _ string) bool { return !slices.Equal(bestRank[platform][:3], tool) })
	return best
}

// rank orders the assets for one platform, lowest first. Its first three numbers say which tool an asset is.
func (spec *Plugin) rank(asset string, exact bool) []int {
	name := strings.ToLower(version.FileName(asset))
	unless := func(good bool) int {
		if good {
			return 0
		}
		return 1
	}
	return []int{
		unless(spec.Server.Program == "" || strings.Contains(name, strings.ToLower(path.Base(spec.Server.Program)))),
		unless(soundsLikeServer(name)),
		unless(strings.HasPrefix(name, strings.ToLower(spec.Upstream.Name()))),
		unless(exact),
		// A build for musl may need that library, and most systems lack it.
		unless(!strings.Contains(name, "musl") && !strings.Contains(name, "alpine")),
		unless(archive.Packed(name)),
		len(name),
	}
}

func soundsLikeServer(name string) bool {
	return serverWord.MatchString(plural.ReplaceAllString(name, ""))
}

// schemaAsset returns the release's JSON Schema, if it has just one.
func (spec *Plugin) schemaAsset() string {
	var found []string
	for _, a := range spec.Assets {
		if name := strings.ToLower(a.Name); strings.Contains(name, "schema") && path.Ext(name) == ".json" {
			found = append(found, a.Name)
		}
	}
	if len(found) != 1 {
		return NoSchema
	}
	return found[0]
}

// program returns the server's name in the archives, or "" if each holds just one program.
func (spec *Plugin) program(files []upstream.File) (string, error) {
	program := spec.Server.Program
	for _, f := range files {
		all, runnable, err := contents(f)
		if err != nil {
			return "", fmt.Errorf("%s: %w", f.Name, err)
		}
		hasNamed := program != "" && slices.ContainsFunc(all, isCalled(program))
		hasOnlyOne := program == "" && (len(all) == 1 || len(runnable) == 1)
		if !archive.Packed(f.Name) || hasNamed || hasOnlyOne {
			continue
		}
		if program == "" {
			program = spec.guessProgram(runnable)
			if program != "" {
				continue
			}
		}
		err = bump.Usagef("cannot tell which file in %s is the server: %q", f.Name, runnable[:min(len(runnable), 20)])
		return "", hint.Add(err, "name it with --program")
	}
	return program, nil
}

// guessProgram picks the server among an archive's programs by their names, or returns "".
func (spec *Plugin) guessProgram(runnable []string) string {
	for _, name := range []string{spec.Name, spec.Upstream.Name()} {
		if slices.ContainsFunc(runnable, isCalled(name)) {
			return name
		}
	}
	var servers []string
	for _, file := range runnable {
		if soundsLikeServer(path.Base(file)) {
			servers = append(servers, path.Base(file))
		}
	}
	if len(servers) != 1 {
		return ""
	}
	return servers[0]
}

func isCalled(name string) func(file string) bool {
	return func(file string) bool { return strings.HasSuffix("/"+file, "/"+strings.TrimSuffix(name, ".exe")) }
}

// contents lists an asset's files, and those that can be run, without any ".exe".
func contents(f upstream.File) (all, runnable []string, err error) {
	err = archive.Walk(f.Path, version.FileName(f.Name), func(e archive.Entry, _ io.Reader) error {
		name, exe := strings.CutSuffix(e.Name, ".exe")
		if !e.Mode.IsDir() {
			all = append(all, name)
		}
		if e.Mode.IsRegular() && (exe || e.Mode&0o111 != 0) {
			runnable = append(runnable, name)
		}
		return nil
	})
	return all, runnable, err
}
