package provenance

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const (
	// MaxSize bounds the file.
	MaxSize  = 4 << 20
	lockWait = 2 * time.Second
)

// appendLines adds whole lines to the file, under a lock that all editors share.
func appendLines(dir string, lines []byte) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	path := filepath.Join(dir, File)
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(dir, ".provenance.lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()

	if info, err := os.Stat(path); err == nil && info.Size()+int64(len(lines)) >= MaxSize {
		if err := trim(path); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if last, _ := tail(file, 1); len(last) == 1 && last[0] != '\n' {
		lines = slices.Concat([]byte("\n"), lines) // a writer was killed, or the disk was full
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}

// trim keeps the newest results and, apart from them, the newest other lines.
// So a busy session's results do not push out the lines that say which server gave them.
func trim(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	data, err := tail(file, MaxSize)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	var kept [][]byte
	var results, others int
	for _, line := range slices.Backward(slices.Collect(bytes.Lines(data))) {
		used := &others
		if bytes.Contains(line, []byte(`,"results":[`)) {
			used = &results
		}
		*used += len(line)
		if *used <= MaxSize/4 {
			kept = append(kept, line)
		}
	}
	slices.Reverse(kept)
	if err := os.WriteFile(path+".new", bytes.Join(kept, nil), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// tail returns up to n bytes from the end of file.
func tail(file *os.File, n int64) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-n), n))
}
