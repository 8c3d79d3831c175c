package bridge

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinbot/internal/base/hint"
)

// maxFiles bounds a workspace.
const maxFiles = 500_000

// stamp changes whenever a file does.
type stamp struct {
	size    int64
	changed int64 // in nanoseconds
}

// snapshot is the state of a workspace's files, by path.
//
// Taking one before each call costs more than a watcher would, but a watcher reports late,
// and an agent asks the instant that it has written a file.
type snapshot map[string]stamp

// scan looks at every file under root, but for hidden folders, dependencies and caches.
func scan(ctx context.Context, root string, sizeHint int) (snapshot, error) {
	files := make(snapshot, sizeHint)
	for dirs := []string{root}; len(dirs) > 0 && ctx.Err() == nil; dirs = dirs[1:] {
		entries, err := os.ReadDir(dirs[0])
		if dirs[0] == root && err != nil {
			return nil, fmt.Errorf("cannot read its root folder: %w", err)
		}
		if dirs[0] != root && slices.ContainsFunc(entries, marksCache) {
			continue
		}
		for _, e := range entries {
			path := filepath.Join(dirs[0], e.Name())
			switch {
			case e.IsDir() && isSkipped(e.Name()):
			case e.IsDir():
				dirs = append(dirs, path)
			default:
				if s, ok := stampOf(path); ok {
					files[path] = s
				}
			}
		}
		if len(files) > maxFiles {
			return nil, hint.Add(fmt.Errorf("%s is over the limit of 500,000 files", root),
				"set rootDir to the project's own folder")
		}
	}
	return files, ctx.Err()
}

func isSkipped(folder string) bool {
	return strings.HasPrefix(folder, ".") || folder == "node_modules" || folder == "__pycache__"
}

func marksCache(e fs.DirEntry) bool { return e.Name() == "CACHEDIR.TAG" || e.Name() == "pyvenv.cfg" }

// event is the protocol's FileChangeType.
type event int

const (
	created event = 1 + iota
	changed
	deleted
)

// since returns what has happened to each file that differs from before.
func (now snapshot) since(before snapshot) map[string]event {
	events := map[string]event{}
	for path, s := range now {
		if old, ok := before[path]; !ok {
			events[path] = created
		} else if old != s {
			events[path] = changed
		}
	}
	for path := range before {
		if _, ok := now[path]; !ok {
			events[path] = deleted
		}
	}
	return events
}
