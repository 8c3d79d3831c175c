package hovergen

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"go.yaml.in/yaml/v4"

	"pinbot/internal/base/plain"
)

// maxChecks bounds the subschemas tried on one document.
const maxChecks = 500_000

// Validate says in one line why the first document of a YAML text does not fit the schema.
func (s *Schema) Validate(yamlText []byte) (err error) {
	var doc any
	if err := yaml.Unmarshal(plain.TrimBOM(yamlText), &doc); err != nil {
		return errors.New(reason(err))
	}
	s.meter.Lock()
	defer s.meter.Unlock()
	defer contain(&err)
	s.meter.checks = 0
	if err := s.validator.Validate(asJSON(doc)); err != nil {
		return errors.New(reason(err))
	}
	return nil
}

// asJSON replaces what YAML has and JSON lacks with text.
func asJSON(v any) any {
	switch v := v.(type) {
	case map[any]any:
		object := make(map[string]any, len(v))
		for key, member := range v {
			object[fmt.Sprint(key)] = asJSON(member)
		}
		return object
	case map[string]any:
		for key, member := range v {
			v[key] = asJSON(member)
		}
	case []any:
		for i, item := range v {
			v[i] = asJSON(item)
		}
	case time.Time:
		return strings.TrimSuffix(v.Format(time.RFC3339Nano), "T00:00:00Z")
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			return fmt.Sprint(v)
		}
	}
	return v
}

// A meter is an extension that jsonschema calls for each subschema that it tries. It ends a
// validation that references have made exponential, which nothing else can interrupt.
type meter struct {
	sync.Mutex
	checks int
}

func (m *meter) Compile(jsonschema.CompilerContext, map[string]any) (jsonschema.ExtSchema, error) {
	return m, nil
}

func (m *meter) Validate(jsonschema.ValidationContext, any) error {
	m.checks++
	if m.checks > maxChecks {
		panic(fmt.Sprintf("gave up at the limit of %d checks", maxChecks))
	}
	return nil
}

// contain turns a panic inside jsonschema into an error. Besides the [meter], it panics on
// nonsense that its metaschemas let through.
func contain(err *error) {
	if r := recover(); r != nil {
		*err = errors.New(reason(fmt.Errorf("%v", r)))
	}
}

// reason puts a library's error on one short line.
func reason(err error) string {
	if e, ok := errors.AsType[*jsonschema.SchemaError](err); ok && e.Err != nil {
		err = e.Err
	}
	text := strings.TrimPrefix(err.Error(), "jsonschema: ")
	if e, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		e = deepest(e)
		if names, ok := strings.CutPrefix(e.Message, "additionalProperties "); ok { // they come in any order
			list := strings.Split(strings.TrimSuffix(names, " not allowed"), ", ")
			e.Message = "unknown key " + slices.Min(list)
		}
		text = "at /" + strings.TrimPrefix(e.InstanceLocation, "/") + ": " + e.Message
	}
	return fmt.Sprintf("%.200s", plain.Line(strings.ReplaceAll(text, location, "")))
}

// deepest picks the cause from the branch that came nearest to fitting: the one furthest into
// the document, and not a mere wrong type. Causes come in no fixed order, but the pick is stable.
func deepest(e *jsonschema.ValidationError) *jsonschema.ValidationError {
	score := func(e *jsonschema.ValidationError) int {
		if strings.HasSuffix(e.KeywordLocation, "/type") {
			return 2 * strings.Count(e.InstanceLocation, "/")
		}
		return 2*strings.Count(e.InstanceLocation, "/") + 1
	}
	best := e
	for i, cause := range e.Causes {
		c := deepest(cause)
		winsTie := score(c) == score(best) && c.InstanceLocation < best.InstanceLocation
		if i == 0 || score(c) > score(best) || winsTie {
			best = c
		}
	}
	return best
}
