// Package testenv finds the outside programs and data that tests need.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Program returns the path of an outside program. Where it is missing the test is skipped,
// or fails if PINBOT_TEST_STRICT is set, as .ci/run does.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("PINBOT_TEST_STRICT") != "" {
		t.Fatal(err)
	}
	if err != nil {
		t.Skip(err)
	}
	return path
}

// Data returns a file of the public test data, which is kept outside the project.
func Data(t testing.TB, name string) []byte {
	t.Helper()
	dir := os.Getenv("PINBOT_TEST_DATA")
	if dir == "" {
		t.Skip("PINBOT_TEST_DATA is not set")
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Root returns the project's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Build compiles a package, named from [Root], with extra variables such as GOARCH=arm64.
func Build(t testing.TB, pkg string, env ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), filepath.Base(pkg))
	cmd := exec.CommandContext(t.Context(), "go", "build", "-o", path, pkg)
	cmd.Dir, cmd.Env = Root(), append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go build %s: %v\n%s", pkg, err, out)
	}
	return path
}
