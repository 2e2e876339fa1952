// Package lazyre compiles a pattern on its first use. coord starts at every tool
// call of an agent's, and would each time pay for a pattern compiled at start-up.
package lazyre

import (
	"regexp"
	"sync"
)

// New returns a function that gives the compiled pattern, and panics if it is invalid.
func New(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
