// Package store runs transactions over records and ordered indexes.
//
// The rules of the product are plain Go functions of a [Tx]. A transaction
// notes the version of everything it reads; the commit checks those versions
// and applies all the writes or none, and a conflict runs the function again.
// The storage behind it is a [Backend], which knows no domain word.
package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"
)

// maxAttempts bounds the reruns of a transaction that keeps meeting conflicts.
const maxAttempts = 200

// Store runs transactions on a Backend and tells watchers of changes.
type Store struct {
	backend Backend
	hub     hub
	recent  recent
	counts  Counts
}

// New returns a Store that owns backend.
func New(backend Backend) *Store {
	s := new(Store)
	s.backend = counting{backend, &s.counts}
	backend.Watch(func(names []string) { s.changed(names) })
	return s
}

// changed takes the news of writes to names, or to anything if names is nil, and
// reports whether it woke a watcher.
func (s *Store) changed(names []string) (woken bool) {
	s.recent.forget(names)
	return s.hub.notify(names)
}

// Close closes the back end.
func (s *Store) Close() error { return s.backend.Close() }

// Update runs fn as a serializable transaction, and returns once its writes
// are durable. If fn returns an error, nothing is written. fn may run more than
// once, so it must have no effect outside tx.
func (s *Store) Update(ctx context.Context, fn func(tx *Tx) error) error {
	for attempt := 1; attempt <= maxAttempts; attempt++ {
		tx := newTx(ctx, s.backend)
		if attempt == 1 {
			tx.recent, tx.guessed = &s.recent, map[string]bool{}
		}
		if err := s.try(tx, fn); !errors.Is(err, ErrConflict) {
			return err
		}
		if len(tx.guessed) > 0 {
			s.recent.forget(slices.Collect(maps.Keys(tx.guessed)))
			continue // a wrong guess is no sign of a rival to make way for
		}
		pause := rand.N(min(time.Duration(attempt*attempt)*100*time.Microsecond, 50*time.Millisecond))
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
	return fmt.Errorf("%w: a transaction met %d conflicts in a row", ErrUnavailable, maxAttempts)
}

func (s *Store) try(tx *Tx, fn func(tx *Tx) error) error {
	refusal := fn(tx)
	if tx.err != nil {
		if len(tx.guessed) > 0 && tx.ctx.Err() == nil && !errors.Is(tx.err, ErrUnavailable) {
			return ErrConflict // a damaged record may be a guess too
		}
		return tx.err
	}
	// A refusal is checked like a write, or it could rest on two reads that
	// were never true together.
	apply := refusal == nil || tx.keep
	if err := s.commit(tx, tx.batch(apply)); err != nil {
		return err
	}
	if apply {
		for _, done := range tx.committed {
			done()
		}
	}
	return refusal
}

func (s *Store) commit(tx *Tx, batch *Batch) error {
	if len(batch.Writes) == 0 {
		return tx.verify(batch)
	}
	err := s.backend.Commit(tx.ctx, batch)
	if err == nil || errors.Is(err, ErrUnavailable) { // with which it may have applied all the same
		if s.changed(batch.names()) {
			runtime.Gosched() // or a waiter stands behind this goroutine's logging and its own answer
		}
	}
	return err
}

// View runs fn once, for reading. Each read is current when it is made, but a
// commit may fall between two of them; use Update where that matters.
func (s *Store) View(ctx context.Context, fn func(tx *Tx) error) error {
	tx := newTx(ctx, s.backend)
	err := fn(tx)
	switch {
	case tx.err != nil:
		return tx.err
	case len(tx.writes) > 0:
		return errors.New("store: write in a read-only transaction")
	}
	return err
}

// Change is [Store.Update] for a function with a result.
func Change[T any](ctx context.Context, s *Store, fn func(tx *Tx) (T, error)) (T, error) {
	return withResult(ctx, s.Update, fn)
}

// Read is [Store.View] for a function with a result.
func Read[T any](ctx context.Context, s *Store, fn func(tx *Tx) (T, error)) (T, error) {
	return withResult(ctx, s.View, fn)
}

func withResult[T any](ctx context.Context, run func(context.Context, func(*Tx) error) error, fn func(*Tx) (T, error)) (T, error) {
	var result, zero T
	err := run(ctx, func(tx *Tx) (err error) {
		result, err = fn(tx)
		return err
	})
	if err != nil {
		return zero, err
	}
	return result, nil
}
