package hover

import (
	"fmt"
	"strings"
	"testing"
)

const sample = `{"format": 1, "nodes": {
	".": {"keys": {"jobs": {"doc": "JOBS", "node": "jobs"}}},
	"jobs": {"other": {"node": "job"}},
	"job": {"keys": {"steps": {"doc": "STEPS", "node": "steps"}, "env": {"doc": "ENV"}, "it's": {"doc": "QUOTE"}}},
	"steps": {"items": {"type": "string or object", "node": "step"}},
	"step": {"keys": {"checkout": {"doc": "CHECKOUT"}, "run": {"doc": "RUN", "node": "run"}, "all": {"node": "lists"}}},
	"lists": {"items": {"node": "steps"}},
	"run": {"keys": {"name": {"doc": "NAME"}, "command": {"doc": "COMMAND"}}}
}}`

func sampleTable(t testing.TB) *Table {
	t.Helper()
	table, err := Load([]byte("\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

const (
	job   = "jobs:\n  j:\n"
	steps = job + "    steps:\n"
	run   = steps + "    - run:\n"
)

// Each text has a ^ at the cursor.
var positions = map[string]string{
	"{a: a\n ', ^jobs: 'x'}":              "JOBS",
	"{a: a\n - b, ^jobs: x}":              "JOBS",
	"{? ^jobs\n : x}":                     "JOBS",
	"{^jobs\n more}":                      "",
	"^jobs:":                              "JOBS",
	"jobs^:":                              "JOBS",
	"jobs:^ ":                             "",
	"^jobs":                               "JOBS",
	"^jobs  :":                            "JOBS",
	"# ^jobs:":                            "",
	"x: 1 # ^jobs:":                       "",
	"x: ^jobs":                            "",
	"jobs:\n  ^steps:":                    "",
	"jobs:\n\tj:\n\t\t^env:":              "ENV",
	"%YAML 1.2\n---\n^jobs:":              "JOBS",
	job + "---\n    ^env:":                "",
	"--- |\n^jobs:":                       "",
	"--- |\nx\n...\n^jobs:":               "JOBS",
	"? jobs\n: j:\n    ^env:":             "ENV",
	"{\n\"jobs\":{\"j\":{\n\"^env\":1}}}": "ENV",

	job + `    "^e\x6ev": 1`:         "ENV",
	job + "    '^it''s': 1":          "QUOTE",
	job + "    env:\n      ^steps:":  "",
	job + "# c\n\n    ^env:":         "ENV",
	job + "    !!str &a ^env: 1":     "ENV",
	job + "    ^env\n    steps:":     "ENV",
	job + "    env: 1\n    ^steps":   "STEPS",
	job + "    steps\n      - ^run:": "RUN",

	steps + "    - ^checkout # c":                        "CHECKOUT",
	steps + "    - '^checkout'":                          "CHECKOUT",
	steps + "    -\n      ^checkout":                     "CHECKOUT",
	steps + "    - ^checkout\n      it":                  "",
	steps + "    - ^checkout it":                         "",
	steps + "    - checkout\n    ^env:":                  "ENV",
	steps + "    - << parameters.x >>\n    - ^run:":      "RUN",
	steps + "    - all:\n      - - ^run: x":              "RUN",
	steps + "    - all:\n      - - x\n        - ^run: x": "RUN",
	steps + "    - run: ^command":                        "",
	steps + "    - run\n        ^name: x":                "NAME",
	steps + "    - run:\n      ^name: x":                 "",
	steps + "    - |\n      ^run: x":                     "",
	steps + "    - run: >-\n        ^name: x":            "",
	steps + "    - run: &a !t |2 # c\n        ^name: x":  "",
	steps + "    - run: echo\n        ^name":             "",
	steps + "    - run: \"echo\n        ^name: x\"":      "",

	run + "        |\n        ^name: x":                                         "",
	run + "        echo a\n        ^name":                                       "",
	run + "        ^name\n        and more":                                     "",
	run + "        'a\n        ^name: x'":                                       "",
	run + "        command: |\n          \"\n\n          # [\n        ^name: x": "NAME",
	run + "        command: \"a\n        ^name: x\"":                            "",
	run + "        command: \"a\n        ^name: \"x\"":                          "NAME",
	run + "        command: it's\n        ^name: it's":                          "NAME",
	run + "        command: {{ .Branch }}-x\n        ^name: x":                  "NAME",
	run + "        command: [a,\n        ^name: x":                              "NAME",
	run + "        comm\n        ^name: x":                                      "NAME",
	run + "        command: [\n        ^name: x\n        ]":                     "",

	job + "    steps: [^checkout]":                             "CHECKOUT",
	job + "    steps: [a, {run: {name: 'a, }', ^command: x}}]": "COMMAND",
	job + "    steps: [run: {name: a:b, ^command}]":            "COMMAND",
	job + "    steps: [run: {name: ^command}]":                 "",
	job + "    steps: [run: {name: a\n      ^command}]":        "",
	job + "    steps: [ # ]\n      a,\n      ^run: x\n    ]":   "RUN",
	job + "    steps: [\"a\n      , ^run, b\"]":                "",
	job + "    steps: [a\n      ^run]":                         "",
	job + "    steps: [{run: {^name":                           "NAME",
	job + "    steps: [a]\n    ^env: 1":                        "ENV",

	"d: &d\n  ^env: 1\n" + job + "    <<: *d":                          "ENV",
	"d: &d\n  ^env: 1\n" + job + "    <<: [*x, *d]":                    "ENV",
	"d: &d\n  ^env: 1\n" + job + "    env: *d":                         "",
	"d: &d\n  ^env: 1\n":                                               "",
	"^d: &d\n  - run: x\n" + job + "    steps: *d":                     "",
	"a:\n- &r\n  run: {^name: x}\n- &s [*r]\n" + job + "    steps: *s": "NAME",
	"a:\n- &c ^checkout\n" + steps + "    - *c":                        "CHECKOUT",
	"a: &a\n  ^env: *a\n  b: *a":                                       "",
	job + "    <<: &d\n      ^env: 1":                                  "ENV",
	job + "    ^<<: *d":                                                "",
	job + "    '<<': {^env: 1}":                                        "",
}

func TestAt(t *testing.T) {
	table := sampleTable(t)
	for text, want := range positions {
		for _, text := range []string{
			text, "\uFEFF" + strings.ReplaceAll(text+"\n", "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"),
		} {
			offset := strings.Index(text, "^")
			if got, _, _, ok := table.At(text[:offset]+text[offset+1:], offset); got != want || ok != (want != "") {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	}
	if _, start, end, _ := table.At(`é: 1`+"\n"+`"jobs": x`, 8); start != 6 || end != 12 {
		t.Errorf("range %d to %d, want 6 to 12", start, end)
	}
}

func TestLoadRefuses(t *testing.T) {
	for data, want := range map[string]string{
		``:                           "not a hover table",
		`{"format": 1}`:              "not a hover table",
		`{"nodes": {".": {}}}`:       "not a hover table",
		`{"format": 2, "nodes": []}`: "needs a newer",
	} {
		if _, err := Load([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Load(%q): %v; want %q", data, err, want)
		}
	}
}

func FuzzAt(f *testing.F) {
	for text := range positions {
		f.Add(strings.Replace(text, "^", "", 1), strings.Index(text, "^"))
	}
	for _, unit := range []string{"[", "{a: ", "- ", ": ", "? ", "&a ", "{", "\"", "{'\n'"} {
		f.Add(strings.Repeat(unit, 2*maxDepth), 1)
	}
	table := sampleTable(f)
	f.Fuzz(func(t *testing.T, text string, offset int) {
		_, start, end, ok := table.At(text, offset)
		if ok && (start < 0 || start > offset || offset > end || end > len(text)) {
			t.Errorf("range %d to %d for offset %d", start, end, offset)
		}
	})
}

func BenchmarkAt(b *testing.B) {
	table := sampleTable(b)
	for _, n := range []int{250, 100_000} {
		text := steps + strings.Repeat("    - run:\n        command: |\n          go test ./... && go vet ./...\n"+
			"        name: test and vet it\n", n)
		b.Run(fmt.Sprintf("%dKB", len(text)/1000), func(b *testing.B) {
			for b.Loop() {
				if _, _, _, ok := table.At(text, strings.LastIndex(text, "name")); !ok {
					b.Fatal("no hover")
				}
			}
		})
	}
}
