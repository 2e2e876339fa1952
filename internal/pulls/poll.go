package pulls

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/coordigent/coordigent/adapters/github"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

// restRounds is how many polls pass over a branch that GitHub refuses to show.
const restRounds = 10

// Poll looks at every branch that has an agent, again and again until ctx ends.
// It needs a token.
func (f *Feed) Poll(ctx context.Context, every time.Duration) {
	resting := map[github.Branch]int{}
	for live := true; live; live = timers.Sleep(ctx, every) {
		// If the store is down, the next round tries again.
		watched, _ := store.Read(ctx, f.store, func(tx *store.Tx) ([]github.Branch, error) { return f.watched(relay.OnAnyBranch(tx)), nil })
		rested := resting
		resting = map[github.Branch]int{}
		for _, source := range watched {
			if rested[source] > 0 {
				resting[source] = rested[source] - 1
			} else if f.poll(ctx, source, every) {
				resting[source] = restRounds
			}
		}
	}
}

// watched returns the branches of some agents that are polled.
func (f *Feed) watched(agents []relay.Agent) (sources []github.Branch) {
	for _, agent := range agents {
		source := github.Branch{Repo: github.Repo(agent.Remote), Name: agent.Branch}
		if f.api.Serves(source.Repo) && f.rules.config.Scope.allows(agent.Owner.Name, source.Repo) {
			sources = append(sources, source)
		}
	}
	return slices.Compact(sources) // the index has those of one branch together
}

// poll passes on one branch's news, and reports whether GitHub refused to show it.
func (f *Feed) poll(ctx context.Context, source github.Branch, every time.Duration) (refused bool) {
	if !f.wait(ctx) {
		return false
	}
	defer f.done()
	r, err := f.look(ctx, source, every)
	limited, cancel := context.WithTimeout(ctx, logsLimit)
	defer cancel()
	f.addLogs(limited, r)
	trouble, troubled := errors.AsType[*github.Trouble](err)
	if !troubled {
		trouble = &github.Trouble{}
	}
	err = f.store.Update(ctx, func(tx *store.Tx) error {
		f.rules.take(tx, r)
		if b := loadBranch(tx, source); b.Trouble != trouble.Cause {
			b.Trouble, b.Fix = trouble.Cause, trouble.Fix
			b.save(tx)
			if troubled {
				tx.OnCommit(func() { f.log.Warn("GitHub could not be polled", "error", trouble, "fix", trouble.Fix) })
			}
		}
		return nil
	})
	if err != nil && ctx.Err() == nil {
		f.log.Warn("news from GitHub could not be stored, and will be asked for again", "error", err)
	}
	return trouble.Lasting && len(r.Pulls) == 0
}

// Troubles returns what kept the last poll from the branches of a person's agents,
// or for the admin of everybody's.
func (f *Feed) Troubles(tx *store.Tx, person people.Person) (troubles []github.Trouble) {
	agents := slices.DeleteFunc(relay.OnAnyBranch(tx), func(a relay.Agent) bool { return !person.Admin && a.Owner.ID != person.ID })
	for _, source := range f.watched(agents) {
		b := loadBranch(tx, source)
		if trouble := (github.Trouble{Cause: b.Trouble, Fix: b.Fix}); b.Trouble != "" && !slices.Contains(troubles, trouble) {
			troubles = append(troubles, trouble)
		}
	}
	return troubles
}
