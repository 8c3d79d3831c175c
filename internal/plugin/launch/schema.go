package launch

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"

	"pinbot/internal/base/download"
	"pinbot/internal/pins/lock"
	"pinbot/internal/plugin"
)

// Schema returns the bytes of a pinned JSON Schema, which it keeps in the data folder.
func (l *Launcher) Schema(ctx context.Context, pin lock.Asset) ([]byte, error) {
	path := filepath.Join(l.DataDir, "schemas", plugin.FileName(l.Plugin.Name))
	if sum, _ := hashFile(path); sum == pin.SHA256 {
		return plugin.ReadFile(path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	transport := download.NewTransport()
	defer transport.CloseIdleConnections()
	temp := path + "." + rand.Text()
	defer os.Remove(temp)
	file := download.File{URL: pin.URL, Size: pin.Size, SHA256: pin.SHA256}
	if _, err := file.To(ctx, transport, temp); err != nil {
		return nil, err
	}
	data, err := plugin.ReadFile(temp)
	_ = os.Rename(temp, path) // if it fails, the next start downloads again
	return data, err
}
