package adopt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"pinbot/internal/config"
	"pinbot/internal/pins"
)

// groupByFile puts new targets that share a file into one group, as pull requests of their own would conflict.
// The group is named after the first such file.
func groupByFile(added, existing []config.Target) {
	taken := slices.Concat(existing, added)
	for _, t := range existing {
		taken = append(taken, config.Target{Name: t.Group})
	}
	users := map[string][]int{}
	for i, t := range added {
		for _, file := range pins.PatternFiles(t) {
			users[file] = append(users[file], i)
		}
	}
	var join func(i int, group string)
	join = func(i int, group string) {
		if added[i].Group != "" {
			return
		}
		added[i].Group = group
		for _, file := range pins.PatternFiles(added[i]) {
			for _, other := range users[file] {
				join(other, group)
			}
		}
	}
	for i, t := range added {
		files := pins.PatternFiles(t)
		shared := slices.IndexFunc(files, func(file string) bool { return len(users[file]) > 1 })
		if shared < 0 || t.Group != "" {
			continue
		}
		name := path.Base(files[shared])
		group := FreeName(cmp.Or(strings.TrimSuffix(name, path.Ext(name)), name), taken)
		taken = append(taken, config.Target{Name: group})
		join(i, group)
	}
}
