package adopt

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"pinbot/internal/pins"
	"pinbot/internal/pins/source"
	"pinbot/internal/upstream/version"
)

// The second stage finds a download's version, and the places where it is written.

var (
	commitID      = regexp.MustCompile(`\b[0-9a-f]{40}\b`)
	dottedVersion = regexp.MustCompile(`^\d+(?:\.\d+)+(?:[.-]?(?:alpha|beta|rc)\.?\d+)?(?:(?:\+|%2B)\d+)?`)
	disabled      = regexp.MustCompile(`(?m)^\s*disable! `)
)

func (r *repository) resolve(l *link) {
	tag := l.tagText()
	switch {
	case commitID.MatchString(tag) || tag == "" && commitID.MatchString(l.Text) && versionIn(l).IsZero():
		l.problem = problemAt(l.Spot, "it is of a commit, which has no next version", "pin a tag")
		return
	case tag == "":
		l.version = versionIn(l)
	case !strings.Contains(tag, source.Gap):
		l.form, l.version = splitTag(tag, l.Text[l.tag.end:])
	default:
		l.form = strings.Replace(tag, source.Gap, "{version}", 1)
	}

	if !l.version.IsZero() {
		l.origins, l.problem = originsOf(l)
	} else if strings.Contains(cmp.Or(tag, l.Text), source.Gap) {
		l.version, l.origins = r.infer(l)
	}
	for _, at := range append(spotsOf(l.origins), l.Spot) {
		if told := guessByComment(at); told != nil && !l.hasTag() {
			l.guesses = append(told, l.guesses...)
			break
		}
	}

	switch {
	case l.version.IsZero() && l.takesArgument(): // whoever calls the script brings the version
	case l.version.IsZero() && (l.listed || slices.ContainsFunc(l.Variables, source.HoldsVersion)):
		l.problem = problemAt(l.Spot, "no file sets its version", "pin one, or write the target by hand")
	case !l.version.IsZero() && path.Ext(l.File.Name) == ".rb" && disabled.MatchString(l.File.Code):
		l.problem = problemAt(l.Spot, "the formula is disabled", "add it to `exclude`")
	}
}

var scriptArgument = regexp.MustCompile(`\$\{?[1-9]`)

func (l *link) takesArgument() bool {
	gap := strings.Index(l.Text[l.pathStart():], source.Gap)
	return gap >= 0 && scriptArgument.MatchString(l.Reference(l.pathStart()+gap))
}

// splitTag returns a tag's form and its version. In curl-8_5_0, that is 8.5.0 if the rest of the URL says so.
func splitTag(tag, rest string) (string, version.Version) {
	form, v := version.Split(tag)
	for _, s := range []version.Spelling{"1_2_3", "1-2-3"} {
		dotted, ok := s.Read(v.String())
		if ok && dotted != v && s.Of(dotted) == v.String() && strings.Contains(rest, dotted.String()) {
			return strings.Replace(form, "{version}", s.Placeholder(), 1), dotted
		}
	}
	return form, v
}

// versionIn returns the likeliest version in a URL with no tag: the one with the most numbers.
// Where a variable holds it, that says where it ends.
func versionIn(l *link) version.Version {
	var best version.Version
	for i := l.pathStart(); i < len(l.Text); i++ {
		if l.Text[i] < '0' || l.Text[i] > '9' {
			continue
		}
		v, _ := version.Parse(source.Unescape(dottedVersion.FindString(l.Text[i:])))
		if key, ok := l.Origin(i).Key(); ok {
			whole, _ := version.Parse(key.Value)
			isMeant := !v.IsZero() || source.HoldsVersion(key.Name)
			if !whole.IsZero() && isMeant && strings.HasPrefix(l.Text[i:], whole.String()) {
				v = whole
			}
		}
		if len(v.Numbers()) > len(best.Numbers()) {
			best = v
		}
		digits := len(l.Text[i:]) - len(strings.TrimLeft(l.Text[i:], "0123456789"))
		i += max(len(v.String()), digits) - 1
	}
	return best
}

// originsOf returns where the URL's copies of its version are written.
func originsOf(l *link) ([]place, *problem) {
	var origins []place
	start := l.pathStart()
	copies := copiesIn(l.Text[start:], l.version)
	if len(copies) == 0 { // such as the 5 in build5, which counts as the version only inside a tag
		for _, at := range source.Occurrences(l.Text[start:l.tag.end], l.version.String()) {
			copies = append(copies, spelled{span: span{at, at + len(l.version.String())}})
		}
	}
	for _, c := range copies {
		first := l.Origin(start + c.start)
		written := l.Text[start+c.start : start+c.end]
		if !strings.HasPrefix(first.File.Code[first.At:], written) {
			return nil, problemAt(l.Spot, "its version is put together from pieces", "write it in one variable")
		}
		origins = append(origins, versionPlace(first, c))
	}
	return origins, nil
}

var (
	identifier = regexp.MustCompile(`[A-Za-z_][\w-]*`)
	arguments  = regexp.MustCompile(`^[^\n]*?["'\x60]\s*(?:\.format\(|%\s*\(?|,|-f )([^)]{0,300})`)
)

// formatArguments returns the text of what is filled into a URL that is a format.
func (l *link) formatArguments() string {
	m := arguments.FindStringSubmatch(l.File.Code[l.At:min(len(l.File.Code), l.At+1000)])
	if m == nil {
		return ""
	}
	return m[1]
}

// toolName returns what the URL calls the thing that it downloads.
func (l *link) toolName() string {
	if len(l.guesses) > 0 && l.hasTag() {
		return l.guesses[0].upstream.Name()
	}
	address, _, _ := strings.Cut(l.Text[l.pathStart():], "?")
	if !l.version.IsZero() {
		address = Template(address, l.version)
	}
	for _, part := range slices.Backward(strings.Split(address, "/")) {
		name := strings.TrimSuffix(source.ToolIn(strings.Replace(part, source.Gap, "{", 1)), "-v")
		if source.Subject(name) != "" {
			return name
		}
	}
	return ""
}

// infer finds the version for a gap. It is a variable that the URL uses in a way that
// was not understood, an argument of a format, or a variable that is named after the tool.
func (r *repository) infer(l *link) (version.Version, []place) {
	var tool source.Names
	tool.Add(l.toolName())
	used := append(identifier.FindAllString(l.formatArguments(), -1), l.Variables...)
	isUsed := func(v source.Variable) bool { return slices.Contains(used, v.Name) }
	isTools := func(v source.Variable) bool { return slices.Contains(tool, source.Subject(v.Name)) }
	isBesideHashes := func(v source.Variable) bool {
		return source.Subject(v.Name) == "" && v.Covers(l.Spot) && len(l.File.Hashes) > 0
	}
	rules := []func(source.Variable) bool{isUsed, isTools, isBesideHashes}
	if !l.hasTag() { // then the gap need not be a version at all
		rules = rules[:1]
	}
	for _, fits := range rules {
		candidates := slices.DeleteFunc(slices.Clone(l.File.Variables), func(v source.Variable) bool {
			return !isVersion(v) || !source.HoldsVersion(v.Name) || !fits(v)
		})
		if v, ok := source.Nearest(l.Spot, candidates); ok {
			return origin(v)
		}
	}
	if !l.hasTag() && !slices.ContainsFunc(used, source.HoldsVersion) {
		return version.Version{}, nil
	}
	if v, ok := r.dataVersion(l, tool); ok {
		return origin(v)
	}
	return version.Version{}, nil
}

// dataVersion finds the version in a data file: beside hashes, under the tool's
// name, or alone in a file that the URL reads.
func (r *repository) dataVersion(l *link, tool source.Names) (source.Variable, bool) {
	var found []source.Variable
	for _, f := range r.dataFiles(l.File) {
		for _, v := range f.Variables {
			besideHashes := strings.EqualFold(v.Name, "version") && len(f.Hashes) > 0
			if isVersion(v) && (slices.Contains(tool, source.Subject(v.Name)) || besideHashes) {
				found = append(found, v)
			}
		}
		namesFile := func(v source.Variable) bool { return strings.Contains(v.Value, path.Base(f.Name)) }
		readsFile := func(name string) bool { return slices.ContainsFunc(l.File.Named(name), namesFile) }
		whole := source.Variable{Value: strings.TrimSpace(f.Code)}
		whole.Spot = source.Spot{File: f, At: strings.Index(f.Code, whole.Value)}
		if isVersion(whole) && slices.ContainsFunc(l.Variables, readsFile) {
			found = append(found, whole)
		}
	}
	if len(found) != 1 {
		return source.Variable{}, false
	}
	return found[0], true
}

func origin(variable source.Variable) (version.Version, []place) {
	v, _ := version.Parse(variable.Value)
	end := variable.At + len(variable.Value)
	at := source.Spot{File: variable.File, At: end - len(v.String())}
	return v, []place{{Spot: at, end: end, kind: pins.Version}}
}

func isVersion(v source.Variable) bool {
	_, ok := version.Parse(v.Value)
	return ok
}
