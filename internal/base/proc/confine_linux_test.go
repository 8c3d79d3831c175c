package proc

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// TestMain lets the test binary serve as a wrapper, with one way of confining or the other.
func TestMain(m *testing.M) {
	ways := map[string]func([]string) error{"landlock": execInLandlock, "namespace": runInNamespace}
	if len(os.Args) < 2 || ways[os.Args[1]] == nil {
		os.Exit(m.Run())
	}
	if err := ways[os.Args[1]](os.Args[2:]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func TestEachWayHidesTheProcessesAbove(t *testing.T) {
	for _, way := range []string{"landlock", "namespace"} {
		t.Run(way, func(t *testing.T) {
			wrapper := Wrapper{os.Args[0], way}
			run := func(script string) ([]byte, error) {
				args := wrapper.Wrap("sh", "-ec", script, t.TempDir())
				return exec.Command(args[0], args[1:]...).CombinedOutput()
			}
			if out, err := run("true"); err != nil {
				t.Skipf("this system does not allow it: %s", out)
			}
			if err := wrapper.Confines(t.Context(), nil); err != nil {
				t.Error(err)
			}
			for _, pid := range []int{os.Getpid(), os.Getppid()} {
				for _, file := range []string{"environ", "mem"} {
					if _, err := run(fmt.Sprintf(": </proc/%d/%s", pid, file)); err == nil {
						t.Errorf("the %s of %d can be opened", file, pid)
					}
				}
			}
			// Package managers link and rename across folders.
			if out, err := run(`cd "$0"; mkdir a b; touch a/file; ln a/file b/file`); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
}

func TestAWrapperThatHidesNothingIsFoundOut(t *testing.T) {
	if (Wrapper{"env"}).Confines(t.Context(), nil) == nil {
		t.Error("no error")
	}
}
