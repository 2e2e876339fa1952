package api

import (
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/store"
)

const (
	maxWait = 10 * time.Minute
	// recheck is the slow timer behind a watch, in case a hint was missed.
	recheck = 15 * time.Second
)

// Waiting is the part of a request that asks for a long poll.
type Waiting struct {
	Wait string `query:"wait" example:"30s" doc:"How long to hold the answer back for a change; at most 10m"`

	uncounted bool // against the token's limit
}

// await reads until read reports that the wait is over, the time is up or the
// gateway is closing, and returns the last thing read. It fails as soon as the
// caller's token ends. Only a call that has to wait counts as a waiter, so an outcome
// can always be read.
//
// A GET must return what await does, as it is: await may have taken over the answer.
func await[T any](ctx context.Context, s *server, w Waiting, keys []string, read func(*store.Tx) (value T, over bool, err error)) (value T, err error) {
	wait, err := parseDuration("wait", w.Wait)
	if err != nil {
		return value, err
	}
	c := callOf(ctx)
	caller := c.caller
	p := &poll{server: s, keys: slices.Concat(keys, caller.WatchKeys()), deadline: time.Now().Add(min(wait, maxWait))}
	p.read = func(tx *store.Tx) (any, bool, error) {
		if wait > 0 {
			tx.Prefetch(p.keys...)
			if err := caller.Recheck(tx); err != nil {
				return nil, true, err
			}
		}
		return read(tx)
	}
	last := p.look(ctx)
	if !last.final {
		leave := func() {}
		if !w.uncounted {
			if leave, err = s.Waiters.enter(caller.Token, s.MaxWaiters); err != nil {
				return value, err
			}
		}
		if conn, ok := c.line.detach(); ok {
			go p.finishOn(conn, leave)
			return value, nil
		}
		defer leave()
		near, far := net.Pipe()
		defer near.Close()
		defer context.AfterFunc(ctx, func() { far.Close() })()
		last = p.follow(ctx, near)
	}
	value, _ = last.value.(T)
	return value, last.err
}

// poll is a wait under way.
type poll struct {
	*server

	keys     []string
	deadline time.Time
	read     func(*store.Tx) (value any, over bool, err error)
}

// sight is what a poll last saw. It is final if it is to be the answer.
type sight struct {
	value any
	err   error
	final bool
}

func (p *poll) look(ctx context.Context) (s sight) {
	s.err = p.Store.View(ctx, func(tx *store.Tx) (err error) {
		s.value, s.final, err = p.read(tx)
		return err
	})
	s.final = s.final || s.err != nil || p.Closing.Err() != nil || !time.Now().Before(p.deadline)
	return s
}

// follow looks at each change until it has the answer, or the caller hangs up. It
// sleeps in a read of the caller's connection, which a change cuts short, so that one
// goroutine notices both.
func (p *poll) follow(ctx context.Context, caller net.Conn) sight {
	// A deadline can fail to be set only on a closed connection, which the read reports.
	wake := func() { _ = caller.SetReadDeadline(time.Unix(1, 0)) }
	defer p.Store.WatchFunc(wake, p.keys...).Stop()
	defer context.AfterFunc(p.Closing, wake)()
	for {
		_ = caller.SetReadDeadline(time.Now().Add(min(time.Until(p.deadline), recheck)))
		var s sight
		if !p.aside(func() { s = p.look(ctx) }) {
			return sight{err: errPanicked}
		} else if s.final {
			return s
		}
		if _, err := caller.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
			return sight{err: context.Canceled}
		}
	}
}
