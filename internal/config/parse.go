package config

import (
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v4"
)

const (
	maxSize   = 4 << 20
	maxAssets = 100 // so that the pin table always fits a pull request
)

var (
	targetName = regexp.MustCompile(`^\w[\w-]*(\.[\w-]+)*$`) // also a branch's and a file's name
	repository = regexp.MustCompile(`^\w[\w.-]*/\.*[\w-][\w.-]*$`)
	assetName  = regexp.MustCompile(`^([^[:cntrl:]/\\{}]|\{version\}|\{tag\})+$`)
)

// Parse returns the targets in the order of the file. A mistake is an [*Error].
func Parse(data []byte) ([]Target, error) {
	if len(data) > maxSize {
		return nil, Line(1).Errorf("over the limit of 4 MiB")
	}
	var documents []yaml.Node
	if err := yaml.Load(data, &documents, yaml.WithAllDocuments()); err != nil {
		line, message := 1, err.Error()
		if e, ok := errors.AsType[*yaml.LoadError](err); ok {
			line, message = max(e.Mark.Line, 1), e.Message
		}
		return nil, Line(line).Errorf("%s\nhint: indent with spaces, not tabs, and put patterns in single quotes", message)
	}
	var d decoder
	var targets []Target
	for i, doc := range documents {
		if root := doc.Content[0]; root.ShortTag() != "!!null" {
			d.check(i == 0, Line(root.Line), "a second YAML document\nhint: put all targets in one")
			d.object(fields{"targets": func(n *yaml.Node) {
				d.entries(n, func(name, value *yaml.Node) { targets = append(targets, d.target(name, value)) })
			}})(root)
		}
	}
	d.check(len(targets) > 0, 1, "no targets\nhint: `pinbot init` finds them")
	d.ownership(targets)
	if d.err != nil {
		return nil, d.err
	}
	return targets, nil
}

func (d *decoder) target(name, n *yaml.Node) Target {
	t := Target{Name: name.Value, Line: Line(name.Line), Patience: 24 * time.Hour, Timeout: 30 * time.Minute}
	d.check(targetName.MatchString(t.Name) && !strings.HasSuffix(t.Name, ".lock"), t.Line,
		"%q cannot name a target\nhint: use letters, digits, - and _", t.Name)
	d.object(fields{
		"upstream": one(&t.Upstream, d.upstream),
		"tag":      one(&t.Tag, d.tag),
		"versions": one(&t.Versions, d.constraint),
		"min_age":  one(&t.MinAge, d.duration),
		"patience": one(&t.Patience, d.duration),
		"timeout":  one(&t.Timeout, d.duration),
		"assets": func(n *yaml.Node) {
			t.AssetsLine = Line(n.Line)
			many(d, &t.Assets, d.asset)(n)
		},
		"checksums": one(&t.Checksums, d.checksums),
		"pins":      many(d, &t.Pins, d.pin),
		"hover":     one(&t.Hover, d.hover),
		"bump":      many(d, &t.Bump, d.path),
		"generate":  many(d, &t.Generate, d.generator),
		"probe":     one(&t.Probe, d.probe),
		"test":      one(&t.Test, d.string),
		"pr": d.object(fields{
			"labels":    many(d, &t.Labels, d.string),
			"reviewers": many(d, &t.Reviewers, d.string),
		}),
	})(n)

	d.check(t.Upstream != "", t.Line, "%s has no upstream\nhint: add `upstream: OWNER/NAME`", t.Name)
	d.check(len(t.Pins) > 0, t.Line, "%s has no pins\nhint: add `pins: [{lock: pins.json}]`, or a file with patterns", t.Name)
	d.check(len(t.Assets) > 0, t.Line, "%s has no assets\nhint: list the release's files that you use under `assets`", t.Name)
	d.check(len(t.Assets) <= maxAssets, t.AssetsLine, "over the limit of %d assets", maxAssets)
	d.check(len(slices.Compact(slices.Sorted(slices.Values(t.Assets)))) == len(t.Assets), t.AssetsLine,
		"an asset is listed twice\nhint: keep one")
	listed := func(asset string, line Line) {
		d.check(asset == "" || slices.Contains(t.Assets, asset), line,
			"%s is not one of the assets\nhint: add it at %s", asset, t.AssetsLine.Where())
	}
	listed(t.Hover.Schema, t.Hover.Output.Line)
	for _, p := range t.Pins {
		listed(p.Asset, p.File.Line)
	}
	return t
}

func (d *decoder) pin(n *yaml.Node) Pin {
	var p Pin
	var lock Text
	d.object(fields{
		"lock":     one(&lock, d.path),
		"file":     one(&p.File, d.path),
		"asset":    one(&p.Asset, d.asset),
		"patterns": many(d, &p.Patterns, d.text),
	})(n)
	isLock := lock.Value != "" && p.File.Value+p.Asset == "" && p.IsLock()
	isFile := lock.Value == "" && p.File.Value != "" && !p.IsLock()
	d.check(isLock || isFile, Line(n.Line), "not a whole pin\nhint: give either `lock`, or `file` with `patterns`")
	if isLock {
		p.File = lock
	}
	return p
}

func (d *decoder) hover(n *yaml.Node) (h Hover) {
	d.object(fields{
		"schema":   one(&h.Schema, d.asset),
		"output":   one(&h.Output, d.path),
		"block":    one(&h.Block, d.string),
		"template": one(&h.Template, d.text),
	})(n)
	d.check(h.Schema != "" && h.Output.Value != "", Line(n.Line), "hover is incomplete\nhint: give both `schema` and `output`")
	d.check((h.Block == "") == (h.Template.Value == ""), Line(n.Line), "hover is incomplete\nhint: `block` and `template` go together")
	return h
}

func (d *decoder) generator(n *yaml.Node) (g Generator) {
	d.object(fields{"run": one(&g.Run, d.string), "outputs": many(d, &g.Outputs, d.path)})(n)
	d.check(g.Run != "" && len(g.Outputs) > 0, Line(n.Line), "generate is incomplete\nhint: give both `run` and `outputs`")
	return g
}

func (d *decoder) probe(n *yaml.Node) (p Probe) {
	d.object(fields{
		"run":     one(&p.Run, d.string),
		"plugin":  one(&p.Plugin, d.path),
		"valid":   many(d, &p.Valid, d.path),
		"broken":  many(d, &p.Broken, d.path),
		"compare": many(d, &p.Compare, d.path),
	})(n)
	d.check(p.Plugin.Value != "" || len(p.Compare) == 0, Line(n.Line), "nothing to compare the samples with\nhint: add `plugin`")
	return p
}

func (d *decoder) path(n *yaml.Node) Text {
	t := d.text(n)
	t.Value = path.Clean(strings.ReplaceAll(t.Value, `\`, "/"))
	d.check(!strings.ContainsFunc(t.Value, unicode.IsControl), t.Line, "%q is not a path\nhint: in double quotes a backslash is an escape; use /", t.Value)
	d.check(filepath.IsLocal(t.Value), t.Line, "%s leaves the repository\nhint: write paths from its top folder", t.Value)
	return t
}

func (d *decoder) upstream(n *yaml.Node) string {
	t := d.text(n)
	d.check(repository.MatchString(t.Value), t.Line, "%q is not a repository\nhint: write OWNER/NAME, not a URL", t.Value)
	return t.Value
}

func (d *decoder) tag(n *yaml.Node) string {
	t := d.text(n)
	d.check(strings.Count(t.Value, "{version}") == 1, t.Line, "tag must hold {version} once\nhint: for example \"tool/v{version}\"")
	return t.Value
}

func (d *decoder) asset(n *yaml.Node) string {
	t := d.text(n)
	d.check(assetName.MatchString(t.Value), t.Line, "%q is not an asset's name\nhint: write a file name; it may hold {version} or {tag}", t.Value)
	return t.Value
}

func (d *decoder) checksums(n *yaml.Node) string {
	t := d.text(n)
	d.check(assetName.MatchString(strings.ReplaceAll(t.Value, "{asset}", "a")), t.Line,
		"%q is not an asset's name\nhint: write a file name; it may hold {version}, {tag} or {asset}", t.Value)
	return t.Value
}

func (d *decoder) constraint(n *yaml.Node) *semver.Constraints {
	t := d.text(n)
	c, err := semver.NewConstraint(t.Value)
	d.check(err == nil, t.Line, "%q is not a version constraint\nhint: for example \"<3\" or \"~1.4\"", t.Value)
	return c
}

// ownership refuses a second use of a file that pinbot writes whole, as one use would erase the other.
func (d *decoder) ownership(targets []Target) {
	uses := map[string]int{}
	var owned []Text
	for _, t := range targets {
		for _, f := range t.Files() {
			uses[f.Value]++
		}
		for _, p := range t.Pins {
			if p.IsLock() {
				owned = append(owned, p.File)
			}
		}
		if t.Hover.Schema != "" && t.Hover.Block == "" {
			owned = append(owned, t.Hover.Output)
		}
	}
	for _, f := range owned {
		d.check(uses[f.Value] == 1 && f.Value != File, f.Line, "%s is used twice\nhint: a lock or a hover table needs a file of its own", f.Value)
	}
}
