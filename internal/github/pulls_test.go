package github

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"pinbot/internal/github/sandbox"
)

func newRepo(t *testing.T) (*sandbox.Forge, *Repo) {
	forge, hosts := newForge(t)
	if _, err := forge.Host("acme/app", map[string]string{"file": ""}); err != nil {
		t.Fatal(err)
	}
	repo, err := hosts.Home().Repo(t.Context(), "acme/app")
	if err != nil {
		t.Fatal(err)
	}
	return forge, repo
}

func TestAForgeThatCannotFilterIsReadOnce(t *testing.T) {
	forge, repo := newRepo(t)
	forge.IgnoresHead = true
	for i := range 300 {
		p := &sandbox.Pull{Number: i + 1, State: "closed", Head: sandbox.Branch{Ref: fmt.Sprint("branch-", i%100)}}
		p.Head.Repo.Name = "acme/app"
		forge.Pulls = append(forge.Pulls, p)
	}
	forge.Pulls[0].Head.Repo.Name = "stranger/fork"
	forge.Requests()
	for i, want := range []int{2, 3, 3, 3, 3} {
		if pulls, err := repo.Pulls(t.Context(), fmt.Sprint("branch-", i)); err != nil || len(pulls) != want {
			t.Errorf("branch %d: got %v, %v", i, pulls, err)
		}
	}
	if requests := forge.Requests(); len(requests) != 3 {
		t.Errorf("%d requests", len(requests))
	}
}

func TestARefusalWithNoMessageNamesTheField(t *testing.T) {
	forge, repo := newRepo(t)
	forge.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if r.Method == http.MethodGet {
			serve(w, r)
			return
		}
		http.Error(w, `{"message": "Validation Failed", "errors": [{"field": "base", "code": "invalid"}]}`,
			http.StatusUnprocessableEntity)
	}
	_, err := repo.Open(t.Context(), "main", "gone", "title", "body")
	if err == nil || !strings.HasSuffix(err.Error(), "Validation Failed; base is invalid") {
		t.Errorf("got %v", err)
	}
}

func TestOneWrongReviewerDoesNotCostTheOthers(t *testing.T) {
	forge, repo := newRepo(t)
	p, err := repo.Open(t.Context(), "main", "main", "title", "body")
	if err != nil {
		t.Fatal(err)
	}
	p.Author = "" // so that the forge gets a name to refuse
	err = repo.AskReview(t.Context(), p, []string{"@first", sandbox.Login, "second"})
	forge.Settle()
	if Status(err) != 422 || !slices.Equal(forge.Pulls[0].Reviewers, []string{"first", "second"}) {
		t.Errorf("got %v, and the reviewers %q", err, forge.Pulls[0].Reviewers)
	}
}
