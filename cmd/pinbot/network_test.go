package main

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"pinbot/internal/github/sandbox"
)

// The network that docs/performance.md describes.
const (
	roundTrip      = 30 * time.Millisecond
	bytesPerSecond = 40e6                   // for each connection
	perListedAsset = 300 * time.Microsecond // the server's work for a list of releases
)

// modelNetwork makes the forge answer as slowly as a real one.
func modelNetwork(forge *sandbox.Forge) {
	var connections sync.Map
	forge.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		delay := roundTrip
		if _, known := connections.LoadOrStore(r.RemoteAddr, true); !known {
			delay += 2 * roundTrip // TCP and TLS
		}
		time.Sleep(delay)
		serve(&slowWriter{w, time.Now(), strings.HasSuffix(r.URL.Path, "/releases")}, r)
	}
}

type slowWriter struct {
	http.ResponseWriter
	due    time.Time
	isList bool
}

func (w *slowWriter) Write(data []byte) (int, error) {
	if w.isList {
		w.due = w.due.Add(perListedAsset * time.Duration(bytes.Count(data, []byte("browser_download_url"))))
	}
	w.due = w.due.Add(time.Duration(float64(len(data)) / bytesPerSecond * float64(time.Second)))
	time.Sleep(time.Until(w.due))
	return w.ResponseWriter.Write(data)
}

// BenchmarkOnANetwork is pinbot's side of the comparison with its peers.
func BenchmarkOnANetwork(b *testing.B) {
	for _, job := range []struct {
		name, command       string
		upstreams, releases int
		assets              []int // of a release, for each upstream in turn
	}{
		{"check", "check", 1, 36, []int{4}},
		{"busy", "check", 1, 150, []int{40}},
		{"fleet", "check", 100, 120, []int{4, 10, 20, 40}},
		{"update", "update", 1, 36, []int{4}},
		{"propose", "run", 8, 36, []int{4}},
	} {
		b.Run(job.name, func(b *testing.B) {
			size := 64
			if job.command != "check" {
				size = 16_250_000 // four make 65 MB
			}
			old := releaseOf(4, size, 'o')
			next := releaseOf(4, size, 'n')
			forge, c := newSandbox(b, pinAll(job.upstreams, old))
			for i := range job.upstreams {
				repo := fmt.Sprint("acme/t", i)
				count := job.assets[i%len(job.assets)]
				for n := 1; n < job.releases; n++ {
					forge.Publish(repo, fmt.Sprint("v0.", n), time.Duration(900-n)*time.Hour, releaseOf(count, 8, 'e'))
				}
				pinned := releaseOf(count, 8, 'e')
				maps.Copy(pinned, old)
				forge.Publish(repo, "v1.0.0", 500*time.Hour, pinned)
				if job.command != "check" {
					forge.Publish(repo, "v1.1.0", 200*time.Hour, next)
				}
			}
			modelNetwork(forge)
			c.bench(b, job.command, func() {
				c.git("checkout", ".")
				forge.Pulls = nil
				for i := range job.upstreams {
					sandbox.Git(forge.Bare(ourRepo), "update-ref", "-d", fmt.Sprint("refs/heads/pinbot/t", i))
				}
			}, job.command)
		})
	}
}

// releaseOf returns the assets a0, a1 and so on, each of other bytes.
func releaseOf(count, size int, filler byte) map[string][]byte {
	files := map[string][]byte{}
	for i := range count {
		files[fmt.Sprint("a", i)] = append(bytes.Repeat([]byte{filler}, size-1), byte(i))
	}
	return files
}

// pinAll returns a repository that pins the same four assets of each upstream.
func pinAll(upstreams int, pinned map[string][]byte) map[string]string {
	var pins strings.Builder
	pins.WriteString("VERSION=1.0.0\n")
	for name, data := range pinned {
		fmt.Fprintf(&pins, "%s=%s\n", name, sum(data))
	}
	files := map[string]string{"pinbot.yml": "targets:\n"}
	for i := range upstreams {
		files[fmt.Sprint(i)] = pins.String()
		files["pinbot.yml"] += fmt.Sprintf("  t%d: {upstream: acme/t%[1]d, assets: [a0, a1, a2, a3], "+
			"pins: [{file: '%[1]d', patterns: ['VERSION={version}', '{asset}={sha256}']}]}\n", i)
	}
	return files
}

// The first target's download gets its answer only once the second's has been asked for.
func TestLaterTargetsDownloadAhead(t *testing.T) {
	t.Parallel()
	pinned := releaseOf(4, 8, 'o')
	forge, c := newSandbox(t, pinAll(2, pinned))
	for _, repo := range []string{"acme/t0", "acme/t1"} {
		forge.Publish(repo, "v1.0.0", 500*time.Hour, pinned)
		forge.Publish(repo, "v1.1.0", time.Hour, releaseOf(4, 8, 'n'))
	}
	second := make(chan struct{})
	asked := sync.OnceFunc(func() { close(second) })
	forge.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if strings.HasPrefix(r.URL.Path, "/acme/t1/releases/download/") {
			asked()
		}
		if strings.HasPrefix(r.URL.Path, "/acme/t0/releases/download/") {
			select {
			case <-second:
			case <-r.Context().Done():
			}
		}
		serve(w, r)
	}
	forge.Settle()
	if out, err := c.command("run").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
