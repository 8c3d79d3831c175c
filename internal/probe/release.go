// Package probe gathers evidence about a new release: by reading its files, and by running them.
package probe

import (
	"fmt"

	"pinbot/internal/config"
	"pinbot/internal/hovergen"
	"pinbot/internal/upstream"
)

// Release is a downloaded release and what its files turned out to be.
type Release struct {
	*upstream.Release
	Files  []upstream.File  // in the order of the target's assets
	Schema *hovergen.Schema // nil without hover

	target config.Target
}

// Examine reads a release's files, and fails if one is not what the target takes it for. It runs nothing.
func Examine(t config.Target, release *upstream.Release, files []upstream.File) (*Release, error) {
	r := &Release{Release: release, Files: files, target: t}
	for i, f := range files {
		var err error
		if t.Assets[i] == t.Hover.Schema {
			r.Schema, err = readSchema(f)
		}
		if err != nil {
			return nil, fmt.Errorf("%s of %s: %w", f.Name, r.Version, err)
		}
	}
	return r, nil
}

func readSchema(f upstream.File) (*hovergen.Schema, error) {
	data, err := f.Read(hovergen.MaxSize)
	if err != nil {
		return nil, err
	}
	return hovergen.Compile(data)
}
