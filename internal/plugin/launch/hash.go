package launch

import (
	"bytes"
	"crypto/sha256"
	"encoding"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
)

const segments = 8

// resumable is a hash that can stop and go on elsewhere.
type resumable interface {
	hash.Hash
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// hashFile returns a file's SHA-256, which is most of the cost of a start.
//
// SHA-256 is a chain, so on its own it can use one core. The file at hints keeps the chain's state
// after each segment, which lets all segments run at once. Hints are not trusted: they count only
// if each segment ends in the very state from which the next began, and then the work done is
// exactly that of hashing from the first byte to the last.
func hashFile(path, hints string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	// advance feeds segment n to h, and returns the state after it.
	advance := func(h resumable, n int) ([]byte, error) {
		from, to := info.Size()*int64(n)/segments, info.Size()*int64(n+1)/segments
		buffer := make([]byte, 16<<10) // small, as each segment has its own
		if _, err := io.CopyBuffer(h, io.NewSectionReader(file, from, to-from), buffer); err != nil {
			return nil, err
		}
		return h.MarshalBinary()
	}

	saved, _ := os.ReadFile(hints) // without them it only takes longer
	h, err := hashAtOnce(saved, advance)
	if err != nil {
		h, saved = sha256.New().(resumable), nil
		for n := range segments {
			state, err := advance(h, n)
			if err != nil {
				return "", err
			}
			saved = append(saved, state...)
		}
		_ = os.MkdirAll(filepath.Dir(hints), 0o700)
		_ = os.WriteFile(hints, saved, 0o600)
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

// hashAtOnce returns the hash at the end of the file, if saved holds the true state after each segment.
func hashAtOnce(saved []byte, advance func(resumable, int) ([]byte, error)) (resumable, error) {
	stale := errors.New("the hints are not of this file")
	first, _ := sha256.New().(resumable).MarshalBinary() // it cannot fail
	states := slices.Collect(slices.Chunk(slices.Concat(first, saved), len(first)))
	if len(states) != 1+segments {
		return nil, stale
	}
	var h resumable
	var all errgroup.Group
	for n := range segments {
		part := sha256.New().(resumable)
		all.Go(func() error {
			if err := part.UnmarshalBinary(states[n]); err != nil {
				return err
			}
			if state, err := advance(part, n); err != nil || !bytes.Equal(state, states[n+1]) {
				return stale
			}
			return nil
		})
		h = part
	}
	return h, all.Wait()
}
