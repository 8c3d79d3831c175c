package leftover

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/pins/source"
)

// minSize is the smallest size that is looked for. Smaller numbers are everywhere.
const minSize = 100

// file is a searched file, with the hashes and numbers in it that no target updates.
type file struct {
	name    string
	data    []byte
	values  []pins.Owned
	hashes  []hash
	numbers map[*tool][]span // that start like the tool's version, or equal a size of its
	// mayUseVariables means that it may build a download or an image's name from a variable in a pinned file.
	mayUseVariables bool

	parsed func() *source.File
	once   sync.Once
	words  fileWords
}

type span struct{ start, end int }

type hash struct {
	span
	hex string
}

// keys lists what the numbers of interest start with: a version's first two numbers, and the sizes.
func (t *tool) keys() []string {
	numbers := t.Old.Version.Numbers()
	keys := []string{strings.Join(numbers[:min(len(numbers), 2)], ".")}
	for _, a := range t.Old.Assets {
		if a.Size >= minSize {
			keys = append(keys, strconv.FormatInt(a.Size, 10))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

// scan is the one pass over a file's bytes. It has no regular expression, as it runs on every file of a repository.
func (s *Search) scan(name string, data []byte, values []pins.Owned) *file {
	f := &file{name: name, data: data, values: values, numbers: map[*tool][]span{}}
	f.parsed = sync.OnceValue(func() *source.File { return source.Parse(name, data) })
	f.hashes = slices.DeleteFunc(findHashes(data), func(h hash) bool { return f.valueAt(h.start) != nil })

	lower := sync.OnceValue(func() []byte { return bytes.ToLower(slices.Concat([]byte(name), data)) })
	concerns := map[*tool]bool{}
	for start := 0; start < len(data); start++ {
		if !isDigit(data[start]) {
			continue
		}
		first, second, end := readNumbers(data, start)
		tools := s.wanted[string(data[start:first])]
		if second > first {
			tools = slices.Concat(tools, s.wanted[string(data[start:first])+"."+string(data[first+1:second])])
		}
		if len(tools) > 0 && f.valueAt(start) == nil {
			for _, t := range tools {
				if _, known := concerns[t]; !known {
					concerns[t] = f.isPinnedBy(t) || f.listsVersions() || t.isMentionedIn(lower())
				}
				if concerns[t] {
					f.numbers[t] = append(f.numbers[t], span{start, end})
				}
			}
		}
		start = end
	}
	has := func(text string) bool { return bytes.Contains(data, []byte(text)) }
	f.mayUseVariables = has("/releases/download/") || slices.ContainsFunc(s.addresses, has) ||
		has("@sha256:") && bytes.ContainsAny(data, "${")
	return f
}

// readNumbers returns where the first and the second number end, and where the dotted number that they start does.
func readNumbers(data []byte, start int) (first, second, end int) {
	digits := func(i int) int {
		for i < len(data) && isDigit(data[i]) {
			i++
		}
		return i
	}
	goesOn := func(i int, separators string) bool {
		return i+1 < len(data) && strings.IndexByte(separators, data[i]) >= 0 && isDigit(data[i+1])
	}
	first = digits(start)
	second, end = first, first
	if goesOn(first, "._-") {
		second = digits(first + 1)
	}
	for goesOn(end, ".") {
		end = digits(end + 1)
	}
	return first, second, end
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

// findHashes returns whatever is spelled like a digest: in hex, in base64 or in Nix's base 32.
func findHashes(data []byte) []hash {
	const shortest = 22 // MD5 in base64
	var found []hash
	for _, run := range runs(data, shortest, func(c byte) bool { return isAlphanumeric(c) || c == '+' || c == '/' }) {
		text := data[run.start:run.end]
		padded := run.end < len(data) && data[run.end] == '='
		if padded || bytes.HasSuffix(data[:run.start], []byte("sha384-")) {
			if sum, err := base64.RawStdEncoding.DecodeString(string(text)); err == nil && isDigestSize(len(sum)) {
				found = append(found, hash{run, hex.EncodeToString(sum)})
			}
		}
		for _, word := range runs(text, 32, isAlphanumeric) {
			spelled := string(text[word.start:word.end])
			at := span{run.start + word.start, run.start + word.end}
			if sum, err := hex.DecodeString(spelled); err == nil && isDigestSize(len(sum)) {
				found = append(found, hash{at, strings.ToLower(spelled)})
			} else if sum := pins.Hex(spelled); sum != "" {
				found = append(found, hash{at, sum})
			}
		}
	}
	return found
}

func isDigestSize(bytes int) bool { return slices.Contains([]int{16, 20, 28, 32, 48, 64}, bytes) }

// runs returns the stretches of at least length bytes that all belong. It looks at one byte in each length.
func runs(data []byte, length int, belongs func(byte) bool) []span {
	var found []span
	for i := length - 1; i < len(data); i += length {
		if !belongs(data[i]) {
			continue
		}
		start := i
		for start > 0 && belongs(data[start-1]) {
			start--
		}
		for i < len(data) && belongs(data[i]) {
			i++
		}
		if i-start >= length {
			found = append(found, span{start, i})
		}
	}
	return found
}

func (t *tool) isMentionedIn(lower []byte) bool {
	return slices.ContainsFunc(t.stems, func(stem []byte) bool { return bytes.Contains(lower, stem) })
}

// listsVersions reports whether a file is there to hold the versions of other things, as versions.json is.
func (f *file) listsVersions() bool {
	return strings.Contains(strings.ToLower(path.Base(f.name)), "versions")
}

func (f *file) isPinnedBy(t *tool) bool {
	return slices.ContainsFunc(t.Target.Pins, func(p config.Pin) bool { return p.File.Value == f.name })
}

// valueAt returns the value of some target's that holds an offset, or nil.
func (f *file) valueAt(offset int) *pins.Owned {
	i, _ := slices.BinarySearchFunc(f.values, offset+1, func(v pins.Owned, at int) int { return v.Start - at })
	if i == 0 || offset >= f.values[i-1].End {
		return nil
	}
	return &f.values[i-1]
}

// reach bounds how much of a very long line counts as beside something.
const reach = 200

// line returns the text on either side of a span, as far as its line goes.
func (f *file) line(at span) (before, after string) {
	from := f.data[max(0, at.start-reach):at.start]
	to, _, _ := bytes.Cut(f.data[at.end:min(len(f.data), at.end+reach)], []byte("\n"))
	return string(from[bytes.LastIndexByte(from, '\n')+1:]), string(to)
}

// isComment parses the file, so it is the last thing to ask.
func (f *file) isComment(at span) bool { return f.parsed().Code[at.start] == ' ' }

func (f *file) where(offset int) string {
	return fmt.Sprintf("%s:%d", f.name, 1+bytes.Count(f.data[:offset], []byte("\n")))
}

// quote returns a place and its line, for a reviewer.
func (f *file) quote(at span) string {
	before, after := f.line(at)
	return fmt.Sprintf("%s: %s", f.where(at.start), strings.TrimSpace(before+string(f.data[at.start:at.end])+after))
}
