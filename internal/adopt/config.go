package adopt

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"pinbot/internal/config"
	"pinbot/internal/plain"
	"pinbot/internal/plan"
)

const preamble = `# The releases that pinbot keeps current: try ` + "`pinbot check`" + ` and ` + "`pinbot update --dry-run`" + `.
# A pattern is a file's own text, with {version}, {asset}, {sha256}, {sri} or {size} where a value is.
# Give a target a ` + "`test:`" + ` command, and each new release must pass it before it is proposed.
`

// Add plans a new target in pinbot.yml, or if it joins one, more pins for that.
// It only inserts text: the rest of the user's file stays as it is.
func Add(files *plan.Plan, t config.Target, joins bool) error {
	old, err := files.ReadFile(config.File)
	if errors.Is(err, fs.ErrNotExist) {
		old = []byte(preamble)
	} else if err != nil {
		return err
	}
	before, err := Existing(files)
	if err != nil {
		return err
	}
	body := plain.TrimBOM(old)
	at, text := insertion(string(body), t, joins)
	if bytes.Contains(old, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	at += len(old) - len(body)
	data := slices.Concat(old[:at], []byte(text), old[at:])

	after, err := config.Parse(data)
	if err == nil && countPins(after) != countPins(before)+len(t.Pins) {
		err = errors.New("an anchor or a merge key is in the way")
	}
	if err != nil {
		return fmt.Errorf("cannot add to %s: %w\nhint: add this under `targets:` by hand\n%s", config.File, err, block(t, 2))
	}
	return files.WriteFile(config.File, data)
}

func countPins(targets []config.Target) (n int) {
	for _, t := range targets {
		n += len(t.Pins)
	}
	return n
}

// isEmpty reports whether a configuration has no target yet.
func isEmpty(data []byte) bool {
	var doc map[string]map[string]any
	return yaml.Load(data, &doc) == nil && len(doc["targets"]) == 0 && len(doc) <= 1 || strings.TrimSpace(onlyComments.ReplaceAllString(string(plain.TrimBOM(data)), "")) == ""
}

var (
	onlyComments = regexp.MustCompile(`(?m)^(?:\s*#.*|---)`)
	documentEnd  = regexp.MustCompile(`(?m)^(?:---|\.\.\.)\s`)
)

// insertion returns the text to add to a configuration, in its manner, and the offset for it.
func insertion(doc string, t config.Target, joins bool) (at int, text string) {
	var root yaml.Node
	_ = yaml.Unmarshal([]byte(doc), &root) // Existing has read it
	var targets *yaml.Node
	if len(root.Content) > 0 {
		targets = child(root.Content[0], "targets")
	}
	newline := ""
	if doc != "" && !strings.HasSuffix(doc, "\n") {
		newline = "\n"
	}
	if targets == nil {
		return len(doc), newline + "targets:\n" + block(t, 2)
	}
	at = offset(doc, targets)
	switch list := child(child(targets, t.Name), "pins"); {
	case joins && list != nil && list.Style&yaml.FlowStyle != 0:
		at = offset(doc, list)
		return at + strings.IndexByte(doc[at:], '[') + 1, flowPins(t.Pins) + ", "
	case joins && list != nil && len(list.Content) > 0:
		at = offset(doc, list.Content[0])
		dash := strings.LastIndexByte(doc[:at], '-')
		at = strings.LastIndexByte(doc[:max(dash, 0)], '\n') + 1
		return at, blockPins(t.Pins, strings.Repeat(" ", max(dash-at, 0)), "  ")
	case targets.Style&yaml.FlowStyle != 0:
		return at + strings.IndexByte(doc[at:], '{') + 1, flow(t) + ", "
	case len(targets.Content) == 0:
		return len(doc), newline + block(t, 2)
	}
	text = "\n" + block(t, max(targets.Content[0].Column-1, 1))
	if end := documentEnd.FindStringIndex(doc[at:] + "\n"); end != nil {
		return at + end[0], text
	}
	return len(doc), newline + text
}

func child(n *yaml.Node, key string) *yaml.Node {
	for i := 0; n != nil && i+1 < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			return n.Content[i+1]
		}
	}
	return nil
}

// offset turns a node's line and column, which counts characters, into bytes.
func offset(doc string, n *yaml.Node) (at int) {
	for range n.Line - 1 {
		at += strings.IndexByte(doc[at:], '\n') + 1
	}
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(doc[at:])
		at += size
	}
	return at
}

// block writes a target as one entry of targets, indented by width.
func block(t config.Target, width int) string {
	var b strings.Builder
	unit := strings.Repeat(" ", width)
	line := func(depth int, text string) { b.WriteString(strings.Repeat(unit, depth) + text + "\n") }
	line(1, scalar(t.Name)+":")
	line(2, "upstream: "+scalar(t.Upstream))
	if t.Tag != "" {
		line(2, "tag: "+scalar(t.Tag))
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
		if lines = append(lines, "- file: "+scalar(p.File.Value)); p.Asset != "" {
			lines = append(lines, "  asset: "+scalar(p.Asset))
		}
		lines = append(lines, "  patterns:")
		for _, pattern := range p.Patterns {
			lines = append(lines, "  "+unit+"- "+scalar(pattern.Value))
		}
	}
	return indent + strings.Join(lines, "\n"+indent) + "\n"
}

// extras writes the keys that a plugin's target has besides, each on one line.
func extras(t config.Target) (entries []string) {
	if t.Hover.Schema != "" {
		entries = append(entries, fmt.Sprintf("hover: {schema: %s, output: %s}", scalar(t.Hover.Schema), scalar(t.Hover.Output.Value)))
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
	entries := []string{"upstream: " + scalar(t.Upstream)}
	if t.Tag != "" {
		entries = append(entries, "tag: "+scalar(t.Tag))
	}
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
			item = "file: " + scalar(p.File.Value) + ", patterns: " + flowList(p.Patterns)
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
	switch {
	case bare.MatchString(s) && !reserved.MatchString(s):
		return s
	case strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) }) || strings.Contains(s, "'") && !strings.ContainsAny(s, `"\`):
		return strconv.Quote(s)
	}
	return "'" + strings.ReplaceAll(s, "'", "''") + "'"
}
