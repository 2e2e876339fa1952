package relay

import (
	"github.com/coordigent/coordigent/internal/store"
)

// Advice is what the gateway tells agents unasked.
type Advice struct {
	// Thread is that of earlier advice on the same matter. If it is empty or has
	// been removed, a new one is opened.
	Thread  ThreadID
	To      []Agent
	Subject string
	Text    string // Markdown
	// Wakes makes it reason to start a resident. Otherwise it waits for the next turn.
	Wakes bool
	// For, if set, is the resident in whose place a session gets it. The session is
	// then woken as the resident would be, and hands it back if it ends first.
	For *Party
}

// Advise sends advice from the system agent. It is mail like any other, on a
// thread that is mirrored like one between agents, but no limit, rule or budget
// applies.
func (r *Relay) Advise(tx *store.Tx, a Advice) Message {
	thread, found := threads.Get(tx, a.Thread)
	if !found {
		thread = newThread(tx, a.Subject)
	}
	m := Message{Kind: Notice, From: System(), Subject: a.Subject, Text: a.Text, Urgent: a.Wakes}
	for _, agent := range a.To {
		m.To = append(m.To, Recipient{Party: agent.Party(), For: a.For})
	}
	return r.post(tx, thread, m)
}
