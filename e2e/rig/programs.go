package rig

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of the first of names that is installed. If none is, it
// skips the test, or fails it under REQUIRE_PROGRAMS=1.
func Program(tb testing.TB, names ...string) string {
	tb.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("REQUIRE_PROGRAMS") == "1" {
		tb.Fatalf("REQUIRE_PROGRAMS=1 is set, but %s is not on PATH", names[0])
	}
	tb.Skipf("%s is not on PATH; `make test` installs it", names[0])
	return ""
}
