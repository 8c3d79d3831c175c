package bump

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plan"
	"pinbot/internal/base/proc"
	"pinbot/internal/config"
	"pinbot/internal/evidence"
)

// proof is what running a change's commands has shown.
type proof struct {
	Outputs  []plan.Change                `json:"outputs,omitempty"`  // of the generators
	Probed   bool                         `json:"probed,omitempty"`   // false if the probe was left out
	Findings map[string]evidence.Findings `json:"findings,omitempty"` // of the probe, by target
}

// prover is a way to get a change's proof. Its error is a [*stepFailure] if a command failed.
type prover interface {
	prove(ctx context.Context, p planned) (proof, error)
}

// step is one kind of command.
type step string

const (
	stepGenerate step = "generate"
	stepProbe    step = "probe"
	stepTest     step = "test"
)

func (s step) summary() string {
	switch s {
	case stepGenerate:
		return "a generator failed"
	case stepProbe:
		return "the probe failed"
	default:
		return "the tests failed"
	}
}

// stepFailure is a command's verdict against a change.
type stepFailure struct {
	Step   step   `json:"step"`
	Text   string `json:"text"`          // without the output of a test or a generator, which may hold secrets
	JobURL string `json:"job,omitempty"` // where that output is, if not in this job

	err error // with the output; nil if another job ran the command
}

func newStepFailure(s step, err error) error {
	if !blamesChange(err) {
		return err
	}
	text := hint.Text(err)
	if failure, ok := errors.AsType[*proc.Failure](err); ok && s != stepProbe {
		text = failure.Summary
	}
	return &stepFailure{Step: s, Text: text, err: err}
}

func (f *stepFailure) Unwrap() error { return f.err }

func (f *stepFailure) Error() string {
	if f.err != nil {
		return f.Step.summary() + ": " + f.err.Error()
	}
	indented := strings.ReplaceAll(f.Text, "\n", "\n  ")
	return fmt.Sprintf("%s: %s\n  The log of `pinbot prove` has more. %s", f.Step.summary(), indented, f.JobURL)
}

// logURL returns the log with the output. The proving job could name any address, so it must be on our own CI.
func (f *stepFailure) logURL(own string) string {
	theirs, err := url.Parse(f.JobURL)
	if f.JobURL == "" || err != nil {
		return own
	}
	ours, err := url.Parse(own)
	if own != "" && (err != nil || ours.Host != theirs.Host) {
		return own
	}
	return f.JobURL
}

// take adds a proof to the draft: the generators' outputs, and what the commands showed.
func (d *draft) take(p proof, c config.Config) (err error) {
	d.plan, d.generated, err = withOutputs(d.plan, p.Outputs, d.targets, c)
	if err != nil {
		return err
	}
	for _, part := range d.parts {
		t := part.Target
		switch {
		case !t.Probe.Runs():
			part.findings.Add(evidence.Unchecked, "The new program was not run: the target has no probe.")
		case p.Probed:
			part.findings = append(part.findings, p.Findings[t.Name]...)
		default:
			d.unprobed = true
			part.findings.Add(evidence.Unchecked,
				"The probe was left out, as this run held a token and upstream's new program must not meet one.")
		}
		if t.Test == "" {
			part.findings.Add(evidence.Unchecked, "No tests were run: the target has no test.")
		} else {
			part.findings.Add(evidence.Passed, "The tests passed on this commit: %s", t.Test)
		}
	}
	return nil
}
