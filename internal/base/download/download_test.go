package download

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func TestTo(t *testing.T) {
	const content = "the real bytes"
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	send := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, body) }
	}
	cut := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(content)))
		io.WriteString(w, content[:4])
	}
	busy := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }
	deadEnd := func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://127.0.0.1:1/blob?sig=secret", http.StatusFound)
	}
	for name, c := range map[string]struct {
		replies []http.HandlerFunc // the last one repeats
		wantErr string
	}{
		"passing faults": {[]http.HandlerFunc{busy, cut, send(content)}, ""},
		"error page":     {[]http.HandlerFunc{send("<html>Try again later</html>")}, "wrong size"},
		"short":          {[]http.HandlerFunc{send("the")}, "got 3 bytes"},
		"swapped":        {[]http.HandlerFunc{send("the fake bytes")}, "expected " + sum},
		"missing":        {[]http.HandlerFunc{http.NotFound, send(content)}, "404"},
		"signed URL":     {[]http.HandlerFunc{deadEnd}, "refused"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var calls atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				c.replies[min(int(calls.Add(1)), len(c.replies))-1](w, r)
			}))
			defer server.Close()
			path := filepath.Join(t.TempDir(), "file")
			file := File{URL: server.URL, Size: int64(len(content)), SHA256: sum}
			got, err := file.To(t.Context(), NewTransport(), path)
			data, missing := os.ReadFile(path)
			if c.wantErr == "" {
				if err != nil || got != sum || string(data) != content {
					t.Errorf("got %q, %q, %v", got, data, err)
				}
			} else if err == nil || !strings.Contains(err.Error(), c.wantErr) ||
				strings.Contains(err.Error(), "secret") || missing == nil {
				t.Errorf("error = %v, want %q; left %q", err, c.wantErr, data)
			}
		})
	}
}
