package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"pinbot/internal/base/plan"
)

// Identity is whom a token acts as. It is zero if the forge does not say.
type Identity struct {
	Name, Email string
	IsApp       bool // the Actions token is an App's too
}

// Identity asks whose the token is.
func (c *Client) Identity(ctx context.Context) Identity {
	var user struct {
		ID                 int64
		Login, Name, Email string
	}
	_, err := c.do(ctx, http.MethodGet, "user", nil, &user)
	token, _ := c.Token()
	isApp := c.credential.app != nil || strings.HasPrefix(token, "ghs_") || Status(err) == http.StatusForbidden
	isApp = isApp && !c.isGitea() // which has no Apps, and answers 403 for a missing scope
	if isApp {
		user.Login = c.appName(ctx) + "[bot]"
		// This only adds the id. The e-mail address works without one too.
		_, _ = c.do(ctx, http.MethodGet, "users/"+url.PathEscape(user.Login), nil, &user)
		user.Name, user.Email = user.Login, ""
	}
	if user.Login == "" {
		return Identity{}
	}
	address := user.Login + "@users.noreply." + strings.TrimPrefix(c.api.BaseURL.Hostname(), "api.")
	if user.ID != 0 {
		address = fmt.Sprint(user.ID, "+", address)
	}
	return Identity{cmp.Or(user.Name, user.Login), cmp.Or(user.Email, address), isApp}
}

const actionsApp = "github-actions"

// appName returns the name of the App that owns the token.
func (c *Client) appName(ctx context.Context) string {
	if app := c.credential.app; app != nil {
		if found, _ := app.find(); found.Slug != "" {
			return found.Slug
		}
		var reply struct{ Slug string }
		_, _ = app.asApp.do(ctx, http.MethodGet, "app", nil, &reply)
		return cmp.Or(reply.Slug, "pinbot")
	}
	var reply struct {
		Data struct{ Viewer struct{ Login string } }
	}
	query := map[string]string{"query": "{viewer{login}}"}
	_, _ = c.doAt(ctx, strings.TrimSuffix(c.roots[0], "/v3"), http.MethodPost, "graphql", query, &reply)
	return cmp.Or(strings.TrimSuffix(reply.Data.Viewer.Login, "[bot]"), actionsApp)
}

// NewCommit is a commit for the forge to make.
type NewCommit struct {
	Parent, ParentTree string
	Tree               string // the tree that the changes must result in
	Changes            []plan.Change
	Message            string
}

// Verification is what the forge says of a commit's signature.
type Verification struct {
	Verified bool
	Reason   string
}

// Commit has GitHub make a commit, which it signs for an App. No branch moves.
func (r *Repo) Commit(ctx context.Context, c NewCommit) (id string, v Verification, err error) {
	var made struct {
		SHA          string
		Verification Verification
	}
	create := func(kind string, body any) (string, error) {
		made.SHA = ""
		_, err := r.client.do(ctx, http.MethodPost, "repos/"+r.Name+"/git/"+kind, body, &made)
		return made.SHA, err
	}
	type entry struct {
		Path string  `json:"path"`
		Mode string  `json:"mode"`
		Type string  `json:"type"`
		SHA  *string `json:"sha"` // nil removes the file
	}
	var entries []entry
	for _, change := range c.Changes {
		e := entry{Path: change.Path, Mode: "100644", Type: "blob"}
		if change.Mode&0o100 != 0 {
			e.Mode = "100755"
		}
		if change.After != nil {
			blob, err := create("blobs", struct {
				Content  []byte `json:"content"`
				Encoding string `json:"encoding"`
			}{change.After, "base64"})
			if err != nil {
				return "", v, err
			}
			e.SHA = &blob
		}
		entries = append(entries, e)
	}

	tree, err := create("trees", struct {
		Base    string  `json:"base_tree"`
		Entries []entry `json:"tree"`
	}{c.ParentTree, entries})
	if err != nil {
		return "", v, err
	}
	if tree != c.Tree {
		return "", v, fmt.Errorf("the forge made the tree %.12q, and the proven one is %.12q", tree, c.Tree)
	}
	// It is signed only if it names no author.
	id, err = create("commits", struct {
		Message string   `json:"message"`
		Tree    string   `json:"tree"`
		Parents []string `json:"parents"`
	}{c.Message, tree, []string{c.Parent}})
	return id, made.Verification, err
}
