package adopt

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"pinbot/internal/config"
	"pinbot/internal/pins/source"
	"pinbot/internal/upstream/version"
)

// The first stage finds the URLs of files, and reads what each says by itself.

// link is the URL of a download, with its variables filled in. Any of its texts may hold a gap.
type link struct {
	source.Word
	guesses []guess
	tag     span // where the URL has the release's tag; empty if that is not known
	// listed means that it is a file of a release on a forge. Its name follows the tag.
	listed bool
	// mirror means that nothing says what it is, but it names another link's tool and version.
	mirror bool
	// dead means that upstream has no such release. A script may keep such a URL for other versions.
	dead bool

	// The second stage sets the rest.
	version version.Version // zero if none was found
	form    string          // of the tag, if the URL has one
	origins []place         // where the version is written
	problem *problem        // why it cannot be kept
}

type span struct{ start, end int }

// repository is the files that hold a download or share a variable with one.
type repository struct {
	*tree
	home      string // the address of the forge that the repository is on
	files     []*source.File
	downloads map[*source.File][]*link
}

// readRepository reads the tracked files that a person keeps.
func readRepository(ctx context.Context, root string, tracked []string, c config.Config, home string) *repository {
	written := map[string]bool{config.File: true}
	for _, t := range c.Targets {
		for _, file := range slices.Concat(t.Owned(), t.Outputs()) {
			written[file.Value] = true
		}
	}
	names := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(tracked))), func(name string) bool {
		return !source.Searchable(name, c.Exclude) || source.IsSample(name) || written[name] || written[path.Dir(name)]
	})
	r := &repository{tree: &tree{root: root, names: names, sums: map[string][]string{}}, home: home}
	r.downloads = map[*source.File][]*link{}
	r.files = r.withDownloads(ctx)

	// A version is often set in one file and used in another.
	var shared []string
	for _, f := range r.files {
		for _, l := range r.find(f, nil) {
			for _, name := range l.Variables {
				isNamed := source.Subject(name) != "" && source.HoldsVersion(name)
				mayBeVersion := source.HoldsVersion(name) || strings.Contains(l.tagText(), source.Gap)
				isMissing := mayBeVersion && len(f.Named(name)) == 0
				if isNamed || isMissing {
					shared = append(shared, name)
				}
			}
		}
	}
	r.files = append(r.files, r.withVariables(ctx, shared)...)
	slices.SortFunc(r.files, func(a, b *source.File) int { return strings.Compare(a.Name, b.Name) })
	r.files = slices.Compact(r.files)
	return r
}

// linksIn returns a file's downloads in order, each with its version.
func (r *repository) linksIn(f *source.File) []*link {
	found, done := r.downloads[f]
	if !done {
		found = r.find(f, source.Scope(r.files).Lookup)
		for _, l := range found {
			r.resolve(l)
		}
		r.downloads[f] = found
	}
	return found
}

var (
	scheme     = regexp.MustCompile(`\b(?:https?|ftp)://`)
	releaseURL = regexp.MustCompile(`([^/]*)/([\w.*-]+/[\w.*-]+|\*)/releases/download/([^?#]*)`)
)

func (r *repository) find(f *source.File, outside source.Outside) []*link {
	var found []*link
	for _, w := range f.Words(outside) {
		if !source.IsDownload(w) {
			continue
		}
		if at := scheme.FindStringIndex(w.Text); at != nil {
			address, _, _ := strings.Cut(w.Text[at[0]:], "#")
			w = w.Slice(at[0], at[0]+len(address))
		}
		l := &link{Word: w}
		if !l.readRelease(r.home) {
			l.guesses, l.tag = guessByHost(l.Text)
		}
		found = append(found, l)
	}
	return found
}

// readRelease reads the URL of a release's file. A mirror may come before the forge's host.
func (l *link) readRelease(home string) bool {
	m := releaseURL.FindStringSubmatchIndex(l.Text)
	if m == nil {
		return false
	}
	site := strings.ToLower(l.Text[m[2]:m[3]])
	repo := l.Text[m[4]:m[5]]
	rest := l.Text[m[6]:m[7]]
	l.Word = l.Slice(0, m[7])
	l.listed = true
	l.tag = span{m[6], m[7]}
	// The tag may hold slashes, and the file's name may be added elsewhere.
	if slash := strings.LastIndexByte(rest, '/'); slash >= 0 {
		_, endsInVersion := version.Parse(rest[slash+1:])
		if !endsInVersion || strings.ContainsAny(rest[:slash], ".*") {
			l.tag.end = m[6] + slash
		}
	}

	switch {
	case strings.HasSuffix(site, source.Gap) || strings.HasSuffix(home, "://"+site):
		site = home
	default:
		site = "https://" + strings.TrimPrefix(site, "www.")
	}
	if _, ok := config.ParseUpstream(repo); ok {
		l.guesses = []guess{{upstream: config.Upstream{Site: site, Repo: repo}}}
	}
	return true
}

func (l *link) hasTag() bool { return l.tag != span{} }

func (l *link) tagText() string { return source.Unescape(l.Text[l.tag.start:l.tag.end]) }

// pathStart returns where the part of the URL begins that may hold the version.
func (l *link) pathStart() int {
	if l.hasTag() {
		return l.tag.start
	}
	_, address, _ := strings.Cut(l.Text, "://")
	_, rest, _ := strings.Cut(address, "/")
	return len(l.Text) - len(rest)
}

// fileName returns the last part of the URL, which is empty for a release's folder.
func (l *link) fileName() source.Word {
	if l.listed {
		return l.Slice(min(l.tag.end+1, len(l.Text)), len(l.Text))
	}
	address, _, _ := strings.Cut(l.Text, "?")
	return l.Slice(strings.LastIndexByte(address, '/')+1, len(address))
}

// shapes returns the file's name with a gap for what varies, and then with one for every variable.
func (l *link) shapes() [2]string {
	name := l.fileName()
	varies := func(i int) bool { return name.Reference(i) != "" }
	isVariable := func(i int) bool { return name.Origin(i).File != l.File || name.Origin(i).Line() != l.Line() }
	return [2]string{source.Unescape(name.Shape(varies)), source.Unescape(name.Shape(isVariable))}
}

// family is the same for all the versions of one thing.
func (l *link) family() string {
	if len(l.guesses) == 0 {
		return l.host() + " " + l.toolName()
	}
	g := l.guesses[0]
	return strings.ToLower(g.upstream.String()) + " " + strings.Join(version.Only(cmp.Or(l.form, g.form)), "")
}

// title says what is downloaded, for people.
func (l *link) title() string {
	return strings.TrimSpace(cmp.Or(l.toolName(), l.host()) + " " + l.version.String())
}

func (l *link) host() string {
	_, address, _ := strings.Cut(l.Text, "://")
	host, _, _ := strings.Cut(address, "/")
	return host
}

// files returns the files that the URL is put together from.
func (l *link) files() []*source.File {
	files := []*source.File{l.File}
	for _, p := range l.origins {
		files = append(files, p.File)
	}
	return slices.Compact(files)
}

var (
	packedName = regexp.MustCompile(`(?i)\.(?:tar|t[gbx]z2?|zip|gz|xz|bz2|zst|7z|deb|rpm|apk|dmg|pkg|msi|exe|jar|whl|` +
		`bin|appimage|run|phar|wasm|iso|img)$`)
	fetches = regexp.MustCompile(`(?i)\b(?:curl|wget|aria2c|iwr|irm|invoke-\w+|download\w*|fetch\w*|apply|add)\b|` +
		`\$\(\w*(?:curl|wget)\)|(?:^|\W)\w*(?:urls?|uri)\W*$`)
)

// isFetched reports whether anything shows that a program fetches the URL, and that it is not merely cited.
func (l *link) isFetched() bool {
	if strings.Contains(l.Text, "://api.") && len(l.guesses) == 0 {
		return false
	}
	code := l.File.Code[max(0, l.At-300):l.At]
	command := strings.NewReplacer("\\\n", " ", "\\\r\n", " ").Replace(code)
	command = command[strings.LastIndexByte(command, '\n')+1:]
	if key, isValue := l.Origin(0).Key(); isValue {
		command += " " + key.Name
	}
	isPacked := packedName.MatchString(l.fileName().Text)
	isOnKnownHost := len(l.guesses) > 0 && !l.hasTag()
	return l.listed || isPacked || isOnKnownHost || fetches.MatchString(command)
}

// isFolderOf reports whether l is only the start of another download's URL.
func (l *link) isFolderOf(other *link) bool {
	return !l.listed && strings.HasPrefix(other.Text, strings.TrimSuffix(l.Text, "/")+"/") && other.Text != l.Text
}
