package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/coordigent/coordigent/internal/command"
)

// signalled is the cause of a context that a signal ended.
type signalled struct{ os.Signal }

func (s signalled) Error() string { return s.String() }

// signalOf returns the signal that ended ctx, or nil.
func signalOf(ctx context.Context) os.Signal {
	cause, _ := errors.AsType[signalled](context.Cause(ctx))
	return cause.Signal
}

// signals is this process's signals, which first end a wait and are then passed
// to a command. One channel serves both, so that none falls in between.
type signals struct{ c chan os.Signal }

func catchSignals() signals {
	s := signals{make(chan os.Signal, 16)}
	signal.Notify(s.c, command.Signals...)
	return s
}

func (s signals) release() { signal.Stop(s.c) }

// until returns a context that ends at a signal to stop. Once the function that
// it returns has been called, it takes no more signals.
func (s signals) until(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-stop:
				if len(s.c) == 0 {
					return
				}
			case sig := <-s.c:
				if sig == os.Interrupt || sig == syscall.SIGTERM || sig == syscall.SIGHUP || sig == syscall.SIGQUIT {
					cancel(signalled{sig})
				}
			}
		}
	}()
	// The first cause sticks, so a signal that has come must be given its turn.
	return ctx, sync.OnceFunc(func() { close(stop); <-done; cancel(nil) })
}

// handOver ends a wait, and returns a context that has ended only if a signal
// ended the wait first.
func (s signals) handOver(ctx, waiting context.Context, stop func()) context.Context {
	stop()
	if signalOf(waiting) != nil {
		return waiting
	}
	return ctx
}

// interruptible returns a context that ends at Ctrl-C or SIGTERM. A second
// signal ends the process.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
