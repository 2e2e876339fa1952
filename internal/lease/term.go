package lease

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/coordigent/coordigent/internal/store"
)

// finishing is how long a call under way, and its record, may outlast a
// shutdown. Cutting it off would risk making it twice.
const finishing = 3 * time.Second

var errLapsed = errors.New("the lease was not renewed in time: the store failed, or this process was paused")

// Term is one unbroken stretch of holding the lease.
type Term struct {
	// Calls is for what two gateways must never do at once. It ends with the
	// term, before another can begin, or shortly after a shutdown.
	Calls context.Context
	// Records is for storing what a call did. It outlasts the term, and ends
	// shortly after a shutdown.
	Records context.Context

	id      string
	version uint64
	end     context.CancelCauseFunc
	renewed atomic.Pointer[time.Time] // nil if it needs no renewing
	alarm   *time.Timer
}

func newTerm(lasting context.Context, id string, version uint64) *Term {
	t := &Term{Records: lasting, id: id, version: version}
	calls, cancel := context.WithCancelCause(lasting)
	t.Calls, t.end = watchful{calls, t}, cancel
	return t
}

// Inherited reports whether a record of this version was written before the term.
func (t *Term) Inherited(version uint64) bool { return version <= t.version }

// Check ends the term, and fails, if the store names another holder. It does not
// depend on a clock, which can stand still with a frozen machine.
func (t *Term) Check(tx *store.Tx) error {
	err := check(tx, t.id)
	if err != nil && !tx.Failed() {
		t.end(err)
	}
	return err
}

func (t *Term) trustFrom(asked time.Time) {
	t.renewed.Store(&asked)
	if t.alarm != nil {
		t.alarm.Stop()
	}
	t.alarm = time.AfterFunc(trusted-time.Since(asked), func() { t.end(errLapsed) })
}

// lapse ends a term whose time is up. It asks the wall clock too, since the
// monotonic one stops while a machine sleeps.
func (t *Term) lapse() {
	if at := t.renewed.Load(); at != nil && max(time.Since(*at), time.Since(at.Round(0))) >= trusted {
		t.end(errLapsed)
	}
}

// watchful looks at the clock whenever it is asked, as it is at the start of an
// HTTP request. A process that wakes from a pause may get there before its
// timers have fired.
type watchful struct {
	context.Context

	term *Term
}

func (w watchful) Done() <-chan struct{} {
	w.term.lapse()
	return w.Context.Done()
}

func (w watchful) Err() error {
	w.term.lapse()
	return w.Context.Err()
}
