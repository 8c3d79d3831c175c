// Package hover explains the YAML key under a cursor, from the table in hover.json.
package hover

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"pinbot/internal/base/plain"
)

// Format is the version of the file's layout.
const Format = 1

// Top names the node of the whole document.
const Top = "."

// Table is a schema with its references and combinators worked out: each key leads to one entry.
type Table struct {
	Format int             `json:"format"`
	Nodes  map[string]Node `json:"nodes"` // by the shortest path that leads there
}

// Node says what a mapping or a sequence may hold.
type Node struct {
	Keys     map[string]Entry `json:"keys,omitempty"`
	Patterns []Pattern        `json:"patterns,omitempty"`
	Other    Entry            `json:"other,omitzero"` // any other key
	Tuple    []Entry          `json:"tuple,omitempty"`
	Items    Entry            `json:"items,omitzero"` // any other item

	// Where the value of the key Switch decides what its neighbours mean, Cases names the node
	// to use instead. The empty value stands for all that are not listed.
	Switch string            `json:"switch,omitempty"`
	Cases  map[string]string `json:"cases,omitempty"`
}

// Pattern is the entry for the keys that one regular expression matches and another does not.
type Pattern struct {
	Match  string `json:"match"`
	Unless string `json:"unless,omitempty"`
	Entry
}

// Entry describes a key or an item.
type Entry struct {
	Doc     string   `json:"doc,omitempty"`  // Markdown
	Type    string   `json:"type,omitempty"` // such as "string or array"
	Default string   `json:"default,omitempty"`
	Values  []string `json:"values,omitempty"`
	Open    bool     `json:"open,omitempty"` // more than Values is allowed
	Node    string   `json:"node,omitempty"` // what its value may hold
}

// Load reads hover.json.
func Load(data []byte) (*Table, error) {
	var t Table
	err := json.Unmarshal(plain.TrimBOM(data), &t)
	_, hasTop := t.Nodes[Top]
	switch {
	case t.Format > Format:
		return nil, fmt.Errorf("hover table format %d needs a newer pinbot-lsp", t.Format)
	case err != nil:
		return nil, fmt.Errorf("not a hover table: %w", err)
	case t.Format != Format || !hasTop:
		return nil, errors.New(`not a hover table: want an object with "format" and "nodes"`)
	}
	return &t, nil
}

// Marshal returns the file's bytes: sorted, and one fact a line.
func (t *Table) Marshal() []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "\t")
	_ = enc.Encode(t) // strings and numbers cannot fail
	return b.Bytes()
}

// maxValues is how many allowed values a hover lists.
const maxValues = 40

// markdown is the hover for the key name, or "" if there is nothing to say.
func (e Entry) markdown(name string) string {
	var facts []string
	if e.Type != "" {
		facts = append(facts, "- Type: "+e.Type)
	}
	if e.Default != "" {
		facts = append(facts, "- Default: "+Code(e.Default))
	}
	if len(e.Values) > 1 || len(e.Values) == 1 && e.Values[0] != name {
		var values []string
		for _, v := range e.Values[:min(len(e.Values), maxValues)] {
			values = append(values, Code(v))
		}
		if more := len(e.Values) - maxValues; more > 0 {
			values = append(values, fmt.Sprintf("and %d more", more))
		}
		label := "- Allowed values: "
		if e.Open {
			label = "- Allowed values include: "
		}
		facts = append(facts, label+strings.Join(values, ", "))
	}
	if e.Doc == "" && e.Type != "" && len(facts) == 1 { // a bare type explains nothing
		return ""
	}
	return plain.Text(strings.TrimSpace(e.Doc + "\n\n" + strings.Join(facts, "\n")))
}

// Code is one line of text as a Markdown code span that the text cannot end.
func Code(s string) string {
	fence := "`"
	for strings.Contains(s, fence) {
		fence += fence
	}
	if fence != "`" {
		s = " " + s + " "
	}
	return fence + s + fence
}
