package sandbox

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/klauspost/compress/snappy"
)

// listAttestations gives one a page, so that a caller who ignores the cursor fails a test.
func (f *Forge) listAttestations(r *http.Request) reply {
	sum := strings.TrimPrefix(r.PathValue("digest"), "sha256:")
	index, _ := strconv.Atoi(r.FormValue("after"))
	if index >= len(f.Attestations[sum]) {
		return reply{status: http.StatusNotFound, body: map[string]string{"message": "Not Found"}}
	}
	type attestation struct {
		Bundle *struct{} `json:"bundle"`
		URL    string    `json:"bundle_url"`
	}
	page := reply{status: http.StatusOK, body: map[string][]attestation{
		"attestations": {{URL: fmt.Sprintf("%s/bundles/%s/%d", f.cdn.URL, sum, index)}},
	}}
	if index+1 < len(f.Attestations[sum]) {
		page.next = fmt.Sprintf("%s?after=%d", r.URL.Path, index+1)
	}
	return page
}

func (f *Forge) serveBundle(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	bundles := f.Attestations[r.PathValue("sum")]
	f.mu.Unlock()
	index, err := strconv.Atoi(r.PathValue("index"))
	if err != nil || index < 0 || index >= len(bundles) || r.Header.Get("Authorization") != "" {
		http.Error(w, "bad request", http.StatusBadRequest)
		return
	}
	_, _ = w.Write(snappy.Encode(nil, bundles[index])) // the client may have gone
}
