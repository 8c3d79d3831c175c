package bridge

import "os"

func stampOf(path string) (s stamp, isFile bool) {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}, false
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}, info.Mode().IsRegular()
}
