// Package lazy keeps work that few commands need out of the start of all.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp is [regexp.MustCompile] on first use.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
