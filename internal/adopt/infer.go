package adopt

import (
	"path"
	"slices"
	"strings"

	"pinbot/internal/base/lazy"
	"pinbot/internal/pins/source"
	"pinbot/internal/upstream/version"
)

var (
	fileName  = lazy.Regexp(`(?:\.\./)*\.?\w[\w./-]*`)
	dataFile  = lazy.Regexp(`(?i)\.(?:json|ya?ml|toml|env|properties)$|version[^/]*$|sums?(?:\.txt)?$|\.(?:sha\d+|md5)$`)
	arguments = lazy.Regexp(`^[^\n]*?["'\x60]\s*(?:\.format\(|%|,|-f )[^)]{0,300}`)
)

// infer finds the version for a gap in a tag. It is a variable that the URL uses in a way that
// was not understood, an argument of a format, or a variable that is named after the tool.
func (r *repository) infer(l source.Link) (string, []source.Spot) {
	var tool source.Names
	tool.Add(path.Base(l.Repo))
	used := append(identifier().FindAllString(arguments().FindString(l.File.Code[l.At:min(len(l.File.Code), l.At+1000)]), -1), l.Variables...)
	for _, fits := range []func(source.Variable) bool{
		func(v source.Variable) bool { return slices.Contains(used, v.Name) && source.HoldsVersion(v.Name) },
		func(v source.Variable) bool {
			return slices.Contains(tool, source.Subject(v.Name)) && source.HoldsVersion(v.Name)
		},
		func(v source.Variable) bool {
			return source.Subject(v.Name) == "" && v.Covers(l.Spot) && len(l.File.Hashes) > 0
		},
	} {
		candidates := slices.DeleteFunc(slices.Clone(l.File.Variables), func(v source.Variable) bool {
			return !isVersion(v) || !fits(v)
		})
		if v, ok := source.Nearest(l.Spot, candidates); ok {
			return origin(v)
		}
	}
	if v, ok := r.dataVersion(l, tool); ok {
		return origin(v)
	}
	return "", nil
}

// dataFiles returns the files of versions or hashes that f names, and presumably reads.
func (r *repository) dataFiles(f *source.File) (files []*source.File) {
	for _, word := range slices.Compact(slices.Sorted(slices.Values(fileName().FindAllString(f.Code, -1)))) {
		for _, name := range slices.Compact([]string{path.Clean(word), path.Join(path.Dir(f.Name), word)}) {
			if _, tracked := slices.BinarySearch(r.names, name); tracked && name != f.Name && dataFile().MatchString(name) {
				files = append(files, r.file(name))
			}
		}
	}
	return files
}

// dataVersion finds the version in a data file: beside hashes, under the tool's name, or alone in a file that the URL reads.
func (r *repository) dataVersion(l source.Link, tool source.Names) (source.Variable, bool) {
	var found []source.Variable
	for _, f := range r.dataFiles(l.File) {
		for _, v := range f.Variables {
			if isVersion(v) && (slices.Contains(tool, source.Subject(v.Name)) || strings.EqualFold(v.Name, "version") && len(f.Hashes) > 0) {
				found = append(found, v)
			}
		}
		reads := func(name string) bool {
			return slices.ContainsFunc(l.File.Named(name), func(v source.Variable) bool { return strings.Contains(v.Value, path.Base(f.Name)) })
		}
		whole := source.Variable{Value: strings.TrimSpace(f.Code)}
		if whole.Spot = (source.Spot{File: f, At: strings.Index(f.Code, whole.Value)}); isVersion(whole) && slices.ContainsFunc(l.Variables, reads) {
			found = append(found, whole)
		}
	}
	if len(found) != 1 {
		return source.Variable{}, false
	}
	return found[0], true
}

func origin(v source.Variable) (string, []source.Spot) {
	parsed, _ := version.Parse(v.Value)
	return parsed.String(), []source.Spot{{File: v.File, At: v.At + len(v.Value) - len(parsed.String())}}
}

func isVersion(v source.Variable) bool {
	_, ok := version.Parse(v.Value)
	return ok
}
