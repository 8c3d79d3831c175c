package probe

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pinbot/internal/base/plain"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
)

type mark int

const (
	unmarked mark = iota
	valid
	broken
)

// sample is a file to try the schema and the server on.
type sample struct {
	path, file string // from the top of the repository, and absolute
	text       string
	mark       mark
}

// samples reads what the probe's globs match under root. A file keeps its first mark.
func samples(p config.Probe, root string) ([]sample, error) {
	var list []sample
	for _, group := range []struct {
		mark  mark
		globs []config.Text
	}{{valid, p.Valid}, {broken, p.Broken}, {unmarked, p.Compare}} {
		for _, glob := range group.globs {
			paths, _ := fs.Glob(os.DirFS(root), glob.Value)
			if len(paths) == 0 {
				return nil, glob.Errorf("%s matches no file\nhint: write a path or a glob from the top of the repository", glob.Value)
			}
			for _, path := range paths {
				data, err := (&plan.Plan{Root: root}).ReadFile(path)
				if err != nil {
					return nil, glob.Errorf("%w", err)
				}
				if !slices.ContainsFunc(list, func(s sample) bool { return s.path == path }) {
					list = append(list, sample{path, filepath.Join(root, path), string(plain.TrimBOM(data)), group.mark})
				}
			}
		}
	}
	return list, nil
}
