package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Pull is a pull request, with GitHub's names.
type Pull struct {
	Number  int        `json:"number"`
	URL     string     `json:"html_url"`
	State   string     `json:"state"`
	Title   string     `json:"title"`
	Body    string     `json:"body"`
	Merged  *time.Time `json:"merged_at"`
	Head    Branch     `json:"head"`
	Base    Branch     `json:"base"`
	Created time.Time  `json:"created_at"`
	Closed  *time.Time `json:"closed_at"`
	User    User       `json:"user"`

	Labels    []string  `json:"-"`
	Reviewers []string  `json:"-"`
	Comments  []Comment `json:"-"`
}

// Login is the user that the token belongs to.
const Login = "sandbox-bot"

// User is an account.
type User struct {
	Login string `json:"login"`
}

// Branch is one end of a pull request.
type Branch struct {
	Ref   string `json:"ref"`
	Label string `json:"label"`
	SHA   string `json:"sha"`
	Repo  struct {
		Name string `json:"full_name"`
	} `json:"repo"`
}

// Comment is a comment on a pull request.
type Comment struct {
	ID   int    `json:"id"`
	Body string `json:"body"`
}

// pullRequest holds the fields of all the calls that write.
type pullRequest struct {
	Title, Body, State, Head, Base string
	Labels, Reviewers              []string
}

func (f *Forge) listPulls(r *http.Request) reply {
	head := r.URL.Query().Get("head")
	state := cmp.Or(r.URL.Query().Get("state"), "open")
	pulls := slices.DeleteFunc(slices.Clone(f.Pulls), func(p *Pull) bool {
		otherHead := strings.Contains(head, ":") && p.Head.Label != head && !f.IgnoresHead
		return p.Head.Repo.Name != repoOf(r) || otherHead || state != "all" && p.State != state
	})
	for _, p := range pulls {
		f.follow(p)
	}
	return page(r, pulls)
}

// follow moves an open pull request along with its branch.
func (f *Forge) follow(p *Pull) {
	if p.State == "open" {
		p.Head.SHA = f.Head(p.Head.Repo.Name, p.Head.Ref)
	}
}

func (f *Forge) getPull(_ *http.Request, p *Pull, _ pullRequest) reply {
	f.follow(p)
	return reply{status: http.StatusOK, body: p}
}

func (f *Forge) openPull(r *http.Request) reply {
	var sent pullRequest
	err := json.NewDecoder(r.Body).Decode(&sent)
	p := &Pull{Number: len(f.Pulls) + 1, State: "open", Title: sent.Title, Body: sent.Body}
	p.URL = fmt.Sprintf("%s/%s/pull/%d", f.URL, repoOf(r), p.Number)
	p.Head = Branch{Ref: sent.Head, Label: r.PathValue("owner") + ":" + sent.Head, SHA: f.Head(repoOf(r), sent.Head)}
	p.Head.Repo.Name = repoOf(r)
	p.Base.Ref = sent.Base
	p.User = User{Login}
	p.Created = time.Now().UTC().Truncate(time.Second)
	duplicate := slices.ContainsFunc(f.Pulls, func(o *Pull) bool {
		return o.State == "open" && o.Head.Label == p.Head.Label && o.Base.Ref == p.Base.Ref
	})
	if err != nil || duplicate || p.Head.SHA == "" || len(p.Body) > 65536 {
		return refuse(http.StatusUnprocessableEntity, "Validation Failed")
	}
	f.Pulls = append(f.Pulls, p)
	return reply{status: http.StatusCreated, body: p}
}

func (f *Forge) withPull(handle func(*http.Request, *Pull, pullRequest) reply) func(*http.Request) reply {
	return func(r *http.Request) reply {
		n, err := strconv.Atoi(r.PathValue("n"))
		if err != nil || n < 1 || n > len(f.Pulls) {
			return notFound()
		}
		var sent pullRequest
		if r.Method != http.MethodGet && json.NewDecoder(r.Body).Decode(&sent) != nil {
			return refuse(http.StatusBadRequest, "Problems parsing JSON")
		}
		return handle(r, f.Pulls[n-1], sent)
	}
}

func editPull(_ *http.Request, p *Pull, sent pullRequest) reply {
	p.Title = cmp.Or(sent.Title, p.Title)
	p.Body = cmp.Or(sent.Body, p.Body)
	p.State = cmp.Or(sent.State, p.State)
	return reply{status: http.StatusOK, body: p}
}

func askReview(_ *http.Request, p *Pull, sent pullRequest) reply {
	if slices.Contains(sent.Reviewers, p.User.Login) {
		return refuse(http.StatusUnprocessableEntity, "Review cannot be requested from pull request author.")
	}
	p.Reviewers = union(p.Reviewers, sent.Reviewers)
	return reply{status: http.StatusCreated, body: p}
}

func label(_ *http.Request, p *Pull, sent pullRequest) reply {
	p.Labels = union(p.Labels, sent.Labels)
	return reply{status: http.StatusOK, body: []struct{}{}}
}

func listComments(r *http.Request, p *Pull, _ pullRequest) reply { return page(r, p.Comments) }

func (f *Forge) comment(_ *http.Request, p *Pull, sent pullRequest) reply {
	f.comments++
	p.Comments = append(p.Comments, Comment{f.comments, sent.Body})
	return reply{status: http.StatusCreated, body: Comment{f.comments, sent.Body}}
}

func (f *Forge) editComment(r *http.Request) reply {
	for _, p := range f.Pulls {
		for i, c := range p.Comments {
			if strconv.Itoa(c.ID) == r.PathValue("id") && json.NewDecoder(r.Body).Decode(&p.Comments[i]) == nil {
				return reply{status: http.StatusOK, body: p.Comments[i]}
			}
		}
	}
	return notFound()
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(append(a, b...))))
}
