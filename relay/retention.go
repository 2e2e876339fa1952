package relay

import (
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/retention"
	"github.com/coordigent/coordigent/internal/store"
)

const (
	oldMessages = retention.Kind("message")
	oldThreads  = retention.Kind("thread") // those that were needed when their last message went
	oldAgents   = retention.Kind("agent")
)

// Key names the record of a thread, to attach others to.
func (id ThreadID) Key() string { return threads.Key(id) }

// Key names the record of a message.
func (id MessageID) Key() string { return messages.Key(id) }

// Key names the record of an agent, to attach others to.
func (id AgentID) Key() string { return agents.Key(id) }

// Keeper has a say in what retention removes. Any of its functions may be nil.
type Keeper struct {
	NeedsMessage func(*store.Tx, Message) bool
	NeedsThread  func(*store.Tx, Thread) bool
	// ThreadGone is called in the commit that removes a thread.
	ThreadGone func(*store.Tx, Thread)
}

// AddKeeper gives k its say from now on.
func (r *Relay) AddKeeper(k Keeper) { r.keepers = append(r.keepers, k) }

// Removers remove old messages, a thread with its last message, and agents that
// ended long ago. A message that a live agent has yet to pick up stays.
func (r *Relay) Removers() map[retention.Kind]retention.Remover {
	return map[retention.Kind]retention.Remover{oldMessages: r.removeMessage, oldThreads: r.removeThread, oldAgents: removeAgent}
}

func (r *Relay) removeMessage(tx *store.Tx, id string, cutOff time.Time) (needed bool) {
	m, found := messages.Get(tx, MessageID(id))
	if !found {
		return false
	}
	only := map[string]bool{id: true}
	if m.Refusal != "" {
		messages.Delete(tx, m.ID)
		dequeue(tx, deadLetters.Of(string(m.From.Owner)), only)
		return false
	}
	waits := func(to Recipient) bool {
		agent, _ := GetAgent(tx, AgentID(to.ID))
		return to.DeliveredAt.IsZero() && m.Kind != Question && agent.Live()
	}
	if slices.ContainsFunc(m.To, waits) || slices.ContainsFunc(r.keepers, func(k Keeper) bool { return k.NeedsMessage != nil && k.NeedsMessage(tx, m) }) {
		return true
	}
	messages.Delete(tx, m.ID)
	dequeue(tx, threadLog.Of(string(m.Thread)), only)
	for _, viewer := range m.viewers() {
		dequeue(tx, traffic.Of(viewer), only)
	}
	for _, to := range m.To {
		if m.Kind != Question { // which is in no inbox
			dequeue(tx, inboxLog.Of(to.ID), only)
		}
		if m.Kind != Question && to.DeliveredAt.IsZero() {
			dequeue(tx, waitingLog.Of(to.ID), only)
		}
	}
	if r.removeThread(tx, string(m.Thread), cutOff) {
		oldThreads.Note(tx, string(m.Thread))
	}
	return false
}

// removeThread leaves a thread that has messages to the removal of its last.
func (r *Relay) removeThread(tx *store.Tx, id string, _ time.Time) (needed bool) {
	thread, found := threads.Get(tx, ThreadID(id))
	if !found || hasMessages(tx, thread.ID) {
		return false
	}
	if slices.ContainsFunc(r.keepers, func(k Keeper) bool { return k.NeedsThread != nil && k.NeedsThread(tx, thread) }) {
		return true
	}
	retention.Delete(tx, thread.ID.Key())
	viewers := map[string]bool{}
	for _, member := range thread.Members {
		handed.Delete(tx, onThread(member.ID, thread.ID))
		viewers[member.ID], viewers[string(member.Owner)] = true, true
	}
	for viewer := range viewers {
		dequeue(tx, threadsOf.Of(viewer), map[string]bool{id: true})
	}
	for _, k := range r.keepers {
		if k.ThreadGone != nil {
			k.ThreadGone(tx, thread)
		}
	}
	return false
}

// hasMessages asks the newest's own record, since a log does not show what this
// transaction has removed. The commit fails if a message comes first.
func hasMessages(tx *store.Tx, thread ThreadID) bool {
	log := threadLog.Of(string(thread))
	for span := (store.Span{Reverse: true, Limit: 1}); !log.Empty(tx); span.Limit = 64 {
		entries := log.Peek(tx, span)
		if len(entries) == 0 {
			break
		} else if len(messages.All(tx, store.Values(entries))) > 0 {
			return true
		}
		span.After = entries[len(entries)-1].Position
	}
	return false
}

func removeAgent(tx *store.Tx, id string, cutOff time.Time) (needed bool) {
	agent, found := GetAgent(tx, AgentID(id))
	if !found || agent.Live() || agent.EndedAt.After(cutOff) { // if it has come back, it is noted as it ends again
		return false
	}
	retention.Delete(tx, agent.ID.Key())
	pastAgents.Remove(tx, id)
	handles.Remove(tx, agent.Name+" "+id)
	handles.Remove(tx, agent.Username+" "+id)
	handed.Delete(tx, id)
	freshStarts.Delete(tx, id)
	recentSends.Delete(tx, id)
	recentSends.Delete(tx, id+toPeople)
	for _, log := range []store.Log{inboxLog.Of(id), traffic.Of(id)} { // what it handed back
		for _, entry := range log.Peek(tx, store.Span{}) {
			log.Remove(tx, entry)
		}
	}
	return false
}
