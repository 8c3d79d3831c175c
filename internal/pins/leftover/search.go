// Package leftover finds what a bump would leave wrong in a repository: what belongs to
// the old release and does not move, and what moves and then leads nowhere.
package leftover

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/pins/source"
	"pinbot/internal/upstream/version"
)

// MaxFile is the size of the largest file that is searched, other than a pinned one.
const MaxFile = 4 << 20

// Release is what the search needs to know of a release.
type Release struct {
	Version version.Version
	Tag     string
	Assets  []Asset
}

// Asset is a file of a release.
type Asset struct {
	Name, URL string
	Size      int64    // 0 or less if not known
	Digests   []string // in lower-case hex, by any algorithm
}

// Pin is a target and the release that it is about to leave.
type Pin struct {
	Target config.Target
	Old    Release
}

// Walk calls visit, from any goroutine, with each tracked file that keep accepts. It calls keep from one.
type Walk func(keep func(name string) bool, visit func(name string, data []byte)) error

// Search is one pass over a repository, for all the targets that may move.
type Search struct {
	owners    *pins.Owners
	tools     map[string]*tool   // by target
	wanted    map[string][]*tool // by the numbers that could be theirs
	addresses []string           // how the URLs among the assets start
	paths     []string           // of all tracked files, sorted
	skip      func(name string) bool

	mu    sync.Mutex
	files map[string]*file // those that hold anything of interest
	scope func() source.Scope
}

// New searches a repository as it is before any bump. What no pattern holds now will not move.
func New(c config.Config, owners *pins.Owners, moving []Pin, walk Walk) (*Search, error) {
	s := &Search{owners: owners, tools: map[string]*tool{}, wanted: map[string][]*tool{}, files: map[string]*file{}}
	for _, pin := range moving {
		t := newTool(pin)
		s.tools[pin.Target.Name] = t
		for _, asset := range pin.Target.Assets {
			start, _, _ := strings.Cut(asset, "{")
			if version.IsURL(asset) && !slices.Contains(s.addresses, start) {
				s.addresses = append(s.addresses, start)
			}
		}
		for _, key := range t.keys() {
			s.wanted[key] = append(s.wanted[key], t)
		}
	}
	ours := map[string]bool{config.File: true}
	for _, t := range c.Targets {
		for _, f := range t.Owned() {
			ours[f.Value] = true
		}
	}
	s.skip = func(name string) bool { return ours[name] || !source.Searchable(name, c.Exclude) }

	// A pinned file is searched whatever its name or size, and in the bytes that its values were found in.
	var pinned []*file
	for _, t := range s.tools {
		for _, name := range pins.PatternFiles(t.Target) {
			if s.files[name] == nil {
				data, values := owners.File(name)
				s.files[name] = s.scan(name, data, values)
				pinned = append(pinned, s.files[name])
			}
		}
	}
	s.scope = sync.OnceValue(func() source.Scope {
		var scope source.Scope
		for _, f := range pinned {
			scope = append(scope, f.parsed())
		}
		return scope
	})
	isPinned := maps.Clone(s.files)
	err := walk(func(name string) bool {
		s.paths = append(s.paths, name)
		return isPinned[name] == nil && !s.skip(name)
	}, s.visit)
	slices.Sort(s.paths)
	return s, err
}

func (s *Search) visit(name string, data []byte) {
	if len(data) > MaxFile || bytes.IndexByte(data, 0) >= 0 {
		return
	}
	pinnedData, values := s.owners.File(name)
	if pinnedData != nil { // by a target that stays where it is
		data = pinnedData
	}
	f := s.scan(name, data, values)
	if len(f.hashes) == 0 && len(f.numbers) == 0 && !f.mayUseVariables {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[name] = f
}

// view is the searched files as one bump leaves them, in the order of their names.
func (s *Search) view(rewritten map[string][]byte) []*file {
	files := maps.Clone(s.files)
	for name, data := range rewritten {
		delete(files, name)
		values := s.owners.In(name, data)
		if len(values) > 0 || !s.skip(name) && len(data) <= MaxFile && bytes.IndexByte(data, 0) < 0 {
			files[name] = s.scan(name, data, values)
		}
	}
	return slices.SortedFunc(maps.Values(files), func(a, b *file) int { return cmp.Compare(a.name, b.name) })
}

// Files lists the searched files that hold anything of interest.
func (s *Search) Files() []string { return slices.Sorted(maps.Keys(s.files)) }

// hasPath reports whether a file or a folder is tracked.
func (s *Search) hasPath(name string) bool {
	if _, isFile := slices.BinarySearch(s.paths, name); isFile {
		return true
	}
	i, _ := slices.BinarySearch(s.paths, name+"/")
	return i < len(s.paths) && strings.HasPrefix(s.paths[i], name+"/")
}

// tool is a pin, with the ways that its upstream is called.
type tool struct {
	Pin
	names source.Names
	stems [][]byte // a word of each name, for a quick look at a whole file
}

func newTool(pin Pin) *tool {
	t := &tool{Pin: pin}
	// The target's name may say which line it follows, as in tool-4.1.
	spellings := []string{strings.TrimRight(pin.Target.Name, "0123456789.-"), pin.Target.Upstream.Name()}
	for _, asset := range pin.Target.Assets {
		if asset != pin.Target.Hover.Schema && asset != pin.Target.Checksums {
			spellings = append(spellings, source.ToolIn(version.FileName(asset)))
		}
	}
	for _, spelling := range spellings {
		t.names.Add(spelling)
		if words := source.SplitName(spelling); len(words) > 0 {
			t.stems = append(t.stems, []byte(slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })))
		}
	}
	return t
}
