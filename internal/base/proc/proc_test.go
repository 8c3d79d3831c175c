//go:build unix

package proc

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestRunEndsWhatTheCommandLeftBehind(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd := Command(t.Context(), "sh", "-c", "(sleep 20; echo survived) & echo done")
	cmd.Stdout = w
	if err := Run(cmd); err != nil {
		t.Fatal(err)
	}
	w.Close()
	if out, _ := io.ReadAll(r); string(out) != "done\n" {
		t.Errorf("output = %q", out)
	}
}

func TestWithoutDropsSecretsByValue(t *testing.T) {
	got := Without([]string{"A=s3cret", "URL=https://x:s3cret@host", "B=fine"}, "s3cret", "")
	if !slices.Equal(got, []string{"B=fine"}) {
		t.Errorf("Without = %q", got)
	}
}

func TestTailKeepsTheEnd(t *testing.T) {
	var tail Tail
	for i := range 5000 {
		fmt.Fprintln(&tail, "line", i)
	}
	if got := tail.String(); !strings.HasPrefix(got, "line 4960\n") || !strings.HasSuffix(got, "line 4999") {
		t.Errorf("tail = %q", got)
	}
}
