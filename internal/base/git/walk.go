package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"pinbot/internal/base/proc"
)

// Walk reads a commit's files of at most limit bytes. It asks keep about each name in turn,
// and then calls visit from several goroutines. Links and submodules are left out.
func (s *Store) Walk(
	ctx context.Context, commit string, limit int, keep func(name string) bool, visit func(name string, data []byte),
) error {
	if err := s.fetchFiles(ctx, commit); err != nil {
		return err
	}
	entries, err := s.names(ctx, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return err
	}
	var blobs []blob
	for _, entry := range entries {
		about, name, _ := strings.Cut(entry, "\t") // MODE KIND ID
		if keep(name) && strings.HasPrefix(about, "100") {
			blobs = append(blobs, blob{name, about[strings.LastIndexByte(about, ' ')+1:]})
		}
	}
	return inParts(blobs, func(part []blob) error { return s.readBlobs(ctx, part, limit, visit) })
}

type blob struct{ name, id string }

// inParts shares work out among the processors. A little of it is not worth a second process.
func inParts[T any](items []T, do func([]T) error) error {
	const smallest = 500
	var group errgroup.Group
	for part := range slices.Chunk(items, max(smallest, len(items)/runtime.GOMAXPROCS(0)+1)) {
		group.Go(func() error { return do(part) })
	}
	return group.Wait()
}

// readBlobs asks for all of them at once, as waiting for each answer would take most of the time.
func (s *Store) readBlobs(ctx context.Context, blobs []blob, limit int, visit func(string, []byte)) error {
	var ids strings.Builder
	for _, b := range blobs {
		ids.WriteString(b.id + "\n")
	}
	var stderr proc.Tail
	cmd := s.command(ctx, call{args: []string{"cat-file", "--batch=%(objectsize)", "--buffer"}})
	cmd.Stdin, cmd.Stderr = strings.NewReader(ids.String()), &stderr
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer cmd.Wait() //nolint:errcheck // a failure shows in the reading
	defer proc.Kill(cmd)
	out := bufio.NewReaderSize(pipe, 1<<16)
	for _, b := range blobs {
		data, err := readBlob(out, limit)
		if err != nil {
			return &Error{Command: "cat-file", Err: err, Output: stderr.Indented()}
		}
		if data != nil {
			visit(b.name, data)
		}
	}
	return nil
}

// readBlob reads one answer of git's: a size, the bytes and a line end. It returns nil for one over the limit.
func readBlob(out *bufio.Reader, limit int) ([]byte, error) {
	var size int
	if _, err := fmt.Fscanln(out, &size); err != nil {
		return nil, err
	}
	if size > limit {
		_, err := out.Discard(size + 1)
		return nil, err
	}
	data := make([]byte, size+1)
	_, err := io.ReadFull(out, data)
	return data[:size], err
}

// Walk is [Store.Walk] for the tracked files on disk. In a plain folder, every file counts as tracked.
func (c *Checkout) Walk(
	ctx context.Context, limit int, keep func(name string) bool, visit func(name string, data []byte),
) error {
	names, err := c.Tracked(ctx)
	if !c.IsRepository() {
		names, err = allFiles(c.dir)
	}
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !keep(name) })
	return inParts(names, func(part []string) error {
		for _, name := range part {
			path := filepath.Join(c.dir, name)
			info, err := os.Lstat(path)
			if err != nil || !info.Mode().IsRegular() || info.Size() > int64(limit) {
				continue // such as one that a sparse checkout leaves out
			}
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			visit(name, data)
		}
		return ctx.Err()
	})
}

func allFiles(dir string) ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names, err
}
