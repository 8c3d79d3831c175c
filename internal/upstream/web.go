package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"

	"pinbot/internal/base/download"
	"pinbot/internal/upstream/version"
)

// Web gets the files that are named by their URL. Every [Source] has one.
type Web struct {
	Transport http.RoundTripper
}

// request returns a reply with status 200 and its body, of which it reads at most limit bytes.
func (w Web) request(ctx context.Context, method, url string, limit int64) (http.Header, []byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 4*time.Minute)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return nil, nil, err
	}
	if limit == 0 { // then Content-Length is the file's own
		req.Header.Set("Accept-Encoding", "identity")
	}
	var body []byte
	header, err := download.Retry(ctx, func() (http.Header, error) {
		resp, err := download.NewClient(w.Transport).Do(req)
		if err != nil {
			return nil, download.WithoutURL(err)
		}
		defer resp.Body.Close()
		if err := download.CheckStatus(resp); err != nil {
			return nil, err
		}
		body, err = io.ReadAll(io.LimitReader(resp.Body, limit))
		return resp.Header, err
	})
	return header, body, err
}

// Read returns a small file's bytes.
func (w Web) Read(ctx context.Context, url string, limit int64) ([]byte, error) {
	_, body, err := w.request(ctx, http.MethodGet, url, limit+1)
	if int64(len(body)) > limit {
		return nil, fmt.Errorf("it is over the limit of %d MiB", limit>>20)
	}
	return body, err
}

// Look implements [Source].
func (w Web) Look(ctx context.Context, url string) (Asset, error) {
	header, _, err := w.request(ctx, http.MethodHead, url, 0)
	if statusOf(err) != 0 { // some servers refuse HEAD, so only a GET is believed
		header, _, err = w.request(ctx, http.MethodGet, url, 0)
	}
	if err != nil {
		return Asset{}, fmt.Errorf("%s: %w", url, err)
	}
	a := Asset{Name: url, URL: url, Size: -1, Changed: lastModified(header)}
	_, _ = fmt.Sscan(header.Get("Content-Length"), &a.Size) // it may be missing
	etag := header.Get("ETag")
	isStrong := strings.HasPrefix(etag, `"`)
	// A date has whole seconds, so a file that has only just changed can change again and keep its date.
	if isStrong || !a.Changed.IsZero() && time.Since(a.Changed) > time.Minute {
		a.Validator = fmt.Sprint(etag, " ", a.Changed.Unix(), " ", a.Size)
	}
	return a, nil
}

func lastModified(header http.Header) time.Time {
	date, _ := http.ParseTime(header.Get("Last-Modified"))
	if date.Unix() <= 0 { // a reproducible build's date
		return time.Time{}
	}
	return date
}

func statusOf(err error) int {
	status, _ := errors.AsType[download.StatusError](err)
	return int(status)
}

// IsMissing reports whether err is a server's word that it has no such file.
func IsMissing(err error) bool {
	return statusOf(err) == http.StatusNotFound || statusOf(err) == http.StatusGone
}

// IsHidden is [IsMissing] for a file that may never have been there. Storage buckets answer 403 for those.
func IsHidden(err error) bool { return IsMissing(err) || statusOf(err) == http.StatusForbidden }

// ErrNotTheFile means that a server answered 200, and sent something else.
var ErrNotTheFile = errors.New("in place of the file")

// Download implements [Source]. No release list gives this file's hash, so it refuses what looks like an error page.
func (w Web) Download(ctx context.Context, a Asset, path string, progress func(int64)) (string, error) {
	sum, err := download.File{URL: a.URL, Size: a.Size, Limit: a.Limit, Progress: progress}.To(ctx, w.Transport, path)
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 1024))
	switch {
	case err != nil:
		return "", err
	case len(head) == 0:
		return "", fmt.Errorf("the server sent an empty file %w", ErrNotTheFile)
	case isErrorPage(version.FileName(a.Name), head):
		return "", fmt.Errorf("the server sent an error page %w", ErrNotTheFile)
	}
	return sum, nil
}

var (
	pageName  = regexp.MustCompile(`(?i)\.(?:x?html?|xml|svg|pom|json|ya?ml)$`)
	errorText = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`^(?:<\?xml[^>]*>\s*)?<(?:error|html|!doctype html)\b`,
		`^\{\s*"(?:errors?|message|detail)"`,
		`^(?:error\W+)?(?:40[34]\W*)?(?:\w+ )?(?:not found|forbidden|access denied)\W*$`,
	}, "|"))
)

func isErrorPage(name string, head []byte) bool {
	if strings.HasSuffix(name, ".html") || strings.HasSuffix(name, ".htm") {
		return false
	}
	head = bytes.TrimSpace(bytes.TrimPrefix(head, []byte("\uFEFF")))
	isHTML := strings.HasPrefix(http.DetectContentType(head), "text/html")
	return errorText.Match(head) || isHTML && !pageName.MatchString(name)
}
