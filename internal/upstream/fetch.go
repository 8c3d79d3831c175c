package upstream

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"pinbot/internal/base/download"
	"pinbot/internal/config"
	"pinbot/internal/github"
	"pinbot/internal/pins/lock"
)

const parallelDownloads = 8

// File is a downloaded asset that agrees with its listed size and digest.
type File struct {
	lock.Asset
	Name string
	Path string
}

// Fetcher downloads assets into a folder that its owner removes.
type Fetcher struct {
	Client *github.Client
	Dir    string
	// Progress, if set, is told of each download. It returns a func for the bytes so far; -1 ends it.
	Progress func(name string, size int64) func(done int64)
}

// Assets downloads a target's assets, in their order, and holds them against upstream's checksum lists.
func (f Fetcher) Assets(ctx context.Context, t config.Target, r *Release) ([]File, error) {
	files, err := f.Files(ctx, r, r.required(t))
	if err != nil {
		return nil, err
	}
	for i, asset := range t.Assets {
		if j := slices.IndexFunc(files, func(f File) bool { return f.Name == r.listFor(t, asset) }); j >= 0 {
			if err := checkList(t, asset, files[i], files[j]); err != nil {
				return nil, fmt.Errorf("%s: %w", r.Version, err)
			}
		}
	}
	return files[:len(t.Assets)], nil
}

// Files downloads the named files of r in parallel.
func (f Fetcher) Files(ctx context.Context, r *Release, names []string) ([]File, error) {
	dir, err := os.MkdirTemp(f.Dir, "assets")
	if err != nil {
		return nil, err
	}
	files := make([]File, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelDownloads)
	for i, name := range names {
		group.Go(func() (err error) {
			// A number, as a name with a tag in it may hold a slash.
			if files[i], err = f.file(ctx, r, name, filepath.Join(dir, strconv.Itoa(i))); err != nil {
				return fmt.Errorf("downloading %s of %s: %w", name, r.Version, err)
			}
			return nil
		})
	}
	return files, group.Wait()
}

func (f Fetcher) file(ctx context.Context, r *Release, name, path string) (File, error) {
	a, ok := r.Asset(name)
	if !ok {
		return File{}, os.ErrNotExist
	}
	get := download.File{URL: a.URL, Size: a.Size, SHA256: a.SHA256()}
	if f.Progress != nil {
		get.Progress = f.Progress(name, a.Size)
		defer get.Progress(-1)
	}
	sum, err := get.To(ctx, f.Client.Downloads, path)
	// The first URL costs no quota, but only the API serves a private repository.
	if download.Refused(err) && a.APIURL != "" && f.Client.Token() != "" {
		get.URL = a.APIURL
		sum, err = get.To(ctx, f.Client.Downloads, path)
	}
	return File{lock.Asset{URL: a.URL, Size: a.Size, SHA256: sum}, name, path}, err
}

// Lock returns the pins for the downloaded assets of r.
func (r *Release) Lock(t config.Target, files []File) lock.Lock {
	l := lock.Lock{Upstream: t.Upstream, Version: r.Version.String(), Tag: r.Tag, Assets: map[string]lock.Asset{}}
	for _, f := range files {
		l.Assets[f.Name] = f.Asset
	}
	return l
}

// Read returns a small file's bytes.
func (f File) Read(limit int64) ([]byte, error) {
	if f.Size > limit {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", f.Name, limit>>20)
	}
	return os.ReadFile(f.Path)
}
