package hint

import (
	"errors"
	"fmt"
	"testing"
)

func TestEachHintFollowsItsError(t *testing.T) {
	first := fmt.Errorf("reading: %w", Add(errors.New("no file"), "create %s", "it"))
	second := Add(errors.New("no token"), "set one")
	if got := first.Error(); got != "reading: no file" {
		t.Errorf("message = %q", got)
	}
	want := "reading: no file\nhint: create it\nno token\nhint: set one"
	if got := Text(errors.Join(first, second)); got != want {
		t.Errorf("text = %q", got)
	}
	want = "first reading: no file, then no token\nhint: create it\nhint: set one"
	if got := Text(fmt.Errorf("first %w, then %w", first, second)); got != want {
		t.Errorf("text = %q", got)
	}
}
