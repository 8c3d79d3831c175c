// Package scaffold plans the files that init makes from templates: a schedule, and a plugin.
package scaffold

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"pinbot/internal/adopt"
	"pinbot/internal/base/hint"
	"pinbot/internal/base/plan"
	"pinbot/internal/bump"
	"pinbot/internal/config"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
	"pinbot/templates"
)

// Project is a repository that gets new files. None that it has is overwritten.
type Project struct {
	Files     *plan.Plan
	Downloads adopt.Downloads
}

// Release is a release that the user named.
type Release struct {
	*upstream.Release
	Upstream config.Upstream
	Forms    version.Forms // of its tags
}

// Find returns the release UPSTREAM@TAG, or without a tag, the one that is marked as latest.
func (p Project) Find(ctx context.Context, name string) (Release, error) {
	repository, tag, _ := strings.Cut(name, "@")
	from, ok := config.ParseUpstream(repository)
	if !ok {
		return Release{}, hint.Add(bump.Usagef("%q names no release", name), "write OWNER/NAME or OWNER/NAME@VERSION")
	}
	from = p.Downloads.Upstream(from)
	source := p.Downloads.Hosts.Source(from)
	if tag == "" {
		latest, err := source.Latest(ctx)
		if err != nil {
			return Release{}, err
		}
		if latest == nil {
			return Release{}, hint.Add(fmt.Errorf("found no release of %s", from),
				"check the name; a private repository needs a token that can read it")
		}
		tag = latest.Tag
	}
	form, v := version.Split(tag)
	if v.IsZero() {
		return Release{}, hint.Add(bump.Usagef("the tag %q holds no version", tag),
			"name another release, as in %s@TAG", from)
	}
	listing := &upstream.Listing{Target: config.Target{Upstream: from, Tag: version.Only(form)}}
	r, err := listing.Confirm(ctx, source, v, tag)
	if err != nil {
		return Release{}, err
	}
	if r == nil || listing.Withdrawn(r) {
		return Release{}, fmt.Errorf("%s has no stable release %s", from, tag)
	}
	return Release{r, from, version.Only(form)}, nil
}

// FindByURL returns the release that a download's URL is of. from may be zero if the host is a known one.
func (p Project) FindByURL(ctx context.Context, url string, from config.Upstream) (Release, error) {
	t, r, err := p.Downloads.FindByURL(ctx, url, from)
	if err != nil {
		return Release{}, err
	}
	// If the URL is not that of a listed file, the listed ones are something else, such as source archives.
	if slices.ContainsFunc(r.Assets, func(a upstream.Asset) bool { return a.Name == url }) {
		r.Assets = slices.DeleteFunc(slices.Clone(r.Assets), func(a upstream.Asset) bool {
			return !version.IsURL(a.Name)
		})
	}
	return Release{r, t.Upstream, t.Tag}, nil
}

// add plans a target in pinbot.yml and its pins, and returns its downloads.
func (p Project) add(ctx context.Context, t config.Target, r Release) ([]upstream.File, error) {
	existing, err := adopt.Existing(p.Files)
	if err != nil {
		return nil, err
	}
	t.Name, t.Upstream, t.Tag = adopt.FreeName(t.Name, existing), r.Upstream, r.Forms
	listing := upstream.Listing{Target: t}
	named := &upstream.Release{Tag: r.Tag, Version: r.Version, Assets: r.Assets}
	if err := listing.Look(ctx, p.Downloads.Fetcher(t).Source, named, upstream.IsHidden); err != nil {
		return nil, err
	}
	r.Release = named
	for _, asset := range t.Assets {
		if _, ok := r.Asset(r.Name(asset)); !ok {
			return nil, fmt.Errorf("%s %s has no asset %s", r.Upstream, r.Version, r.Name(asset))
		}
	}
	t.Signer, _ = p.Downloads.Signer(ctx, t, r.Release) // without it, the first pull request offers the line
	if err := adopt.Add(p.Files, t); err != nil {
		return nil, err
	}
	return bump.Fill(ctx, p.Downloads.Fetcher(t), t, r.Release, p.Files)
}

func (p Project) has(name string) bool {
	_, err := p.Files.ReadFile(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// create plans a new file from a template.
func (p Project) create(name, from string, data any) error {
	text, err := render(from, data)
	if err != nil {
		return err
	}
	return p.put(name, text)
}

func render(from string, data any) ([]byte, error) {
	t, err := template.New(from).Delims("[[", "]]").Funcs(template.FuncMap{
		"json":     func(v any) string { return indented(0, v) },
		"indented": indented,
	}).ParseFS(templates.Init, "init/"+from)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = t.Execute(&text, data)
	return text.Bytes(), err
}

func (p Project) put(name string, data []byte) error {
	if p.has(name) {
		return bump.Usagef("%s exists, and init overwrites nothing", name)
	}
	if bytes.HasPrefix(data, []byte("#!")) {
		return p.Files.Put(name, data, 0o755)
	}
	return p.Files.WriteFile(name, data)
}

func indented(width int, v any) string {
	data, _ := json.MarshalIndent(v, strings.Repeat(" ", width), "  ") // strings cannot fail
	return string(data)
}

// script is a release of pinbot as a shell script names it. Its sizes and hashes are filled in afterwards.
type script struct {
	Downloads string // the URL above the tags
	TagPrefix string
	Version   string
	Assets    []string
	Blank     string // a placeholder hash, until the real one is filled in
}

// Base is the URL above the assets.
func (s script) Base() string { return s.Downloads + "/" + s.TagPrefix + s.Version }

var shellSafe = regexp.MustCompile(`^https?://[\w.:/~%+-]+$`)

// newScript refuses a URL that would be more than text in a script.
func newScript(r Release, assets []string) (*script, error) {
	s := &script{Version: r.Version.String(), Assets: assets, Blank: strings.Repeat("0", 64)}
	a, ok := r.Asset(r.Name(assets[0]))
	if !ok {
		return nil, hint.Add(fmt.Errorf("%s %s has no asset %s", r.Upstream, r.Version, r.Name(assets[0])),
			"--from names a repository where pinbot itself is released")
	}
	s.Downloads, ok = strings.CutSuffix(a.URL, "/"+r.Tag+"/"+a.Name)
	s.TagPrefix = strings.TrimSuffix(r.Tag, s.Version)
	if !ok || s.TagPrefix == r.Tag || !shellSafe.MatchString(a.URL) {
		return nil, fmt.Errorf("cannot write the URL %q into a script", a.URL)
	}
	return s, nil
}

func texts(values ...string) (list []config.Text) {
	for _, value := range values {
		list = append(list, config.Text{Value: value})
	}
	return list
}
