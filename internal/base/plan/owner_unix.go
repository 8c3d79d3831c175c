//go:build unix

package plan

import (
	"os"
	"syscall"
)

// copyOwner gives the file at to the user and the group of the one at from.
func copyOwner(from, to string) error {
	if isMissing(from) {
		return nil
	}
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	return os.Chown(to, int(owner.Uid), int(owner.Gid))
}
