package launch

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"
)

// Whatever is done to the file or to the hints, the answer is the hash of the file as it is now.
func TestHintsCannotChangeTheHash(t *testing.T) {
	flag.Set("rapid.seed", "1")
	path, hints := filepath.Join(t.TempDir(), "file"), filepath.Join(t.TempDir(), "hints")
	rapid.Check(t, func(t *rapid.T) {
		os.WriteFile(path, make([]byte, rapid.IntRange(0, 3000).Draw(t, "size")), 0o644)
		for range 4 {
			data, _ := os.ReadFile(path)
			if got, err := hashFile(path, hints); got != fmt.Sprintf("%x", sha256.Sum256(data)) || err != nil {
				t.Fatalf("got %s, %v", got, err)
			}
			for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{path, hints}), 0, 2).Draw(t, "changed") {
				if data, _ := os.ReadFile(name); len(data) > 0 {
					data[rapid.IntRange(0, len(data)-1).Draw(t, "at")]++
					os.WriteFile(name, data, 0o644)
				}
			}
		}
	})
}
