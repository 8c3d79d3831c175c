package upstream

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pinbot/internal/base/plain"
	"pinbot/internal/config"
	"pinbot/internal/pins/lock"
)

// Name fills r's version and tag into an asset's name.
func (r *Release) Name(asset string) string { return lock.Expand(asset, r.Version.String(), r.Tag) }

// required lists the files that r must have: the assets, then any checksum lists.
func (r *Release) required(t config.Target) []string {
	var names []string
	for _, asset := range t.Assets {
		names = append(names, r.Name(asset))
	}
	for _, asset := range t.Assets {
		if list := r.listFor(t, asset); list != "" && !slices.Contains(names, list) {
			names = append(names, list)
		}
	}
	return names
}

// listFor names the checksum list that must hold an asset's hash, if there is one.
func (r *Release) listFor(t config.Target, asset string) string {
	if asset == t.Checksums || asset == t.Hover.Schema && strings.Contains(t.Checksums, "{asset}") {
		return ""
	}
	return r.Name(strings.ReplaceAll(t.Checksums, "{asset}", asset))
}

// Missing lists the required files that are not uploaded. It is an error once waiting is no longer reasonable.
func (r *Release) Missing(t config.Target) ([]string, error) {
	missing := slices.DeleteFunc(r.required(t), func(name string) bool {
		_, ok := r.Asset(name)
		return ok
	})
	age := time.Since(r.Published)
	if len(missing) == 0 || age <= t.Patience && !r.Immutable {
		return missing, nil
	}
	var found []string
	for _, a := range r.Assets {
		if _, ok := r.Asset(a.Name); ok {
			found = append(found, plain.Line(a.Name))
		}
	}
	if len(found) == 0 {
		found = []string{"nothing"}
	}
	problem := "has been incomplete for " + Hours(age)
	if r.Immutable {
		problem = "is immutable, and so will stay incomplete"
	}
	return missing, fmt.Errorf("%s %s\n  missing: %s\n  found:   %s\nhint: if upstream renamed it, change assets in %s",
		r.Version, problem, strings.Join(missing, ", "), strings.Join(found, ", "), t.AssetsLine.Where())
}

// Changed is the last time that r or one of its required files changed.
func (r *Release) Changed(t config.Target) time.Time {
	times := []time.Time{r.Published}
	for _, name := range r.required(t) {
		a, _ := r.Asset(name)
		times = append(times, a.Created, a.Updated)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// Wait returns how much longer r must stay unchanged to reach min_age.
func (r *Release) Wait(t config.Target) time.Duration {
	if t.MinAge == 0 { // whatever the two clocks say
		return 0
	}
	return max(0, t.MinAge-time.Since(r.Changed(t)))
}

// Next returns the release to move to, or nil. While the highest is too young, a ready one
// below it goes first: an upstream that releases more often than min_age would never be followed.
func (l *Listing) Next() *Release {
	if len(l.Newer) == 0 {
		return nil
	}
	highest := l.Newer[0]
	if _, overdue := highest.Missing(l.target); highest.Wait(l.target) == 0 || overdue != nil {
		return highest
	}
	for _, r := range l.Newer {
		if missing, _ := r.Missing(l.target); r.Wait(l.target) == 0 && len(missing) == 0 {
			return r
		}
	}
	return highest
}

// Hours writes a duration as people say it.
func Hours(d time.Duration) string {
	if d < time.Hour {
		return fmt.Sprintf("%.0fm", d.Minutes())
	}
	return fmt.Sprintf("%.0fh", d.Hours())
}
