package main

import (
	"cmp"
	"context"

	"pinbot/internal/adopt/scaffold"
	"pinbot/internal/base/hint"
	"pinbot/internal/bump"
	"pinbot/internal/config"
)

const noSchedule = "none"

func (s *setup) project() scaffold.Project {
	return scaffold.Project{Files: s.files, Downloads: s.downloads}
}

// pinbot returns the source or the release of pinbot that the user names, or nil. There is no place to assume.
func (s *setup) pinbot(ctx context.Context) (*scaffold.Pinbot, error) {
	if s.from == "" && !s.askedFrom {
		s.from = s.ask(ctx, "Where did you get pinbot? (the git URL, or a release as OWNER/NAME@VERSION)", "")
		s.askedFrom = true
	}
	if s.from == "" {
		return nil, nil
	}
	r, err := s.project().FindPinbot(ctx, s.from, s.job.Env)
	return &r, err
}

// schedule plans the scheduled jobs, if there is anything for them to do and the repository has none.
func (s *setup) schedule(ctx context.Context) error {
	project := s.project()
	if _, err := s.files.ReadFile(config.File); err != nil || s.ci == noSchedule {
		return nil
	}
	if project.Scheduled() {
		if s.ci != "" {
			s.ui.say("the repository has a schedule for pinbot already")
		}
		return nil
	}
	ci := s.ci
	if ci == "" {
		answer := s.ask(ctx, "Run it on a schedule? (circleci, actions or none)", string(project.UsualCI()))
		ci = cmp.Or(answer, noSchedule)
	}
	if err := checkCI(ci); err != nil || ci == noSchedule {
		return err
	}
	pinbot, err := s.pinbot(ctx)
	if err != nil {
		return err
	}
	if pinbot == nil {
		s.next = append(s.next,
			"For a schedule, say where the job gets pinbot: pinbot init --schedule "+ci+" --from GIT_URL")
		return nil
	}
	steps, err := project.Schedule(ctx, scaffold.CI(ci), *pinbot)
	s.next = append(s.next, steps...)
	return err
}

func checkCI(name string) error {
	switch scaffold.CI(name) {
	case "", noSchedule, scaffold.CircleCI, scaffold.Actions:
		return nil
	}
	return hint.Add(bump.Usagef("there is no schedule for %q", name), "choose circleci, actions or none")
}
