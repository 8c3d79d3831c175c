package inspect

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"pinbot/internal/base/plain"
)

// Contradiction fails if an asset's main program is for another platform than its name says.
func Contradiction(assetName string, programs []Program) error {
	goos, archs := platforms(assetName)
	main := Main(assetName, programs)
	var have []string
	for _, p := range main {
		// Installers for any Windows are 32-bit programs.
		installer := p.GUI && p.GoVersion == "" && p.Path == path.Base(assetName) && slices.Contains(p.Archs, "386")
		if p.runsOn(goos) {
			if installer {
				return nil
			}
			have = append(have, p.Archs...)
		}
	}
	serves := func(arch string) bool {
		hasBoth := slices.Contains(have, "amd64") && slices.Contains(have, "arm64")
		return slices.Contains(have, arch) || arch == Universal && hasBoth
	}
	if len(main) == 0 {
		return nil
	}
	wrong := main[0]
	if len(have) > 0 && len(archs) == 0 || slices.ContainsFunc(archs, serves) {
		// What lies right beside the main program is meant to be run too.
		others := Foreign(assetName, programs)
		i := slices.IndexFunc(others, func(p Program) bool {
			return p.runsOn(goos) && path.Dir(p.Path) == path.Dir(wrong.Path)
		})
		if i < 0 {
			return nil
		}
		wrong = others[i]
	}
	_, goarch := Platform(assetName)
	subject := "it"
	if wrong.Path != path.Base(assetName) {
		subject = plain.Line(wrong.Path)
	}
	return fmt.Errorf("%s is named for %s, but %s is a program for %s",
		plain.Line(assetName), strings.Trim(goos+"/"+goarch, "/"), subject, plain.Line(wrong.Platform()))
}

// Foreign lists the executables that cannot run where the asset's name says, even
// emulated, and do not say so in their path.
func Foreign(assetName string, programs []Program) []Program {
	goos, archs := platforms(assetName)
	runs := func(arch string) bool {
		has := func(arch string) bool { return slices.Contains(archs, arch) }
		emulated := has("arm64") && (goos == "darwin" || goos == "windows") && (arch == "amd64" || arch == "386")
		is32BitOf := arch == "386" && has("amd64") || arch == "arm" && has("arm64")
		return len(archs) == 0 || has(arch) || has(Universal) || emulated || is32BitOf
	}
	return slices.DeleteFunc(slices.Clone(programs), func(p Program) bool {
		_, named := platforms(p.Path)
		says := slices.ContainsFunc(p.Archs, func(arch string) bool { return slices.Contains(named, arch) })
		return p.Library || says || p.runsOn(goos) && slices.ContainsFunc(p.Archs, runs)
	})
}

func (p Program) runsOn(goos string) bool {
	family := func(goos string) string {
		return cmp.Or(map[string]string{"ios": "darwin", "illumos": "solaris"}[goos], goos)
	}
	switch {
	case goos == "":
		return true
	case p.OS == "":
		return family(goos) != "darwin" && goos != "windows"
	}
	return family(p.OS) == family(goos) || p.OS == "linux" && goos == "android"
}

// Main picks what an asset is there to deliver, apart from what is bundled with it. One
// of them fitting is enough, since an archive may hold a build for each platform.
func Main(assetName string, programs []Program) []Program {
	// From the best sign to the worst: the asset's own name, being an executable, not naming a
	// platform as helpers that come in sets do, and lying near the top.
	rank := func(p Program) []int {
		goos, goarch := Platform(path.Base(p.Path))
		match := nameMatch(assetName, p)
		return []int{-min(match, 1), count(p.Library), -match, count(goos+goarch != ""), depth(p.Path)}
	}
	var best []Program
	var bestRank []int
	for _, p := range programs {
		r := rank(p)
		if bundled(p.Path) && r[0] == 0 {
			continue
		}
		if order := slices.Compare(r, bestRank); best == nil || order < 0 {
			best, bestRank = []Program{p}, r
		} else if order == 0 {
			best = append(best, p)
		}
	}
	slices.SortStableFunc(best, func(a, b Program) int { return cmp.Compare(b.Size, a.Size) })
	if len(best) == 0 || best[0].Library {
		return best
	}
	largest := stem(best[0])
	return slices.DeleteFunc(best, func(p Program) bool { return stem(p) != largest })
}

// stem is a program's name without its extension, version or platform.
func stem(p Program) string {
	name := strings.ToLower(path.Base(p.Path))
	if p.Library {
		name = strings.TrimPrefix(name, "lib")
	}
	var kept []string
	for i, text := range vocabulary().word.FindAllString(name, -1) {
		w := vocabulary().read(text)
		isPlatform := w.os+w.arch != ""
		isVersion := strings.Trim(text, "v0123456789") == ""
		isExtension := slices.Contains([]string{"exe", "dll", "so", "dylib"}, text)
		if i > 0 && (isPlatform || isVersion || isExtension) {
			break
		}
		kept = append(kept, text)
	}
	return strings.Join(kept, "-")
}

// nameMatch returns the length of p's stem if the asset's name has it as whole words, and else 0.
func nameMatch(assetName string, p Program) int {
	words := strings.FieldsFunc(strings.ToLower(assetName), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	name, stem := "-"+strings.Join(words, "-")+"-", stem(p)
	if strings.Contains(name, "-"+stem+"-") || p.Library && strings.Contains(name, "-lib"+stem+"-") {
		return len(stem)
	}
	return 0
}

// depth counts the folders above a file. One that is just for programs is free.
func depth(file string) int {
	n := strings.Count(file, "/")
	if folder := path.Base(path.Dir(file)); folder == "bin" || folder == "MacOS" {
		return n - 1
	}
	return n
}

// bundled reports whether a file lies in a folder for other people's code or for data.
func bundled(file string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(path.Dir(file)), "/"), func(folder string) bool {
		return slices.Contains([]string{
			"node_modules", "site-packages", "vendor", "third_party", "third-party", "prebuilds", "runtimes",
			"native", "plugins", "helpers", "resources", "share", "testdata", "examples",
		}, folder)
	})
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
