package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"
)

// Repo is the repository that receives the pull requests.
type Repo struct {
	Name     string // owner/name, after any rename
	Base     string
	CloneURL string
	ReadOnly error // set if the reply shows that the token cannot write

	client *Client
}

// Pull is a pull request as the API lists it.
type Pull = gh.PullRequest

// Repo looks a repository up.
func (c *Client) Repo(ctx context.Context, name string) (*Repo, error) {
	var r gh.Repository
	resp, err := c.do(ctx, http.MethodGet, "repos/"+name, nil, &r)
	if err != nil {
		return nil, err
	}
	return &Repo{r.GetFullName(), r.GetDefaultBranch(), r.GetCloneURL(), readOnly(&r, resp.Header), c}, nil
}

func readOnly(r *gh.Repository, header http.Header) error {
	// An app's token is shown with no permission at all, whatever it may do.
	push, toldPush := r.Permissions["push"]
	pull, toldPull := r.Permissions["pull"]
	if toldPush && !push && (pull || !toldPull) {
		return fmt.Errorf("the token cannot write to %s\nhint: it needs Contents and Pull requests, both write", r.GetFullName())
	}
	if list := header.Values("X-OAuth-Scopes"); list != nil {
		scopes := strings.Split(strings.ReplaceAll(list[0], " ", ""), ",")
		if !slices.Contains(scopes, "repo") && (r.GetPrivate() || !slices.Contains(scopes, "public_repo")) {
			return fmt.Errorf("the token cannot write to %s\nhint: a classic token needs the scope repo", r.GetFullName())
		}
	}
	return nil
}

// Pulls returns the pull requests of all states from one of the repository's own branches, newest first.
func (r *Repo) Pulls(ctx context.Context, branch string) ([]*Pull, error) {
	owner, _, _ := strings.Cut(r.Name, "/")
	pulls, err := all[*Pull](ctx, r.client, "repos/"+r.Name+"/pulls?state=all&head="+url.QueryEscape(owner+":"+branch)+"&")
	// Gitea ignores the filter, and keeps a deleted branch's name only in the label.
	pulls = slices.DeleteFunc(pulls, func(p *Pull) bool {
		head := p.GetHead()
		return (head.GetRef() != branch && head.GetLabel() != branch) || !strings.EqualFold(head.GetRepo().GetFullName(), r.Name)
	})
	slices.SortFunc(pulls, func(a, b *Pull) int { return b.GetNumber() - a.GetNumber() })
	return pulls, err
}

// Open opens a pull request. After an error it may exist all the same.
func (r *Repo) Open(ctx context.Context, branch, title, body string) (*Pull, error) {
	var p Pull
	_, err := r.client.do(ctx, http.MethodPost, "repos/"+r.Name+"/pulls",
		gh.NewPullRequest{Head: &branch, Base: &r.Base, Title: &title, Body: &body}, &p)
	return &p, err
}

// Edit is a change to a pull request; empty fields stay as they are.
type Edit struct {
	Title string `json:"title,omitempty"`
	Body  string `json:"body,omitempty"`
	State string `json:"state,omitempty"`
}

// Edit changes a pull request.
func (r *Repo) Edit(ctx context.Context, p *Pull, e Edit) error {
	return r.send(ctx, http.MethodPatch, "pulls/%d", p, e)
}

// Label adds labels. Gitea wants them in an object.
func (r *Repo) Label(ctx context.Context, p *Pull, labels []string) error {
	return r.send(ctx, http.MethodPost, "issues/%d/labels", p, map[string][]string{"labels": labels})
}

// AskReview asks users, and teams written as ORG/TEAM, for a review.
func (r *Repo) AskReview(ctx context.Context, p *Pull, reviewers []string) error {
	var request gh.ReviewersRequest
	for _, name := range reviewers {
		if _, team, ok := strings.Cut(name, "/"); ok {
			request.TeamReviewers = append(request.TeamReviewers, team)
		} else {
			request.Reviewers = append(request.Reviewers, strings.TrimPrefix(name, "@"))
		}
	}
	return r.send(ctx, http.MethodPost, "pulls/%d/requested_reviewers", p, request)
}

// Comments returns a pull request's comments.
func (r *Repo) Comments(ctx context.Context, p *Pull) ([]*gh.IssueComment, error) {
	return all[*gh.IssueComment](ctx, r.client, fmt.Sprintf("repos/%s/issues/%d/comments?", r.Name, p.GetNumber()))
}

// Comment adds a comment.
func (r *Repo) Comment(ctx context.Context, p *Pull, text string) error {
	return r.send(ctx, http.MethodPost, "issues/%d/comments", p, gh.IssueComment{Body: &text})
}

// send ignores the reply, whose shape differs between forges.
func (r *Repo) send(ctx context.Context, method, pathFormat string, p *Pull, body any) error {
	_, err := r.client.do(ctx, method, "repos/"+r.Name+"/"+fmt.Sprintf(pathFormat, p.GetNumber()), body, nil)
	return err
}
