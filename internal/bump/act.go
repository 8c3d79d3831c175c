package bump

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinbot/internal/base/hint"
	"pinbot/internal/evidence"
	"pinbot/internal/github"
	"pinbot/internal/pr"
)

// errMoved means that the branch or its pull request changed after pinbot looked.
var errMoved = errors.New("the branch or its pull request changed while pinbot was working")

// actor writes one unit's conclusion to the forge. Each of its steps can be repeated after a crash.
type actor struct {
	remote *remote
	repo   *github.Repo
	facts  Facts
	open   *Pull // as the forge has it now; nil if there is none
	notes  []string
}

// act returns the pull request that took the proven attempt, if any, and what a person should know besides.
func (r *remote) act(ctx context.Context, f Facts, c conclusion) (published *Pull, notes []string, err error) {
	a := &actor{remote: r, repo: r.repo, facts: f, open: f.Branch.Open}
	published, err = a.carryOut(ctx, c)
	return published, a.notes, err
}

func (a *actor) carryOut(ctx context.Context, c conclusion) (*Pull, error) {
	if a.open != nil && a.open.Dropped {
		if err := a.repo.Edit(ctx, a.open.Number, github.Edit{State: "open"}); err != nil {
			return nil, err
		}
	}
	if c.Close != "" {
		// A branch that is about to be pushed stays.
		// Gitea handles a deletion late, and would close the next pull request.
		keepBranch := a.facts.Branch.Held || c.proven != nil
		if err := a.close(ctx, c.Close, keepBranch); err != nil {
			return nil, err
		}
	}
	if c.proven == nil {
		if err := a.show(ctx, c.Notice); err != nil {
			return nil, err
		}
		return nil, a.finish(ctx)
	}
	err := a.publish(ctx, c.proven, c.proposal(a.facts.Unit))
	if errors.Is(err, errMoved) {
		return nil, err
	}
	if err != nil { // the pull request may still have the old commit, so it needs its notice
		return nil, errors.Join(err, a.show(ctx, c.Notice))
	}
	return a.open, a.finish(ctx)
}

// refresh reads the open pull request again. Tests take a while, and a person may have closed or edited it since.
func (a *actor) refresh(ctx context.Context) error {
	if a.open == nil {
		return nil
	}
	now, err := a.repo.Pull(ctx, a.open.Number)
	if err != nil {
		return err
	}
	if !now.Open || now.Base != a.open.Base {
		return errMoved
	}
	a.open = newPull(a.facts.Unit, now)
	return nil
}

// close closes the open pull request. Its version can be proposed again.
func (a *actor) close(ctx context.Context, why string, keepBranch bool) error {
	if err := a.refresh(ctx); err != nil {
		return err
	}
	if a.open.Head != a.facts.Branch.Head {
		return errMoved
	}
	if err := a.say(ctx, a.open, pr.TopicClosed, "Closing this: "+why); err != nil {
		return err
	}
	body := a.open.body()
	body.Record.Retired = true
	// One call does both, so that after a crash it cannot look as if a person had closed it.
	if err := a.repo.Edit(ctx, a.open.Number, github.Edit{Body: body.String(), State: "closed"}); err != nil {
		return err
	}
	a.open = nil
	if keepBranch {
		return nil
	}
	return a.push(ctx, "")
}

// publish pushes a proven commit, and opens or rewrites its pull request.
func (a *actor) publish(ctx context.Context, proven *outcome, proposal pr.Proposal) error {
	commit, notes, err := a.remote.commit(ctx, proven.draft)
	if err != nil {
		return err
	}
	a.notes = append(a.notes, notes...)
	if proven.Replace != "" {
		a.notes = append(a.notes, "closed "+a.open.URL+": "+proven.Replace)
		if err := a.close(ctx, proven.Replace, true); err != nil {
			return err
		}
	}
	if err := a.refresh(ctx); err != nil {
		return err
	}
	if err := a.push(ctx, commit); err != nil {
		return err
	}
	u := a.facts.Unit
	body := pr.Body{Ours: strings.TrimSpace(proposal.Text()), Record: newRecord(u, proven.draft, commit, proposal)}
	if a.open == nil {
		err = a.openPull(ctx, proposal.Title(), body)
	} else {
		err = a.takeBack(ctx)
	}
	if err != nil {
		return err
	}
	body.Record.Unfinished = a.open.Record.Unfinished // so that a label that a person removed is not added again
	body.Theirs = a.open.body().Theirs
	title := proposal.Title()
	sameTitle := a.open.Record.Title == "" || a.open.Record.Title == title
	if sameTitle && slices.EqualFunc(a.open.Record.Moves, body.Record.Moves, sameVersion) {
		title = a.open.Title // a person may have changed it
	}
	return a.edit(ctx, title, body)
}

func (a *actor) openPull(ctx context.Context, title string, body pr.Body) error {
	u := a.facts.Unit
	opened, err := a.repo.Open(ctx, u.Branch(), u.Base, title, body.String())
	if err != nil {
		return err
	}
	a.open = newPull(u, opened)
	return nil
}

func sameVersion(a, b pr.Move) bool {
	return a.Target == b.Target && a.From == b.From && a.Version == b.Version
}

func newRecord(u Unit, d *draft, commit string, proposal pr.Proposal) pr.Record {
	var moves []Move
	for _, p := range d.parts {
		moves = append(moves, p.Move)
	}
	record := pr.Record{
		Base:     u.Base,
		Commit:   commit,
		Title:    proposal.Title(),
		Verdict:  proposal.Verdict(),
		Alert:    alertOf(moves),
		Unprobed: d.unprobed,
	}
	for _, m := range moves {
		record.Moves = append(record.Moves, pr.Move{
			Target:  m.Target.Name,
			From:    m.Pins.Version.String(),
			Version: m.Release.Version.String(),
			Request: m.Request,
		})
		if len(m.Target.Labels)+len(m.Target.Reviewers) > 0 {
			record.Unfinished = true
		}
	}
	return record
}

// edit writes the open pull request's title and body, unless it has that body.
func (a *actor) edit(ctx context.Context, title string, body pr.Body) error {
	text := body.String()
	if text == a.open.Body {
		return nil
	}
	if err := a.repo.Edit(ctx, a.open.Number, github.Edit{Title: title, Body: text}); err != nil {
		return err
	}
	edited := *a.open
	edited.Title, edited.Body, edited.Record = title, text, body.Record
	a.open = &edited
	return nil
}

// push moves the branch if nobody else has. The empty commit deletes it.
func (a *actor) push(ctx context.Context, commit string) error {
	branch, expected := a.facts.Unit.Branch(), a.facts.Branch.Head
	err := a.remote.store.Push(ctx, commit, branch, expected)
	if err == nil {
		return nil
	}
	if a.remote.store.Fetch(ctx, branchesSpec) == nil {
		if now, _ := a.remote.head(branch); now.ID != expected {
			return errMoved
		}
	}
	if strings.Contains(err.Error(), "workflow") {
		return hint.Add(err, github.WorkflowHint)
	}
	return err
}

// show puts a notice at the top of the open pull request, and tells its readers once. Nil leaves it as it is.
func (a *actor) show(ctx context.Context, notice *pr.Notice) error {
	if notice == nil {
		return nil
	}
	if a.open == nil { // a person's work can outlive its pull request
		last := a.facts.Branch.last()
		if last != nil && notice.Cause == pr.Held {
			return a.say(ctx, last, pr.TopicHeld, notice.Text())
		}
		return nil
	}
	isUnsafe := notice.Cause.Verdict() == evidence.Unsafe
	if !a.open.body().Shows(*notice) {
		if err := a.refresh(ctx); err != nil {
			return err
		}
		if !isUnsafe {
			if err := a.takeBack(ctx); err != nil {
				return err
			}
		}
		if err := a.edit(ctx, a.open.Title, a.open.body().With(*notice)); err != nil {
			return err
		}
	}
	switch {
	case isUnsafe:
		return a.say(ctx, a.open, pr.TopicUnsafe, notice.Text())
	case notice.Cause == pr.Held:
		return a.say(ctx, a.open, pr.TopicHeld, notice.Text())
	}
	return nil
}

// say comments on a pull request, unless it has a comment on that topic.
func (a *actor) say(ctx context.Context, p *Pull, topic pr.Topic, text string) error {
	comments, err := a.repo.Comments(ctx, p.Number)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(comments, func(c github.Comment) bool { return topic.Matches(c.Body) }) {
		return nil
	}
	return a.repo.Comment(ctx, p.Number, topic.Comment(text))
}

// takeBack rewrites the comments that say not to merge the open pull request.
func (a *actor) takeBack(ctx context.Context) error {
	comments, err := a.repo.Comments(ctx, a.open.Number)
	for _, c := range comments {
		if pr.TopicUnsafe.Matches(c.Body) {
			err = errors.Join(err, a.repo.EditComment(ctx, c.ID, pr.TakenBack))
		}
	}
	return err
}

// finish adds a new pull request's labels and reviewers. A failure is only a warning,
// and the next run tries again unless the forge refused.
func (a *actor) finish(ctx context.Context) error {
	if a.open == nil || !a.open.Record.Unfinished {
		return nil
	}
	var labels, reviewers []string
	for _, t := range a.facts.Unit.Targets {
		labels = append(labels, t.Labels...)
		reviewers = append(reviewers, t.Reviewers...)
	}
	distinct := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	tryAgain := false
	warn := func(what string, err error) {
		if err != nil {
			a.notes = append(a.notes, fmt.Sprintf("warning: the %s were not added: %s", what, hint.Text(err)))
			tryAgain = tryAgain || github.Status(err) == 0
		}
	}
	warn("labels", a.repo.Label(ctx, a.open.Pull, distinct(labels)))
	warn("reviewers", a.repo.AskReview(ctx, a.open.Pull, distinct(reviewers)))
	if tryAgain {
		return nil
	}
	body := a.open.body()
	body.Record.Unfinished = false
	return a.edit(ctx, a.open.Title, body)
}
