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
	d.checkGroups(c.Targets)
	if d.err != nil {
		return Config{}, d.err
	}
	return c, nil
}

func (d *decoder) config(root *yaml.Node) Config {
	var c Config
	var targets *yaml.Node
	defaults := Target{Patience: 24 * time.Hour, Timeout: 30 * time.Minute}
	d.object(fields{
		"exclude":  many(d, &c.Exclude, d.fileGlob),
		"defaults": d.object(d.targetFields(&defaults)),
		"targets":  func(n *yaml.Node) { targets = n },
	})(root)
	if targets != nil && targets.ShortTag() != "!!null" {
		d.entries(targets, func(name, value *yaml.Node) {
			c.Targets = append(c.Targets, d.target(name, value, defaults))
		})
	}
	return c
}

// target reads a target's own keys over the defaults.
func (d *decoder) target(name, n *yaml.Node, t Target) Target {
	t.Name, t.Line = name.Value, lineOf(name)
	d.checkName(Text{t.Name, t.Line})
	d.object(d.targetFields(&t))(n)
	d.checkTarget(t)
	return t
}

func (d *decoder) checkName(name Text) {
	if !targetName.MatchString(name.Value) || strings.HasSuffix(name.Value, ".lock") {
		d.fail(name.Errorf("%q cannot name a target or a group", name.Value), "use letters, digits, - and _")
	}
}

func (d *decoder) group(n *yaml.Node) string {
	d.checkName(d.text(n))
	return d.string(n)
}

var titleText = regexp.MustCompile(`^([^[:cntrl:]{}]|\{(name|from|to)\})+$`)

func (d *decoder) title(n *yaml.Node) string {
	t := d.text(n)
	if !titleText.MatchString(t.Value) {
		d.fail(t.Errorf("%q is not a title", t.Value), "write one line; it may hold {name}, {from} and {to}")
	}
	return t.Value
}

// checkGroups refuses a group with the name of a target that is not in it, as both would want one branch.
func (d *decoder) checkGroups(targets []Target) {
	groups := map[string]bool{}
	for _, t := range targets {
		groups[t.Group] = true
	}
	for _, t := range targets {
		if groups[t.Name] && t.Group != t.Name {
			d.fail(t.Line.Errorf("%s names both a target and a group that it is not in", t.Name),
				"add `group: "+t.Name+"` to it, or rename one of them")
		}
	}
}

func (d *decoder) targetFields(t *Target) fields {
	return fields{
		"group":    one(&t.Group, d.group),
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
			"title":     one(&t.Title, d.title),
			"signoff":   one(&t.Signoff, d.boolean),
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
	hasBlock, hasTemplate := h.Block != "", h.Template.Value != ""
	if hasBlock != hasTemplate {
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
