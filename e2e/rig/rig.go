// Package rig runs the real coord binary for tests: a gateway on a real store,
// the stand-in chat platforms, and commands as a user would type them.
//
// Every process gets an empty environment and a scratch home, and is ended, by
// its id, when its test is.
//
// It is not for use outside this module.
package rig

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// Patience is how long a test waits for anything before it fails.
const Patience = 60 * time.Second

// Binary is the path of the coord under test, once Main has built it.
var Binary string

// Main builds coord, with the race detector if the tests have it, and runs them, and
// then any last steps.
func Main(m *testing.M, last ...func()) {
	passOnNoIgnoredSignal()
	dir, err := os.MkdirTemp("", "coord-bin")
	if err == nil {
		Binary = filepath.Join(dir, "coord")
		err = Build(Binary, "github.com/coordigent/coordigent/cmd/coord")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	status := m.Run()
	for _, step := range last {
		step()
	}
	_ = os.RemoveAll(dir) // only litter if it fails
	os.Exit(status)
}

// passOnNoIgnoredSignal lets the tests run under nohup, or as a script's background job.
// A child inherits a signal that is ignored, but not one that is caught and dropped.
func passOnNoIgnoredSignal() {
	for _, sig := range []os.Signal{syscall.SIGHUP, os.Interrupt} {
		if signal.Ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
}

// Build compiles a program as Main does.
func Build(output, pkg string) error {
	cmd := exec.Command("go", "build", "-o", output)
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		cmd.Args = append(cmd.Args, "-race")
	} else {
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0") // as it is released
	}
	cmd.Args = append(cmd.Args, pkg)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return nil
}

// Until waits for a condition that nothing announces.
func Until(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	ticker := time.NewTicker(20 * time.Millisecond)
	defer ticker.Stop()
	for limit := time.Now().Add(Patience); !holds(); <-ticker.C {
		if time.Now().After(limit) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Context ends with the test, or when Patience has run out.
func Context(tb testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(tb.Context(), Patience)
	tb.Cleanup(cancel)
	return ctx
}

var (
	firstPort = rand.N(12_000)
	portsUsed atomic.Int32
)

// FreeAddr returns a loopback address that stays free while a gateway is down:
// its port is below those that the system gives to outgoing connections, and the
// UDP port of that number is held to keep other test processes off it.
func FreeAddr(tb testing.TB) string {
	tb.Helper()
	for range 1000 {
		addr := fmt.Sprintf("127.0.0.1:%d", 20_000+(firstPort+int(portsUsed.Add(1)))%12_000)
		claim, err := net.ListenPacket("udp", addr)
		if err != nil {
			continue
		}
		tb.Cleanup(func() { claim.Close() })
		if listener, err := net.Listen("tcp", addr); err == nil {
			listener.Close()
			return addr
		}
	}
	tb.Fatal("no free port")
	return ""
}

// Must returns value, and fails the test on an error: Must(c.Agents(...))(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}
