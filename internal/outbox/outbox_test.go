package outbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coordigent/coordigent/internal/lease"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

// recorder is a Sender with a pace of one second. It notes each try as the job,
// "@" and the second, and "?" if an earlier one may have got through.
type recorder struct {
	t     *testing.T
	store *store.Store
	began time.Time
	// fail gives the result of a job's nth try, from 1.
	fail func(job string, n int) error

	dispatcher *Dispatcher[string]
	stop       func()

	mu    sync.Mutex
	tries []string
	count map[string]int
}

func withRecorder(t *testing.T, fail func(job string, n int) error, story func(*recorder)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := &recorder{t: t, store: storetest.Embedded(t), began: time.Now(), fail: fail, count: map[string]int{}}
		r.start()
		defer func() { r.stop() }()
		story(r)
	})
}

func (r *recorder) start() {
	ctx, cancel := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		lease.Sole(r.store).Run(ctx, func(ctx context.Context, term *lease.Term) {
			r.dispatcher = NewDispatcher(r.store, term, r, slog.New(slog.DiscardHandler))
			r.dispatcher.Run(ctx)
		})
	})
	synctest.Wait()
	r.stop = func() { cancel(); running.Wait() }
	time.Sleep(time.Millisecond)
}

func (r *recorder) Pace(chat string) (time.Duration, bool) { return time.Second, chat != "unserved" }
func (r *recorder) Troubled(*store.Tx)                     {}
func (r *recorder) Late(*store.Tx, Batch[string])          {}

func (r *recorder) Send(ctx context.Context, batch Batch[string]) (Progress, error) {
	job := batch.Jobs[0].Work
	try := fmt.Sprint(job, "@", int(time.Since(r.began).Seconds()))
	if batch.Tried {
		try += "?"
	}
	r.mu.Lock()
	r.count[job]++
	r.tries = append(r.tries, try)
	n := r.count[job]
	r.mu.Unlock()
	var err error
	if r.fail != nil {
		err = r.fail(job, n)
	}
	return Progress{Done: 1, Called: true}, errors.Join(err, ctx.Err())
}

// enqueue queues jobs in one commit. A job's first letter is its lane.
func (r *recorder) enqueue(chat string, class Class, jobs ...string) {
	err := r.store.Update(r.t.Context(), func(tx *store.Tx) error {
		for _, job := range jobs {
			Enqueue(tx, chat, class, job[:1], job)
		}
		return nil
	})
	if err != nil {
		r.t.Fatal(err)
	}
}

// after lets fake time pass, and checks the tries since it was last called.
func (r *recorder) after(d time.Duration, want string) {
	r.t.Helper()
	time.Sleep(d)
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := strings.Join(r.tries, " "); got != want {
		r.t.Errorf("tries = %q, want %q", got, want)
	}
	r.tries = nil
}

func (r *recorder) stands(chat string, queued int, cause string) {
	r.t.Helper()
	err := r.store.View(r.t.Context(), func(tx *store.Tx) error {
		if trouble, _ := TroubleIn(tx, chat); Queued(tx, chat) != queued || trouble.Cause != cause {
			return fmt.Errorf("%s has %d jobs and trouble %q, want %d and %q", chat, Queued(tx, chat), trouble.Cause, queued, cause)
		}
		return nil
	})
	if err != nil {
		r.t.Error(err)
	}
}

// failing has job a1 fail its first tries.
func failing(times int, err error) func(string, int) error {
	return func(job string, n int) error {
		if job == "a1" && n <= times {
			return err
		}
		return nil
	}
}

func TestJobsKeepTheirOrderAndPaceButUrgentOnesGoFirst(t *testing.T) {
	withRecorder(t, nil, func(r *recorder) {
		r.enqueue("unserved", 0, "x")
		r.enqueue("chat", 3, "a1", "b1", "a2")
		r.after(500*time.Millisecond, "a1@0")
		r.enqueue("chat", 0, "card")
		r.after(time.Minute, "card@1 b1@2 a2@3")
		r.stands("chat", 0, "")
		r.stands("unserved", 1, "")
	})
}

func TestFailuresBackOffAndThenCountAsTrouble(t *testing.T) {
	withRecorder(t, failing(7, errors.New("no answer")), func(r *recorder) {
		r.enqueue("chat", 0, "a1", "a2")
		r.after(2*time.Second, "a1@0 a1@1?")
		r.stands("chat", 2, "")
		r.after(time.Minute, "a1@3? a1@7? a1@15? a1@31? a1@61?")
		r.stands("chat", 2, "no answer")
		r.after(time.Minute, "a1@91? a2@92")
		r.stands("chat", 0, "")
	})
}

func TestAFailingLaneLetsOthersBy(t *testing.T) {
	withRecorder(t, failing(1, errors.New("no answer")), func(r *recorder) {
		r.enqueue("chat", 0, "a1", "a2", "b1")
		r.after(time.Minute, "a1@0 b1@1 a1@2? a2@3")
	})
}

func TestRetryAfterIsKeptEvenWhenNudged(t *testing.T) {
	withRecorder(t, failing(1, &Retry{Cause: "slow down", After: 20 * time.Second}), func(r *recorder) {
		r.enqueue("chat", 0, "a1", "b1")
		r.after(5*time.Second, "a1@0")
		r.dispatcher.Nudge(func(string) bool { return true })
		r.stands("chat", 2, "")
		r.after(time.Minute, "a1@20 b1@21")
	})
}

func TestABlockedChatHoldsUpNoOtherAndResumesOnANudge(t *testing.T) {
	withRecorder(t, failing(4, &Retry{Cause: "blocked", Fix: "unblock it"}), func(r *recorder) {
		r.enqueue("dead", 0, "a1")
		r.after(500*time.Millisecond, "a1@0")
		r.stands("dead", 1, "blocked")
		r.enqueue("live", 0, "b1")
		r.after(9*time.Second, "b1@0 a1@1 a1@3 a1@7")
		r.dispatcher.Nudge(func(chat string) bool { return chat == "dead" })
		r.after(time.Second, "a1@9")
		r.stands("dead", 0, "")
	})
}

func TestAShutdownFinishesItsCallAndARestartTakesTheRest(t *testing.T) {
	slow := func(string, int) error { time.Sleep(2 * time.Second); return nil }
	withRecorder(t, slow, func(r *recorder) {
		r.enqueue("chat", 0, "a1", "a2")
		r.after(time.Second, "a1@0")
		r.stop()
		r.stands("chat", 1, "")
		r.start()
		r.after(time.Minute, "a2@2?")
	})
}
