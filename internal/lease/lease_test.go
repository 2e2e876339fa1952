package lease

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coordigent/coordigent/internal/proc"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/boltstore"
)

// link is one gateway's way to the store. It passes on no hints, so every
// takeover here is the slowest that there can be.
type link struct {
	store.Backend

	cut  atomic.Bool
	hung atomic.Bool // commits apply, and their answers take a minute
}

func (l *link) Watch(func([]string)) {}

func (l *link) Get(ctx context.Context, keys []string) ([]store.Record, error) {
	if l.cut.Load() {
		return nil, store.ErrUnavailable
	}
	return l.Backend.Get(ctx, keys)
}

func (l *link) Commit(ctx context.Context, batch *store.Batch) error {
	err := l.Backend.Commit(ctx, batch)
	if l.hung.Load() {
		time.Sleep(time.Minute)
	}
	return err
}

type world struct {
	t       *testing.T
	backend store.Backend
	working atomic.Int32
	// crowded allows two at work, for a story in which one of them stands for a dead process.
	crowded bool
}

type gateway struct {
	*Lease
	*link

	stop func()
}

func inWorld(t *testing.T, story func(*testing.T, *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		backend, err := boltstore.Open(filepath.Join(t.TempDir(), "store.db"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { backend.Close() })
		story(t, &world{t: t, backend: backend})
	})
}

var elsewhere = proc.Process{Machine: "another", PID: 7}

func (w *world) start(name string, process proc.Process) gateway {
	l := &link{Backend: w.backend}
	shared := Shared(store.New(l), Holder{Name: name}, slog.New(slog.DiscardHandler))
	shared.self.Process = process
	return w.run(shared, l)
}

func (w *world) run(lease *Lease, l *link) gateway {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		lease.Run(ctx, func(ctx context.Context, _ *Term) {
			if w.working.Add(1) > 1 && !w.crowded {
				w.t.Error("two gateways work at once")
			}
			<-ctx.Done()
			w.working.Add(-1)
		})
	})
	g := gateway{lease, l, func() { cancel(); running.Wait() }}
	w.t.Cleanup(g.stop)
	synctest.Wait()
	return g
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (w *world) leaders(want int, among ...gateway) {
	w.t.Helper()
	got := 0
	for _, g := range among {
		if g.Held() {
			got++
		}
	}
	if got != want {
		w.t.Fatalf("%d of these lead, want %d", got, want)
	}
}

func TestAHolderThatRenewsKeepsTheLease(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.start("a", elsewhere), w.start("b", elsewhere)
		term := a.term.Load()
		pass(time.Minute)
		a.cut.Store(true)
		pass(3 * time.Second)
		a.cut.Store(false)
		pass(time.Minute)
		w.leaders(0, b)
		if err := term.Calls.Err(); err != nil {
			t.Errorf("a short outage ended the term: %v", err)
		}
	})
}

func TestASilentHolderStopsFirstAndIsReplacedWithinTenSeconds(t *testing.T) {
	for phase := time.Duration(0); phase < renewEvery; phase += 330 * time.Millisecond {
		t.Run(phase.String(), func(t *testing.T) {
			inWorld(t, func(_ *testing.T, w *world) {
				a := w.start("a", elsewhere)
				pass(phase)
				b, c := w.start("b", elsewhere), w.start("c", elsewhere)
				pass(10*time.Second + phase)
				a.cut.Store(true)
				pass(trusted)
				w.leaders(0, a, b, c)
				pass(10*time.Second - trusted)
				w.leaders(1, b, c)

				a.cut.Store(false)
				pass(time.Minute)
				w.leaders(0, a)
			})
		})
	}
}

func TestALateAnswerToARenewalRevivesNothing(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		a, b := w.start("a", elsewhere), w.start("b", elsewhere)
		a.hung.Store(true)
		pass(renewEvery + 10*time.Second)
		w.leaders(1, b)
		a.hung.Store(false)
		pass(time.Minute - 10*time.Second)
		w.leaders(0, a)
	})
}

func TestACleanStopHandsOverAtTheNextLook(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		a, b := w.start("a", elsewhere), w.start("b", elsewhere)
		a.stop()
		pass(lookEvery)
		w.leaders(1, b)
	})
}

func TestAHolderTakesItsLeaseBackAfterAnOutage(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		a := w.start("a", elsewhere)
		a.cut.Store(true)
		pass(time.Minute)
		w.leaders(0, a)
		a.cut.Store(false)
		pass(lookEvery)
		w.leaders(1, a)
	})
}

func TestARestartDoesNotWaitForItsOwnLease(t *testing.T) {
	ended := proc.Self()
	ended.Started--
	for name, c := range map[string]struct {
		old     proc.Process
		newName string
		leaders int
	}{
		"its process is gone":           {ended, "b", 1},
		"a container of the same name":  {elsewhere, "a", 1},
		"a container of another name":   {elsewhere, "b", 0},
		"the same name, still stopping": {proc.Self(), "a", 0},
	} {
		t.Run(name, func(t *testing.T) {
			if c.old == ended && !proc.Self().Visible() || c.old == (proc.Process{}) {
				t.Skip("this system shows no processes")
			}
			inWorld(t, func(_ *testing.T, w *world) {
				w.crowded = true
				w.start("a", c.old).cut.Store(true)
				w.leaders(c.leaders, w.start(c.newName, elsewhere))
			})
		})
	}
}

func TestASoleLeaseIsTakenAtOnceAndNeverLapses(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		w.crowded = true
		w.start("restored from a backup", elsewhere).cut.Store(true)
		l := &link{Backend: w.backend}
		sole := w.run(Sole(store.New(l)), l)
		w.leaders(1, sole)
		l.cut.Store(true)
		pass(time.Hour)
		w.leaders(1, sole)
	})
}

func TestAWokenHolderStopsBeforeItsTimersFire(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		term := w.start("a", elsewhere).term.Load()
		term.renewed.Store(new(time.Now().Add(-trusted)))
		call, cancel := context.WithTimeout(term.Calls, time.Minute)
		defer cancel()
		if call.Err() == nil {
			t.Error("a call could start")
		}
	})
}

func TestAHolderWhoseClockStoodStillIsStoppedByTheStore(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.crowded = true
		a := w.start("a", elsewhere)
		term := a.term.Load()
		w.leaders(1, w.start("a", elsewhere))
		if err := a.store.View(t.Context(), term.Check); err == nil || term.Calls.Err() == nil {
			t.Errorf("the check gave %v, and the term %v", err, term.Calls.Err())
		}
	})
}
