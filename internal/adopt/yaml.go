package adopt

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"pinbot/internal/config"
)

func blocks(targets []config.Target, width int) string {
	var texts []string
	for _, t := range targets {
		texts = append(texts, block(t, width))
	}
	return strings.Join(texts, "\n")
}

// block writes a target as one entry of targets, indented by width.
func block(t config.Target, width int) string {
	var b strings.Builder
	unit := strings.Repeat(" ", width)
	line := func(depth int, text string) { b.WriteString(strings.Repeat(unit, depth) + text + "\n") }
	line(1, scalar(t.Name)+":")
	for _, entry := range following(t) {
		line(2, entry)
	}
	line(2, "assets: # a release is ready once it has all of these")
	for _, asset := range t.Assets {
		line(3, "- "+scalar(asset))
	}
	line(2, "pins:")
	b.WriteString(blockPins(t.Pins, strings.Repeat(unit, 3), unit))
	for _, entry := range extras(t) {
		line(2, entry)
	}
	return b.String()
}

func blockPins(pins []config.Pin, indent, unit string) string {
	var lines []string
	for _, p := range pins {
		if p.IsLock() {
			lines = append(lines, "- lock: "+scalar(p.File.Value))
			continue
		}
		lines = append(lines, "- file: "+scalar(cmp.Or(p.Template, p.File.Value)))
		if p.Asset != "" {
			lines = append(lines, "  asset: "+scalar(p.Asset))
		}
		lines = append(lines, "  patterns:")
		for _, pattern := range p.Patterns {
			lines = append(lines, "  "+unit+"- "+scalar(pattern.Value))
		}
	}
	return indent + strings.Join(lines, "\n"+indent) + "\n"
}

// following writes the keys that say which releases a target follows, each on one line.
func following(t config.Target) []string {
	from := scalar(t.Upstream.String())
	if t.Upstream.Tags != "" {
		from = "{tags: " + from + "}"
	} else if t.Upstream.Page != "" {
		from = "{page: " + from + ", pattern: " + scalar(t.Upstream.Pattern) + "}"
	}
	entries := []string{"upstream: " + from}
	if len(t.Tag) > 0 {
		entries = append(entries, "tag: "+scalar(t.Tag[0]))
	}
	if t.Versions != nil {
		entries = append(entries, "versions: "+scalar(t.Versions.String()))
	}
	if t.Group != "" {
		entries = append(entries, "group: "+scalar(t.Group))
	}
	if t.Signer.Identity != (config.Identity{}) {
		entries = append(entries, t.Signer.Identity.Line())
	}
	return entries
}

// extras writes the keys that a plugin's target has besides, each on one line.
func extras(t config.Target) (entries []string) {
	if t.Hover.Schema != "" {
		entries = append(entries,
			fmt.Sprintf("hover: {schema: %s, output: %s}", scalar(t.Hover.Schema), scalar(t.Hover.Output.Value)))
	}
	if len(t.Bump) > 0 {
		entries = append(entries, "bump: "+flowList(t.Bump))
	}
	if t.Probe.Plugin.Value != "" {
		entries = append(entries, fmt.Sprintf("probe: {plugin: %s}", scalar(t.Probe.Plugin.Value)))
	}
	if t.Probe.Run != "" {
		entries = append(entries, fmt.Sprintf("probe: {run: %s}", scalar(t.Probe.Run)))
	}
	return entries
}

func flow(t config.Target) string {
	entries := following(t)
	var assets []config.Text
	for _, asset := range t.Assets {
		assets = append(assets, config.Text{Value: asset})
	}
	entries = append(entries, "assets: "+flowList(assets), "pins: ["+flowPins(t.Pins)+"]")
	return scalar(t.Name) + ": {" + strings.Join(append(entries, extras(t)...), ", ") + "}"
}

func flowPins(pins []config.Pin) string {
	var items []string
	for _, p := range pins {
		item := "lock: " + scalar(p.File.Value)
		if !p.IsLock() {
			item = "file: " + scalar(cmp.Or(p.Template, p.File.Value)) + ", patterns: " + flowList(p.Patterns)
		}
		if p.Asset != "" {
			item += ", asset: " + scalar(p.Asset)
		}
		items = append(items, "{"+item+"}")
	}
	return strings.Join(items, ", ")
}

func flowList(texts []config.Text) string {
	var items []string
	for _, t := range texts {
		items = append(items, scalar(t.Value))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

var (
	bare     = regexp.MustCompile(`^\.?[A-Za-z_][\w./-]*$`)
	reserved = regexp.MustCompile(`^(?i:null|true|false|\.nan|\.inf)$`)
)

// scalar writes a string so that it reads back the same in any YAML context.
func scalar(s string) string {
	hasUnprintable := strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) })
	readsBetterInDouble := strings.Contains(s, "'") && !strings.ContainsAny(s, `"\`)
	switch {
	case bare.MatchString(s) && !reserved.MatchString(s):
		return s
	case hasUnprintable || readsBetterInDouble:
		return strconv.Quote(s)
	}
	return "'" + strings.ReplaceAll(s, "'", "''") + "'"
}
