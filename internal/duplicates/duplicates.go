// Package duplicates tells two agents of a namespace when they seem to have the same
// job. It goes by what they share with everybody: their task lines, their branches
// and the files that they hold. No prompt ever reaches it, and it calls no model.
package duplicates

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/claims"
	"github.com/coordigent/coordigent/internal/safetext"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

const (
	// memory is how long a task line is taken to be current, and a pair to know.
	memory = 24 * time.Hour
	// maxNamed keeps a fleet that was given one job on purpose from telling each of all.
	maxNamed    = 3
	fewestFiles = 3
)

// statement is what an agent has said of its job. It is apart from the agent's
// record, which changes at every turn.
type statement struct {
	Agent  relay.AgentID `json:"agent"`
	Task   string        `json:"task,omitempty"`
	Branch string        `json:"branch,omitempty"`
	At     time.Time     `json:"at"`
}

const (
	statements = store.Table[relay.AgentID, statement]("job")
	statedIn   = store.Index("jobs-in")                // per namespace: ids
	told       = store.Table[string, bool]("job-told") // by pairKey
)

// Lookout applies the rules.
type Lookout struct{ relay *relay.Relay }

// New returns a lookout that observes the relay from now on.
func New(r *relay.Relay) *Lookout {
	r.OnEnded(forget)
	return &Lookout{r}
}

func forget(tx *store.Tx, agent relay.Agent) {
	if statements.Has(tx, agent.ID) {
		statements.Delete(tx, agent.ID)
		statedIn.Of(agent.Namespace).Remove(tx, string(agent.ID))
	}
}

// match is another agent that seems to have the same job, and why.
type match struct {
	agent  relay.Agent
	reason string
}

// JobChanged compares an agent's task line and branch with the others'.
func (l *Lookout) JobChanged(tx *store.Tx, agent relay.Agent) {
	mine := readJob(agent.Task, agent.Branch)
	if !agent.Live() || agent.Task == "" && len(mine.onBranch)+len(mine.maybe) == 0 {
		forget(tx, agent)
		return
	}
	// Of two that speak at once, one conflicts here and then sees the other.
	others := statements.All(tx, statedIn.Of(agent.Namespace).Range(tx, store.Span{}).Members)
	statements.Put(tx, agent.ID, statement{agent.ID, agent.Task, agent.Branch, tx.Now()})
	statedIn.Of(agent.Namespace).Add(tx, string(agent.ID))

	slices.SortFunc(others, func(a, b statement) int { return b.At.Compare(a.At) })
	var matches []match
	for _, other := range others {
		if other.Agent == agent.ID || tx.Now().Sub(other.At) > memory || len(matches) == maxNamed {
			continue
		}
		if reason := compare(mine, readJob(other.Task, other.Branch)); reason != "" {
			theirs, _ := relay.GetAgent(tx, other.Agent)
			matches = append(matches, match{theirs, reason})
		}
	}
	l.tell(tx, agent, matches)
}

// compare says why two jobs seem to be one, or is empty.
func compare(a, b job) string {
	if ticket := sharedTicket(a, b); ticket != "" {
		return "both name " + safetext.Span(ticket)
	}
	if alike(a, b) {
		return "their task lines are alike"
	}
	return ""
}

// FilesShared compares the files of two agents that have one in common.
func (l *Lookout) FilesShared(tx *store.Tx, editor, holder relay.Agent, files []string) {
	mine, theirs := append(claims.Paths(tx, editor.ID), files...), claims.Paths(tx, holder.ID)
	slices.Sort(mine)
	mine = slices.Compact(mine)
	shared := 0
	for _, path := range mine {
		if _, found := slices.BinarySearch(theirs, path); found {
			shared++
		}
	}
	if shared >= fewestFiles && 2*shared > max(len(mine), len(theirs)) {
		l.tell(tx, editor, []match{{holder, fmt.Sprintf("most of their files are the same (%d)", shared)}})
	}
}

func pairKey(a, b relay.AgentID) string { return string(min(a, b) + " " + max(a, b)) }

// tell sends one note to an agent and to those of its matches that do not know yet.
func (l *Lookout) tell(tx *store.Tx, agent relay.Agent, matches []match) {
	note := relay.Advice{To: []relay.Agent{agent}, Subject: "Possibly the same job"}
	var lines []string
	for _, m := range matches {
		key := pairKey(agent.ID, m.agent.ID)
		if told.Has(tx, key) {
			continue
		}
		told.Put(tx, key, true)
		timers.Forget(tx, told.Key(key), memory)
		note.To = append(note.To, m.agent)
		lines = append(lines, fmt.Sprintf("- %s: %s.", m.agent.Introduction(), m.reason))
	}
	if len(lines) > 0 {
		note.Text = fmt.Sprintf("%s may have the same job as:\n\n%s\n\n"+
			"Each of you gets this once. If it is so, agree who goes on, with the message_send tool or `coord msg NAME TEXT`, and tell your user. If not, carry on.",
			agent.Introduction(), strings.Join(lines, "\n"))
		l.relay.Advise(tx, note)
	}
}
