// Package claims knows which agent is changing which file, and warns an agent
// before it edits one that another holds.
//
// A claim is advice and not a lock: any number of agents can hold one file. The
// earlier claim has precedence, so two agents never stop each other.
package claims

import (
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/events"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

const (
	quietTime   = 30 * time.Minute // without an edit, after which an edit's claim ends
	maxPerAgent = 1000
)

// Claim says that an agent is changing what a path names.
type Claim struct {
	Agent relay.AgentID `json:"agent"`
	// Path starts at the top of the repository. It names a file, all in a folder, or
	// with Glob what matches it.
	Path string `json:"path"`
	Glob bool   `json:"glob,omitempty"`
	// Repo tells apart the repositories of one namespace. Empty is any.
	Repo   string    `json:"repo,omitempty"`
	ByHand bool      `json:"by_hand,omitempty"`
	Note   string    `json:"note,omitempty"`
	Edit   string    `json:"edit,omitempty"` // the first tool call that was let change the file
	Since  time.Time `json:"since"`
	Until  time.Time `json:"until"`
}

const (
	// byBase holds the claims of a namespace by Claim.base. So an edit reads one
	// record for each folder above its file, however many claims there are.
	byBase  = store.Table[string, []Claim]("claims")
	byPath  = store.Index("claims-by-path") // see listKey
	byAgent = store.Index("claims-of")      // per agent: paths
	lapses  = timers.Queue("claim-lapse")   // "agent path"
)

// Service applies the rules. Register observers before it is used; each runs
// inside the transaction that it reports.
type Service struct {
	relay   *relay.Relay
	onShare []func(tx *store.Tx, editor, holder relay.Agent, files []string)
}

// New returns a service that observes the relay from now on.
func New(r *relay.Relay) *Service {
	r.OnEnded(func(tx *store.Tx, agent relay.Agent) { release(tx, agent, func(Claim) bool { return true }) })
	return &Service{relay: r}
}

// OnShare has fn told each time an agent begins to edit files that another holds.
func (s *Service) OnShare(fn func(tx *store.Tx, editor, holder relay.Agent, files []string)) {
	s.onShare = append(s.onShare, fn)
}

// Paths returns, in order, what an agent held before this transaction.
func Paths(tx *store.Tx, agent relay.AgentID) []string {
	return byAgent.Of(string(agent)).Peek(tx, store.Span{}).Members
}

func count(tx *store.Tx, agent relay.AgentID) int {
	return byAgent.Of(string(agent)).Peek(tx, store.Span{Limit: 1}).Total
}

func baseKey(namespace, base string) string { return namespace + "/" + base }

// listKey sorts by namespace and path. No path holds a tab.
func listKey(namespace, path string, agent relay.AgentID) string {
	return namespace + "/" + path + "\t" + string(agent)
}

// find returns an agent's claim on exactly a path, even if it has lapsed.
func find(tx *store.Tx, namespace string, agent relay.AgentID, path string) (Claim, bool) {
	for _, c := range slices.Concat(byBase.All(tx, basesOf(namespace, path))...) {
		if c.Agent == agent && c.Path == path {
			return c, true
		}
	}
	return Claim{}, false
}

// basesOf returns the keys under which a claim on path may be. An edited file can
// have a name that looks like a glob.
func basesOf(namespace, path string) []string {
	return slices.Compact([]string{baseKey(namespace, path), baseKey(namespace, claimOn(path).base())})
}

func prefetch(tx *store.Tx, ids []string) {
	keys := make([]string, len(ids))
	for i, id := range ids {
		keys[i] = byBase.Key(id)
	}
	tx.Prefetch(keys...)
}

// above returns the keys of the claims that could cover path.
func above(namespace, path string) []string {
	keys := []string{baseKey(namespace, ""), baseKey(namespace, path)}
	for i := range len(path) {
		if path[i] == '/' {
			keys = append(keys, baseKey(namespace, path[:i]))
		}
	}
	return keys
}

// covering returns the claims in force on a path, the earliest first.
func covering(tx *store.Tx, namespace, repo, path string) []Claim {
	found := slices.DeleteFunc(slices.Concat(byBase.All(tx, above(namespace, path))...), func(c Claim) bool {
		return !c.covers(path) || c.lapsed(tx) || c.Repo != repo && c.Repo != "" && repo != ""
	})
	slices.SortStableFunc(found, func(a, b Claim) int { return a.Since.Compare(b.Since) })
	return found
}

func (c Claim) lapsed(tx *store.Tx) bool { return !tx.Now().Before(c.Until) }

// after returns the time from which a new claim counts. It is later than the
// others', whatever the clocks of the gateways say.
func after(tx *store.Tx, others []Claim) time.Time {
	since := tx.Now()
	for _, c := range others {
		if !since.After(c.Since) {
			since = c.Since.Add(time.Millisecond)
		}
	}
	return since
}

// save stores a claim, in place of any that the agent has on the same path.
func save(tx *store.Tx, agent relay.Agent, c Claim) {
	before, had := find(tx, agent.Namespace, agent.ID, c.Path)
	if had {
		drop(tx, agent, before)
	}
	key := baseKey(agent.Namespace, c.base())
	list, _ := byBase.Get(tx, key)
	byBase.Put(tx, key, append(list, c))
	byPath.Add(tx, listKey(agent.Namespace, c.Path, agent.ID))
	byAgent.Of(string(agent.ID)).Add(tx, c.Path)
	if !had || c.Until.Before(before.Until) {
		lapses.Set(tx, c.Until, string(agent.ID)+" "+c.Path)
	}
}

func drop(tx *store.Tx, agent relay.Agent, c Claim) {
	key := baseKey(agent.Namespace, c.base())
	list, _ := byBase.Get(tx, key)
	if list = slices.DeleteFunc(list, func(other Claim) bool { return other.Agent == c.Agent && other.Path == c.Path }); len(list) > 0 {
		byBase.Put(tx, key, list)
	} else {
		byBase.Delete(tx, key)
	}
	byPath.Remove(tx, listKey(agent.Namespace, c.Path, agent.ID))
	byAgent.Of(string(agent.ID)).Remove(tx, c.Path)
}

// held returns an agent's claims on the given paths.
func held(tx *store.Tx, agent relay.Agent, paths []string) (list []Claim) {
	var keys []string
	for _, path := range paths {
		keys = append(keys, basesOf(agent.Namespace, path)...)
	}
	prefetch(tx, keys)
	for _, path := range paths {
		if c, ok := find(tx, agent.Namespace, agent.ID, path); ok {
			list = append(list, c)
		}
	}
	return list
}

// release ends and returns those of an agent's claims that match.
func release(tx *store.Tx, agent relay.Agent, match func(Claim) bool) []Claim {
	return end(tx, agent, held(tx, agent, byAgent.Of(string(agent.ID)).Range(tx, store.Span{}).Members), match)
}

func end(tx *store.Tx, agent relay.Agent, list []Claim, match func(Claim) bool) []Claim {
	list = slices.DeleteFunc(list, func(c Claim) bool { return !match(c) })
	for _, c := range list {
		drop(tx, agent, c)
	}
	if len(list) > 0 {
		changed(tx, agent)
	}
	return list
}

func changed(tx *store.Tx, agent relay.Agent) {
	events.Publish(tx, events.AgentChanged, string(agent.ID))
}
