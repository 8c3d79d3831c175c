package upstream

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plain"
	"pinbot/internal/config"
	"pinbot/internal/upstream/version"
)

// Choice is what becomes of the releases since the pin. Any of its releases may be nil.
type Choice struct {
	Take      *Release // the one to move to
	Await     *Release // the highest above Take that is not ready
	NextMajor *Release // follows once the major of Take or Await has nothing left
	Declined  *Release // the highest that a person has said no to

	Wanted     []*Release // all that are on their way in, highest first
	PassedOver []Skip

	Overdue     error // a wait has outlasted patience
	Unexplained error // a release fits no rule, and has outlasted patience

	waiting []*Release // all that would be taken first, were they ready
}

// Skip is a release that was passed over.
type Skip struct {
	Tag    string `json:"tag"`
	Reason string `json:"reason"`
}

// Choose picks the highest release that is ready and not declined, within the pinned major first.
// It makes no request and reads no clock.
func (l *Listing) Choose(now time.Time, declined func(*Release) bool) Choice {
	var c Choice
	var unaccounted []*Release
	for _, r := range l.Releases {
		s, reason := l.account(r)
		switch {
		case s == followed && declined(r):
			c.PassedOver = append(c.PassedOver, Skip{r.Tag, "a person declined it"})
			if c.Declined == nil || l.Compare(r.Version, c.Declined.Version) > 0 {
				c.Declined = r
			}
		case s == followed:
			c.Wanted = append(c.Wanted, r)
		case s == passedOver:
			c.PassedOver = append(c.PassedOver, Skip{r.Tag, reason})
		case s == unexplained && !l.Pin.IsZero():
			c.PassedOver = append(c.PassedOver, Skip{r.Tag, reason})
			unaccounted = append(unaccounted, r)
		}
	}
	l.sortHighestFirst(c.Wanted)
	c.Unexplained = l.unexplained(unaccounted, now)

	majors := l.byMajor(c.Wanted)
	for i, major := range majors {
		ready := slices.IndexFunc(major, func(r *Release) bool { return l.Ready(r, now) })
		waiting := major
		if ready >= 0 {
			c.Take, waiting = major[ready], major[:ready]
		}
		c.waiting = append(c.waiting, waiting...)
		overdue := l.overdue(waiting, now)
		if len(waiting) > 0 && c.Await == nil {
			c.Await, c.Overdue = waiting[0], overdue
		}
		if c.Take != nil || overdue == nil {
			if i+1 < len(majors) {
				c.NextMajor = majors[i+1][0]
			}
			break
		}
	}
	return c
}

// byMajor splits releases that are sorted highest first, and returns the lowest major first.
func (l *Listing) byMajor(releases []*Release) [][]*Release {
	var majors [][]*Release
	for i, r := range releases {
		if i == 0 || !l.Pin.IsZero() && l.Major(r.Version, releases[i-1].Version) {
			majors = append(majors, nil)
		}
		majors[len(majors)-1] = append(majors[len(majors)-1], r)
	}
	slices.Reverse(majors)
	return majors
}

// Ready reports whether r is complete and has reached min_age.
func (l *Listing) Ready(r *Release, now time.Time) bool {
	return len(r.Missing(l.Target)) == 0 && l.Wait(r, now) == 0
}

// Wait returns how much longer r must stay unchanged to reach min_age.
func (l *Listing) Wait(r *Release, now time.Time) time.Duration {
	if l.Target.MinAge == 0 { // whatever the two clocks say
		return 0
	}
	return max(0, l.Target.MinAge-now.Sub(r.Changed(l.Target)))
}

// unknownAge is the age of a release with no date. It is over any limit.
const unknownAge = time.Duration(math.MaxInt64)

// Since returns how long ago the first of some releases came out.
func Since(releases []*Release, now time.Time) time.Duration {
	first := slices.MinFunc(releases, func(a, b *Release) int { return a.Date().Compare(b.Date()) })
	return now.Sub(first.Date())
}

// overdue is the rule that no wait is endless. waiting is an unbroken run of releases, highest first.
func (l *Listing) overdue(waiting []*Release, now time.Time) error {
	if len(waiting) == 0 {
		return nil
	}
	t, highest, waited := l.Target, waiting[0], Since(waiting, now)
	if len(highest.Missing(t)) > 0 {
		incomplete := slices.DeleteFunc(slices.Clone(waiting), func(r *Release) bool { return len(r.Missing(t)) == 0 })
		if err := l.Incomplete(incomplete, now); err != nil {
			return err
		}
	}
	if waited <= t.MinAge+t.Patience || waited == unknownAge {
		return nil
	}
	return hint.Add(fmt.Errorf("no release has stayed complete and unchanged for min_age in %s", Hours(waited)),
		"lower min_age, or take one now with `--to %s`", highest.Version)
}

// Incomplete returns an error once it is no longer reasonable to wait for releases that lack a file.
// The highest comes first.
func (l *Listing) Incomplete(releases []*Release, now time.Time) error {
	t, highest, waited := l.Target, releases[0], Since(releases, now)
	missing := highest.Missing(t)
	var problem string
	switch {
	case slices.ContainsFunc(missing, highest.isAmbiguous):
		problem = fmt.Sprintf("%s has several files where a * must fit one", highest.Version)
	case highest.Immutable && !slices.ContainsFunc(missing, version.IsURL):
		problem = fmt.Sprintf("%s is immutable, and so will stay incomplete", highest.Version)
	case waited <= t.Patience:
		return nil
	case waited == unknownAge:
		problem = fmt.Sprintf("%s is incomplete, and no date tells for how long", highest.Version)
	case len(releases) == 1:
		problem = fmt.Sprintf("%s has been incomplete for %s", highest.Version, Hours(waited))
	default:
		problem = fmt.Sprintf("%s is incomplete, as every release has been for %s", highest.Version, Hours(waited))
	}
	var found []string
	for _, a := range highest.Assets {
		found = append(found, plain.Line(a.Name))
	}
	err := fmt.Errorf("%s\n  missing: %s\n  found:   %s",
		problem, strings.Join(missing, ", "), cmp.Or(strings.Join(found, ", "), "nothing"))
	return hint.Add(err, "if upstream renamed it, change assets in %s; to skip this release, add\n    %s",
		t.AssetsLine.Where(), ignoreLine(t, highest.Tag))
}

// unexplained returns an error once the first release that fits no rule is older than patience.
func (l *Listing) unexplained(releases []*Release, now time.Time) error {
	if len(releases) == 0 || Since(releases, now) <= l.Target.Patience {
		return nil
	}
	t, newest := l.Target, releases[0]
	_, reason := l.account(newest)
	form, v := version.Split(newest.Tag)
	err := fmt.Errorf("cannot account for the release %s: %s", plain.Line(newest.Tag), reason)
	if len(releases) > 1 {
		err = fmt.Errorf("%w, like %d before it", err, len(releases)-1)
	}

	var globs []string
	for _, r := range releases {
		globs = append(globs, l.globFor(r))
	}
	switch {
	case !l.fits(newest) && version.ValidForm(form):
		forms := t.Tag
		if len(forms) == 0 && l.Pinned() != nil {
			pinned, _ := version.Split(l.Pinned().Tag)
			forms = version.Forms{pinned}
		}
		err = hint.Add(err, "to follow it, give %s in %s the line\n    tag: %s",
			t.Name, config.File, yamlList(append(slices.Clone(forms), form)))
		if l.Compare(v, l.Pin) <= 0 {
			err = hint.Add(err, "then move to it with `pinbot update --to %s %s`", v, t.Name)
		}
	case newest.restarts: // without dates, the old numbers would then look like new releases
		err = hint.Add(err, "if upstream has changed its numbering, follow it with `pinbot update --to %s %s`, "+
			"and give %[2]s in %s the line\n    versions: \"<%d\"", v, t.Name, config.File, l.Pin.Number(0))
	case l.fits(newest):
		err = hint.Add(err, "if upstream has changed its numbering, follow it with `pinbot update --to %s %s`",
			v, t.Name)
	}
	return hint.Add(err, "to pass it over, give %s in %s the line\n    %s",
		t.Name, config.File, ignoreLine(t, globs...))
}

// globFor returns an entry for `ignore` that covers r, and its like if that hides no release that we follow.
func (l *Listing) globFor(r *Release) string {
	form, _ := version.Split(r.Tag)
	glob := strings.NewReplacer("{version}", "*", "{n}", "*").Replace(form)
	pattern := wildcards(glob)
	hidesOurs := slices.ContainsFunc(l.Releases, func(other *Release) bool {
		return !other.Version.IsZero() && pattern.MatchString(other.Tag)
	})
	if form == "" || hidesOurs {
		return r.Tag
	}
	return glob
}

func ignoreLine(t config.Target, globs ...string) string {
	slices.Sort(globs)
	return "ignore: " + yamlList(slices.Concat(t.Ignore, slices.Compact(globs)))
}

func yamlList(items []string) string {
	var quoted []string
	for _, item := range items {
		quoted = append(quoted, strconv.Quote(item))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// Unreliable returns an error if the listing cannot show that nothing was missed.
func (l *Listing) Unreliable() error {
	switch {
	case l.Cut:
		return hint.Add(fmt.Errorf("the release list ends before the pinned %s, so it may lack newer ones too", l.Pin),
			"try again later; if upstream has over 1,000 newer releases, move to one with --to")
	case l.Pin.IsZero() && !slices.ContainsFunc(l.Releases, l.fits):
		return hint.Add(l.Target.Line.Errorf("no release of %s has a tag that fits", l.Target.Upstream),
			`set tag, for example "tool-{version}"`)
	case l.Pin.IsZero() && len(l.Followed()) == 0:
		return hint.Add(errors.New(l.Target.Upstream.String()+" has no stable release that fits"),
			"check `tag` and `versions`, or pick one with --to")
	}
	return nil
}

// Hours writes a duration as people say it.
func Hours(d time.Duration) string {
	if d == unknownAge {
		return "an unknown time"
	}
	if d < time.Hour {
		return fmt.Sprintf("%.0fm", d.Minutes())
	}
	return fmt.Sprintf("%.0fh", d.Hours())
}
