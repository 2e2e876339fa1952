// Package lease picks the one gateway on a store that does what must have one
// holder, and hands that work on when the holder stops, dies or stalls.
//
// No two machines' clocks are compared. The holder rewrites a record, and trusts
// each write for a while from before it was sent. The others take over once they
// have seen that record's version stand still for longer.
package lease

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/coordigent/coordigent/internal/proc"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	renewEvery = 2 * time.Second
	// trusted is how long a renewal lets the holder work.
	trusted = 6 * time.Second
	// abandoned exceeds trusted by enough for a call under way to land.
	abandoned = 8 * time.Second
	// lookEvery is the pause between looks at the record, and after a failure.
	lookEvery = 500 * time.Millisecond

	records = store.Table[string, record]("lease")
	theOne  = "leader"
)

var errLost = errors.New("another gateway has the lease")

// Holder describes a gateway to the others.
type Holder struct {
	// Name is the host and the address that it listens on.
	Name string `json:"name"`
	// Settings has a digest of each setting that all should share.
	Settings map[string]string `json:"settings,omitempty"`
}

// record is zero while the lease is free.
type record struct {
	Holder  `json:"holder,omitzero"`
	ID      string       `json:"id,omitempty"`
	Process proc.Process `json:"process,omitzero"`
}

// Current returns the gateway that last took the lease, or the zero Holder if it
// gave it up.
func Current(tx *store.Tx) Holder {
	r, _ := records.Get(tx, theOne)
	return r.Holder
}

// Key is the name to watch for changes to [Current].
func Key() string { return records.Key(theOne) }

// Lease is one gateway's claim.
type Lease struct {
	store *store.Store
	log   *slog.Logger
	self  record // zero if no other gateway can have the store
	term  atomic.Pointer[Term]
}

// Shared returns a lease that other gateways may compete for.
func Shared(st *store.Store, self Holder, log *slog.Logger) *Lease {
	return &Lease{store: st, log: log, self: record{self, rand.Text(), proc.Self()}}
}

// Sole returns the lease of a store that only this process can open. It is
// taken at once, and needs no renewing.
func Sole(st *store.Store) *Lease { return &Lease{store: st, log: slog.New(slog.DiscardHandler)} }

func (l *Lease) sole() bool { return l.self.ID == "" }

// Held reports whether this gateway has the lease now.
func (l *Lease) Held() bool {
	term := l.term.Load()
	return term != nil && term.Calls.Err() == nil
}

// Run calls work for each term in which this gateway has the lease, until ctx
// ends. The context of work ends with ctx or the term, and work must then return.
func (l *Lease) Run(ctx context.Context, work func(context.Context, *Term)) {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		timers.Sleep(lasting, finishing)
		cancel()
	})()
	defer l.release(lasting)

	for first := true; ; first = false {
		version, asked, ok := l.acquire(ctx, first)
		if !ok {
			return
		}
		l.log.Info("leading")
		term := newTerm(lasting, l.self.ID, version)
		context.AfterFunc(term.Calls, func() {
			if ctx.Err() == nil {
				l.log.Warn("no longer leading", "cause", context.Cause(term.Calls))
			}
		})
		l.serve(ctx, term, asked, work)
	}
}

// acquire returns once the lease is taken: with the version of its record, and
// the time before that was written.
func (l *Lease) acquire(ctx context.Context, first bool) (version uint64, asked time.Time, ok bool) {
	watcher := l.store.Watch(Key())
	defer watcher.Stop()
	var (
		seen      uint64
		seenAt    time.Time
		following string
	)
	for ; ctx.Err() == nil; timers.Await(ctx, watcher.C, lookEvery) {
		var holder record
		asked = time.Now()
		err := l.store.Update(ctx, func(tx *store.Tx) error {
			holder, _ = records.Get(tx, theOne)
			version = records.Version(tx, theOne)
			if version == seen && time.Since(seenAt) >= abandoned || l.vacated(holder, first) {
				holder = l.self
				records.Put(tx, theOne, holder)
			}
			return nil
		})
		if err == nil && holder.ID == l.self.ID {
			version, err = store.Read(ctx, l.store, func(tx *store.Tx) (uint64, error) {
				return records.Version(tx, theOne), check(tx, l.self.ID)
			})
			if err == nil {
				return version, asked, true
			}
		}
		if err != nil {
			continue // whatever else uses the store reports its failure
		}
		if first = false; version != seen {
			seen, seenAt = version, time.Now()
		}
		if holder.ID != following {
			following = holder.ID
			l.log.Info("following", "leader", holder.Name)
		}
	}
	return 0, asked, false
}

// vacated reports whether holder is known to be doing no work. A gateway that
// starts under the holder's name has its address, so it is the holder restarted:
// that is the only sign where the old process cannot be seen, as in a container.
func (l *Lease) vacated(holder record, starting bool) bool {
	return l.sole() || holder.ID == "" || holder.ID == l.self.ID || holder.Process.Gone() ||
		starting && holder.Name == l.self.Name && !holder.Process.Visible()
}

// serve runs work and renews the lease beside it, until work returns.
func (l *Lease) serve(ctx context.Context, term *Term, asked time.Time, work func(context.Context, *Term)) {
	renewed := make(chan struct{})
	if l.sole() {
		close(renewed)
	} else {
		term.trustFrom(asked)
		go func() {
			defer close(renewed)
			l.renew(term)
		}()
	}
	l.term.Store(term)
	working, cancel := context.WithCancel(term.Calls)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	work(watchful{working, term}, term)
	term.end(nil)
	<-renewed
}

func (l *Lease) renew(term *Term) {
	for wait := renewEvery; timers.Sleep(term.Calls, wait); {
		asked := time.Now()
		err := l.store.Update(term.Calls, func(tx *store.Tx) error {
			err := term.Check(tx)
			records.Put(tx, theOne, l.self)
			return err
		})
		if wait = lookEvery; err == nil {
			term.trustFrom(asked)
			wait = renewEvery - time.Since(asked)
		}
	}
}

// release frees the lease. If that fails, the others wait for it to be abandoned.
func (l *Lease) release(ctx context.Context) {
	if l.sole() {
		return
	}
	_ = l.store.Update(ctx, func(tx *store.Tx) error {
		err := check(tx, l.self.ID)
		records.Delete(tx, theOne)
		return err
	})
}

func check(tx *store.Tx, id string) error {
	if holder, _ := records.Get(tx, theOne); holder.ID != id {
		return errLost
	}
	return nil
}
