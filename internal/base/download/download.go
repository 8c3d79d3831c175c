// Package download fetches a file and hashes it as it streams.
package download

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// MaxSize is above GitHub's own limit of 2 GiB for an asset.
	MaxSize   = 4 << 30
	timeLimit = 30 * time.Minute
)

// File says where a file is and what it must turn out to be.
type File struct {
	URL      string
	Size     int64            // negative if not known
	Limit    int64            // on its size; 0 means MaxSize
	SHA256   string           // lower-case hex; empty if not known
	Progress func(done int64) // optional
}

// To writes f to path and returns its SHA-256. After an error, nothing is at path.
func (f File) To(ctx context.Context, transport http.RoundTripper, path string) (string, error) {
	f.Limit = cmp.Or(f.Limit, MaxSize)
	if f.Size > f.Limit {
		return "", f.tooLarge()
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	client := NewClient(transport)
	// Each try starts from the first URL, as the signed one that it leads to expires.
	sum, err := Retry(ctx, func() (string, error) {
		sum, err := f.try(ctx, client, path)
		if _, local := errors.AsType[*fs.PathError](err); local {
			err = backoff.Permanent(err)
		}
		return sum, err
	})
	if err != nil {
		_ = os.Remove(path) // it may not have been created
	}
	return sum, err
}

func (f File) try(ctx context.Context, client *http.Client, path string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, f.URL, nil)
	if err != nil {
		return "", backoff.Permanent(err)
	}
	req.Header.Set("Accept", "application/octet-stream")
	req.Header.Set("Accept-Encoding", "identity") // or Go would unpack a .gz that is labelled as encoded
	resp, err := client.Do(req)
	if err != nil {
		return "", WithoutURL(err)
	}
	defer resp.Body.Close()
	if err := CheckStatus(resp); err != nil {
		return "", err
	}
	limit := f.Size
	if limit < 0 {
		limit = f.Limit
	}

	out, err := os.Create(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	sink := io.MultiWriter(out, hash, &counter{report: f.Progress})
	size, err := io.CopyBuffer(sink, io.LimitReader(resp.Body, limit+1), make([]byte, 64<<10))
	if err := cmp.Or(err, out.Close()); err != nil {
		return "", err
	}
	sum := hex.EncodeToString(hash.Sum(nil))
	if err := f.compare(size, sum); err != nil {
		return "", final(err)
	}
	return sum, nil
}

func (f File) tooLarge() error {
	if f.Limit == MaxSize {
		return errors.New("it is over the limit of 4 GiB")
	}
	return fmt.Errorf("it is over the limit of %d MiB", f.Limit>>20)
}

func (f File) compare(size int64, sum string) error {
	switch {
	case size > f.Limit:
		return f.tooLarge()
	case size > f.Size && f.Size >= 0:
		return fmt.Errorf("wrong size: got more than the %d bytes expected", f.Size)
	case size < f.Size:
		return fmt.Errorf("wrong size: got %d bytes, expected %d", size, f.Size)
	case f.SHA256 != "" && sum != f.SHA256:
		return fmt.Errorf("wrong SHA-256: got %s, expected %s", sum, f.SHA256)
	}
	return nil
}

// StatusError is an answer other than 200.
type StatusError int

func (e StatusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(e), http.StatusText(int(e)))
}

// CheckStatus returns a [StatusError], which is final unless another try may help.
func CheckStatus(resp *http.Response) error {
	switch code := resp.StatusCode; {
	case code == http.StatusOK:
		return nil
	case code >= 500 || code == http.StatusTooManyRequests:
		return StatusError(code)
	default:
		return final(StatusError(code))
	}
}

type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

func final(err error) error { return backoff.Permanent(finalError{err}) }

// Final reports whether another try cannot help: the server refused, or sent something other than the file.
func Final(err error) bool {
	_, ok := errors.AsType[finalError](err)
	return ok
}

type counter struct {
	done   int64
	report func(int64)
}

func (c *counter) Write(p []byte) (int, error) {
	c.done += int64(len(p))
	if c.report != nil {
		c.report(c.done)
	}
	return len(p), nil
}
