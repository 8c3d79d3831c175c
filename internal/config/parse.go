package config

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"pinbot/internal/base/hint"
	"pinbot/internal/upstream/version"
)

const (
	maxSize   = 4 << 20
	maxAssets = 100 // so that the pin table always fits a pull request
)

var targetName = regexp.MustCompile(`^\w[\w-]*(\.[\w-]+)*$`) // also a branch's name

// Parse reads [File]. A mistake is an [*Error].
func Parse(data []byte) (Config, error) {
	c, err := ParseDraft(data)
	if err == nil && len(c.Targets) == 0 {
		return Config{}, hint.Add(Line(1).Errorf("no targets"), "`pinbot init` finds them")
	}
	return c, err
}

// ParseDraft is [Parse] for a file that may have no targets yet.
func ParseDraft(data []byte) (Config, error) {
	if len(data) > maxSize {
		return Config{}, Line(1).Errorf("over the limit of 4 MiB")
	}
	var documents []yaml.Node
	if err := yaml.Load(data, &documents, yaml.WithAllDocuments()); err != nil {
		line, message := 1, err.Error()
		if e, ok := errors.AsType[*yaml.LoadError](err); ok {
			line, message = max(e.Mark.Line, 1), e.Message
		}
		return Config{}, hint.Add(Line(line).Errorf("%s", message),
			"indent with spaces, not tabs, and put patterns in single quotes")
	}
	var d decoder
	var c Config
	for i, document := range documents {
		root := document.Content[0]
		if root.ShortTag() == "!!null" {
			continue
		}
		if i > 0 {
			d.fail(lineOf(root).Errorf("a second YAML document"), "put all targets in one")
		}
		c = d.config(root)
	}
	d.checkOwnership(c.Targets)
	if d.err != nil {
		return Config{}, d.err
	}
	return c, nil
}

func (d *decoder) config(root *yaml.Node) Config {
	var c Config
	d.object(fields{
		"exclude": many(d, &c.Exclude, d.fileGlob),
		"targets": func(n *yaml.Node) {
			if n.ShortTag() == "!!null" {
				return
			}
			d.entries(n, func(name, value *yaml.Node) { c.Targets = append(c.Targets, d.target(name, value)) })
		},
	})(root)
	return c
}

func (d *decoder) target(name, n *yaml.Node) Target {
	t := Target{Name: name.Value, Line: lineOf(name), Patience: 24 * time.Hour, Timeout: 30 * time.Minute}
	if !targetName.MatchString(t.Name) || strings.HasSuffix(t.Name, ".lock") {
		d.fail(t.Line.Errorf("%q cannot name a target", t.Name), "use letters, digits, - and _")
	}
	d.object(d.targetFields(&t))(n)
	d.checkTarget(t)
	return t
}

func (d *decoder) targetFields(t *Target) fields {
	return fields{
		"upstream": one(&t.Upstream, d.upstream),
		"tag":      one(&t.Tag, d.tagForms),
		"versions": one(&t.Versions, d.constraint),
		"ignore":   many(d, &t.Ignore, d.string),
		"min_age":  one(&t.MinAge, d.duration),
		"patience": one(&t.Patience, d.duration),
		"timeout":  one(&t.Timeout, d.duration),
		"assets": func(n *yaml.Node) {
			t.AssetsLine = lineOf(n)
			many(d, &t.Assets, d.asset)(n)
		},
		"checksums": one(&t.Checksums, d.checksums),
		"signer":    one(&t.Signer, d.signer),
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
	}
}

func (d *decoder) checkTarget(t Target) {
	isName := func(asset string) bool { return !version.IsURL(asset) }
	switch {
	case t.Upstream == Upstream{}:
		d.fail(t.Line.Errorf("%s has no upstream", t.Name), "add `upstream: OWNER/NAME`")
	case len(t.Pins) == 0:
		d.fail(t.Line.Errorf("%s has no pins", t.Name), "add `pins: [{lock: pins.json}]`, or a file with patterns")
	case len(t.Assets) == 0:
		d.fail(t.Line.Errorf("%s has no assets", t.Name), "list the release's files that you use under `assets`")
	case t.Upstream.Repo == "" && slices.ContainsFunc(t.Assets, isName):
		d.fail(t.AssetsLine.Errorf("tags and pages have no files of their own"), "write each asset as a URL")
	case len(t.Assets) > maxAssets:
		d.fail(t.AssetsLine.Errorf("over the limit of %d assets", maxAssets), "split the target")
	case len(slices.Compact(slices.Sorted(slices.Values(t.Assets)))) != len(t.Assets):
		d.fail(t.AssetsLine.Errorf("an asset is listed twice"), "keep one")
	}
	checkListed := func(asset string, line Line) {
		if asset != "" && !slices.Contains(t.Assets, asset) {
			d.fail(line.Errorf("%s is not one of the assets", asset), "add it at "+t.AssetsLine.Where())
		}
	}
	checkListed(t.Hover.Schema, t.Hover.Output.Line)
	for _, p := range t.Pins {
		checkListed(p.Asset, p.File.Line)
	}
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
	isLock := lock.Value != "" && p.File.Value == "" && p.Asset == "" && len(p.Patterns) == 0
	isFile := lock.Value == "" && p.File.Value != "" && len(p.Patterns) > 0
	if isLock {
		return Pin{File: lock}
	}
	if !isFile {
		d.fail(lineOf(n).Errorf("not a whole pin"), "give either `lock`, or `file` with `patterns`")
	}
	if version.IsTemplate(p.File.Value) {
		p.Template = p.File.Value
	}
	return p
}

func (d *decoder) hover(n *yaml.Node) Hover {
	var h Hover
	d.object(fields{
		"schema":   one(&h.Schema, d.asset),
		"output":   one(&h.Output, d.path),
		"block":    one(&h.Block, d.string),
		"template": one(&h.Template, d.text),
	})(n)
	if h.Schema == "" || h.Output.Value == "" {
		d.fail(lineOf(n).Errorf("hover is incomplete"), "give both `schema` and `output`")
	}
	if (h.Block == "") != (h.Template.Value == "") {
		d.fail(lineOf(n).Errorf("hover is incomplete"), "`block` and `template` go together")
	}
	return h
}

func (d *decoder) generator(n *yaml.Node) Generator {
	var g Generator
	d.object(fields{"run": one(&g.Run, d.string), "outputs": many(d, &g.Outputs, d.path)})(n)
	if g.Run == "" || len(g.Outputs) == 0 {
		d.fail(lineOf(n).Errorf("generate is incomplete"), "give both `run` and `outputs`")
	}
	return g
}

func (d *decoder) probe(n *yaml.Node) Probe {
	var p Probe
	d.object(fields{
		"run":     one(&p.Run, d.string),
		"plugin":  one(&p.Plugin, d.path),
		"valid":   many(d, &p.Valid, d.path),
		"broken":  many(d, &p.Broken, d.path),
		"compare": many(d, &p.Compare, d.path),
	})(n)
	if p.Plugin.Value == "" && len(p.Compare) > 0 {
		d.fail(lineOf(n).Errorf("nothing to compare the samples with"), "add `plugin`")
	}
	return p
}

// checkOwnership refuses a second use of a file that pinbot writes whole, as one use would erase the other.
func (d *decoder) checkOwnership(targets []Target) {
	uses := map[string]int{File: 1}
	for _, t := range targets {
		for _, f := range t.Files() {
			uses[f.Value]++
		}
	}
	for _, t := range targets {
		for _, f := range t.Owned() {
			if uses[f.Value] > 1 {
				d.fail(f.Errorf("%s is used twice", f.Value), "a lock or a hover table needs a file of its own")
			}
		}
	}
}
