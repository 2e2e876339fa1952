package pulls

import (
	"slices"
	"time"

	"github.com/coordigent/coordigent/adapters/github"
	"github.com/coordigent/coordigent/internal/retention"
	"github.com/coordigent/coordigent/internal/runs"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

const (
	keptCauses = 200
	keptTurns  = 10
	clockSlack = 5 * time.Second // between GitHub's clock and the gateway's
)

// urge is how strongly news calls for a run.
type urge int

const (
	none     urge = iota
	followUp      // more of a round that has woken the agent
	newRound
)

// wakes decides whether news wakes a resident, and keeps account. The cap counts
// rounds: all the failures of one attempt at one commit, one review, or one comment.
func (f *following) wakes(tx *store.Tx, l listener, n *news, limit relay.Rate) bool {
	prompted := []time.Time{relay.LastPrompted(tx, l.ID), relay.LastPrompted(tx, l.reader.ID)}
	f.Rounds = slices.DeleteFunc(f.Rounds, func(at time.Time) bool {
		return tx.Now().Sub(at) >= limit.Window || slices.ContainsFunc(prompted, at.Before)
	})
	full := limit.Count > 0 && len(f.Rounds) >= limit.Count
	f.Capped = f.Capped && full

	strongest := f.urgeOfFailures(n.failures)
	for _, c := range n.comments {
		if !mayBeOwn(tx, l, c) {
			strongest = max(strongest, f.urgeOfComment(c))
		}
	}
	f.Causes = last(f.Causes, keptCauses)
	switch {
	case strongest == none || f.Capped:
		return false
	case strongest == followUp: // a run that has yet to start will find it on the thread
		return !slices.ContainsFunc(relay.LoadMessages(tx, string(f.Waker)), func(m relay.Message) bool { return m.Status(tx.Now()) == relay.Queued })
	case full:
		f.Capped = true
		return false
	}
	f.Rounds = append(f.Rounds, tx.Now())
	return true
}

// first notes a cause, and reports whether it is new.
func (f *following) first(parts ...any) bool {
	cause := digest(parts...)
	if slices.Contains(f.Causes, cause) {
		return false
	}
	f.Causes = append(f.Causes, cause)
	return true
}

// urgeOfFailures begins a round for a new commit, and for a check that fails on
// the same one again: an agent can loop by re-running as well as by pushing.
func (f *following) urgeOfFailures(failures []github.Failure) (u urge) {
	for _, failure := range failures {
		if newCommit, newCheck := f.first(failure.Commit), f.first(failure.Commit, failure.Name); newCommit || !newCheck {
			u = newRound
		}
		u = max(u, followUp)
	}
	return u
}

// urgeOfComment wakes once for a review, whose parts are delivered one by one. If
// the part that came first had no words, the first that has is a follow-up.
func (f *following) urgeOfComment(c github.Comment) urge {
	switch {
	case c.Verdict == github.Approved && c.Text == "":
		return none
	case c.Review == 0:
		return newRound
	}
	switch newReview, firstWords := f.first(c.Review), c.Text != "" && f.first(c.Review, "words"); {
	case newReview:
		return newRound
	case firstWords:
		return followUp
	}
	return none
}

// turn is when a resident ran.
type turn struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

const lastTurns = store.Table[relay.AgentID, []turn]("pull-turns")

// RunEnded notes when a resident on a branch ran.
func RunEnded(tx *store.Tx, r runs.Run) {
	agent, _ := relay.GetAgent(tx, relay.AgentID(r.Agent.ID))
	if r.Question || agent.Remote == "" {
		return
	}
	turns, known := lastTurns.Get(tx, agent.ID)
	lastTurns.Put(tx, agent.ID, last(append(turns, turn{r.StartedAt, tx.Now()}), keptTurns))
	if !known {
		retention.Attach(tx, agent.ID.Key(), lastTurns.Key(agent.ID))
	}
}

// mayBeOwn reports whether the agent may have written a comment itself. It uses
// the account that opened the pull request, and so may its owner: only the time
// tells them apart.
func mayBeOwn(tx *store.Tx, l listener, c github.Comment) bool {
	if !c.ByOpener {
		return false
	}
	turns, _ := lastTurns.Get(tx, l.ID)
	return l.reader.State == relay.Working || slices.ContainsFunc(turns, func(t turn) bool {
		return c.At.After(t.From.Add(-clockSlack)) && c.At.Before(t.To.Add(clockSlack))
	})
}
