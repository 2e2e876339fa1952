package outbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/coordigent/coordigent/internal/lease"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	window     = 256              // jobs read at a time, and so the most in one batch
	maxBackoff = 30 * time.Second // also how often a blocked chat is tried
	patience   = 3                // passing failures in a row before they count as trouble
)

// worker empties one chat's queues.
type worker[T any] struct {
	store  *store.Store
	sender Sender[T]
	log    *slog.Logger
	chat   string
	pace   time.Duration
	term   *lease.Term
	nudged chan struct{}
	woken  *store.Watcher

	failures int             // in a row
	failed   map[string]bool // lanes passed over until the others have had a turn
	tried    map[string]bool // jobs whose last try had no known outcome
}

// run returns when the chat has no jobs and its pace has passed, or ctx ends.
func (w *worker[T]) run(ctx context.Context) {
	w.woken = w.store.Watch(wakeHint(w.chat))
	defer w.woken.Stop()
	for ctx.Err() == nil {
		jobs, err := store.Read(ctx, w.store, w.next)
		if err == nil && len(jobs) == 0 {
			var idle bool
			if idle, err = store.Change(ctx, w.store, w.retire); idle {
				return
			}
		}
		if err != nil {
			timers.Sleep(ctx, time.Second)
		} else if len(jobs) > 0 {
			w.send(ctx, jobs)
		}
	}
}

// next returns the head of the most urgent lane.
func (w *worker[T]) next(tx *store.Tx) ([]Job[T], error) {
	if err := w.term.Check(tx); err != nil {
		return nil, err
	}
	var fallback []Job[T]
	for class := range classCount {
		entries := queue(w.chat, class).Peek(tx, store.Span{Limit: window})
		all := jobs[T]().All(tx, store.Values(entries))
		if len(all) != len(entries) {
			return nil, errors.New("outbox: the queue changed while it was read")
		}
		var lane []Job[T]
		for i, job := range all {
			job.entry, job.class, job.inherited = entries[i], class, w.term.Inherited(jobs[T]().Version(tx, job.ID))
			switch {
			case w.failed[job.Lane] && fallback == nil:
				fallback = []Job[T]{job}
			case !w.failed[job.Lane] && (lane == nil || lane[0].Lane == job.Lane):
				lane = append(lane, job)
			}
		}
		if lane != nil {
			return lane, nil
		}
	}
	clear(w.failed)
	return fallback, nil
}

// retire takes the chat off the list if it still has no jobs.
func (w *worker[T]) retire(tx *store.Tx) (idle bool, _ error) {
	for class := range classCount {
		if !queue(w.chat, class).Empty(tx) {
			return false, nil
		}
	}
	busyChats.Remove(tx, w.chat)
	w.setTrouble(tx, "", "")
	return true, nil
}

func (w *worker[T]) send(ctx context.Context, lane []Job[T]) {
	first := lane[0]
	batch := Batch[T]{w.chat, lane, w.tried[first.ID] || first.inherited}
	progress, err := w.sender.Send(w.term.Calls, batch)
	ready := time.Now().Add(w.pace)
	if w.term.Calls.Err() != nil {
		defer w.persist(func(tx *store.Tx) error { w.sender.Late(tx, batch); return nil })
	}
	if err != nil {
		if w.term.Calls.Err() == nil {
			w.backOff(ctx, first, err)
		}
		return
	}
	delete(w.tried, first.ID)
	// The platform has it, so only the record is tried again.
	w.persist(func(tx *store.Tx) error { return w.record(tx, lane, progress) })
	if progress.Called {
		w.failures = 0
		clear(w.failed)
		timers.Sleep(ctx, time.Until(ready))
	}
}

// persist commits fn, trying for as long as the gateway runs.
func (w *worker[T]) persist(fn func(*store.Tx) error) {
	for w.store.Update(w.term.Records, fn) != nil && timers.Sleep(w.term.Records, time.Second) {
		w.log.Debug("a post is not recorded yet")
	}
}

func (w *worker[T]) record(tx *store.Tx, batch []Job[T], progress Progress) error {
	if !jobs[T]().Has(tx, batch[0].ID) {
		return nil // an earlier commit of this record got through
	}
	for _, job := range batch[:progress.Done] {
		jobs[T]().Delete(tx, job.ID)
		queue(w.chat, job.class).Remove(tx, job.entry)
	}
	if progress.Record != nil {
		progress.Record(tx)
	}
	if progress.Called {
		w.setTrouble(tx, "", "")
	}
	return nil
}

func (w *worker[T]) backOff(ctx context.Context, job Job[T], err error) {
	retry, known := errors.AsType[*Retry](err)
	if known && retry.Fix == "" {
		w.log.Info("the platform asked for a pause", "pause", retry.After)
		if retry.After > maxBackoff {
			w.reportTrouble(ctx, fmt.Sprintf("%s (asked to wait %s)", retry.Cause, retry.After), "")
		}
		timers.Sleep(ctx, max(retry.After, w.pace))
		return
	}
	w.failures++
	w.failed[job.Lane] = true
	fix := ""
	if known {
		fix = retry.Fix
	} else {
		w.tried[job.ID] = true
	}
	if ctx.Err() == nil && (known || w.failures >= patience) {
		w.reportTrouble(ctx, err.Error(), fix)
	}
	timers.Sleep(ctx, w.pace)
	select {
	case <-ctx.Done():
	case <-w.nudged:
	case <-w.woken.C:
	case <-time.After(min(time.Second<<min(w.failures-1, 8), maxBackoff) - w.pace):
	}
}

func (w *worker[T]) reportTrouble(ctx context.Context, cause, fix string) {
	w.log.Warn("cannot post to a chat", "cause", cause, "fix", fix)
	// If this fails, the next failure records the trouble.
	_ = w.store.Update(ctx, func(tx *store.Tx) error { w.setTrouble(tx, cause, fix); return nil })
}

// setTrouble records why the chat is stuck; an empty cause says that it is not.
func (w *worker[T]) setTrouble(tx *store.Tx, cause, fix string) {
	old, was := troubles.Get(tx, w.chat)
	switch {
	case old.Cause == cause:
		return
	case cause == "":
		troubles.Delete(tx, w.chat)
	case was:
		troubles.Put(tx, w.chat, Trouble{w.chat, cause, fix, old.Since})
	default:
		troubles.Put(tx, w.chat, Trouble{w.chat, cause, fix, tx.Now()})
	}
	w.sender.Troubled(tx)
}
