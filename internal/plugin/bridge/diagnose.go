package bridge

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plain"
	"pinbot/internal/plugin/lsp"
)

// maxFolder is how many files one call of get_diagnostics may check.
const maxFolder = 500

func (b *bridge) getDiagnostics(ctx context.Context, in fileArgs) (string, error) {
	path, err := b.pathOf(in)
	if err != nil {
		return "", err
	}
	routes, subject, err := b.routesAt(ctx, path)
	if err != nil {
		return "", err
	}
	work := map[*runner][]string{}
	for _, to := range routes {
		work[to.runner] = append(work[to.runner], to.path)
	}
	lines, err := each(b.runners, func(r *runner) ([]string, error) { return r.diagnose(ctx, work[r]) })
	switch {
	case len(lines) > 0:
		subject = list("diagnostic", "in "+subject, distinct(lines))
	case err != nil:
		return "", err
	default:
		subject = fmt.Sprintf("No diagnostics in %s: the server reports no errors, warnings or hints.", subject)
	}
	for r := range work {
		if r.isVue() {
			return subject + vueNote, err
		}
	}
	return subject, err
}

// routesAt returns the routes of a file, or of all the files in a folder, and what to call them in the answer.
func (b *bridge) routesAt(ctx context.Context, path string) (all []route, subject string, err error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() { // reading a missing file gives the error
		all, err = b.routes(path)
		return all, path, err
	}
	files, err := scan(ctx, path, 0)
	if err != nil {
		return nil, "", err
	}
	count := 0
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if routes, err := b.routes(file); err == nil {
			all = append(all, routes...)
			count++
		}
	}
	switch {
	case count == 0:
		return nil, "", fmt.Errorf("no server is configured for any file in %s", path)
	case count > maxFolder:
		err := fmt.Errorf("%s has %d files to check, and the limit is %d", path, count, maxFolder)
		return nil, "", hint.Add(err, "name a folder in it")
	}
	return all, fmt.Sprintf("%s (files checked: %d)", path, count), nil
}

// diagnose returns a line for each finding in the files. It stops at the first that fails.
func (r *runner) diagnose(ctx context.Context, paths []string) (lines []string, err error) {
	source := sources{}
	for _, path := range paths {
		var report lsp.Report
		err := r.use(ctx, func(ctx context.Context) error {
			text, err := readText(path)
			if err == nil {
				report, err = r.client.Diagnostics(ctx, path, text)
			}
			return err
		})
		if err != nil {
			return lines, err
		}
		for _, f := range report.Diagnostics {
			lines = append(lines, describeFinding(lsp.URI(path), f)+source.quote(lsp.URI(path), f.Range.Start))
		}
	}
	return lines, nil
}

func describeFinding(uri string, f lsp.Diagnostic) string {
	// Further lines are indented, so that a message cannot pose as another finding.
	message := strings.ReplaceAll(strings.TrimSpace(f.Message), "\n", "\n\t")
	line := fmt.Sprintf("%s: %s: %s", place(uri, f.Range.Start), f.Severity, message)
	code := strings.Trim(strings.TrimSuffix(string(f.Code), "null"), `"`)
	if origin := plain.Line(f.Source + " " + code); origin != "" {
		line += " [" + origin + "]"
	}
	return line
}
