package adopt

import (
	"bytes"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"pinbot/internal/pins/source"
)

// maxFile is the size of the largest file that is searched. Nobody keeps a larger one by hand.
const maxFile = 1 << 20

// tree is the files that are searched. Only those that matter stay in memory.
type tree struct {
	root  string
	names []string

	parsed sync.Map // of funcs that return a file, by its name
	named  sync.Map // the data files of each file

	listsOnce sync.Once
	lists     []*source.File

	mu   sync.Mutex
	sums map[string][]string // the files that hold each hash, by its hex
	wide []string            // files in UTF-16 that hold a download
}

// withDownloads returns the files that may hold a download's URL, and notes every hash on the way.
func (t *tree) withDownloads(ctx context.Context) []*source.File {
	return t.search(ctx, func(name string, data []byte) bool {
		if bytes.IndexByte(data, 0) >= 0 {
			if bytes.HasPrefix(data, []byte("\xFF\xFE")) && mayDownload(bytes.ReplaceAll(data, []byte{0}, nil)) {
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
		return mayDownload(data)
	})
}

// mayDownload is a quick look, for every file of a repository.
func mayDownload(data []byte) bool {
	has := func(s string) bool { return bytes.Contains(data, []byte(s)) }
	if has("/releases") && has("/download") || has("renovate: datasource=") {
		return true
	}
	for i, rest := range bytes.Split(data, []byte("://")) {
		line, _, _ := bytes.Cut(rest[:min(len(rest), 500)], []byte("\n"))
		if i > 0 && mayHoldVersion.Match(line) {
			return true
		}
	}
	return has("://") && (has("curl ") || has("wget "))
}

var mayHoldVersion = regexp.MustCompile(`^[^\s/]*[/$][^\s]*(?:\d[._]\d|[${%<]|[0-9a-f]{40}|["'] *\+|/["']\s*$)`)

func isVersionList(name string) bool {
	return strings.HasPrefix(strings.ToLower(path.Base(name)), "versions.")
}

// versionLists returns the files such as versions.json.
func (t *tree) versionLists() []*source.File {
	t.listsOnce.Do(func() {
		for _, name := range t.names {
			if isVersionList(name) {
				t.lists = append(t.lists, t.file(name))
			}
		}
	})
	return t.lists
}

// dataFiles returns the files of versions or hashes that f names, and presumably reads.
func (t *tree) dataFiles(f *source.File) []*source.File {
	if known, ok := t.named.Load(f); ok {
		return known.([]*source.File)
	}
	var files []*source.File
	for _, word := range slices.Compact(slices.Sorted(slices.Values(fileName.FindAllString(f.Code, -1)))) {
		for _, name := range slices.Compact([]string{path.Clean(word), path.Join(path.Dir(f.Name), word)}) {
			_, tracked := slices.BinarySearch(t.names, name)
			if tracked && name != f.Name && dataFile.MatchString(name) {
				files = append(files, t.file(name))
			}
		}
	}
	t.named.Store(f, files)
	return files
}

var (
	fileName = regexp.MustCompile(`(?:\.\./)*\.?\w[\w./-]*`)
	dataFile = regexp.MustCompile(`(?i)\.(?:json|ya?ml|toml|env|properties|sha\d+|md5)$|version[^/]*$|sums?(?:\.txt)?$`)
)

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
			if inVariableName(c) {
				continue
			}
			if i-start >= len("version") && wanted[string(data[start:i])] {
				return true
			}
			start = i + 1
		}
		return false
	})
}

func inVariableName(c byte) bool {
	return c == '_' || c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// search parses the files that keep accepts.
func (t *tree) search(ctx context.Context, keep func(name string, data []byte) bool) []*source.File {
	found := make([]*source.File, len(t.names))
	t.each(ctx, func(i int, data []byte) {
		if keep(t.names[i], data) {
			found[i] = t.file(t.names[i])
		}
	})
	return slices.DeleteFunc(found, func(f *source.File) bool { return f == nil })
}

// each calls visit from many goroutines, with each file's index and with bytes that it then reuses.
func (t *tree) each(ctx context.Context, visit func(index int, data []byte)) {
	workers := 2 * runtime.GOMAXPROCS(0)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			buffer := make([]byte, maxFile+1)
			for i := worker; i < len(t.names) && ctx.Err() == nil; i += workers {
				visit(i, t.read(t.names[i], buffer))
			}
		})
	}
	group.Wait()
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
	buffer = slices.Grow(buffer[:0], int(info.Size()))
	n, _ := io.ReadFull(file, buffer[:info.Size()])
	return buffer[:n]
}

// file parses a file once, so that a pointer identifies it.
func (t *tree) file(name string) *source.File {
	parse, _ := t.parsed.LoadOrStore(name, sync.OnceValue(func() *source.File {
		return source.Parse(name, t.read(name, nil))
	}))
	return parse.(func() *source.File)()
}

func (t *tree) locked(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	do()
}
