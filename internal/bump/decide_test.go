package bump

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Masterminds/semver/v3"

	"pinbot/internal/base/git"
	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/evidence"
	"pinbot/internal/pins"
	"pinbot/internal/pr"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// TestDecide is the rules. Each starts from a target that pins 1.0, and says what pinbot does.
func TestDecide(t *testing.T) {
	for _, rule := range []struct {
		name  string
		given []fact
		want  string
	}{
		// With no pull request.
		{"nothing new", nil, "current"},
		{"the highest release is built", facts(released("1.1", "1.2")), "ready: build 1.2"},
		{"an incomplete one is waited for", facts(released("1.1"), incomplete("1.1")), "waiting"},
		{"a complete one below it goes first", facts(released("1.1", "1.2"), incomplete("1.2")), "ready: build 1.1"},
		{"a missing file is filled in", facts(unfilled), "ready: build 1.0"},
		{"or waited for", facts(unfilled, incomplete("1.0")), "waiting"},
		{"but not from swapped bytes", facts(unfilled, pinSwapped), "failed"},
		{"a swapped pin fails, and the next release is still built", facts(pinSwapped, released("1.1")),
			"failed: build 1.1"},
		{"--repin accepts a swap", facts(pinSwapped, repin), "ready: build 1.0 anew"},
		{"but not a withdrawal", facts(pinWithdrawn, repin), "failed"},
		{"--to goes down", facts(released("0.9"), to("0.9")), "ready: build 0.9"},
		{"--to answers a withdrawal", facts(pinWithdrawn, released("1.1"), to("1.1")), "ready: build 1.1"},
		{"--to accepts no swap", facts(pinSwapped, to("1.0")), "failed"},
		{"unless --repin does", facts(pinSwapped, to("1.0"), repin), "ready: build 1.0 anew"},
		{"--to writes the pinned version again", facts(to("1.0")), "ready: build 1.0"},
		{"a first pin waits like any other", facts(unpinned, incomplete("1.0")), "waiting"},
		{"a release that fits no rule fails", facts(released("1.1"), oddTag, impatient), "failed"},
		{"--to waits for missing files", facts(released("1.1"), incomplete("1.1"), to("1.1")), "waiting"},

		// A version that a person declined.
		{"a closed pull request declines its version", facts(released("1.1"), closed("1.1")), "declined"},
		{"and the lower ones before it", facts(released("1.1", "1.2"), closed("1.2")), "declined"},
		{"but not a lower one after it", facts(released("2.0", "1.1"), closed("2.0")), "ready: build 1.1"},
		{"nor a higher one", facts(released("1.2", "1.1"), closed("1.1")), "ready: build 1.2"},
		{"nor one that a person asks for", facts(released("1.1"), closed("1.1"), to("1.1")), "ready: build 1.1"},
		{"nor one that is open again", facts(released("1.1"), closed("1.1"), open("1.1")), "proposed"},
		{"one that pinbot closed declines none", facts(released("1.1"), closed("1.1"), retired), "ready: build 1.1"},
		{"a merge that was reverted declines it", facts(released("1.1"), closed("1.1"), merged), "declined"},
		{"a merge into another base does not", facts(released("1.1"), closed("1.1"), merged, elsewhere),
			"ready: build 1.1"},
		{"a refresh can be declined", facts(unfilled, closed("1.0")), "declined"},
		{"and asked for again", facts(unfilled, closed("1.0"), repin), "ready: build 1.0 anew"},
		{"a merged one declines no later one", facts(unfilled, closed("1.0"), merged), "ready: build 1.0"},
		{"a declined move is no declined refresh", facts(unfilled, closed("1.0"), from("0.9")), "ready: build 1.0"},

		// An open pull request.
		{"one that is up to date is left alone", facts(released("1.1"), open("1.1")), "proposed"},
		{"it moves to a newer release", facts(released("1.1", "1.2"), open("1.1")), "ready: build 1.2"},
		{"but not to a lower one", facts(released("1.1", "1.2"), open("1.2"), young("1.2")), "proposed"},
		{"and not to another major", facts(released("1.1", "2.0"), open("1.1"), versions(">=2")),
			"ready: replace with 2.0"},
		{"a fix goes before an open major", facts(released("2.0", "1.1"), open("2.0")), "ready: replace with 1.1"},
		{"a stale one is built again", facts(released("1.1"), open("1.1"), stale), "ready: rebuild 1.1, else outdated"},
		{"also if its successor fails", facts(released("1.1", "1.2"), open("1.1"), stale),
			"ready: build 1.2, rebuild 1.1, else outdated"},
		{"so is one that was not described", facts(released("1.1"), open("1.1"), undescribed), "ready: rebuild 1.1"},
		{"or was judged by an older pinbot", facts(released("1.1"), open("1.1"), format1), "ready: rebuild 1.1"},
		{"or does not tell of a swapped pin", facts(released("1.1"), open("1.1"), pinSwapped), "failed: rebuild 1.1"},
		{"or lacks a probe that can run now", facts(released("1.1"), open("1.1"), unprobed, canProbe),
			"ready: rebuild 1.1"},
		{"but not one that still cannot", facts(released("1.1"), open("1.1"), unprobed), "proposed"},
		{"or has had it", facts(released("1.1"), open("1.1"), canProbe), "proposed"},
		{"a dry run shows it", facts(released("1.1"), open("1.1"), dryRun), "ready: rebuild 1.1"},
		{"--repin leaves a sound one alone", facts(released("1.1"), open("1.1"), repin), "proposed"},
		{"a body that a person rewrote stays", facts(released("1.1"), open("1.1"), rewritten), "proposed"},
		{"one that cannot be built yet says so", facts(released("1.1"), open("1.1"), stale, incomplete("1.1")),
			"waiting: outdated"},

		// It goes bad, and recovers.
		{"a swap condemns it", facts(released("1.1"), open("1.1"), offerSwapped), "failed: changed"},
		{"unless a successor is proven", facts(released("1.1", "1.2"), open("1.1"), offerSwapped),
			"failed: build 1.2, else changed"},
		{"a declined one does not help", facts(released("1.1", "1.2"), open("1.1"), offerSwapped, closed("1.2")),
			"failed: changed"},
		{"nor does --to", facts(released("1.1"), open("1.1"), offerSwapped, to("1.1")), "failed: changed"},
		{"--repin does", facts(released("1.1"), open("1.1"), offerSwapped, repin),
			"failed: build 1.1 anew, else changed"},
		{"and so does --to another", facts(released("1.1", "1.2"), open("1.2"), offerSwapped, to("1.1")),
			"failed: build 1.1, else changed"},
		{"--repin brings no release back", facts(open("1.1"), offerWithdrawn, repin), "failed: changed"},
		{"a withdrawn one gives way to a lower", facts(released("1.1"), open("1.2"), offerWithdrawn),
			"failed: build 1.1, else changed"},
		{"unreadable pins on the base condemn it", facts(released("1.1"), open("1.1"), stale, broken),
			"failed: failed"},
		{"unless git is at fault", facts(released("1.1"), open("1.1"), gitFails), "failed"},
		{"or a person has taken over", facts(released("1.1"), open("1.1"), held, broken), "failed: held"},
		{"a check that fails accuses nobody", facts(released("1.1"), open("1.1"), offerUnknown), "failed"},
		{"and takes nothing back", facts(released("1.1"), open("1.1"), noticed(pr.Changed), offerUnknown), "failed"},
		{"a new build does", facts(released("1.1"), open("1.1"), noticed(pr.Changed)),
			"ready: rebuild 1.1, else outdated"},
		{"a failure stands until then", facts(released("1.1"), open("1.1"), noticed(pr.Failed)), "ready: rebuild 1.1"},
		{"a failed probe needs a probe", facts(released("1.1"), open("1.1"), noticed(pr.ProbeFailed)), "failed"},
		{"and gets one", facts(released("1.1"), open("1.1"), noticed(pr.ProbeFailed), canProbe), "failed: rebuild 1.1"},

		// Closing.
		{"one below the pin is closed", facts(released("0.9"), open("0.9"), from("0.8")), "current: close"},
		{"one that accepts a swap is not", facts(open("1.0"), pinSwapped, stale), "failed: rebuild 1.0, else outdated"},
		{"a removed target may have none", facts(removed), ""},
		{"one that the base has overtaken is closed", facts(open("1.0"), from("0.9")), "current: close"},
		{"so is one that `versions` rules out", facts(released("1.1"), open("1.1"), versions("<1.1")),
			"current: close"},
		{"or `ignore`", facts(released("1.1"), open("1.1"), ignore("v1.1")), "current: close"},
		{"but nothing because of an error", facts(open("1.0"), from("0.9"), unknown), "failed"},
		{"or of a list that was cut", facts(open("1.0"), from("0.9"), cut), "failed"},
		{"a refresh that is still needed stays", facts(open("1.0"), unfilled), "proposed"},
		{"one to another base makes way", facts(released("1.1"), open("1.1"), elsewhere), "ready: close, build 1.1"},
		{"but not during an error", facts(released("1.1"), open("1.1"), elsewhere, unknown), "failed: outdated"},
		{"that of a removed target is closed", facts(open("1.1"), removed), "close"},
		{"a person's own is not", facts(open("1.1"), rewritten, held, removed), ""},

		// A person's work.
		{"it holds the branch", facts(released("1.1", "1.2"), open("1.1"), held), "held: held"},
		{"also against closing", facts(open("1.0"), from("0.9"), held), "held: held"},
		{"and with no pull request", facts(released("1.1"), held), "held: held"},
		{"its pins are still checked", facts(released("1.2"), open("1.1"), held, offerWithdrawn), "failed: changed"},
		{"it is no endless wait", facts(released("1.1", "1.2"), open("1.1"), held, impatient), "failed: held"},
		{"with no pull request either", facts(released("1.1"), held, impatient), "failed: held"},
		{"nor for a fix behind a major", facts(released("2.0", "1.1"), open("2.0"), held, impatient), "failed: held"},
		{"a later major is not waiting yet", facts(released("1.1", "2.0"), open("1.1"), held, impatient), "held: held"},
		{"a swap is told while nothing is ready",
			facts(released("1.1", "1.2"), incomplete("1.2"), open("1.1"), held, offerSwapped), "failed: changed"},
		{"if anything waits", facts(released("1.1"), open("1.1"), held, impatient), "held: held"},

		// A request made with --to.
		{"it lasts", facts(released("1.1", "1.2"), open("1.1"), chosen), "proposed"},
		{"also downwards", facts(released("0.9"), open("0.9"), chosen), "proposed"},
		{"and after its merge", facts(released("1.1"), closed("1.0"), from("1.1"), merged, chosen), "declined"},
		{"until a newer release", facts(released("1.1", "1.2"), open("1.1"), chosen, released("1.3")),
			"ready: build 1.3"},
		{"is ready", facts(released("1.1", "1.2"), open("1.1"), chosen, released("1.3"), incomplete("1.3")), "waiting"},
		{"a later fix is newer too", facts(released("1.1", "1.3"), open("1.1"), chosen, released("1.2")),
			"ready: build 1.3"},
		{"so is a higher one with an old date",
			facts(released("1.1", "1.2"), open("1.1"), chosen, released("1.3"), backdated("1.3")), "ready: build 1.3"},
		{"a later one below it is not", facts(released("1.2", "1.3"), open("1.2"), chosen, released("1.1")),
			"proposed"},
		{"one of format 1 lasts too", facts(released("1.1", "1.2"), open("1.1"), chosenInFormat1), "proposed"},
		{"it ends when the base moves", facts(released("1.1", "1.2"), open("1.1"), chosen, from("0.9")),
			"ready: build 1.2"},
		{"or is replaced by another", facts(released("1.1", "1.2"), open("1.1"), chosen, to("1.2")),
			"ready: build 1.2"},
		{"a request that has lapsed is made anew",
			facts(released("1.1"), open("1.1"), chosen, released("1.2"), to("1.1")), "ready: build 1.1"},
		{"it is for that version alone", facts(released("1.1", "1.2", "1.3"), open("1.1"), chosen, pushed("1.2")),
			"ready: build 1.3"},
		{"one that was not merged ends", facts(released("1.1"), closed("1.0"), from("1.1"), chosen),
			"ready: build 1.1"},
		{"a merge that nobody asked for is no request", facts(released("1.1"), closed("1.0"), from("0.9"), merged),
			"ready: build 1.1"},
		{"nor is that of another version", facts(released("0.9", "1.1"), closed("0.9"), merged, chosen),
			"ready: build 1.1"},
		{"nor a refresh", facts(released("1.1"), closed("1.0"), merged, chosen), "ready: build 1.1"},
		{"missing files are still filled in", facts(unfilled, closed("1.0"), from("1.1"), merged, chosen),
			"ready: build 1.0"},
		{"a chosen release may come to lack a file", facts(released("0.9"), open("0.9"), chosen, incomplete("0.9")),
			"waiting"},
		{"it answers a release that fits no rule",
			facts(released("0.9", "1.1"), oddTag, impatient, open("0.9"), chosen), "proposed"},
		{"making it again changes nothing", facts(released("1.1", "1.2"), open("1.1"), chosen, to("1.1")), "proposed"},
		{"making it for the first time is recorded", facts(released("1.1"), open("1.1"), to("1.1")),
			"ready: build 1.1"},
		{"also over a merged one", facts(closed("1.0"), from("1.1"), merged, chosen, unfilled, open("1.0"), to("1.0")),
			"ready: build 1.0"},

		// Several targets in one pull request. The facts after "and" are those of the second.
		{"one moves, the other rests", facts(released("1.1"), and), "ready, current: build 1.1"},
		{"one joins", facts(released("1.1"), open("1.1"), and, released("1.2")), "ready, ready: build 1.1+1.2"},
		{"one that rests stops nothing", facts(released("1.1", "1.2"), open("1.1"), and), "ready, current: build 1.2"},
		{"not even a rebuild", facts(released("1.1"), open("1.1"), noticed(pr.Changed), and),
			"ready, current: rebuild 1.1, else outdated"},
		{"nor does one that fails outside it", facts(released("1.1"), open("1.1"), and, broken), "proposed, failed"},
		{"one leaves", facts(released("1.1"), open("1.1"), and, open("1.0")), "ready, current: build 1.1"},
		{"one that is swapped stops all", facts(released("1.1"), open("1.1"), offerSwapped, and, released("1.2")),
			"failed, waiting: changed"},
		{"and is never just left out",
			facts(released("1.1", "1.2"), open("1.1"), offerSwapped, stale, and, released("1.3"), open("1.3")),
			"failed, ready: build 1.2+1.3, else changed"},
	} {
		t.Run(rule.name, func(t *testing.T) {
			if got := newScene(rule.given).decide(); got != rule.want {
				t.Errorf("got  %q\nwant %q", got, rule.want)
			}
		})
	}
}

// TestDecideSays is about the words, for the last target of each scene.
func TestDecideSays(t *testing.T) {
	for _, c := range []struct {
		given []fact
		want  string
	}{
		{facts(unfilled), "1.0 missing pins or generated files"},
		{facts(to("1.0")), "1.0"},
		{facts(unfilled, released("1.1")), "1.1"},
		{facts(released("1.1"), incomplete("1.1")), "1.1 missing asset [asset]"},
		{facts(released("1.1"), young("1.1")), "1.1 min_age is reached in 1h"},
		{facts(released("1.1", "1.2"), incomplete("1.2")), "1.1 [asset] [waiting for 1.2: missing asset]"},
		{facts(unfilled, incomplete("1.0"), released("1.1"), incomplete("1.1")), "1.1 missing asset [asset]"},
		{facts(released("1.1", "2.0")), "1.1 [the next major, 2.0, follows after this one]"},
		{facts(released("1.1"), closed("1.1")), "1.1 #1.1"},
		{facts(released("1.1"), closed("1.1"), released("1.2")), "1.2"},
		{facts(released("1.1"), closed("1.1"), released("1.2"), held),
			"1.2 a person changed pinbot/tool; merge or delete it #1.1"},
		{facts(open("1.0"), from("0.9"), and), "1.0"},
		{facts(pinSwapped), "1.0 swapped\nhint: find out why they changed; " +
			"if they are sound, accept them with --repin"},
		{facts(pinWithdrawn), "1.0 withdrawn\nhint: move to another with `pinbot update --to VERSION`"},
		{facts(open("1.1"), offerWithdrawn),
			"1.1 #1.1 do not merge #1.1: withdrawn\nhint: close it, or wait for a newer release to take its place"},
	} {
		s := newScene(c.given)
		results := s.results(Decide(s.Facts, s.request, now))
		r := results[len(results)-1]
		parts := []string{r.Latest, r.Reason, r.PR, fmt.Sprint(r.Missing), fmt.Sprint(r.Notes)}
		if r.Err != nil {
			parts = append(parts, hint.Text(r.Err))
		}
		got := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == "[]" }), " ")
		if got != c.want {
			t.Errorf("got  %q\nwant %q", got, c.want)
		}
	}
}

// scene is the facts of a rule.
type scene struct {
	Facts
	*Member
	request Request
	pull    *Pull // the one that was named last
}

type fact func(*scene)

func facts(list ...fact) []fact { return list }

var now = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func parse(text string) version.Version {
	v, _ := version.Parse(text)
	return v
}

func newScene(given []fact) *scene {
	s := &scene{Facts: Facts{Unit: Unit{Name: "tool", Base: "main"}}}
	and(s)
	for _, add := range given {
		add(s)
	}
	for _, m := range s.Members {
		m.Listing.Target = m.Target
	}
	return s
}

// and adds a target that pins 1.0.
func and(s *scene) {
	name := fmt.Sprint("tool", len(s.Members))
	s.Member = &Member{Target: config.Target{Name: name, Assets: []string{"asset"}, Patience: 1000 * time.Hour}}
	s.Pins = pins.State{Version: parse("1.0"), Claims: []pins.Claim{{Asset: "asset"}}}
	s.Listing = &upstream.Listing{Pin: s.Pins.Version}
	s.Members = append(s.Members, s.Member)
	released("1.0")(s)
}

func (s *scene) results(d Decision) []Result {
	return conclusion{Decision: d}.results(s.Facts, nil, nil)
}

// describe says "anew" where bytes that were pinned or proposed are free to differ.
func (m Move) describe() string {
	v := m.Release.Version
	known := v == m.Pins.Version || m.Offer != nil && v == m.Offer.Version
	switch {
	case known && m.Expect == nil:
		return v.String() + " anew"
	case !known && m.Expect != nil:
		return v.String() + " with the bytes of another version"
	}
	return v.String()
}

// decide sums a decision up: the statuses if no attempt is proven, then what is done.
func (s *scene) decide() string {
	d := Decide(s.Facts, s.request, now)
	var actions []string
	if d.Close != "" {
		actions = append(actions, "close")
	}
	for _, a := range d.Attempts {
		verb := "build"
		if a.Same {
			verb = "rebuild"
		} else if a.Replace != "" {
			verb = "replace with"
		}
		var moves []string
		for _, m := range a.Moves {
			moves = append(moves, m.describe())
		}
		actions = append(actions, verb+" "+strings.Join(moves, "+"))
	}
	if d.Notice != nil && len(d.Attempts) > 0 {
		actions = append(actions, "else "+string(d.Notice.Cause))
	} else if d.Notice != nil {
		actions = append(actions, string(d.Notice.Cause))
	}
	var statuses []string
	for _, r := range s.results(d) {
		statuses = append(statuses, string(r.Status))
	}
	return strings.Trim(strings.Join(statuses, ", ")+": "+strings.Join(actions, ", "), ": ")
}

func (s *scene) release(v string) *upstream.Release { return s.Listing.Find(parse(v), "") }

// released publishes releases an hour apart.
func released(versions ...string) fact {
	return func(s *scene) {
		for _, v := range versions {
			r := &upstream.Release{Tag: "v" + v, Version: parse(v), Assets: []upstream.Asset{{Name: "asset"}}}
			r.Published = now.Add(time.Duration(len(s.Listing.Releases)-100) * time.Hour)
			if v == "0.9" {
				r.Published = now.Add(-200 * time.Hour)
			}
			s.Listing.Add(*r)
		}
	}
}

func incomplete(v string) fact { return func(s *scene) { s.release(v).Assets = nil } }
func to(v string) fact         { return func(s *scene) { s.Named = s.release(v) } }
func ignore(tag string) fact   { return func(s *scene) { s.Target.Ignore = []string{tag} } }
func from(v string) fact       { return func(s *scene) { s.pull.Record.Moves[0].From = v } }
func noticed(c pr.Cause) fact  { return func(s *scene) { s.pull.Record.Notice = c } }

func young(v string) fact {
	return func(s *scene) { s.Target.MinAge, s.release(v).Assets[0].Changed = time.Hour, now }
}

func versions(constraint string) fact {
	return func(s *scene) { s.Target.Versions, _ = semver.NewConstraint(constraint) }
}

func (s *scene) newPull(v string) *Pull {
	s.pull = &Pull{Record: pr.Record{Format: 2, Commit: "built", Verdict: evidence.Safe}}
	s.pull.Record.Moves = []pr.Move{{Target: s.Target.Name, From: "1.0", Version: v}}
	s.pull.Base, s.pull.Head, s.pull.URL = "main", "built", "#"+v
	return s.pull
}

func closed(v string) fact {
	return func(s *scene) { s.Branch.Closed = append(s.Branch.Closed, s.newPull(v)) }
}

func open(v string) fact {
	return func(s *scene) {
		s.Branch.Head, s.Branch.Built = "built", "built"
		s.Branch.Open = cmp.Or(s.Branch.Open, s.newPull(v))
		pushed(v)(s)
	}
}

// pushed sets what the branch has, whatever the body says.
func pushed(v string) fact {
	return func(s *scene) { s.Offer = &Offer{Version: parse(v), Release: s.release(v), Claims: s.Pins.Claims} }
}

func backdated(v string) fact {
	return func(s *scene) { s.release(v).Published = s.release("1.1").Published }
}

func oddTag(s *scene) {
	r := s.Listing.Releases[0]
	r.Tag, r.Version = "tool-"+r.Tag, version.Version{}
}

func unpinned(s *scene) {
	s.Pins, s.Listing.Pin, s.Unfilled = pins.State{}, version.Version{}, true
}

func chosenInFormat1(s *scene) { s.pull.Record.Moves[0].Request = &pr.Request{Newest: now} }
func gitFails(s *scene)        { s.Broken = &git.Error{Err: errors.New("killed")} }
func dryRun(s *scene)          { s.request.Rebuild = true }
func unfilled(s *scene)        { s.Unfilled = true }
func broken(s *scene)          { s.Broken = errors.New("a pattern matches nowhere") }
func unknown(s *scene)         { s.Unknown = errors.New("no answer") }
func cut(s *scene)             { s.Listing.Cut = true }
func impatient(s *scene)       { s.Target.Patience = time.Hour }
func removed(s *scene)         { s.Members = nil }
func pinSwapped(s *scene)      { s.Drift = &Drift{Text: "swapped"} }
func pinWithdrawn(s *scene)    { s.Drift = &Drift{Text: "withdrawn", Withdrawn: true} }
func offerSwapped(s *scene)    { s.Offer.Drift = &Drift{Text: "swapped"} }
func offerWithdrawn(s *scene)  { s.Offer.Drift = &Drift{Text: "withdrawn", Withdrawn: true} }
func offerUnknown(s *scene)    { s.Offer.Unknown = errors.New("no answer") }
func repin(s *scene)           { s.request.Repin = true }
func canProbe(s *scene)        { s.request.CanProbe = true }
func stale(s *scene)           { s.Branch.Stale = true }
func retired(s *scene)         { s.pull.Record.Retired = true }
func merged(s *scene)          { s.pull.Merged, s.pull.InBase = true, true }
func elsewhere(s *scene)       { s.pull.Base, s.pull.InBase = "stable", false }
func undescribed(s *scene)     { s.pull.Record.Commit = "earlier" }
func unprobed(s *scene)        { s.pull.Record.Unprobed = true }
func format1(s *scene)         { s.pull.Record.Format, s.pull.Record.Verdict = 1, "" }
func rewritten(s *scene)       { s.pull.Record = pr.Record{Moves: s.pull.Record.Moves} }

func held(s *scene) {
	s.Branch.Held = true
	s.Branch.Built = ""
	s.Branch.Head = cmp.Or(s.Branch.Head, "theirs")
}

func chosen(s *scene) {
	s.Listing.Target = s.Target
	s.pull.Record.Moves[0].Request = newRequest(s.Listing)
}
