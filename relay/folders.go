package relay

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// inFolder lists live agents, per owner and folder.
const inFolder = store.Index("agents-at")

func folderIndex(owner people.ID, dir string) store.Index {
	return inFolder.Of(fmt.Sprintf("%s/%.16x", owner, sha256.Sum256([]byte(dir))))
}

// trackFolder keeps inFolder true as an agent changes.
func trackFolder(tx *store.Tx, before, after Agent) {
	if before.Dir == after.Dir && before.Live() == after.Live() || after.Kind == Job {
		return
	}
	if before.Live() && before.Dir != "" {
		folderIndex(before.Owner.ID, before.Dir).Remove(tx, string(before.ID))
	}
	if after.Live() && after.Dir != "" {
		folderIndex(after.Owner.ID, after.Dir).Add(tx, string(after.ID))
	}
}

// InFolder returns a person's live agents of one kind that work in a folder, the
// newest first.
func InFolder(tx *store.Tx, owner people.ID, dir string, kind AgentKind) []Agent {
	if dir == "" {
		return nil
	}
	found := slices.DeleteFunc(agents.All(tx, folderIndex(owner, dir).Peek(tx, store.Span{}).Members), func(a Agent) bool {
		return !a.Live() || a.Kind != kind
	})
	slices.SortFunc(found, func(a, b Agent) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return found
}

// routeToSessions gives what is meant for a resident to its owner's live session
// in the same folder, so that two agents do not work there at once. A thread that
// the resident is already on stays with it.
func routeToSessions(tx *store.Tx, thread Thread, from Party, to []Recipient) []Recipient {
	routed := make([]Recipient, 0, len(to))
	for _, one := range to {
		session, found := standIn(tx, thread, from, one.Party)
		switch {
		case !found:
			routed = append(routed, one)
		case !slices.ContainsFunc(slices.Concat(to, routed), func(r Recipient) bool { return r.ID == string(session.ID) }):
			routed = append(routed, Recipient{Party: session.Party(), For: &one.Party})
		}
	}
	return routed
}

func standIn(tx *store.Tx, thread Thread, from, to Party) (Agent, bool) {
	if to.Kind != AgentParty || slices.ContainsFunc(thread.Members, func(m Party) bool { return m.ID == to.ID }) {
		return Agent{}, false
	}
	resident, _ := GetAgent(tx, AgentID(to.ID))
	if !resident.Wakeable() {
		return Agent{}, false
	}
	for _, session := range InFolder(tx, resident.Owner.ID, resident.Dir, Session) {
		if session.Namespace == resident.Namespace && string(session.ID) != from.ID {
			_, paused := Paused(tx, to)
			return session, !paused
		}
	}
	return Agent{}, false
}

// handBack returns to the residents what a session that has ended was given in
// their place, and never picked up.
func (r *Relay) handBack(tx *store.Tx, session Agent) {
	log := waitingLog.Of(string(session.ID))
	if log.Empty(tx) { // which also makes a message sent meanwhile a conflict
		return
	}
	for _, entry := range log.Peek(tx, store.Span{}) {
		m, _ := messages.Get(tx, MessageID(entry.Value))
		i := m.recipient(string(session.ID))
		if i < 0 || m.To[i].For == nil || !m.To[i].DeliveredAt.IsZero() || requireReachable(tx, *m.To[i].For) != nil {
			continue
		}
		log.Remove(tx, entry)
		m.To[i] = Recipient{Party: *m.To[i].For, Quiet: m.To[i].Quiet}
		messages.Put(tx, m.ID, m)
		thread, _ := threads.Get(tx, m.Thread)
		join(tx, thread, []Party{m.To[i].Party})
		traffic.Of(m.To[i].ID).Append(tx, string(m.ID))
		r.queue(tx, m, m.To[i].Party)
	}
}
