package outbox

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/coordigent/coordigent/internal/lease"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

// sweep is the longest wait for new jobs, in case a hint was missed.
const sweep = 30 * time.Second

// A Sender does the jobs. Only one call for a chat is under way at a time.
type Sender[T any] interface {
	// Pace is the least time between two calls to the platform for a chat. The
	// jobs of a chat that is not served stay queued.
	Pace(chat string) (pace time.Duration, served bool)
	// Send works on the first of a lane's jobs, and on as many after it as it
	// cares to merge. An error is retried: see [Retry].
	Send(ctx context.Context, batch Batch[T]) (Progress, error)
	// Troubled is told when a chat gets stuck, or no longer is.
	Troubled(tx *store.Tx)
	// Late is told of a Send that the term ended under. What it sent may have
	// arrived after the work of the next gateway to lead.
	Late(tx *store.Tx, batch Batch[T])
}

// Batch is the head of one lane.
type Batch[T any] struct {
	Chat string
	Jobs []Job[T] // at least one
	// Tried says that an earlier try at the first job may have got through.
	Tried bool
}

// Progress is what a Send achieved.
type Progress struct {
	Done   int  // jobs finished, from the first; 0 if it needs another turn
	Called bool // the platform was called, so the chat's pace applies
	// Record, if set, is committed together with the removal of the jobs.
	Record func(tx *store.Tx)
}

// Retry is an error that says when to try again. Any other error is tried again
// with a growing pause, and is taken for one that may have got through.
type Retry struct {
	Cause string
	// After is how long the platform asked to be left alone.
	After time.Duration
	// Fix, if set, says that nothing will get through until someone does this.
	Fix string
}

func (r *Retry) Error() string { return r.Cause }

// Dispatcher runs one worker for each chat that has jobs.
type Dispatcher[T any] struct {
	store  *store.Store
	sender Sender[T]
	log    *slog.Logger
	term   *lease.Term

	mu      sync.Mutex
	workers map[string]*worker[T]
}

// NewDispatcher returns a dispatcher for one term, which has not started.
func NewDispatcher[T any](st *store.Store, term *lease.Term, sender Sender[T], log *slog.Logger) *Dispatcher[T] {
	return &Dispatcher[T]{store: st, sender: sender, log: log, term: term, workers: map[string]*worker[T]{}}
}

// Run delivers jobs until ctx ends.
func (d *Dispatcher[T]) Run(ctx context.Context) {
	const settle = 20 * time.Millisecond // lets a burst of jobs cost one read
	var (
		running sync.WaitGroup
		watcher = d.store.Watch(string(busyChats))
		vacancy = make(chan struct{}, 1)
	)
	defer running.Wait()
	defer watcher.Stop()
	for {
		wait := sweep
		chats, err := store.Read(ctx, d.store, func(tx *store.Tx) ([]string, error) { return Chats(tx), nil })
		if err != nil {
			wait = time.Second
		}
		for _, chat := range chats {
			if w := d.hire(chat); w != nil {
				running.Go(func() {
					w.run(ctx)
					d.dismiss(chat)
					signal(vacancy) // a job may have come as the worker left
				})
			}
		}
		select {
		case <-ctx.Done():
		case <-watcher.C:
		case <-vacancy:
		case <-time.After(wait):
		}
		if !timers.Sleep(ctx, settle) {
			return
		}
	}
}

// hire returns a new worker for a chat that is served and has none.
func (d *Dispatcher[T]) hire(chat string) *worker[T] {
	d.mu.Lock()
	defer d.mu.Unlock()
	pace, served := d.sender.Pace(chat)
	if !served || d.workers[chat] != nil {
		return nil
	}
	d.workers[chat] = &worker[T]{
		store: d.store, sender: d.sender, log: d.log.With("chat", chat), chat: chat, pace: pace, term: d.term,
		nudged: make(chan struct{}, 1), failed: map[string]bool{}, tried: map[string]bool{},
	}
	return d.workers[chat]
}

func (d *Dispatcher[T]) dismiss(chat string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.workers, chat)
}

// Nudge has the stuck chats that match tried again now, since there is a sign
// that they work.
func (d *Dispatcher[T]) Nudge(match func(chat string) bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for chat, w := range d.workers {
		if match(chat) {
			signal(w.nudged)
		}
	}
}

// AwaitLeftovers waits, for at most limit, until the chats that match have done
// the jobs queued before this term, or are stuck for good.
func (d *Dispatcher[T]) AwaitLeftovers(ctx context.Context, limit time.Duration, match func(chat string) bool) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	leftovers := func(tx *store.Tx) (bool, error) {
		return slices.ContainsFunc(Chats(tx), func(chat string) bool { return match(chat) && d.hasLeftover(tx, chat) }), nil
	}
	for first := true; first || timers.Sleep(ctx, 50*time.Millisecond); first = false {
		if left, _ := store.Read(ctx, d.store, leftovers); !left {
			return
		}
		if first {
			d.Nudge(match)
		}
	}
}

func (d *Dispatcher[T]) hasLeftover(tx *store.Tx, chat string) bool {
	if trouble, _ := TroubleIn(tx, chat); trouble.Fix != "" {
		return false
	}
	for class := range classCount {
		head := queue(chat, class).Peek(tx, store.Span{Limit: 1})
		if len(head) > 0 && d.term.Inherited(jobs[T]().Version(tx, head[0].Value)) {
			return true
		}
	}
	return false
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
