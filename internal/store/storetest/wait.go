package storetest

import (
	"testing"
	"time"
)

// Patience is how long a test waits for what should happen at once. It turns a
// hang into a failure, and is no claim about speed.
const Patience = 30 * time.Second

// Receive returns the next value from c, or fails the test.
func Receive[T any](tb testing.TB, c <-chan T) T {
	tb.Helper()
	select {
	case value := <-c:
		return value
	case <-time.After(Patience):
		tb.Fatal("nothing was received")
		panic("unreachable")
	}
}

// Eventually calls try until it succeeds, or fails the test with its last error.
func Eventually(tb testing.TB, try func() error) {
	tb.Helper()
	deadline := time.After(Patience)
	for err := try(); err != nil; err = try() {
		select {
		case <-deadline:
			tb.Fatal(err)
		case <-time.After(10 * time.Millisecond):
		}
	}
}
