package bump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pinbot/internal/base/git"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/github"
	"pinbot/internal/pr"
)

// commit makes a proven draft's commit by the team's rules. It returns its id, and perhaps a note on its signature.
func (r *remote) commit(ctx context.Context, d *draft) (id string, notes []string, err error) {
	by, token := r.author, r.identity()
	// GitHub signs for an App, unless the user has said who signs or who the author is.
	forgeSigns := token.IsApp && !by.Signs() && by.Name == "" && by.Email == ""
	by.Name = cmp.Or(by.Name, token.Name, "pinbot")
	by.Email = cmp.Or(by.Email, token.Email, "pinbot@localhost")

	c := d.commit
	if slices.ContainsFunc(d.targets, func(t config.Target) bool { return t.Signoff }) {
		c.Message += "\nSigned-off-by: " + by.String() // the seal joins this paragraph
	}
	c = pr.Sealed(c)
	if forgeSigns {
		return r.commitOnForge(ctx, c, d.plan.Changes)
	}
	id, err = r.store.Commit(ctx, c, by)
	return id, nil, err
}

// commitOnForge has GitHub make and sign a commit, and checks that it made that very one.
func (r *remote) commitOnForge(ctx context.Context, c git.Commit, changes []plan.Change) (string, []string, error) {
	id, signature, err := r.repo.Commit(ctx, github.NewCommit{
		Parent:     r.base.ID,
		ParentTree: r.base.Tree,
		Tree:       c.Tree,
		Changes:    changes,
		Message:    c.Message,
	})
	if err != nil {
		return "", nil, err
	}
	made := r.fetchCommit(ctx, id)
	if made.Tree != c.Tree || !slices.Equal(made.Parents, c.Parents) || !pr.Intact(made) {
		return "", nil, errors.New("the commit that the forge made is not the proven one")
	}
	note := "GitHub made the commit, and it is verified"
	if !signature.Verified {
		note = fmt.Sprintf("warning: GitHub made the commit, and it is not verified (%.40q)", signature.Reason)
	}
	return id, []string{note}, nil
}

// readAuthor must run before any command of the user's, which could change git's settings.
func (j *Job) readAuthor(ctx context.Context, checkout *git.Checkout) (git.Author, error) {
	author, err := checkout.Author(ctx)
	if err != nil || j.SigningKey == "" {
		return author, err
	}
	author.Key, err = git.ParseKey(j.SigningKey)
	if err != nil {
		return author, Usagef("PINBOT_SIGNING_KEY is not a private SSH key without a passphrase: %w", err)
	}
	return author, nil
}
