package claims

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

const (
	// DefaultLife is for a caller that names no time.
	DefaultLife = 2 * time.Hour
	maxLife     = 24 * time.Hour
	// maxGlobs bounds what an edit matches its path against, in each folder above it.
	maxGlobs = 200
)

// Wish is a claim made by hand.
type Wish struct {
	Paths []string
	Note  string
	For   time.Duration
}

// Take claims paths and globs for the calling agent, or renews its claims on them.
// It also returns the others' claims that they overlap.
func Take(tx *store.Tx, caller people.Caller, w Wish) (taken, others []Claim, err error) {
	agent, err := claimant(tx, caller)
	if err != nil {
		return nil, nil, err
	}
	if w.For < time.Second || w.For > maxLife {
		return nil, nil, fault.New(fault.Invalid, "invalid_duration", "a claim lasts from 1s to 24h; claim again to keep it longer")
	}
	if taken, err = patterns(w.Paths); err != nil {
		return nil, nil, err
	}
	total := count(tx, agent.ID)
	for i, wanted := range taken {
		theirs := slices.DeleteFunc(overlapping(tx, agent.Namespace, wanted), func(c Claim) bool { return c.Agent == agent.ID })
		c, had := find(tx, agent.Namespace, agent.ID, wanted.Path)
		if !had {
			beside, _ := byBase.Get(tx, baseKey(agent.Namespace, wanted.base()))
			if total++; total > maxPerAgent || len(beside) >= maxGlobs {
				return nil, nil, fault.New(fault.Conflict, "too_many_claims",
					"an agent holds at most %d paths, and a folder has at most %d globs; release some, or claim a whole folder", maxPerAgent, maxGlobs)
			}
		}
		if !had || c.lapsed(tx) {
			c = Claim{Agent: agent.ID, Path: wanted.Path, Glob: wanted.Glob, Since: after(tx, theirs)}
		}
		c.ByHand, c.Note, c.Until = true, cmp.Or(strings.Join(strings.Fields(w.Note), " "), c.Note), tx.Now().Add(w.For)
		save(tx, agent, c)
		taken[i], others = c, append(others, theirs...)
	}
	changed(tx, agent)
	return taken, sorted(others), nil
}

// Release ends the calling agent's claims on the given paths and on all that they
// cover, and returns those claims.
func Release(tx *store.Tx, caller people.Caller, paths []string) ([]Claim, error) {
	agent, err := claimant(tx, caller)
	if err != nil {
		return nil, err
	}
	named, err := patterns(paths)
	if err != nil {
		return nil, err
	}
	return release(tx, agent, func(c Claim) bool {
		return slices.ContainsFunc(named, func(pattern Claim) bool { return pattern.covers(c.Path) })
	}), nil
}

func claimant(tx *store.Tx, caller people.Caller) (relay.Agent, error) {
	if caller.Agent == "" {
		return relay.Agent{}, fault.New(fault.Invalid, "agent_required", "only an agent holds files; name one of yours with --as")
	}
	agent, _ := relay.GetAgent(tx, relay.AgentID(caller.Agent))
	return agent, agent.RequireLive()
}
