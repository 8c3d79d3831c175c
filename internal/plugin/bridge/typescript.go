package bridge

// tsserver knows only the projects of its open documents. This file makes up for that.

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"pinbot/internal/plugin/lsp"
)

// maxStrays bounds the files that are opened because they mention a name.
const maxStrays = 500

func (r *runner) isTypeScript() bool {
	return r.client.FrontsTSServer() || r.runs("typescript-language-server")
}

func isTSManifest(path string) bool {
	name := filepath.Base(path)
	isTSConfig := strings.HasPrefix(name, "tsconfig") && strings.HasSuffix(name, ".json")
	return isTSConfig || name == "jsconfig.json" || name == "package.json"
}

// project returns the nearest folder above a file that has a tsconfig.json or a jsconfig.json, else the root.
func (r *runner) project(path string) string {
	for dir := filepath.Dir(path); len(dir) > len(r.Root); dir = filepath.Dir(dir) {
		_, ts := r.files[filepath.Join(dir, "tsconfig.json")]
		_, js := r.files[filepath.Join(dir, "jsconfig.json")]
		if ts || js {
			return dir
		}
	}
	return r.Root
}

// projectSamples returns a source file of each TypeScript project: the middle one by name, which
// lies among the bulk of the sources and not with the build scripts that a project leaves out.
func (r *runner) projectSamples() (samples []string) {
	projects := map[string][]string{}
	for path := range r.files {
		if !r.handles(path) {
			continue
		}
		// Compiled output can outnumber the sources, so scripts are sampled apart.
		key := r.project(path) + strings.Trim(filepath.Ext(path), ".cmx")
		projects[key] = append(projects[key], path)
	}
	for _, key := range slices.Sorted(maps.Keys(projects)) {
		slices.Sort(projects[key])
		samples = append(samples, projects[key][len(projects[key])/2])
	}
	return samples
}

// openStrays opens the files that mention the name at a position. They may use the symbol from
// outside its project, as tests and plain scripts often do, and the answer must not depend on
// which of them an earlier call left open. If there are too many, it returns a note for the answer.
func (d document) openStrays(ctx context.Context, at lsp.Position) (note string, err error) {
	if !d.isTypeScript() {
		return "", nil
	}
	strays := d.mentioning(d.nameAt(at), func(path string) bool { return path == d.path })
	if len(strays) > maxStrays {
		return "\n\nThe name is too common to check the files outside this one's TypeScript project.", nil
	}
	for _, path := range strays {
		if err := d.resend(ctx, path); err != nil {
			return "", err
		}
	}
	return "", nil
}

// options turns off the second tsserver of typescript-language-server, unless the user has chosen.
// That one answers while the project loads, from the open file alone, so a rename would miss the rest.
func (s Server) options() json.RawMessage {
	if !s.runs("typescript-language-server") && !slices.Contains(s.Extensions, "ts") {
		return s.Options
	}
	options := map[string]json.RawMessage{}
	tsserver := map[string]json.RawMessage{"useSyntaxServer": []byte(`"never"`)}
	if !overlay(options, s.Options) || !overlay(tsserver, options["tsserver"]) {
		return s.Options
	}
	options["tsserver"], _ = json.Marshal(tsserver) // the parts are valid JSON
	merged, _ := json.Marshal(options)
	return merged
}

// overlay adds the members of a JSON object to m. It reports false for a value of another kind.
func overlay(m map[string]json.RawMessage, object json.RawMessage) bool {
	return object == nil || json.Unmarshal(object, &m) == nil
}
