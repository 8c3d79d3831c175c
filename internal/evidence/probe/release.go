// Package probe gathers evidence about a new release: by reading its files, and by running them.
package probe

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"pinbot/internal/config"
	"pinbot/internal/evidence/inspect"
	"pinbot/internal/hovergen"
	"pinbot/internal/upstream"
)

// Release is a downloaded release and what its files turned out to be.
type Release struct {
	*upstream.Release
	Files  []upstream.File  // in the order of the target's assets
	Schema *hovergen.Schema // nil without hover

	target   config.Target
	programs [][]inspect.Program // by file
}

// Examine reads a release's files, and fails if one is not what its name says. It runs nothing.
func Examine(t config.Target, release *upstream.Release, files []upstream.File) (*Release, error) {
	r := &Release{Release: release, Files: files, target: t, programs: make([][]inspect.Program, len(files))}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0)) // unpacking takes a core
	for i, f := range files {
		group.Go(func() error {
			if err := r.read(i, f); err != nil {
				return fmt.Errorf("%s of %s: %w", f.Name, r.Version, err)
			}
			if err := inspect.Contradiction(f.Name, r.programs[i]); err != nil {
				return fmt.Errorf("%s: %w\nhint: tell upstream; pinbot goes on once the asset is replaced or a newer release is out", r.Version, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return r, nil
}

// read takes f as the target's i'th asset.
func (r *Release) read(i int, f upstream.File) (err error) {
	if r.target.Assets[i] != r.target.Hover.Schema {
		r.programs[i], err = inspect.Asset(f.Path, f.Name)
		return err
	}
	data, err := f.Read(hovergen.MaxSize)
	if err == nil {
		r.Schema, err = hovergen.Compile(data)
	}
	return err
}

// Local returns the asset for this machine: by its program, else by its name, as for a script. It may be zero.
func (r *Release) Local() Asset {
	var byName Asset
	for i, f := range r.Files {
		goos, goarch := inspect.Platform(f.Name)
		if cmp.Or(goos, runtime.GOOS) != runtime.GOOS || r.target.Assets[i] == r.target.Hover.Schema {
			continue
		}
		for _, p := range inspect.Main(f.Name, r.programs[i]) {
			if cmp.Or(p.OS, runtime.GOOS) == runtime.GOOS && slices.Contains(p.Archs, runtime.GOARCH) {
				asset := Asset{Name: f.Name, Path: f.Path}
				if p.Path != f.Name {
					asset.Program = p.Path
				}
				return asset
			}
		}
		fits := len(r.programs[i]) == 0 && cmp.Or(goarch, runtime.GOARCH) == runtime.GOARCH
		if fits && (byName.Name == "" || goos != "" && goarch != "") {
			byName = Asset{Name: f.Name, Path: f.Path}
		}
	}
	return byName
}
