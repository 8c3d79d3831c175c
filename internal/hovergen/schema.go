// Package hovergen turns a JSON Schema into hover text. It does no I/O.
package hovergen

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"pinbot/internal/base/plain"
)

// MaxSize is the size in bytes of the largest schema that [Compile] accepts.
const MaxSize = 8 << 20

const (
	maxNesting = 200     // levels of JSON
	maxValues  = 300_000 // JSON values of any kind
	maxCompile = 10 * time.Second

	location = "pinbot:///schema.json" // jsonschema wants every schema to have one
)

// Schema is a JSON Schema that compiles and describes at least one key.
type Schema struct {
	keys      []Key
	places    []*place // the top of the document comes first
	validator *subschema
	meter     meter
}

// Compile checks a schema, which must be whole: no reference leads to a file or a URL.
func Compile(data []byte) (*Schema, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("the schema is larger than the limit of %d MiB", MaxSize>>20)
	}
	root, err := parse(bytes.ToValidUTF8(plain.TrimBOM(data), []byte("\uFFFD")))
	if err != nil {
		return nil, err
	}
	s := &Schema{keys: flatKeys(root)}
	g := graph{root: root, sources: map[*subschema]*value{}, patterns: map[string]string{}}
	rewritePatterns(root, g.patterns)
	if downgradable(root, data) {
		downgrade(root)
	}
	s.validator, err = compileInTime(root, &s.meter)
	if err != nil {
		return nil, fmt.Errorf("the schema does not compile: %s", reason(err))
	}
	s.places, err = g.explore(s.validator)
	if err != nil {
		return nil, err
	}
	borrow(s.places)
	if len(s.keys) == 0 && !slices.ContainsFunc(s.places[1:], func(p *place) bool { return p.entry.Doc != "" }) {
		return nil, errors.New("the schema gives no descriptions")
	}
	return s, nil
}

// compileInTime abandons jsonschema, which cannot be interrupted, when it takes too long: it
// searches the whole schema once for each reference to an anchor or an unusual place.
func compileInTime(root *value, m *meter) (*subschema, error) {
	var s *subschema
	done := make(chan error, 1)
	go func() {
		var err error
		s, err = compile(root, m)
		done <- err
	}()
	select {
	case err := <-done:
		return s, err
	case <-time.After(maxCompile):
		return nil, fmt.Errorf("gave up at the limit of %v", maxCompile)
	}
}

func compile(root *value, m *meter) (_ *subschema, err error) {
	defer contain(&err)
	c := jsonschema.NewCompiler()
	c.Draft = jsonschema.Draft7
	c.RegisterExtension("meter", nil, m)
	c.LoadURL = func(url string) (io.ReadCloser, error) {
		return nil, fmt.Errorf("it refers to another document, %s", url)
	}
	if err := c.AddResource(location, bytes.NewReader(root.appendTo(nil))); err != nil {
		return nil, err
	}
	return c.Compile(location)
}

// downgradable reports whether the schema is of draft 2020-12 and keeps its meaning under [downgrade].
func downgradable(root *value, data []byte) bool {
	return strings.Contains(root.get("$schema").str(), "/2020-12/") &&
		!bytes.Contains(data, []byte(`"$dynamic`)) && !bytes.Contains(data, []byte("/prefixItems/"))
}

// downgrade restates draft 2020-12 as 2019-09. For the later one, jsonschema searches all
// subschemas for dynamic anchors once for each subschema.
func downgrade(v *value) {
	for _, member := range v.all {
		downgrade(member)
	}
	if draft := v.get("$schema"); draft.is('"') {
		draft.text = strings.Replace(draft.text, "/2020-12/", "/2019-09/", 1)
	}
	if tuple := v.get("prefixItems"); tuple.is('[') {
		if rest := v.get("items"); rest != nil {
			v.set("additionalItems", rest)
		}
		v.set("items", tuple)
		v.set("prefixItems", &value{kind: '['}) // a second copy would double at each level
	}
}
