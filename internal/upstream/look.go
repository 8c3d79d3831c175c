package upstream

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"pinbot/internal/base/hint"
	"pinbot/internal/upstream/version"
)

// An asset that is named by its URL is in no release list, so only a request shows whether it exists.
// This file makes those requests, for as few releases as it can.

// maxLooks bounds the releases whose files are asked for in search of one that is ready.
const maxLooks = 30

// LookAhead asks for the files of the releases that [Listing.Choose] would wait for, until its choice is settled.
func (l *Listing) LookAhead(ctx context.Context, source Source, now time.Time, declined func(*Release) bool) error {
	if !slices.ContainsFunc(l.Target.Assets, version.IsURL) && !version.IsURL(l.Target.Checksums) {
		return nil
	}
	for range maxLooks {
		waiting := l.Choose(now, declined).waiting
		next := slices.IndexFunc(waiting, func(r *Release) bool { return !r.looked })
		if next < 0 {
			break
		}
		if err := l.Look(ctx, source, waiting[next], IsHidden); err != nil {
			return err
		}
	}
	return nil
}

// Look adds to r the files that the target names by their URL. r may be nil.
// isAbsent says which errors mean that a file is not there.
func (l *Listing) Look(ctx context.Context, source Source, r *Release, isAbsent func(error) bool) error {
	if r == nil || r.looked {
		return nil
	}
	urls := slices.DeleteFunc(r.Missing(l.Target), func(name string) bool { return !version.IsURL(name) })
	found := make([]Asset, len(urls))
	var group errgroup.Group
	group.SetLimit(parallelDownloads)
	for i, url := range urls {
		group.Go(func() (err error) {
			found[i], err = source.Look(ctx, url)
			if isAbsent(err) {
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	found = slices.DeleteFunc(found, func(a Asset) bool { return a.Name == "" || a.Size == 0 })
	r.Assets = slices.Concat(r.Assets, found)
	r.looked = true

	if l.Target.MinAge > 0 && len(found) > 0 && r.Changed(l.Target).IsZero() {
		return hint.Add(l.Target.Line.Errorf("min_age needs a date, and %s has no Last-Modified", found[0].URL),
			"take min_age out of %s, or follow releases, which have dates", l.Target.Name)
	}
	return nil
}
