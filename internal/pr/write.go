package pr

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cenkalti/backoff/v5"

	"pinbot/internal/base/download"
	"pinbot/internal/config"
	"pinbot/internal/github"
)

// ErrMoved means that the branch or its pull requests changed after pinbot looked.
var ErrMoved = errors.New("the branch or its pull request changed while pinbot was working")

// Publish pushes a commit and opens or updates its pull request. Each step can be repeated after a crash.
func (f Forge) Publish(ctx context.Context, b Branch, title, body string, record Record) (*Pull, error) {
	// Tests take a while, and a person may have closed or merged it since.
	now, err := f.Look(ctx, b)
	if err != nil {
		return nil, err
	}
	if (now.Open == nil) != (b.Open == nil) || len(now.Closed) != len(b.Closed) {
		return nil, ErrMoved
	}
	if err := f.push(ctx, b, record.Commit); err != nil {
		return nil, err
	}
	pull := now.Open
	if pull != nil {
		record.Unfinished = pull.Unfinished // what a person has since taken off stays off
	} else if pull, err = f.open(ctx, b, title, body+"\n"+record.line()); err != nil {
		return nil, err
	}
	if pull.Commit == record.Commit && pull.Alert == record.Alert && pull.Unprobed == record.Unprobed && pull.GetTitle() == title {
		return pull, nil
	}
	pull.Record = record
	pull.Body = new(pull.body(body))
	return pull, f.Repo.Edit(ctx, pull.Pull, github.Edit{Title: title, Body: pull.GetBody()})
}

func (f Forge) push(ctx context.Context, b Branch, commit string) error {
	if commit == b.Head.ID {
		return nil
	}
	err := f.Git.Push(ctx, commit, b.Name, b.Head.ID)
	if err != nil && f.Git.Fetch(ctx, Refspec) == nil {
		if now, _ := f.Branch(strings.TrimPrefix(b.Name, "pinbot/")); now.Head.ID != b.Head.ID {
			return ErrMoved
		}
	}
	return err
}

// open lists after any error: the pull request may have been opened by that call, or by another run.
func (f Forge) open(ctx context.Context, b Branch, title, body string) (*Pull, error) {
	return download.Retry(ctx, func() (*Pull, error) {
		opened, err := f.Repo.Open(ctx, b.Name, title, body)
		if err == nil {
			return readPull(opened), nil
		}
		now, lookErr := f.Look(ctx, b)
		switch {
		case now.Open != nil:
			return now.Open, nil
		case lookErr != nil || github.Status(err) != 0:
			return nil, backoff.Permanent(err)
		}
		return nil, err
	})
}

// Finish adds a new pull request's labels and reviewers. A failure is only a warning,
// and the next run tries again unless the forge refused.
func (f Forge) Finish(ctx context.Context, t config.Target, p *Pull) (warnings []string, err error) {
	if !p.Unfinished {
		return nil, nil
	}
	again := false
	warn := func(what string, err error) {
		if err != nil {
			warnings = append(warnings, fmt.Sprintf("warning: the %s were not added: %v", what, err))
			again = again || github.Status(err) == 0
		}
	}
	if len(t.Labels) > 0 {
		warn("labels", f.Repo.Label(ctx, p.Pull, t.Labels))
	}
	if len(t.Reviewers) > 0 {
		warn("reviewers", f.Repo.AskReview(ctx, p.Pull, t.Reviewers))
	}
	if p.Unfinished = again; again {
		return warnings, nil
	}
	return warnings, f.Repo.Edit(ctx, p.Pull, github.Edit{Body: p.body("")})
}

// Retire closes pinbot's own untouched pull request, and deletes its branch.
func (f Forge) Retire(ctx context.Context, b Branch, why string) error {
	p := b.Open
	if err := f.Say(ctx, p, "retired", "Closing this: "+why); err != nil {
		return err
	}
	// One call does both, so that a crash cannot make this look like a person's veto.
	p.Retired = true
	if err := f.Repo.Edit(ctx, p.Pull, github.Edit{Body: p.body(""), State: "closed"}); err != nil {
		return err
	}
	return f.push(ctx, b, "")
}

// Say comments on a pull request, once for each topic.
func (f Forge) Say(ctx context.Context, p *Pull, topic, text string) error {
	marker := fmt.Sprintf("<!-- pinbot: %s -->", topic)
	comments, err := f.Repo.Comments(ctx, p.Pull)
	if err != nil {
		return err
	}
	for _, c := range comments {
		if strings.Contains(c.GetBody(), marker) {
			return nil
		}
	}
	return f.Repo.Comment(ctx, p.Pull, text+"\n\n"+marker)
}
