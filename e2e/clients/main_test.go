//go:build clients

// Package clients_test drives the real Claude Code, Codex and Gemini CLI against
// a scripted model. Run it with `make test-clients`, which installs them.
package clients_test

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"github.com/coordigent/coordigent/e2e/rig"
)

// TestMain starts again with only loopback for a network, so that the gateway
// and the stand-ins are in there with the clients.
func TestMain(m *testing.M) {
	const confined = "CLIENT_TESTS_CONFINED"
	if os.Getenv(confined) != "" {
		rig.Main(m)
		return
	}
	args := append([]string{"sh", "../../scripts/loopback-only.sh"}, os.Args...)
	fmt.Fprintln(os.Stderr, syscall.Exec("/bin/sh", args, append(os.Environ(), confined+"=1")))
	os.Exit(1)
}
