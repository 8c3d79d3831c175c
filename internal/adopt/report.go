package adopt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pinbot/internal/config"
	"pinbot/internal/pins"
	"pinbot/internal/pins/source"
	"pinbot/internal/upstream/version"
)

// Report is what a search found. A download counts once, however many files and platforms it has.
type Report struct {
	Found  []Found
	Known  int    // downloads that pinbot.yml had before
	Left   []Left // by file and line
	Failed bool   // an upstream could not be asked, so another try may find more
}

// Found is a new target, or more pins for one that is there.
type Found struct {
	Target    config.Target
	Version   string
	Places    map[string]Places // by file
	Joins     bool
	Hashed    bool     // some hash protects it
	Unhashed  []string // if so, the places of its URLs that none does
	Looks     []string // the places that would make each of its pull requests need a look
	SignerErr error    // why it is not known who signs it
}

// Places counts the values in a file that a bump moves.
type Places struct{ Versions, Hashes, Sizes int }

// Left is a download that is not kept.
type Left struct {
	File           string
	Line           int
	What           string // may be empty
	Reason, Remedy string
	Also           []string // other places that have it
}

func (l Left) String() string {
	text := fmt.Sprintf("%s:%d: ", l.File, l.Line)
	if l.What != "" {
		text += l.What + ": "
	}
	text += l.Reason + "; " + l.Remedy
	if len(l.Also) > 0 {
		text += " (also " + strings.Join(l.Also, ", ") + ")"
	}
	return text
}

// problem is a reason why a download cannot be kept.
type problem struct {
	source.Spot
	what, reason, remedy string
	also                 []source.Spot
	temporary            bool // another try may do better
}

func problemAt(at source.Spot, reason, remedy string) *problem {
	return &problem{Spot: at, reason: reason, remedy: remedy}
}

// leftOut gives one line for the problems that differ only in their place, and names each file once.
func leftOut(problems []*problem) []Left {
	slices.SortStableFunc(problems, func(a, b *problem) int {
		return cmp.Or(cmp.Compare(a.File.Name, b.File.Name), a.At-b.At)
	})
	var all []Left
	type cause struct{ what, reason string }
	type mention struct {
		cause
		file string
	}
	index := map[cause]int{}
	mentioned := map[mention]bool{}
	for _, p := range problems {
		c := cause{cmp.Or(p.what, p.File.Name), p.reason}
		if _, known := index[c]; !known {
			index[c] = len(all)
			all = append(all, Left{
				File:   p.File.Name,
				Line:   max(1, p.Line()),
				What:   p.what,
				Reason: p.reason,
				Remedy: p.remedy,
			})
		}
		left := &all[index[c]]
		for _, at := range append([]source.Spot{p.Spot}, p.also...) {
			m := mention{c, at.File.Name}
			if !mentioned[m] && m.file != left.File {
				mentioned[m] = true
				left.Also = append(left.Also, at.String())
			}
		}
	}
	return all
}

// found describes a proposal that has passed its trial.
func (p *proposal) found(t trial) Found {
	found := Found{Target: p.target, Version: p.version(), Places: map[string]Places{}, Joins: p.joins > 0}
	found.Target.Pins = p.target.Pins[p.joins:]
	found.Looks, found.SignerErr = distinct(t.looks), p.signerErr
	for f, places := range p.places {
		var count Places
		for _, place := range places {
			switch {
			case place.isHash():
				count.Hashes++
			case place.kind == pins.Size:
				count.Sizes++
			default:
				count.Versions++
			}
		}
		if len(places) > 0 {
			found.Places[f.Name] = count
		}
	}

	hashed := p.hashedAssets()
	found.Hashed = len(hashed) > 0
	for _, l := range p.downloads {
		isProtected := func(asset string) bool { return slices.Contains(hashed, asset) || IsSidecar(asset) }
		assets := p.leadsTo[l]
		if found.Hashed && len(assets) > 0 && !slices.ContainsFunc(assets, isProtected) {
			found.Unhashed = append(found.Unhashed, l.String()+" ("+version.FileName(assets[0])+")")
		}
	}
	return found
}
