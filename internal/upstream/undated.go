package upstream

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"pinbot/internal/base/git"
	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/upstream/version"
)

const (
	maxPage = 32 << 20
	maxTags = 100_000
)

// undated is a source that knows only tags, and gives them all in one answer: a git repository, or a page.
type undated struct {
	Web
	read func(context.Context) ([]Release, error)
	// dates returns the dates of a few tags' commits. It is nil for a page.
	dates func(ctx context.Context, tags []string) (map[string]time.Time, error)
	// forgets means that it may show only the newest versions, so one that it lacks may still exist.
	forgets bool

	once     sync.Once
	releases []Release // highest first
	err      error
}

func newTags(web Web, env []string, url string) *undated {
	read := func(ctx context.Context) ([]Release, error) {
		tags, err := git.RemoteTags(ctx, env, url)
		if err != nil {
			return nil, fmt.Errorf("the tags of %s: %w", url, err)
		}
		return releasesOf(tags, "")
	}
	dates := func(ctx context.Context, tags []string) (map[string]time.Time, error) {
		return git.RemoteTagDates(ctx, env, url, tags)
	}
	return &undated{Web: web, read: read, dates: dates}
}

func newPage(web Web, t config.Target) *undated {
	return &undated{Web: web, forgets: true, read: func(ctx context.Context) ([]Release, error) {
		header, text, err := web.request(ctx, http.MethodGet, t.Upstream.Page, maxPage+1)
		if err == nil && len(text) > maxPage {
			err = errors.New("it is over the limit of 32 MiB")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.Upstream.Page, err)
		}
		tags, err := tagsOn(string(text), t)
		if err != nil {
			return nil, err
		}
		releases, err := releasesOf(tags, t.Upstream.Page)
		// The page's date is no earlier than its newest version. One that is made for each request has no date.
		changed := lastModified(header)
		if err == nil && time.Since(changed) > time.Minute {
			releases[0].Listed = changed
		}
		return releases, err
	}}
}

// ErrNoMatch means that a page holds no version.
var ErrNoMatch = errors.New("matches nothing")

// continuesVersion matches text that would make the version before it a longer one.
var continuesVersion = regexp.MustCompile(`^(?:[0-9A-Za-z]|\.\d)`)

// tagsOn returns the tags of the versions that a target's pattern finds on its page.
func tagsOn(text string, t config.Target) ([]string, error) {
	finder, placeholders, err := t.Tag.Finder(t.Upstream.Pattern)
	if err != nil {
		return nil, err
	}
	var tags []string
	for _, m := range finder.FindAllStringSubmatchIndex(text, -1) {
		start, end := m[2], m[3]
		cutAtEnd := end == m[1] && continuesVersion.MatchString(text[end:min(len(text), end+2)])
		cutAtStart := start == m[0] && start > 0 && strings.ContainsAny(text[start-1:start], "0123456789.")
		if cutAtEnd || cutAtStart {
			continue
		}
		if placeholders[0] == "{tag}" {
			tags = append(tags, text[start:end])
			continue
		}
		v, _ := version.SpellingOf(placeholders[0]).Read(strings.TrimPrefix(text[start:end], "v"))
		switch spelled := t.Tag.Tags(v); {
		case len(t.Tag) > 0 && len(spelled) > 0:
			tags = append(tags, spelled[0])
		case strings.HasSuffix(text[:start], "v") || text[start] == 'v':
			tags = append(tags, "v"+v.String())
		default:
			tags = append(tags, v.String())
		}
	}
	if len(tags) == 0 {
		err := fmt.Errorf("the pattern '%s' %w on %s", t.Upstream.Pattern, ErrNoMatch, t.Upstream.Page)
		return nil, hint.Add(err, "if the page has changed, fix the pattern of %s in %s", t.Name, config.File)
	}
	return tags, nil
}

// releasesOf makes a release of each tag. With no dates to go by, the highest counts as the newest.
func releasesOf(tags []string, url string) ([]Release, error) {
	tags = slices.Compact(slices.Sorted(slices.Values(tags)))
	if len(tags) > maxTags {
		return nil, fmt.Errorf("%d versions are over the limit of %d", len(tags), maxTags)
	}
	var releases []Release
	for _, tag := range tags {
		_, v := version.Split(tag)
		releases = append(releases, Release{Tag: tag, Version: v, URL: url})
	}
	slices.SortStableFunc(releases, func(a, b Release) int { return b.Version.Compare(a.Version) })
	return releases, nil
}

func (u *undated) all(ctx context.Context) ([]Release, error) {
	u.once.Do(func() { u.releases, u.err = u.read(ctx) })
	return u.releases, u.err
}

// Releases implements [Source].
func (u *undated) Releases(ctx context.Context) iter.Seq2[[]Release, error] {
	return func(yield func([]Release, error) bool) {
		if releases, err := u.all(ctx); len(releases) > 0 || err != nil {
			yield(releases, err)
		}
	}
}

// Tagged implements [Source].
func (u *undated) Tagged(ctx context.Context, tag string) (*Release, error) {
	releases, err := u.all(ctx)
	if i := slices.IndexFunc(releases, func(r Release) bool { return r.Tag == tag }); i >= 0 {
		return new(releases[i]), nil
	}
	if err != nil || !u.forgets {
		return nil, err
	}
	// The page may have dropped it. Then it exists, if it is spelled like the versions that are left.
	if strings.HasPrefix(tag, "v") != strings.HasPrefix(releases[0].Tag, "v") {
		return nil, nil
	}
	return &Release{Tag: tag, URL: releases[0].URL}, nil
}

// Latest implements [Source].
func (*undated) Latest(context.Context) (*Release, error) { return nil, nil }

// Attestations implements [Source].
func (*undated) Attestations(context.Context, string) ([][]byte, error) { return nil, nil }

// About implements [Source].
func (*undated) About(context.Context) (Project, error) { return Project{}, nil }
