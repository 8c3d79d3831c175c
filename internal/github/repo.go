package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"pinbot/internal/base/hint"
)

// Repo is the repository that receives the pull requests.
type Repo struct {
	Name          string // OWNER/NAME, after any rename
	DefaultBranch string
	CloneURL      string
	URLs          []string // every address that the forge gives it

	client *Client
	reply  repository
	scopes []string // of a classic token; nil for any other
	pulls  pullCache
}

// repository is a repository as the API spells it.
type repository struct {
	Name          string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
	CloneURL      string `json:"clone_url"`
	SSHURL        string `json:"ssh_url"`
	Private       bool   `json:"private"`
	Archived      bool   `json:"archived"`
	Permissions   struct{ Push, Pull *bool }
}

// Repo looks a repository up.
func (c *Client) Repo(ctx context.Context, name string) (*Repo, error) {
	r := &Repo{client: c}
	resp, err := c.do(ctx, http.MethodGet, "repos/"+name, nil, &r.reply)
	if err != nil {
		return nil, err
	}
	r.Name = r.reply.Name
	r.DefaultBranch = r.reply.DefaultBranch
	r.CloneURL = r.reply.CloneURL
	r.URLs = []string{r.reply.CloneURL, r.reply.SSHURL}
	// An app's token can come with a blank list, which says nothing.
	if scopes := strings.ReplaceAll(resp.Header.Get("X-OAuth-Scopes"), " ", ""); scopes != "" {
		r.scopes = strings.Split(scopes, ",")
	}
	return r, nil
}

// CheckWritable returns an error if the look-up has shown that the token cannot write.
func (r *Repo) CheckWritable() error {
	err := fmt.Errorf("the token cannot write to %s", r.Name)
	// An app's token is shown with no permission at all, whatever it may do.
	push := r.reply.Permissions.Push
	pull := r.reply.Permissions.Pull
	cannotPush, mayRead := push != nil && !*push, pull == nil || *pull
	if cannotPush && mayRead {
		return hint.Add(err, "it needs Contents and Pull requests, both write")
	}
	hasScope := slices.Contains(r.scopes, "repo") || !r.reply.Private && slices.Contains(r.scopes, "public_repo")
	if r.scopes != nil && !hasScope {
		return hint.Add(err, "a classic token needs the scope repo")
	}
	return nil
}

// WorkflowHint says what it takes to push a change to a workflow.
const WorkflowHint = "to change a workflow, a token needs the permission Workflows, or as a classic one the scope " +
	"workflow. The Actions token cannot have it: add another as the secret PINBOT_TOKEN, or move the pin to a script"

// IsWorkflow reports whether GitHub wants a special permission to change a file.
func IsWorkflow(path string) bool { return strings.HasPrefix(path, ".github/workflows/") }

// CheckWorkflows returns an error if the token is known to be unable to change a workflow.
// onActions says that this is a job of GitHub Actions.
func (r *Repo) CheckWorkflows(ctx context.Context, onActions bool) error {
	lacksScope := r.scopes != nil && !slices.Contains(r.scopes, "workflow")
	isActions := r.scopes == nil && onActions && r.client.isActionsToken(ctx)
	if lacksScope || isActions {
		return hint.Add(errors.New("the token cannot push it"), WorkflowHint)
	}
	return nil
}

// isActionsToken tells a job's own token from a person's or another app's.
func (c *Client) isActionsToken(ctx context.Context) bool {
	return c.Identity(ctx).Name == actionsApp+"[bot]"
}
