// Package review finds out what it can about a new release by reading its files. It runs none of them.
package review

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"pinbot/internal/base/archive"
	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/evidence"
	"pinbot/internal/evidence/inspect"
	"pinbot/internal/evidence/probe"
	"pinbot/internal/hovergen"
	"pinbot/internal/upstream"
	"pinbot/internal/upstream/version"
)

// Release is a downloaded release and what its files turned out to be.
type Release struct {
	*upstream.Release
	Files  []upstream.File  // in the order of the target's assets
	Schema *hovergen.Schema // nil without hover

	target   config.Target
	contents []inspect.Contents // by file
	old      *Release           // what it was compared with; may be nil
}

// Examine reads a release's files.
func Examine(t config.Target, release *upstream.Release, files []upstream.File) (*Release, error) {
	r := &Release{Release: release, Files: files, target: t, contents: make([]inspect.Contents, len(files))}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0)) // unpacking takes a core
	for i, f := range files {
		group.Go(func() error {
			if err := r.read(i, f); err != nil {
				return fmt.Errorf("%s of %s: %w", f.Name, r.Version, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return r, nil
}

// isSource matches the URL of a forge's archive of a tag.
var isSource = regexp.MustCompile(`://[^/]+/[^/]+/.+/(?:archive/(?:refs/tags/.+|[^/]+|[^/]+/[^/]+\.(?:tar\.\w+|zip))|` +
	`(?:tarball|zipball|tar\.gz|zip)/.+)$`)

func (r *Release) isSchema(i int) bool { return r.target.Assets[i] == r.target.Hover.Schema }

// read takes f as the target's i'th asset.
func (r *Release) read(i int, f upstream.File) (err error) {
	if !r.isSchema(i) {
		r.contents[i], err = inspect.Asset(f.Path, version.FileName(f.Name))
		if isSource.MatchString(f.Name) { // any program in it is a test's fixture
			r.contents[i].Programs = nil
		}
		return err
	}
	data, err := f.Read(hovergen.MaxSize)
	if err != nil {
		return err
	}
	r.Schema, err = hovergen.Compile(data)
	return err
}

// Local returns the asset for this machine: by its program, else by its name, as for a script. It may be zero.
func (r *Release) Local() probe.Asset {
	var byName probe.Asset
	for i, f := range r.Files {
		goos, goarch := inspect.Platform(f.Name)
		if cmp.Or(goos, runtime.GOOS) != runtime.GOOS || r.isSchema(i) {
			continue
		}
		asset := probe.Asset{Name: version.FileName(f.Name), SHA256: f.SHA256, Path: f.Path}
		for _, p := range inspect.Main(f.Name, r.contents[i].Programs) {
			if cmp.Or(p.OS, runtime.GOOS) == runtime.GOOS && slices.Contains(p.Archs, runtime.GOARCH) {
				if p.Path != asset.Name {
					asset.Program, asset.MustBeExecutable = p.Path, r.wasExecutable(i)
				}
				return asset
			}
		}
		fits := len(r.contents[i].Programs) == 0 && cmp.Or(goarch, runtime.GOARCH) == runtime.GOARCH
		if fits && (byName.Name == "" || goos != "" && goarch != "") {
			byName = asset
		}
	}
	return byName
}

// wasExecutable reports whether the main programs in the old release's i'th asset had their executable bit.
func (r *Release) wasExecutable(i int) bool {
	if r.old == nil {
		return false
	}
	old := r.old.contents[i]
	main := inspect.Main(r.old.Files[i].Name, old.Programs)
	return len(main) > 0 && slices.ContainsFunc(old.Entries, func(e inspect.Entry) bool {
		return e.Path == main[0].Path && e.Executable
	})
}

// CheckNames fails if a file is not what its name says. A mismatch that the old release had too is only reported.
func (r *Release) CheckNames() (evidence.Findings, error) {
	var findings evidence.Findings
	for i, f := range r.Files {
		var old inspect.Contents
		if r.old != nil {
			old = r.old.contents[i]
		}
		err := inspect.Contradiction(f.Name, r.contents[i].Programs)
		if err != nil && r.old != nil && samePlatform(r.old.Files[i].Name, old, f.Name, r.contents[i]) {
			if !inspect.IsVague(f.Name) {
				findings.Add(evidence.Look, "%v. So it was in %s.", err, r.old.Version)
			}
			continue
		}
		if old.Entries != nil && r.contents[i].Entries == nil && archive.Packed(version.FileName(f.Name)) {
			err = fmt.Errorf("%s is not the archive that its name says", f.Name)
		}
		// No release list gives the hash of a file at a URL, and a server can answer with anything.
		if version.IsURL(f.Name) && old.Entries == nil && len(old.Programs) > 0 && len(r.contents[i].Programs) == 0 {
			err = fmt.Errorf("%s is no program, and was one in %s", f.Name, r.old.Version)
		}
		if err != nil {
			return nil, hint.Add(fmt.Errorf("%s: %w", r.Version, err),
				"tell upstream; pinbot goes on once the asset is replaced or a newer release is out")
		}
	}
	return findings, nil
}

// samePlatform reports whether two assets have main programs for one platform, under names for one platform.
func samePlatform(oldName string, old inspect.Contents, name string, now inspect.Contents) bool {
	before := inspect.Main(oldName, old.Programs)
	after := inspect.Main(name, now.Programs)
	return inspect.Contradiction(oldName, old.Programs) != nil && len(before) > 0 &&
		before[0].Platform() == after[0].Platform()
}

// Describe says where the hashes come from, which assets hold programs, and which of those no probe here could run.
func (r *Release) Describe() evidence.Findings {
	var findings evidence.Findings
	var sources []string
	if slices.ContainsFunc(r.Files, func(f upstream.File) bool { return !version.IsURL(f.Name) }) {
		sources = append(sources, "the release's listing")
	}
	if r.target.Checksums != "" {
		sources = append(sources, r.target.Checksums)
	}
	if len(sources) > 0 {
		findings.Add(evidence.Checked, "Each hash is of bytes that pinbot downloaded, which agree with %s.",
			strings.Join(sources, " and with "))
	} else {
		findings.Add(evidence.Checked, "Each hash is of bytes that pinbot downloaded.")
		findings.Add(evidence.Unchecked,
			"No listing or checksum confirms those bytes. If upstream has a list, set checksums.")
	}

	var inspected, foreign, other []string
	local := r.Local().Path
	for i, f := range r.Files {
		programs := r.contents[i].Programs
		// CheckNames has judged an asset whose main program is the odd one.
		odd := inspect.Foreign(f.Name, programs)
		if len(odd) > 0 && inspect.Contradiction(f.Name, programs) == nil {
			kind := evidence.Unchecked
			if len(odd) == len(programs) {
				kind = evidence.Look
			}
			findings.Add(kind, "%s bundles %s for another platform, such as %s for %s.",
				f.Name, evidence.Count(len(odd), "program"), odd[0].Path, odd[0].Platform())
		}
		switch {
		case r.isSchema(i):
		case len(r.contents[i].Programs) == 0:
			other = append(other, f.Name)
		default:
			inspected = append(inspected, f.Name)
			if f.Path != local {
				foreign = append(foreign, f.Name)
			}
		}
	}
	if len(inspected) > 0 {
		findings.Add(evidence.Checked, "The main programs in %s are for the system and architecture in their names.",
			evidence.Count(len(inspected), "asset"))
	}
	if len(foreign) > 0 && r.target.Probe.Runs() {
		findings.Add(evidence.Unchecked, "Only inspected, not run: %s.", evidence.Few(foreign))
	}
	if len(other) > 0 {
		findings.Add(evidence.Unchecked, "Not inspected, as they hold no ELF, Mach-O or PE program: %s.",
			evidence.Few(other))
	}
	return findings
}
