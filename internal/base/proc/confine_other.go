//go:build !linux

package proc

import "errors"

// RunConfined fails, as only Linux can keep one process of a user from reading another.
func RunConfined([]string) error { return errors.New("only Linux can confine a command") }
