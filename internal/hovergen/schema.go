// Package hovergen turns a JSON Schema into hover text. It does no I/O.
package hovergen

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"pinbot/internal/plain"
)

// MaxSize is the size in bytes of the largest schema that [Compile] accepts.
const MaxSize = 16 << 20

const (
	maxNesting = 200                     // levels of JSON
	location   = "pinbot:///schema.json" // jsonschema wants every schema to have one
)

// Schema is a JSON Schema that compiles and describes at least one key.
type Schema struct {
	keys      []Key
	validator *jsonschema.Schema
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
	rewritePatterns(root)
	if s.validator, err = compile(root); err != nil {
		return nil, fmt.Errorf("the schema does not compile: %s", reason(err))
	}
	if len(s.keys) == 0 {
		return nil, errors.New("the schema gives no descriptions")
	}
	return s, nil
}

func compile(root *value) (_ *jsonschema.Schema, err error) {
	defer func() { // jsonschema trusts its metaschemas, which let some nonsense through
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	c := jsonschema.NewCompiler()
	c.Draft = jsonschema.Draft7
	c.LoadURL = func(url string) (io.ReadCloser, error) {
		return nil, fmt.Errorf("it refers to another document, %s", url)
	}
	if err := c.AddResource(location, bytes.NewReader(root.appendTo(nil))); err != nil {
		return nil, err
	}
	return c.Compile(location)
}

// reason puts an error of jsonschema on one short line.
func reason(err error) string {
	if e, ok := errors.AsType[*jsonschema.SchemaError](err); ok && e.Err != nil {
		err = e.Err
	}
	text := strings.TrimPrefix(err.Error(), "jsonschema: ")
	if e, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		e = deepest(e)
		text = "at /" + strings.TrimPrefix(e.InstanceLocation, "/") + ": " + e.Message
	}
	return fmt.Sprintf("%.200s", plain.Line(strings.ReplaceAll(text, location, "")))
}

// deepest picks the cause that lies furthest into the document: the branch that nearly fitted.
func deepest(e *jsonschema.ValidationError) *jsonschema.ValidationError {
	best := e
	for i, cause := range e.Causes {
		if c := deepest(cause); i == 0 || strings.Count(c.InstanceLocation, "/") > strings.Count(best.InstanceLocation, "/") {
			best = c
		}
	}
	return best
}

// Table returns the bytes of hover.json.
func (s *Schema) Table() []byte {
	b := []byte("{\n  \"format\": 1")
	for _, k := range s.keys {
		b = fmt.Appendf(b, ",\n  %s: %s", quote("."+k.Name), quote(k.Doc))
	}
	return append(b, "\n}\n"...)
}
