package adopt

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"pinbot/internal/base/lazy"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/pins/lock"
	"pinbot/internal/pins/source"
	"pinbot/internal/upstream/version"
)

// adopt returns the target for the files that are safe to move.
func (t *tool) adopt(tools []*tool, taken []config.Target, files *plan.Plan) (Found, bool) {
	for len(t.urls) > 0 && t.release != nil {
		found, d := t.target(tools, taken, files)
		if d == nil {
			t.noteUnhashed(found.Target)
			t.noteStrays(tools)
			return found, true
		}
		t.notes.add(d.Spot, "%s", d.why)
		had := t.sorted()
		t.drop(d.File)
		for _, f := range had {
			if _, stays := t.places[f]; f != d.File && (!stays || len(t.urls) == 0) {
				t.notes = append(t.notes, Note{f.Name, "left out: its pin of " + t.upstream + " has to move together with " + d.File.Name})
			}
		}
	}
	return Found{}, false
}

// drop leaves out a file, and those that it shares a version with.
func (t *tool) drop(f *source.File) {
	// Which URL a list of hashes is for, nothing says: with one, all the files move or none does.
	list := slices.ContainsFunc(t.sorted(), func(f *source.File) bool {
		return count(t.places[f]).Hashes > 0 && !slices.ContainsFunc(t.urls, func(l link) bool { return slices.Contains(l.files(), f) })
	})
	delete(t.places, f)
	var others []*source.File
	t.urls = slices.DeleteFunc(t.urls, func(l link) bool {
		goes := list || slices.Contains(l.files(), f)
		if goes {
			others = append(others, l.files()...)
		}
		return goes
	})
	for _, other := range others {
		t.drop(other)
	}
}

func (t *tool) sorted() []*source.File {
	return slices.SortedFunc(maps.Keys(t.places), func(a, b *source.File) int { return strings.Compare(a.Name, b.Name) })
}

func (t *tool) target(tools []*tool, taken []config.Target, files *plan.Plan) (Found, *doubt) {
	for _, f := range t.sorted() {
		if d := t.doubt(f, tools); d != nil {
			return Found{}, d
		}
	}
	target := config.Target{Upstream: config.Upstream{Site: t.site, Repo: t.upstream}, Tag: version.Only(t.tag), Assets: t.neededAssets()}
	if len(target.Assets) == 0 {
		return Found{}, doubtf(t.urls[0].Spot, "left out: cannot tell which assets of %s are used", t.upstream)
	}
	found := Found{Version: t.version, Places: map[string]Places{}}
	if i := slices.IndexFunc(t.existing, func(old config.Target) bool { return t.joins(old, target, files) }); i >= 0 {
		target, found.Joins = t.existing[i], true
	} else {
		target.Name = FreeName(t.name(), taken)
	}
	old := len(target.Pins)
	for _, f := range t.sorted() {
		more, d := t.pins(target, f)
		if d != nil {
			return Found{}, d
		}
		if target.Pins = slices.Concat(target.Pins, more); len(more) > 0 {
			found.Places[f.Name] = count(t.places[f])
		}
	}
	if err := t.prove(target, files); err != nil {
		return Found{}, doubtf(t.urls[0].Spot, "left out: %s", strings.TrimPrefix(err.Error(), config.Line(0).Where()+": "))
	}
	target.Pins = target.Pins[old:]
	found.Target = target
	return found, nil
}

func count(places []place) Places {
	var n [3]int
	for _, p := range places {
		n[rank(p)]++
	}
	return Places{Sizes: n[0], Hashes: n[1], Versions: n[2]}
}

// neededAssets lists the assets with a pinned hash, or if there is none, those that the URLs name.
func (t *tool) neededAssets() (assets []string) {
	for _, f := range t.sorted() {
		for _, p := range t.places[f] {
			if p.isHash() {
				assets = append(assets, t.template(p.asset))
			}
		}
	}
	if len(assets) == 0 {
		for _, l := range t.urls {
			for _, asset := range t.named(l) {
				assets = append(assets, t.template(asset))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(assets)))
}

var (
	commonPlatform  = lazy.Regexp(`(?i)linux|darwin|macos`)
	commonProcessor = lazy.Regexp(`(?i)amd64|x86.64|x64|arm64|aarch64`)
)

// named lists the assets that a URL can lead to. Where a gap admits many, it keeps the likely
// ones: to wait for a rare platform that upstream then drops would fail the job for nothing.
func (t *tool) named(l link) []string {
	if l.Asset == "" && slices.ContainsFunc(t.urls, func(l link) bool { return l.Asset != "" }) {
		return nil
	}
	assets := t.matching(l.Asset, l.File)
	if len(assets) == 0 {
		assets = t.matching(l.Family, l.File)
	}
	code := strings.ToLower(l.File.Code)
	for _, unlikely := range []func(string) bool{
		func(a string) bool { return unmentioned(a, code) > 0 },
		func(a string) bool { return !commonPlatform().MatchString(a) || !commonProcessor().MatchString(a) },
	} {
		if likely := slices.DeleteFunc(slices.Clone(assets), unlikely); len(likely) > 0 {
			return likely
		}
	}
	return assets
}

// noteUnhashed tells of a download that is not among the assets, as other assets have a hash and it has none.
func (t *tool) noteUnhashed(target config.Target) {
	for _, l := range t.urls {
		named := t.named(l)
		if len(named) == 1 && !Vouches(named[0]) && !slices.Contains(target.Assets, t.template(named[0])) {
			t.notes.add(l.Spot, "%s has no pinned hash, so pinbot moves this URL without checking that it exists", named[0])
		}
	}
}

func (t *tool) noteStrays(tools []*tool) {
	for _, s := range t.strays {
		if _, pinned := t.places[s.File]; pinned && !held(tools, s) {
			t.notes.add(s, "left alone: nothing ties this %s to a release", t.version)
		}
	}
}

func held(tools []*tool, s source.Spot) bool {
	return slices.ContainsFunc(tools, func(t *tool) bool { return t.holds(s) })
}

// joins reports whether old pins the same release, with all the assets that target needs.
func (t *tool) joins(old, target config.Target, files pins.Reader) bool {
	if !strings.EqualFold(old.Upstream.String(), target.Upstream.String()) || slices.ContainsFunc(target.Assets, func(a string) bool { return !slices.Contains(old.Assets, a) }) {
		return false
	}
	s, err := pins.Read(old, files)
	hashed := slices.ContainsFunc(t.sorted(), func(f *source.File) bool { return count(t.places[f]).Hashes > 0 })
	return err == nil && s.Version.String() == t.version && slices.Contains(old.Tag.Tags(s.Version), t.release.Tag) &&
		(len(s.Claims) > 0 || !hashed || len(old.Assets) == len(target.Assets))
}

var unfitForName = lazy.Regexp(`[^a-z0-9_]+`)

// name is the repository's, or in one with many tools, the tag's.
func (t *tool) name() string {
	name := path.Base(t.upstream)
	if prefix, _, _ := strings.Cut(t.tag, versionPlace); len(source.Subject(prefix)) > 2 {
		name = strings.TrimSuffix(prefix, "v")
	}
	return name
}

// FreeName makes a target's name that none of existing has.
func FreeName(base string, existing []config.Target) string {
	base = strings.Trim(unfitForName().ReplaceAllString(strings.ToLower(base), "-"), "-")
	name := base
	for n := 2; slices.ContainsFunc(existing, func(t config.Target) bool { return strings.EqualFold(t.Name, name) }); n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	return name
}

// prove moves the target to a made-up release on a copy of the files. Write reads every pin back.
func (t *tool) prove(target config.Target, files *plan.Plan) error {
	next := lock.Lock{Version: "9" + t.version, Assets: map[string]lock.Asset{}}
	next.Tag = strings.Replace(t.release.Tag, t.version, next.Version, 1)
	for i, asset := range target.Assets {
		sum := strings.Repeat("a", 60) + strconv.Itoa(1000+i)
		next.Assets[version.Expand(asset, next.Version, next.Tag)] = lock.Asset{Size: int64(1 + i), SHA256: sum}
	}
	if _, err := pins.Read(target, files); err != nil {
		return err
	}
	return pins.Write(target, files.Clone(), next)
}
