package adopt

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plain"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
)

const preamble = "# The releases that pinbot keeps current: try `pinbot check` and `pinbot update --dry-run`.\n" +
	"# A pattern is a file's own text, with {version}, {asset}, {sha256}, {size} or the like where a value is.\n" +
	"# Give a target a `test:` command, and each new release must pass it before it is proposed.\n"

// Add plans new targets in pinbot.yml. It only inserts text: the rest of the user's file stays as it is.
func Add(files *plan.Plan, targets ...config.Target) error { return insert(files, targets, false) }

// join plans the pins of t as more pins for the target of that name.
func join(files *plan.Plan, t config.Target) error { return insert(files, []config.Target{t}, true) }

func insert(files *plan.Plan, targets []config.Target, joins bool) error {
	if len(targets) == 0 {
		return nil
	}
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
	at, text := insertion(string(body), targets, joins)
	if bytes.Contains(old, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	at += len(old) - len(body)
	data := slices.Concat(old[:at], []byte(text), old[at:])

	after, err := config.Parse(data)
	if err == nil && countPins(after.Targets) != countPins(before)+countPins(targets) {
		err = errors.New("an anchor or a merge key is in the way")
	}
	if err != nil {
		return hint.Add(fmt.Errorf("cannot add to %s: %w", config.File, err),
			"add this under `targets:` by hand\n%s", blocks(targets, 2))
	}
	return files.WriteFile(config.File, data)
}

func countPins(targets []config.Target) (n int) {
	for _, t := range targets {
		n += len(t.Pins)
	}
	return n
}

var documentEnd = regexp.MustCompile(`(?m)^(?:---|\.\.\.)\s`)

// insertion returns the text to add to a configuration, in that file's own style, and the offset for it.
func insertion(doc string, added []config.Target, joins bool) (at int, text string) {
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
		return len(doc), newline + "targets:\n" + blocks(added, 2)
	}
	t := added[0]
	at = offset(doc, targets)
	list := child(child(targets, t.Name), "pins")
	switch {
	case joins && list != nil && list.Style&yaml.FlowStyle != 0:
		at = offset(doc, list)
		return at + strings.IndexByte(doc[at:], '[') + 1, flowPins(t.Pins) + ", "
	case joins && list != nil && len(list.Content) > 0:
		at = offset(doc, list.Content[0])
		dash := strings.LastIndexByte(doc[:at], '-')
		at = strings.LastIndexByte(doc[:max(dash, 0)], '\n') + 1
		return at, blockPins(t.Pins, strings.Repeat(" ", max(dash-at, 0)), "  ")
	case targets.Style&yaml.FlowStyle != 0:
		for _, t := range added {
			text += flow(t) + ", "
		}
		return at + strings.IndexByte(doc[at:], '{') + 1, text
	case len(targets.Content) == 0:
		return len(doc), newline + blocks(added, 2)
	}
	text = "\n" + blocks(added, max(targets.Content[0].Column-1, 1))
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
