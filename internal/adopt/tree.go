package adopt

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"pinbot/internal/pins/source"
)

// maxFile is the size of the largest file that is searched. Nobody keeps a larger one by hand.
const maxFile = 1 << 20

// tree is the files that are searched. Only those that matter stay in memory.
type tree struct {
	root  string
	names []string

	mu     sync.Mutex
	parsed map[string]*source.File
	sums   map[string][]string // the files that hold each SHA-256
	wide   []string            // files in UTF-16 that name a release
}

// withReleases returns the files that may hold a release's URL, and notes every hash on the way.
func (t *tree) withReleases(ctx context.Context) []*source.File {
	return t.search(ctx, func(name string, data []byte) bool {
		if bytes.IndexByte(data, 0) >= 0 {
			if bytes.HasPrefix(data, []byte("\xFF\xFE")) && namesRelease(bytes.ReplaceAll(data, []byte{0}, nil)) {
				t.locked(func() { t.wide = append(t.wide, name) })
			}
			return false
		}
		if sums := slices.Collect(source.Sums(string(data))); len(sums) > 0 {
			t.locked(func() {
				for _, sum := range sums {
					t.sums[sum] = append(t.sums[sum], name)
				}
			})
		}
		return namesRelease(data)
	})
}

func namesRelease(data []byte) bool {
	has := func(s string) bool { return bytes.Contains(data, []byte(s)) }
	return has("/releases") && has("/download") || has("/archive/") && has("github.com/")
}

// withVariables returns the files that mention one of the names.
func (t *tree) withVariables(ctx context.Context, names []string) []*source.File {
	if len(names) == 0 {
		return nil
	}
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	return t.search(ctx, func(_ string, data []byte) bool {
		if bytes.IndexByte(data, 0) >= 0 {
			return false
		}
		// One pass over the words, however many names there are.
		start := 0
		for i, c := range data {
			if c != '_' && c != '-' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') {
				if i-start >= len("version") && wanted[string(data[start:i])] {
					return true
				}
				start = i + 1
			}
		}
		return false
	})
}

// search parses the files that keep accepts. It calls keep from many goroutines, with bytes that it then reuses.
func (t *tree) search(ctx context.Context, keep func(name string, data []byte) bool) []*source.File {
	found := make([]*source.File, len(t.names))
	workers := 2 * runtime.GOMAXPROCS(0)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			buffer := make([]byte, maxFile+1)
			for i := worker; i < len(t.names) && ctx.Err() == nil; i += workers {
				if keep(t.names[i], t.read(t.names[i], buffer)) {
					found[i] = t.file(t.names[i])
				}
			}
		})
	}
	group.Wait()
	return slices.DeleteFunc(found, func(f *source.File) bool { return f == nil })
}

// read returns nothing for a file that is gone, too large or a link, whose target is searched by its own name.
func (t *tree) read(name string, buffer []byte) []byte {
	path := filepath.Join(t.root, name)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxFile {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	n, _ := io.ReadFull(file, buffer[:info.Size()])
	return buffer[:n]
}

// file parses a file once, so that a pointer identifies it.
func (t *tree) file(name string) (f *source.File) {
	if t.locked(func() { f = t.parsed[name] }); f == nil {
		f = source.Parse(name, bytes.Clone(t.read(name, make([]byte, maxFile))))
		t.locked(func() { t.parsed[name] = f })
	}
	return f
}

func (t *tree) locked(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	do()
}
