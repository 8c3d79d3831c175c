package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"pinbot/internal/base/download"
)

// Pull is a pull request from one of the repository's own branches.
type Pull struct {
	Number      int
	URL         string
	Title, Body string
	Author      string
	Open        bool
	Merged      bool
	MergeCommit string // may be empty
	Base        string
	Head        string // the commit that it was last seen at
	Created     time.Time
	Closed      time.Time
}

// pull is a pull request as the API spells it.
type pull struct {
	Number      int        `json:"number"`
	URL         string     `json:"html_url"`
	Title       string     `json:"title"`
	Body        string     `json:"body"`
	State       string     `json:"state"`
	Created     time.Time  `json:"created_at"`
	Closed      time.Time  `json:"closed_at"`
	Merged      *time.Time `json:"merged_at"`
	MergeCommit string     `json:"merge_commit_sha"`
	User        struct{ Login string }
	Base, Head  struct {
		Ref, Label, SHA string
		Repo            struct {
			Name string `json:"full_name"`
		}
	}
}

func (p pull) convert() Pull {
	return Pull{
		Number: p.Number, URL: p.URL, Title: p.Title, Body: p.Body, Author: p.User.Login,
		Open: p.State == "open", Merged: p.Merged != nil, MergeCommit: p.MergeCommit,
		Base: p.Base.Ref, Head: p.Head.SHA, Created: p.Created, Closed: p.Closed,
	}
}

// isFrom goes by the label too, which is where Gitea keeps the name of a deleted branch.
func (p pull) isFrom(branch string) bool { return p.Head.Ref == branch || p.Head.Label == branch }

// pullCache keeps the whole list of a forge that ignores the filter by branch, as Gitea does.
type pullCache struct {
	mu       sync.Mutex
	filtered bool // the forge has shown that it filters
	whole    []pull
}

// Pulls returns a branch's pull requests of all states, newest first.
// Where the forge cannot filter them, they are as of the first call.
func (r *Repo) Pulls(ctx context.Context, branch string) ([]Pull, error) {
	cache := &r.pulls
	cache.mu.Lock()
	if cache.filtered {
		cache.mu.Unlock()
		listed, err := r.list(ctx, "all", branch)
		return r.from(branch, listed), err
	}
	defer cache.mu.Unlock()
	if cache.whole != nil {
		return r.from(branch, cache.whole), nil
	}
	listed, err := r.list(ctx, "all", branch)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(listed, func(p pull) bool { return !p.isFrom(branch) }) {
		cache.whole = listed
	} else {
		cache.filtered = !r.client.isGitea()
	}
	return r.from(branch, listed), nil
}

// Forget makes the next call of [Repo.Pulls] ask the forge again.
func (r *Repo) Forget() {
	r.pulls.mu.Lock()
	defer r.pulls.mu.Unlock()
	r.pulls.whole = nil
}

func (r *Repo) list(ctx context.Context, state, branch string) ([]pull, error) {
	owner, _, _ := strings.Cut(r.Name, "/")
	query := url.Values{"state": {state}, "head": {owner + ":" + branch}}
	return all[pull](ctx, r.client, "repos/"+r.Name+"/pulls?"+query.Encode()+"&")
}

func (r *Repo) from(branch string, listed []pull) []Pull {
	var pulls []Pull
	for _, p := range listed {
		if p.isFrom(branch) && strings.EqualFold(p.Head.Repo.Name, r.Name) {
			pulls = append(pulls, p.convert())
		}
	}
	slices.SortFunc(pulls, func(a, b Pull) int { return b.Number - a.Number })
	return pulls
}

// Pull returns one pull request as it is now.
func (r *Repo) Pull(ctx context.Context, number int) (Pull, error) {
	var p pull
	_, err := r.client.do(ctx, http.MethodGet, r.path("pulls/%d", number), nil, &p)
	return p.convert(), err
}

// Open opens a pull request. If that branch has one to base already, from
// another run or from a call whose answer was lost, it returns that one.
func (r *Repo) Open(ctx context.Context, branch, base, title, body string) (Pull, error) {
	request := map[string]string{"head": branch, "base": base, "title": title, "body": body}
	return download.Retry(ctx, func() (Pull, error) {
		var opened pull
		_, err := r.client.do(ctx, http.MethodPost, "repos/"+r.Name+"/pulls", request, &opened)
		if err == nil {
			return opened.convert(), nil
		}
		listed, listErr := r.list(ctx, "open", branch)
		for _, p := range r.from(branch, listed) {
			if p.Open && p.Base == base {
				return p, nil
			}
		}
		if listErr != nil || Status(err) != 0 {
			return Pull{}, backoff.Permanent(err)
		}
		return Pull{}, err
	})
}

// Edit is a change to a pull request. Empty fields stay as they are.
type Edit struct {
	Title string `json:"title,omitempty"`
	Body  string `json:"body,omitempty"`
	State string `json:"state,omitempty"` // open or closed
}

// Edit changes a pull request.
func (r *Repo) Edit(ctx context.Context, number int, e Edit) error {
	return r.send(ctx, http.MethodPatch, r.path("pulls/%d", number), e)
}

// ClosedWithItsBranch reports whether the forge closed a new pull request because a branch was deleted.
// Gitea handles a deletion seconds late, and then closes what has been opened from that name since.
func (r *Repo) ClosedWithItsBranch(ctx context.Context, p Pull) (bool, error) {
	const queueDelay = 10 * time.Minute
	if p.Open || p.Merged || p.Closed.IsZero() || p.Closed.Sub(p.Created) > queueDelay {
		return false, nil
	}
	type event struct{ Type string } // GitHub's events have another shape, and so no type
	events, err := all[event](ctx, r.client, r.path("issues/%d/timeline?", p.Number))
	if Status(err) == http.StatusNotFound {
		return false, nil
	}
	var last string
	for _, e := range events {
		if e.Type == "close" || e.Type == "delete_branch" {
			last = e.Type
		}
	}
	return last == "delete_branch", err
}

// Label adds labels. Gitea wants them in an object.
func (r *Repo) Label(ctx context.Context, p Pull, labels []string) error {
	return eachIfRefused(labels, func(labels []string) error {
		return r.send(ctx, http.MethodPost, r.path("issues/%d/labels", p.Number), map[string][]string{"labels": labels})
	})
}

// AskReview asks users, and teams written as ORG/TEAM, for a review. The author cannot be asked.
func (r *Repo) AskReview(ctx context.Context, p Pull, reviewers []string) error {
	reviewers = slices.DeleteFunc(slices.Clone(reviewers), func(name string) bool {
		return strings.EqualFold(strings.TrimPrefix(name, "@"), p.Author)
	})
	return eachIfRefused(reviewers, func(reviewers []string) error {
		request := map[string][]string{}
		for _, name := range reviewers {
			if _, team, isTeam := strings.Cut(name, "/"); isTeam {
				request["team_reviewers"] = append(request["team_reviewers"], team)
			} else {
				request["reviewers"] = append(request["reviewers"], strings.TrimPrefix(name, "@"))
			}
		}
		return r.send(ctx, http.MethodPost, r.path("pulls/%d/requested_reviewers", p.Number), request)
	})
}

// eachIfRefused sends names together, and then one by one if that is refused, as one wrong name refuses all.
func eachIfRefused(names []string, send func([]string) error) error {
	if len(names) == 0 {
		return nil
	}
	err := send(names)
	if Status(err) == 0 || len(names) == 1 {
		return err
	}
	var failures []error
	for _, name := range names {
		if err := send([]string{name}); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", name, err))
		}
	}
	return errors.Join(failures...)
}

// Comment is a comment on a pull request.
type Comment struct {
	ID   int64
	Body string
}

// Comments returns a pull request's comments.
func (r *Repo) Comments(ctx context.Context, number int) ([]Comment, error) {
	return all[Comment](ctx, r.client, r.path("issues/%d/comments?", number))
}

// Comment adds a comment.
func (r *Repo) Comment(ctx context.Context, number int, text string) error {
	return r.send(ctx, http.MethodPost, r.path("issues/%d/comments", number), map[string]string{"body": text})
}

// EditComment replaces a comment's text.
func (r *Repo) EditComment(ctx context.Context, id int64, text string) error {
	return r.send(ctx, http.MethodPatch, r.path("issues/comments/%d", id), map[string]string{"body": text})
}

func (r *Repo) path(format string, args ...any) string {
	return "repos/" + r.Name + "/" + fmt.Sprintf(format, args...)
}

// send ignores the reply, whose shape differs between forges.
func (r *Repo) send(ctx context.Context, method, path string, body any) error {
	_, err := r.client.do(ctx, method, path, body, nil)
	return err
}
