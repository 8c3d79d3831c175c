//go:build unix

package bridge

import "golang.org/x/sys/unix"

// stampOf goes by the time of the last change of status, which cp -p and tar cannot set back.
func stampOf(path string) (s stamp, isFile bool) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return stamp{stat.Size, stat.Ctim.Nano()}, err == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG
}
