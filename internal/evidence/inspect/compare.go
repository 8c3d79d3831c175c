package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"pinbot/internal/base/plain"
	"pinbot/internal/evidence"
)

// A change in size is large when it is at least this share and this many bytes.
const (
	largeShare = 0.25
	largeBytes = 64 << 10
)

// Compare says how the programs of one asset changed between two releases. With no programs
// before, there is nothing to compare.
func Compare(before, after []Program) (findings evidence.Findings) {
	old, gone := match(before, after)
	for i, p := range after {
		say := func(kind evidence.Kind, format string, args ...any) {
			text := fmt.Sprintf(format, args...)
			if len(after) > 1 {
				text = p.Path + ": " + text
			}
			findings.Add(kind, "%s", plain.Line(text))
		}
		switch {
		case p.Damaged && (old[i] != nil && !old[i].Damaged || len(after) == 1):
			say(evidence.Look, "the program is cut short or corrupt")
		case old[i] != nil && !old[i].Damaged:
			compare(*old[i], p, say)
		case old[i] == nil && len(before) > 0:
			findings.Add(evidence.Detail, "new program %s", plain.Line(p.Path))
		}
	}
	for _, p := range gone {
		findings.Add(evidence.Detail, "the program %s is gone", plain.Line(p.Path)) // the layout says if that matters
	}
	return findings
}

func compare(old, p Program, say func(kind evidence.Kind, format string, args ...any)) {
	isDropped := func(arch string) bool { return !slices.Contains(p.Archs, arch) }
	if old.Format != p.Format || slices.ContainsFunc(old.Archs, isDropped) {
		say(evidence.Look, "built for %s, was %s", p.Platform(), old.Platform())
	}
	for _, what := range slices.Sorted(maps.Keys(p.Floors)) {
		// Every Mac program has a floor, so an old one that states none shows nothing.
		unknown := old.Floors[what] == "" && p.Format == formatMachO
		if newer(p.Floors[what], old.Floors[what]) && !unknown {
			say(evidence.Look, "needs %s %s, was %s", what, p.Floors[what], cmp.Or(old.Floors[what], "none"))
		}
	}
	added := slices.DeleteFunc(slices.Clone(p.Libraries), func(name string) bool {
		return slices.Contains(old.Libraries, name)
	})
	if len(added) > 0 {
		say(evidence.Look, "needs new shared libraries: %s", strings.Join(added, ", "))
	}
	for _, f := range CompareSize(old.Size, p.Size) {
		say(f.Kind, "%s", f.Text)
	}
	if old.GoVersion != p.GoVersion {
		say(evidence.Detail, "Go version %s, was %s", cmp.Or(p.GoVersion, "none"), cmp.Or(old.GoVersion, "none"))
	}
	if old.GoVersion == "" || p.GoVersion == "" {
		return
	}
	for _, module := range slices.Sorted(maps.Keys(p.GoModules)) {
		if was, ok := old.GoModules[module]; !ok {
			say(evidence.Detail, "new dependency %s %s", module, p.GoModules[module])
		} else if was != p.GoModules[module] {
			say(evidence.Detail, "dependency %s %s, was %s", module, p.GoModules[module], was)
		}
	}
	for _, module := range slices.Sorted(maps.Keys(old.GoModules)) {
		if _, ok := p.GoModules[module]; !ok {
			say(evidence.Detail, "dependency %s dropped", module)
		}
	}
}

// CompareSize has a finding if a file's size changed by much.
func CompareSize(before, after int64) (findings evidence.Findings) {
	change := float64(after - before)
	if math.Abs(change) < max(largeBytes, largeShare*float64(before)) {
		return nil
	}
	findings.Add(evidence.Look, "size changed by %+.0f%%, from %.2f MB to %.2f MB",
		100*change/float64(before), float64(before)/1e6, float64(after)/1e6)
	return findings
}

// match finds the predecessor of each program, or nil, and the programs that have no successor.
// Paths often hold a version or a commit, so it tries ever looser likenesses.
func match(before, after []Program) (old []*Program, gone []Program) {
	version := regexp.MustCompile(`[0-9a-f]{7,}|\d+([._-]\d+)*`)
	unversioned := func(s string) string { return version.ReplaceAllString(s, "0") }
	old, gone = make([]*Program, len(after)), slices.Clone(before)
	for _, likeness := range []func(Program) string{
		func(p Program) string { return p.Path },
		func(p Program) string { return unversioned(path.Dir(p.Path)) + "/" + path.Base(p.Path) + p.Platform() },
		func(p Program) string { return unversioned(p.Path) + p.Platform() },
		func(p Program) string { return unversioned(path.Base(p.Path)) },
		func(p Program) string {
			if len(before) == 1 && len(after) == 1 {
				return ""
			}
			return stem(p)
		},
	} {
		waiting := map[string][]Program{}
		for _, p := range gone {
			key := likeness(p)
			waiting[key] = append(waiting[key], p)
		}
		for i, p := range after {
			if old[i] != nil {
				continue
			}
			if key := likeness(p); len(waiting[key]) > 0 {
				old[i], waiting[key] = &waiting[key][0], waiting[key][1:]
			}
		}
		gone = slices.Concat(slices.Collect(maps.Values(waiting))...)
		slices.SortFunc(gone, func(a, b Program) int { return strings.Compare(a.Path, b.Path) })
	}
	return old, gone
}
