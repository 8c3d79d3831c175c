package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"go.yaml.in/yaml/v4"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/testenv"
	"pinbot/internal/config"
)

// everyKey is a configuration that uses each key of the schema.
const everyKey = `exclude: ["examples/**"]
defaults: {min_age: 1h}
targets:
  tool:
    upstream: acme/tool
    tag: tool/v{version}
    versions: "<3"
    ignore: ["*-hotfix.*"]
    min_age: 0
    patience: 1h30m
    timeout: 1.5h
    assets: ["tool-{version}", schema.json]
    checksums: "{asset}.sha256"
    pins:
      - lock: pins.json
      - {file: a.sh, asset: schema.json, patterns: ["{sha256}"]}
    hover: {schema: schema.json, output: a.js, block: docs, template: text}
    bump: [plugin.json]
    generate: [{run: make, outputs: [docs]}]
    probe: {run: tool, plugin: plugin, valid: [a], broken: [b], compare: [c]}
    test: make test
    signer: none
    group: tools
    pr: {labels: [automated], reviewers: [octocat], title: Update, signoff: true}
`

type schemaTest struct {
	*testing.T
	root *jsonschema.Schema
	doc  any
	used map[*jsonschema.Schema]bool
}

// The schema and config.Parse must agree on each mapping's keys, on which may be left out, and on their types.
func TestSchemaAgreesWithParse(t *testing.T) {
	root, err := jsonschema.Compile(filepath.Join(testenv.Root(), "pinbot.schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	s := schemaTest{T: t, root: root, used: map[*jsonschema.Schema]bool{}}
	if err := yaml.Load([]byte(everyKey), &s.doc); err != nil {
		t.Fatal(err)
	}
	if schemaErr, parseErr := s.judge(); schemaErr != nil || parseErr != nil {
		t.Fatal(schemaErr, parseErr)
	}
	s.walk(root, s.doc)
	for property, used := range s.used {
		if !used {
			t.Errorf("the example lacks %s", property.Location)
		}
	}

	own, _ := os.ReadFile(filepath.Join(testenv.Root(), config.File))
	s.doc = nil
	yaml.Load(own, &s.doc)
	if err, _ := s.judge(); err != nil {
		t.Errorf("our own %s: %v", config.File, err)
	}
}

func (s *schemaTest) judge() (schemaErr, parseErr error) {
	data, _ := json.Marshal(s.doc)
	var doc any
	json.Unmarshal(data, &doc)
	_, parseErr = config.Parse(data)
	return s.root.Validate(doc), parseErr
}

func (s *schemaTest) agree(change string) {
	if schemaErr, parseErr := s.judge(); (schemaErr == nil) != (parseErr == nil) {
		s.Errorf("%s: the schema says %v, and Parse says %v", change, schemaErr, parseErr)
	}
}

func (s *schemaTest) walk(schema *jsonschema.Schema, value any) {
	if len(schema.AllOf) > 0 && schema.Properties == nil && schema.Ref == nil {
		schema = schema.AllOf[0]
	}
	if schema.Ref != nil {
		schema = schema.Ref
	}
	if list, ok := value.([]any); ok {
		for _, item := range list {
			s.walk(schema.Items.(*jsonschema.Schema), item)
		}
	}
	object, ok := value.(map[string]any)
	if each, named := schema.AdditionalProperties.(*jsonschema.Schema); named {
		s.walk(each, object["tool"])
	} else if ok {
		s.object(schema, object)
	}
}

func (s *schemaTest) object(schema *jsonschema.Schema, object map[string]any) {
	object["unknown"] = "x"
	keys := strings.Join(slices.Sorted(maps.Keys(schema.Properties)), ", ")
	schemaErr, err := s.judge()
	if schemaErr == nil || err == nil || !strings.HasSuffix(hint.Text(err), "the keys here are "+keys) {
		s.Errorf("the schema has the keys %s and says %v; Parse says %v", keys, schemaErr, err)
	}
	delete(object, "unknown")

	for key, property := range schema.Properties {
		value, present := object[key]
		s.used[property] = s.used[property] || present
		if !present {
			continue
		}
		delete(object, key)
		s.agree("without " + key)
		for _, wrong := range []any{nil, " ", []any{[]any{}}, map[string]any{"unknown": "x"}} {
			object[key] = wrong
			s.agree("a wrong value for " + key)
		}
		object[key] = value
		s.walk(property, value)
	}
}
