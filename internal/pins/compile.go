package pins

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/upstream/version"
)

// Kind is what a placeholder stands for. It is spelled like the placeholder.
type Kind string

// The kinds of value.
const (
	Version Kind = "version"
	Tag     Kind = "tag"
	Stamp   Kind = "stamp" // what the wildcard in an asset's name stands for
	SHA256  Kind = "sha256"
	SHA512  Kind = "sha512"
	SRI     Kind = "sri"
	Size    Kind = "size"

	assetName Kind = "asset"
)

// shapes are the regular expressions of the values that look the same for every target.
var shapes = map[Kind]string{
	Stamp:  `[0-9A-Za-z]+(?:[._+~-][0-9A-Za-z]+)*`,
	SHA256: `[0-9a-fA-F]{64}|[01][0-9a-df-np-sv-z]{51}`,
	SHA512: `[0-9a-fA-F]{128}`,
	SRI:    `sha256-[0-9A-Za-z+/]{43}=|sha512-[0-9A-Za-z+/]{86}==`,
	Size:   `\d{1,18}`,
}

var (
	// ${version}, #{version} and {{version}} belong to the file's own language.
	placeholder = regexp.MustCompile(`[$#]\{\w+\}|\{\{\w+\}\}|` +
		`\{(` + version.PlaceholderPattern + `|asset|stamp|sha256|sha512|sri|size)\}`)
	// inURL lets a version or a tag be escaped as in a URL.
	inURL = strings.NewReplacer(`\+`, `(?:\+|%2[Bb])`, `/`, `(?:/|%2[Ff])`)
)

// HasPlaceholder reports whether a pattern would read some of text as a placeholder.
func HasPlaceholder(text string) bool {
	return slices.ContainsFunc(placeholder.FindAllStringSubmatch(text, -1), func(m []string) bool { return m[1] != "" })
}

// MayHoldSHA512 reports whether one of a target's patterns could match such a hash.
func MayHoldSHA512(t config.Target) bool {
	return slices.ContainsFunc(t.Pins, func(p config.Pin) bool {
		return slices.ContainsFunc(p.Patterns, func(text config.Text) bool {
			return strings.Contains(text.Value, "{sha512}") || strings.Contains(text.Value, "{sri}")
		})
	})
}

// group is a group of a pattern's regular expression.
type group struct {
	kind     Kind
	spelling version.Spelling
	asset    string // whose name it is, or is a part of
}

// compiler turns a pattern's text into a regular expression.
type compiler struct {
	target   config.Target
	expr     strings.Builder
	groups   []group
	literals []string // the words that every match holds
}

func compile(text string, t config.Target) (pattern, error) {
	c := compiler{target: t}
	c.text(strings.TrimSpace(text), "")
	if len(c.groups) == 0 {
		return pattern{}, hint.Add(errors.New("it has no placeholder"),
			"use {version}, {tag}, {asset}, {sha256}, {sha512}, {sri} or {size}")
	}
	re, err := regexp.Compile(c.expr.String())
	words := len(strings.Fields(text))
	for _, asset := range t.Assets {
		words += strings.Count(text, "{asset}") * strings.Count(asset, " ")
	}
	return pattern{re, c.groups, c.literals, words}, err
}

// text translates a pattern, or the name of an asset within it.
func (c *compiler) text(text, asset string) {
	done := 0
	for _, m := range placeholder.FindAllStringSubmatchIndex(text, -1) {
		if m[2] >= 0 {
			c.literal(text[done:m[0]], asset)
			c.placeholder(text[m[2]:m[3]], asset)
			done = m[1]
		}
	}
	c.literal(text[done:], asset)
}

func (c *compiler) literal(text, asset string) {
	c.expr.WriteString(version.QuoteLiteral(text))
	if asset == "" || len(c.target.Assets) == 1 && !version.IsURL(asset) {
		c.literals = append(c.literals, strings.Fields(text)...)
	}
}

func (c *compiler) placeholder(name, asset string) {
	kind, _, _ := strings.Cut(name, ":")
	g := group{kind: Kind(kind), spelling: version.SpellingOf(name), asset: asset}
	shape := shapes[g.kind]
	switch g.kind {
	case assetName:
		c.anyAsset()
		return
	case Tag:
		shape = inURL.Replace(c.target.Tag.TagPattern())
	case Version:
		shape = inURL.Replace(c.target.Tag.VersionPattern(g.spelling))
		if asset == "" { // a v stays outside the group, so that each place keeps its own form
			c.expr.WriteString("v?")
		}
	}
	if g.kind != Stamp && strings.Contains(asset, version.Wildcard) { // so that it takes no number of the stamp
		shape = "(?U:" + shape + ")"
	}
	c.groups = append(c.groups, g)
	c.expr.WriteString("(" + shape + ")")
}

// Aliases returns the texts that {asset} reads as an asset. A URL goes by its file name too, if no other has that.
func Aliases(asset string, t config.Target) []string {
	file := version.FileName(asset)
	sameFile := func(other string) bool { return other != asset && version.FileName(other) == file }
	if file == asset || slices.ContainsFunc(t.Assets, sameFile) {
		return []string{asset}
	}
	return []string{asset, file}
}

// anyAsset matches the name of one of the assets.
func (c *compiler) anyAsset() {
	type name struct{ text, asset string }
	var names []name
	for _, asset := range c.target.Assets {
		for _, alias := range Aliases(asset, c.target) {
			names = append(names, name{strings.Replace(alias, version.Wildcard, "{stamp}", 1), asset})
		}
	}
	// The longest comes first, so that tool.tar.gz wins over tool.
	slices.SortStableFunc(names, func(a, b name) int { return cmp.Compare(len(b.text), len(a.text)) })
	c.expr.WriteString("(?:")
	for i, n := range names {
		if i > 0 {
			c.expr.WriteString("|")
		}
		c.groups = append(c.groups, group{kind: assetName, asset: n.asset})
		c.expr.WriteString("(")
		c.text(n.text, n.asset)
		c.expr.WriteString(")")
	}
	c.expr.WriteString(")")
}
