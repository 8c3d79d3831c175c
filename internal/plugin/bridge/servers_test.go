package bridge

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

const shapesGo = `package m

// Shape has an area.
type Shape interface{ Area() int }

type Square struct{ side int }

func (s *Square) Area() int { return Twice(s.side) }

func Twice(n int) int { return 2 * n }

func TwiceOver(n int) int { return n }
`

const useGo = "package m\r\n\r\nfunc Use() (string, int) { return \"😀\", Twice(1) }\r\n"

func goProject(t *testing.T) *session {
	s := project(t, files{"go.mod": "module m\n\ngo 1.22\n", "shapes.go": shapesGo, "use.go": useGo})
	s.serve(s.gopls(), Server{
		Extensions: []string{"rs"}, Command: []string{"no-such-server"}, Root: s.dir, Timeout: usualTimeout,
	})
	return s
}

func TestGoplsReads(t *testing.T) {
	s := goProject(t)
	s.finds("find_workspace_symbols", args{"query": "TwiceOver"}, "shapes.go:12:6")
	s.finds("find_definition", named("shapes.go", "Twice"), "shapes.go:10:6")
	s.finds("find_definition", named(s.path("use.go"), "Twice"), "shapes.go:10:6")
	s.finds("find_definition", named("shapes.go", "Square.Area"), "shapes.go:8:18")
	s.finds("find_definition", named("shapes.go", "Area", "symbol_kind", "Method"), "shapes.go:4:23", "shapes.go:8:18")
	s.says("find_definition", named("shapes.go", "Twice", "symbol_kind", "class"), "other kinds", "shapes.go:10:6")
	s.says("find_definition", named("shapes.go", "Over"), "names that contain it", "shapes.go:12:6")
	s.says("find_definition", named("shapes.go", "has"), "No symbols")
	s.finds("find_references", named("shapes.go", "Twice"), "shapes.go:10:6", "shapes.go:8:38", "use.go:3:41")
	s.finds("find_references", named("shapes.go", "Twice", "include_declaration", false), "shapes.go:8:38",
		"use.go:3:41")
	s.finds("find_implementation", at("shapes.go", 4, 6), "shapes.go:6:6")
	s.says("get_hover", at("shapes.go", 4, 6), "Shape has an area.")
	s.finds("prepare_call_hierarchy", at("use.go", 3, 41), "shapes.go:10:6")
	s.finds("get_incoming_calls", at("shapes.go", 10, 6), "shapes.go:8:18", "use.go:3:6")
	s.finds("get_outgoing_calls", at("use.go", 3, 6), "shapes.go:10:6")

	s.refuses("get_hover", at("shapes.go", 0, 1), "count from 1")
	s.refuses("get_hover", at("shapes.go", 99, 1), "no line 99")
	s.refuses("get_hover", file("shapes.go"), "line")
	s.refuses("find_definition", named("shapes.go", " "), "symbol_name is empty")
	s.refuses("get_diagnostics", file("gone.go"), "gone.go")
	s.refuses("get_diagnostics", file("notes.txt"), "no server is configured")
	s.write("a.rs", "")
	s.refuses("get_diagnostics", file("a.rs"), "no-such-server is not installed")
	s.refuses("find_workspace_symbols", args{"query": "TwiceOver"}, "not installed", "shapes.go:12:6")
}

func TestGoplsSeesTheDisk(t *testing.T) {
	s := goProject(t)
	s.says("get_diagnostics", file("use.go"), "No diagnostics")

	// A file that was never opened changes, and keeps its size and its time.
	before, _ := os.Stat(s.path("shapes.go"))
	s.write("shapes.go", strings.ReplaceAll(shapesGo, "Twice", "Twins"))
	os.Chtimes(s.path("shapes.go"), before.ModTime(), before.ModTime())
	s.says("get_diagnostics", file("use.go"), "use.go:3:41: error: undefined: Twice")

	s.write("new.go", "package m\n\nfunc Twice(int) int { return 0 }\n")
	s.says("get_diagnostics", file("use.go"), "No diagnostics")
	s.finds("find_references", named("new.go", "Twice"), "new.go:3:6", "use.go:3:41")

	os.Remove(s.path("new.go"))
	s.says("get_diagnostics", file("use.go"), "undefined: Twice")
	s.write("use.go", "\uFEFFpackage m\n")
	s.says("get_diagnostics", file("use.go"), "No diagnostics")

	s.write("other_plan9.go", "//go:build never\n\npackage m\n\nvar _ = missing\n")
	s.says("get_diagnostics", file("other_plan9.go"), "1 diagnostic")
}

func TestGoplsRenames(t *testing.T) {
	s := goProject(t)
	unchanged := files{"shapes.go": shapesGo, "use.go": useGo}
	s.says("rename_symbol", named("shapes.go", "Area", "new_name", "Size"), "Multiple", "shapes.go:4:23",
		"shapes.go:8:18")
	s.says("rename_symbol", named("shapes.go", "Twice", "symbol_kind", "class", "new_name", "X"), "nothing was changed")
	s.refuses("rename_symbol", named("shapes.go", "Over", "new_name", "X"), "declares no symbol")
	s.refuses("rename_symbol", named("shapes.go", "Twice", "new_name", "Use"), "nothing was renamed", "conflicts")
	s.refuses("rename_symbol", named("shapes.go", "Twice", "new_name", "a b"), "not a name")
	s.says("rename_symbol", named("shapes.go", "Twice", "new_name", "Double", "dry_run", true), "2 files",
		"+func Double(n int)")
	os.Chmod(s.path("use.go"), 0o444)
	s.refuses("rename_symbol", named("shapes.go", "Twice", "new_name", "Double"), "use.go is read-only")
	s.holds(unchanged)

	os.Chmod(s.path("use.go"), 0o751)
	os.Link(s.path("use.go"), s.path("hard.txt"))
	s.says("rename_symbol", named("shapes.go", "Twice", "new_name", "Double"), "2 files changed")
	renamed := strings.NewReplacer("Twice(", "Double(").Replace
	s.holds(files{"shapes.go": renamed(shapesGo), "use.go": renamed(useGo), "hard.txt": renamed(useGo)})
	if info, _ := os.Stat(s.path("use.go")); info.Mode() != 0o751 {
		t.Errorf("the mode is now %v", info.Mode())
	}
	s.says("get_diagnostics", file("use.go"), "No diagnostics")
	s.says("rename_symbol_strict", at("use.go", 3, 41, "new_name", "Twice"), "2 files changed")
	s.holds(unchanged)
}

const libTS = `export interface Shape { area(): number }
export class Square implements Shape { area() { return twice(2) } }
/** Doubles. */
export function twice(n: number) { return 2 * n }
`

const useTS = "\uFEFFimport { twice } from './lib'\r\nexport function use() { return ['😀', twice(1)] }\r\n"

func tsProject(t *testing.T) *session {
	return project(t, files{
		"tsconfig.json": `{"compilerOptions": {"lib": ["es5"], "types": []}}`, "src/lib.ts": libTS, "src/use.ts": useTS,
	})
}

func TestTypeScriptReads(t *testing.T) {
	s := tsProject(t)
	s.write("pkg/tsconfig.json", `{"compilerOptions": {"lib": ["es5"], "types": []}}`)
	s.write("pkg/a.ts", "export class SquareRoot {}\n")
	s.serve(s.typescript())
	// First, while the project is still loading.
	s.finds("find_references", named("src/lib.ts", "twice"), "src/lib.ts:2:56", "src/lib.ts:4:17", "src/use.ts:1:10",
		"src/use.ts:2:39")
	s.finds("find_definition", named("src/use.ts", "twice"), "src/lib.ts:4:17")
	s.finds("find_implementation", at("src/lib.ts", 1, 18), "src/lib.ts:2:14")
	s.finds("find_workspace_symbols", args{"query": "Square"}, "pkg/a.ts:1:1", "src/lib.ts:2:1")
	s.says("get_hover", at("src/use.ts", 2, 39), "twice(n: number): number", "Doubles.")
	s.finds("get_incoming_calls", at("src/lib.ts", 4, 17), "src/lib.ts:2:40", "src/use.ts:2:17")
	s.finds("get_outgoing_calls", at("src/use.ts", 2, 17), "src/lib.ts:4:17")
}

func TestTypeScriptSeesTheDisk(t *testing.T) {
	s := tsProject(t)
	s.serve(s.typescript())
	s.says("get_diagnostics", file("src/use.ts"), "No diagnostics")
	s.write("src/lib.ts", strings.Replace(libTS, "n: number", "n: string", 1))
	s.says("get_diagnostics", file("src/use.ts"), "src/use.ts:2:45: error: Argument of type", "[typescript 2345]")
	s.write("src/lib.ts", libTS)
	s.says("get_diagnostics", file("src/use.ts"), "No diagnostics")

	s.write("src/deep/new.ts", "import { twice } from '../lib'\n")
	s.says("find_references", named("src/lib.ts", "twice"), "5 references", "src/deep/new.ts:1:10")
	os.RemoveAll(s.path("src/deep"))
	s.says("find_references", named("src/lib.ts", "twice"), "4 references")

	s.write("src/use.ts", "export { later } from './later'\n")
	s.says("get_diagnostics", file("src/use.ts"), "Cannot find module")
	s.write("src/later.ts", "export function later(n) { return n }\n")
	s.says("get_diagnostics", file("src/use.ts"), "No diagnostics")
	s.write("tsconfig.json", `{"compilerOptions": {"lib": ["es5"], "types": [], "strict": true}}`)
	s.says("get_diagnostics", file("src/later.ts"), "error: Parameter 'n' implicitly")
	os.Remove(s.path("src/later.ts"))
	s.says("get_diagnostics", file("src/use.ts"), "Cannot find module")

	for i := range maxNudges + 1 {
		s.write(fmt.Sprintf("src/many/%d.ts", i), "import { twice } from '../lib'\n")
	}
	s.says("find_references", named("src/lib.ts", "twice"), fmt.Sprint(maxNudges+3, " references"))
}

func TestTypeScriptRenames(t *testing.T) {
	s := tsProject(t)
	const user = "import { twice } from './lib'; twice(3) // caf\xe9\n"
	s.write("../outside.ts", user)
	s.write("store/linked.txt", user)
	os.Symlink("../store/linked.txt", s.path("src/linked.ts"))
	os.Symlink("../../outside.ts", s.path("src/leaves.ts"))
	s.serve(s.typescript())
	s.refuses("rename_symbol", named("src/lib.ts", "twice", "new_name", "double"), "outside the workspace")
	s.holds(files{"src/lib.ts": libTS, "src/use.ts": useTS, "store/linked.txt": user, "../outside.ts": user})

	os.Remove(s.path("src/leaves.ts"))
	s.says("rename_symbol", named("src/lib.ts", "twice", "new_name", "double"), "3 files changed")
	renamed := strings.NewReplacer("twice", "double").Replace
	s.holds(files{"src/lib.ts": renamed(libTS), "src/use.ts": renamed(useTS), "store/linked.txt": renamed(user)})
	if _, err := os.Readlink(s.path("src/linked.ts")); err != nil {
		t.Error(err)
	}
	s.says("get_diagnostics", file("src/linked.ts"), "No diagnostics")
}

func TestTypeScriptOverloadsAreOneSymbol(t *testing.T) {
	const text = "export function same(a: string): string\nexport function same(a: number): number\n" +
		"export function same(a: any) { return a }\n"
	s := project(t, files{"lib.ts": text})
	s.serve(s.typescript())
	s.refuses("rename_symbol", named("lib.ts", "same", "new_name", "a;b"), "not a name")
	s.says("rename_symbol", named("lib.ts", "same", "new_name", "equal"), "1 file changed")
	s.holds(files{"lib.ts": strings.ReplaceAll(text, "same", "equal")})
}

func TestTypeScriptOutsideItsProject(t *testing.T) {
	s := project(t, files{"lib.ts": libTS, "use.ts": useTS, "other.ts": "export const twice = 1\n"})
	s.serve(s.typescript())
	s.finds("find_references", named("lib.ts", "twice"), "lib.ts:2:56", "lib.ts:4:17", "use.ts:1:10", "use.ts:2:39")

	s.write("tsconfig.json", `{"files": ["lib.ts"]}`)
	s.says("restart_server", nil)
	s.says("rename_symbol", named("lib.ts", "twice", "new_name", "double"), "2 files changed")
	s.holds(files{"use.ts": strings.ReplaceAll(useTS, "twice", "double"), "other.ts": "export const twice = 1\n"})
}

func TestPyrightRenamesWhileStarting(t *testing.T) {
	s := project(t, files{"lib.py": "def twice(n): return 2 * n\n", "pkg/use.py": "from lib import twice\n"})
	s.serve(s.server("py", "pyright-langserver", "--stdio"))
	s.says("rename_symbol", named("lib.py", "twice", "new_name", "double"), "2 files changed")
	s.write("pkg/new.py", "from lib import double\n")
	s.says("rename_symbol", named("lib.py", "double", "new_name", "twice"), "3 files changed")
}

// BenchmarkCall measures what the bridge adds to a call, which is mostly its look at the disk.
func BenchmarkCall(b *testing.B) {
	for _, count := range []int{1_000, 10_000, 100_000} {
		b.Run(fmt.Sprint(count, " files"), func(b *testing.B) {
			s := project(b, files{"go.mod": "module m\n", "shapes.go": shapesGo})
			for i := range count {
				s.write(fmt.Sprintf("data/%d/%d.txt", i/50, i), "")
			}
			s.serve(s.gopls())
			s.says("get_hover", at("shapes.go", 4, 6))
			for b.Loop() {
				s.says("get_hover", at("shapes.go", 4, 6), "Shape")
			}
		})
	}
}
