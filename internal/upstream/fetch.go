package upstream

import (
	"context"
	"crypto/sha512"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"pinbot/internal/config"
)

const parallelDownloads = 8

// File is a downloaded asset that agrees with its listing. Its SHA256 is always known.
type File struct {
	Asset
	Path string
}

// Read returns a small file's bytes.
func (f File) Read(limit int64) ([]byte, error) {
	if f.Size > limit {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", f.Name, limit>>20)
	}
	return os.ReadFile(f.Path)
}

// Progress is told of each download. It returns a func for the bytes so far, which is given -1 at the end.
type Progress func(name string, size int64) func(done int64)

// Fetcher downloads one source's assets into a folder that its owner removes.
type Fetcher struct {
	Source   Source
	Dir      string
	Progress Progress // optional
	SHA512   bool     // the files get that hash too
	Limit    int64    // on each file's size; 0 for the usual one
}

// DownloadError is an asset that could not be had. That alone proves nothing about the release.
type DownloadError struct{ error }

func (e DownloadError) Unwrap() error { return e.error }

// Assets downloads a target's assets, in their order, and compares them with upstream's checksum lists.
func (f Fetcher) Assets(ctx context.Context, t config.Target, r *Release) ([]File, error) {
	files, err := f.Files(ctx, r, r.required(t))
	if err != nil {
		return nil, err
	}
	for i, asset := range t.Assets {
		list := slices.IndexFunc(files, func(f File) bool { return f.Name == r.ChecksumList(t, asset) })
		if list < 0 {
			continue
		}
		if err := checkList(t, asset, files[i], files[list]); err != nil {
			return nil, fmt.Errorf("%s: %w", r.Version, err)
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
		group.Go(func() error {
			// A number, as a name with a tag in it may hold a slash.
			file, err := f.file(ctx, r, name, filepath.Join(dir, strconv.Itoa(i)))
			if err != nil {
				return DownloadError{fmt.Errorf("downloading %s of %s: %w", name, r.Version, err)}
			}
			files[i] = file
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
	a.Limit = f.Limit
	progress := func(int64) {}
	if f.Progress != nil {
		progress = f.Progress(name, a.Size)
	}
	defer progress(-1)
	sum, err := f.Source.Download(ctx, a, path, progress)
	if err != nil {
		return File{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return File{}, err
	}
	file := File{a, path}
	file.Size, file.SHA256 = info.Size(), sum
	if f.SHA512 {
		file.SHA512, err = file.digest(sha512.New())
	}
	return file, err
}
