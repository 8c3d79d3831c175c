package probe

import (
	"slices"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plain"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
)

// Mark is what pinbot.yml says of a sample.
type Mark int

// The marks.
const (
	Unmarked Mark = iota
	Valid
	Broken
)

// Sample is a file to try the schema and the server on.
type Sample struct {
	Path string // from the top of the repository
	Text string
	Mark Mark
}

// Samples reads what the probe's globs match. A file keeps its first mark.
func Samples(p config.Probe, files *plan.Plan) ([]Sample, error) {
	var samples []Sample
	globs := map[Mark][]config.Text{Valid: p.Valid, Broken: p.Broken, Unmarked: p.Compare}
	for _, mark := range []Mark{Valid, Broken, Unmarked} {
		for _, glob := range globs[mark] {
			paths, err := files.Glob(glob.Value)
			if err != nil {
				return nil, glob.Errorf("%w", err)
			}
			if len(paths) == 0 {
				return nil, hint.Add(glob.Errorf("%s matches no file", glob.Value),
					"write a path or a glob from the top of the repository")
			}
			for _, path := range paths {
				data, err := files.ReadFile(path)
				if err != nil {
					return nil, glob.Errorf("%w", err)
				}
				if !slices.ContainsFunc(samples, func(s Sample) bool { return s.Path == path }) {
					samples = append(samples, Sample{path, string(plain.TrimBOM(data)), mark})
				}
			}
		}
	}
	return samples, nil
}
