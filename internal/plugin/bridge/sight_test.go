package bridge

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestFilesThatTheServerDoesNotSee(t *testing.T) {
	t.Parallel()
	s := project(t, files{
		"go.mod":    "module m\n\ngo 1.24\n",
		"a.go":      "package m\n\nfunc Old() {}\n",
		"b.go":      "package m\n\nvar _ = Old\n",
		"tagged.go": "//go:build special\n\npackage m\n\nvar _ = Old\n",
	})
	s.serve(s.gopls())
	s.says("find_references", named("a.go", "Old"), "b.go:3:9 | var _ = Old", "may be incomplete", "them:\ntagged.go")
	for _, dryRun := range []bool{true, false} {
		s.says("rename_symbol", named("a.go", "Old", "new_name", "New", "dry_run", dryRun), "them all:\ntagged.go")
	}
}

func TestReferencesDoNotDependOnEarlierCalls(t *testing.T) {
	t.Parallel()
	s := project(t, files{
		"tsconfig.json": `{"include": ["src"]}`,
		"src/a.ts":      "export function run() {}\n",
		"tests/a.ts":    "import {run} from '../src/a'\nrun()\n",
	})
	s.serve(s.typescript())
	s.finds("find_references", named("src/a.ts", "run"), "src/a.ts:1:17", "tests/a.ts:1:9", "tests/a.ts:2:1")
}

func TestEachServerIsAskedAboutAFolder(t *testing.T) {
	t.Parallel()
	s := project(t, files{
		"go.mod": "module m\n\ngo 1.24\n",
		"p/a.go": "package p\n",
		"p/b.go": "//go:build first\n\npackage p\n\nvar _ = one\n",
		"p/c.go": "//go:build second\n\npackage p\n\nvar _ = two\n",
	})
	first, second := s.gopls(), s.gopls()
	first.Settings = json.RawMessage(`{"gopls": {"buildFlags": ["-tags=first"]}}`)
	second.Env = []string{"GOFLAGS=-tags=second"}
	s.serve(first, second)
	text := s.says("get_diagnostics", file("p"), "files checked: 3", "undefined: one", "undefined: two")
	if strings.Count(text, "undefined") != 2 {
		t.Errorf("a finding is repeated:\n%s", text)
	}
}
