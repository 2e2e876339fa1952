package runs

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	// Lease is how long a run outlives the last word from its runner.
	Lease = 30 * time.Second
	// stall is how late a check must come to show that the gateway itself was away,
	// and so could not have heard from a runner.
	stall = 5 * time.Second

	checks = timers.Queue("run-check")
)

// Renew extends a run's lease, and returns it. A run that is Over must be stopped.
func Renew(tx *store.Tx, caller people.Caller, id ID) (Run, error) {
	r, err := own(tx, caller, id)
	if err == nil && r.Status == Running {
		r = extendLease(tx, r)
	}
	return r, err
}

func own(tx *store.Tx, caller people.Caller, id ID) (Run, error) {
	r, found := Load(tx, id)
	if !found || requireRunner(caller, r.Agent) != nil || r.Status == Queued {
		return Run{}, fault.New(fault.NotFound, "run_not_found", "you have claimed no run %.64q, or it ended long ago", id)
	}
	return r, nil
}

func extendLease(tx *store.Tx, r Run) Run {
	r.LeaseUntil = tx.Now().Add(Lease)
	records.Put(tx, r.ID, r)
	return r
}

// RunChecks ends the runs whose runner has gone, and the questions that get no
// answer in time, until ctx ends.
func (s *Service) RunChecks(ctx context.Context, st *store.Store, log *slog.Logger) {
	started := time.Now()
	checks.Run(ctx, st, log, func(tx *store.Tx, id string) {
		r, found := Load(tx, ID(id))
		switch late := tx.Now().Sub(r.LeaseUntil); {
		case !found || r.Over():
		case r.Question && !tx.Now().Before(r.Deadline):
			s.end(tx, r, Result{Error: "it gave no answer in time"})
		case late < 0:
			checks.Set(tx, r.LeaseUntil, id)
		case late > stall || tx.Now().Sub(started) < pickUp:
			checks.Set(tx, extendLease(tx, r).LeaseUntil, id)
		case r.Status == Queued:
			s.end(tx, r, Result{Error: "no runner took the question; start `coord serve` or `coord runner` on the machine where the agent was made"})
		default:
			s.end(tx, r, Result{Error: fmt.Sprintf("its runner has not been heard from for %s, and may have crashed or gone to sleep", Lease), CutOff: true})
		}
	})
}
