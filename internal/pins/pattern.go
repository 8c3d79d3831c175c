package pins

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pinbot/internal/base/hint"
	"pinbot/internal/config"
)

var (
	// ${version}, #{version} and {{version}} belong to the file's own language.
	placeholder = regexp.MustCompile(`[$#]\{\w+\}|\{\{\w+\}\}|\{(version|tag|asset|sha256|sri|size)\}`)
	whiteSpace  = regexp.MustCompile(`\s+`)
)

// pattern finds the user's text. A group is named after its placeholder, or for
// {asset} after the asset's index, with any version in the name as a group inside it.
type pattern struct {
	re     *regexp.Regexp
	assets []string
}

// match is one occurrence of a pattern.
type match struct {
	values []span
	end    int
	assets []span // kind is the asset's name in pinbot.yml
}

type span struct {
	kind       string
	start, end int // byte offsets
}

func compile(text string, t config.Target) (pattern, error) {
	re, err := regexp.Compile(translate(strings.TrimSpace(text), t, "v?"))
	if err == nil && re.NumSubexp() == 0 {
		err = hint.Add(errors.New("it has no placeholder"),
			"use {version}, {tag}, {asset}, {sha256}, {sri} or {size}")
	}
	return pattern{re, t.Assets}, err
}

// translate turns text into a regular expression. What a version may start with
// stays outside its group, so that each place keeps its own form.
func translate(text string, t config.Target, versionPrefix string) string {
	var expr strings.Builder
	literal := 0
	for _, m := range placeholder.FindAllStringSubmatchIndex(text, -1) {
		if m[2] < 0 {
			continue
		}
		expr.WriteString(quote(text[literal:m[0]]))
		literal = m[1]
		switch text[m[2]:m[3]] {
		case "version":
			expr.WriteString(versionPrefix + "(?P<version>" + t.Tag.VersionPattern() + ")")
		case "tag":
			expr.WriteString("(?P<tag>" + t.Tag.TagPattern() + ")")
		case "asset":
			expr.WriteString("(?:" + assetShape(t) + ")")
		case "sha256":
			expr.WriteString("(?P<sha256>" + hexShape + "|" + nixShape + ")")
		case "sri":
			expr.WriteString("(?P<sri>" + sriShape + ")")
		case "size":
			expr.WriteString(`(?P<size>\d{1,18})`)
		}
	}
	return expr.String() + quote(text[literal:])
}

func quote(literal string) string {
	return whiteSpace.ReplaceAllLiteralString(regexp.QuoteMeta(literal), `\s+`)
}

func assetShape(t config.Target) string {
	var shapes []string
	// The longest comes first, so that tool.tar.gz wins over tool.
	for _, name := range slices.SortedStableFunc(slices.Values(t.Assets), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		shapes = append(shapes, fmt.Sprintf("(?P<%d>%s)", slices.Index(t.Assets, name), translate(name, t, "")))
	}
	return strings.Join(shapes, "|")
}

// find returns the matches that neither start nor end inside a word. One that starts inside a
// compound, as VERSION does in NODE_VERSION, counts only where no other does.
func (p pattern) find(data []byte) []match {
	var whole, compound []match
	for _, at := range p.re.FindAllSubmatchIndex(data, -1) {
		start, end, m := at[0], at[1], p.groups(at)
		inCompound := isWord(data, start) && joins(data, start-1, start-2)
		partOfName := slices.ContainsFunc(m.assets, func(a span) bool { // tool, in musl-tool or tool.sig
			return a.start == start && inCompound || a.end == end && joins(data, end, end+1)
		})
		switch {
		case insideWord(data, start) || insideWord(data, end) || partOfName:
		case inCompound:
			compound = append(compound, m)
		default:
			whole = append(whole, m)
		}
	}
	if len(whole) > 0 {
		return whole
	}
	return compound
}

func (p pattern) groups(at []int) match {
	m := match{end: at[1]}
	for i, name := range p.re.SubexpNames() {
		if i == 0 || at[2*i] < 0 {
			continue
		}
		if index, err := strconv.Atoi(name); err == nil {
			m.assets = append(m.assets, span{p.assets[index], at[2*i], at[2*i+1]})
		} else {
			m.values = append(m.values, span{name, at[2*i], at[2*i+1]})
		}
	}
	return m
}

func insideWord(data []byte, i int) bool { return isWord(data, i-1) && isWord(data, i) }

// joins reports whether the byte at joint ties on a word that goes on at beyond.
func joins(data []byte, joint, beyond int) bool {
	return isWord(data, beyond) && strings.IndexByte("_-.", data[joint]) >= 0
}

func isWord(data []byte, i int) bool {
	if i < 0 || i >= len(data) {
		return false
	}
	c := data[i]
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
