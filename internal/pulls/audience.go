package pulls

import (
	"cmp"
	"slices"

	"github.com/coordigent/coordigent/adapters/github"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// listener is an agent that hears of a branch.
type listener struct {
	relay.Agent

	reader relay.Agent // itself, or a session that gets its mail
	leads  bool        // it may be woken
}

// audience returns the agents on a branch that may hear of what happens to it in
// repo. So that two do not mend one thing at once, only one resident of each owner
// is woken, the one nearest the top of the repository, and a session in a
// resident's folder takes its place.
func (s *Service) audience(tx *store.Tx, source github.Branch, repo github.Repo) []listener {
	agents := slices.DeleteFunc(relay.OnBranch(tx, string(source.Repo), source.Name), func(a relay.Agent) bool {
		return !s.config.Scope.allows(a.Owner.Name, source.Repo) || !s.config.Scope.allows(a.Owner.Name, repo)
	})
	slices.SortFunc(agents, func(a, b relay.Agent) int { return cmp.Or(len(a.Dir)-len(b.Dir), a.CreatedAt.Compare(b.CreatedAt)) })
	var all []listener
	led, standsIn := map[people.ID]bool{}, map[relay.AgentID]bool{}
	for _, agent := range agents {
		l := listener{Agent: agent, reader: agent}
		if _, paused := relay.Paused(tx, agent.Party()); agent.Wakeable() && !led[agent.Owner.ID] {
			l.leads, led[agent.Owner.ID] = true, true
			for _, session := range relay.InFolder(tx, agent.Owner.ID, agent.Dir, relay.Session) {
				if !paused && slices.ContainsFunc(agents, func(a relay.Agent) bool { return a.ID == session.ID }) {
					l.reader, standsIn[session.ID] = session, true
					break
				}
			}
		}
		all = append(all, l)
	}
	return slices.DeleteFunc(all, func(l listener) bool { return standsIn[l.ID] })
}
