package bump

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/hovergen"
	"pinbot/internal/pins"
	"pinbot/internal/pr"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// task is a target on its way through a command.
type task struct {
	Result
	target   config.Target
	all      []config.Target // in its pinbot.yml
	pins     pins.State
	files    pins.Reader // where the pins were read
	unfilled bool        // a lock, a lock entry or a generated file is missing
	listing  *upstream.Listing
	next     *upstream.Release // the release to write the files from; nil if there is nothing to do
	chosen   bool              // a person asked for next
	drift    error             // the pinned release changed or was withdrawn
	forgiven bool              // a person has answered the drift, with --repin or --to
	branch   pr.Branch
}

func newTask(t config.Target, all []config.Target) *task {
	return &task{Result: Result{Name: t.Name, Status: Current}, target: t, all: all}
}

// locate reads a target's pins and holds them against upstream's listing.
func (j *Job) locate(ctx context.Context, t *task, files pins.Reader) (err error) {
	t.files = files
	if t.pins, err = pins.Read(t.target, files); err != nil {
		return err
	}
	t.Pinned = t.pins.Version.String()
	if err := pins.CheckManifests(t.target, files); err != nil {
		return err
	}
	missing, err := outputsMissing(t.target, files)
	if err != nil {
		return err
	}
	t.unfilled = missing || t.pins.Partial
	if t.listing, err = upstream.List(ctx, j.GitHub, t.target, t.pins.Version, t.pins.Tag); err != nil {
		return err
	}
	t.Latest, t.Notes = t.Pinned, t.listing.Notes
	if next := t.listing.Next(); next != nil {
		t.Latest, t.pins = next.Version.String(), upstream.Renamed(t.pins, t.listing.Pinned, next)
	}
	t.drift = upstream.Drift(t.pins, t.listing.Pinned, nil)
	return nil
}

// survey also decides which release the files should be written from.
func (j *Job) survey(ctx context.Context, t *task, files pins.Reader) error {
	if err := j.locate(ctx, t, files); err != nil {
		return err
	}
	pinned, want := t.listing.Pinned, t.listing.Next()
	usable := pinned != nil && !pinned.Withdrawn()
	switch {
	case j.To != "":
		var err error
		if want, err = j.named(ctx, t); err != nil {
			return err
		}
		t.Latest, t.chosen = want.Version.String(), true
	case want == nil && t.pins.Version.IsZero():
		return fmt.Errorf("%s has no stable release that fits\nhint: check `tag` and `versions`, or pick one with --to", t.target.Upstream)
	case want == nil && usable && (t.unfilled || j.Repin):
		want = pinned
	case want == nil:
		return nil
	}

	ready, err := t.await(want)
	if !ready && j.Repin && usable && !t.chosen {
		want, ready = pinned, true
	}
	if moves := want.Version != t.pins.Version; ready && (moves || t.drift == nil || j.Repin) {
		t.next, t.Status, t.forgiven = want, Ready, j.Repin || moves && t.chosen
		if !moves && t.unfilled {
			t.Reason = "missing pins or generated files"
		}
	}
	return err
}

// named returns the release that --to asks for.
func (j *Job) named(ctx context.Context, t *task) (*upstream.Release, error) {
	v, ok := version.FromTag(t.target.Tag, j.To)
	if !ok {
		if v, ok = version.Parse(j.To); !ok {
			return nil, Usagef("--to %q is not a version", j.To)
		}
	}
	r, err := t.listing.Release(ctx, v, j.To)
	switch {
	case err != nil:
		return nil, err
	case r == nil:
		return nil, fmt.Errorf("%s has no release %s", t.target.Upstream, v)
	case r.Withdrawn():
		return nil, fmt.Errorf("%s is marked as a prerelease, so its pin would count as withdrawn", v)
	}
	return r, nil
}

// await reports whether r can be used now. If not, t is waiting for it.
func (t *task) await(r *upstream.Release) (ready bool, err error) {
	t.Missing, err = r.Missing(t.target)
	switch wait := r.Wait(t.target); {
	case len(t.Missing) > 0:
		t.Reason = "missing " + strings.Join(t.Missing, ", ")
	case wait > 0 && !t.chosen && r.Version != t.pins.Version:
		t.Reason = "min_age is reached in " + upstream.Hours(wait)
	default:
		return true, nil
	}
	t.Status = Waiting
	return false, err
}

// baseline returns the pinned release, if it is still what was pinned and t moves away from it.
func (t *task) baseline() *upstream.Release {
	if t.drift != nil || t.next.Version == t.pins.Version {
		return nil
	}
	return t.listing.Pinned
}

// alert is the drift without its hint.
func (t *task) alert() string {
	if t.drift == nil {
		return ""
	}
	return withoutHint(t.drift)
}

func withoutHint(err error) string {
	text, _, _ := strings.Cut(err.Error(), "\nhint: ")
	return text
}

// outputsMissing reports whether a generated file or block is yet to be filled in.
func outputsMissing(t config.Target, files pins.Reader) (missing bool, err error) {
	var outputs []config.Text
	for _, g := range t.Generate {
		outputs = append(outputs, g.Outputs...)
	}
	if h := t.Hover; h.Block != "" {
		if missing, err = blockEmpty(h, files); err != nil {
			return false, err
		}
	} else if h.Schema != "" {
		outputs = append(outputs, h.Output)
	}
	for _, output := range outputs {
		if _, err := files.ReadFile(output.Value); errors.Is(err, fs.ErrNotExist) {
			missing = true
		} else if err != nil && !errors.Is(err, plan.ErrNotFile) {
			return false, pins.Unreadable(output, err)
		}
	}
	return missing, nil
}

func blockEmpty(h config.Hover, files pins.Reader) (bool, error) {
	if _, err := hovergen.ParseTemplate(h.Template.Value); err != nil {
		return false, h.Template.Errorf("%w\nhint: it is a Go template over .Keys, each with .Name and .Doc", err)
	}
	data, err := files.ReadFile(h.Output.Value)
	if err != nil {
		return false, pins.Unreadable(h.Output, err)
	}
	start, end, err := hovergen.FindBlock(data, h.Block)
	if err != nil {
		return false, h.Output.Errorf("%s: %w", h.Output.Value, err)
	}
	return len(bytes.TrimSpace(data[start:end])) == 0, nil
}
