package relay

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// onBranch lists the live agents that have a branch and a remote: "digest id".
const onBranch = store.Index("agents-on")

func branchPrefix(remote, branch string) string {
	return fmt.Sprintf("%.16x ", sha256.Sum256([]byte(remote+" "+branch)))
}

// branchEntry is the agent's entry in onBranch, or "".
func (a Agent) branchEntry() string {
	if !a.Live() || a.Kind == Job || a.Remote == "" || a.Branch == "" {
		return ""
	}
	return branchPrefix(a.Remote, a.Branch) + string(a.ID)
}

// trackBranch keeps onBranch true as an agent changes.
func trackBranch(tx *store.Tx, before, after Agent) {
	old, current := before.branchEntry(), after.branchEntry()
	if old != current && old != "" {
		onBranch.Remove(tx, old)
	}
	if old != current && current != "" {
		onBranch.Add(tx, current)
	}
}

// OnBranch returns the live agents that say they work on a branch of a remote.
func OnBranch(tx *store.Tx, remote, branch string) []Agent {
	return branchAgents(tx, branchPrefix(remote, branch))
}

// OnAnyBranch returns the live agents that have a branch and a remote.
func OnAnyBranch(tx *store.Tx) []Agent { return branchAgents(tx, "") }

func branchAgents(tx *store.Tx, prefix string) []Agent {
	var ids []string
	for _, entry := range onBranch.Peek(tx, store.Span{Prefix: prefix}).Members {
		_, id, _ := strings.Cut(entry, " ")
		ids = append(ids, id)
	}
	return slices.DeleteFunc(agents.All(tx, ids), func(a Agent) bool {
		return a.branchEntry() == "" || !strings.HasPrefix(a.branchEntry(), prefix)
	})
}

// SetBranch records what is checked out in the folder of an agent of the caller's.
func (r *Relay) SetBranch(tx *store.Tx, caller people.Caller, address, remote, branch string) (Agent, error) {
	agent, err := r.FindAgent(tx, address)
	if err = cmp.Or(err, agent.RequireLive()); err != nil {
		return Agent{}, err
	}
	if !agent.Party().OpenTo(caller) {
		return Agent{}, notOwner(agent, "say which branch it is on")
	}
	activity := agent.Activity()
	activity.Remote, activity.Branch = strings.ToLower(remote), branch
	return SetActivity(tx, agent.ID, activity), nil
}
