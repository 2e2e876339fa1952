package relay

import (
	"cmp"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// Ask puts a question to a resident, on a thread of its own. It never enters the
// resident's inbox, and so stays out of its live conversation. As in Send, a
// question refused for its hop is kept as a dead letter.
func (r *Relay) Ask(tx *store.Tx, caller people.Caller, target, text string) (Message, error) {
	s, err := r.prepare(tx, caller, Draft{Text: text})
	if err != nil {
		return Message{}, err
	}
	agent, err := r.FindTarget(tx, target)
	if err != nil {
		return Message{}, err
	}
	if !agent.Wakeable() {
		return Message{}, fault.New(fault.Conflict, "cannot_be_asked",
			"nothing can start %s to answer; write to it with `coord msg`, or ask an agent made with --client or --run", agent.Party())
	}
	m := Message{Kind: Question, From: s.from, Subject: s.thread.Subject, Text: text, Private: true}
	if m.To, err = one(tx, s.from, agent.Party()); err != nil {
		return Message{}, err
	}
	if err := cmp.Or(checkAsk(tx, s.from, agent), RequireUnpaused(tx, agent.Party())); err != nil {
		return Message{}, err
	}
	if err := r.spendRate(tx, s.from, false); err != nil {
		return Message{}, err
	}
	if s.from.Kind == AgentParty {
		if err := r.spendHop(tx, s, &m); err != nil {
			return Message{}, err
		}
	}
	s.thread.Private, m.ExpiresAt = true, time.Time{} // whoever asks sets the deadline
	return r.post(tx, s.thread, m), nil
}

// WantsAnswer reports whether the last words of the run that m starts go back on
// its thread. A person who writes to an agent always expects to hear from it.
func (m Message) WantsAnswer() bool {
	return m.Kind == Text && (m.ReplyTo != nil || m.From.Kind == PersonParty)
}

// Reply sends a run's last words as the answer to the message that started it.
// They are exempt from rate and length, but not from the hop budget.
func (r *Relay) Reply(tx *store.Tx, agent Agent, to Message, text string) (Message, error) {
	owner, _ := people.Get(tx, agent.Owner.ID)
	return r.Send(tx, people.Caller{Person: owner, Agent: string(agent.ID)}, Draft{ReplyTo: string(to.ID), Text: text, exempt: true})
}

// Conclude puts a run's last words on the thread of the question or the task that
// started it. They go to the asker's inbox only if deliver is set, but whoever put
// a question can always read them there.
func (r *Relay) Conclude(tx *store.Tx, agent Agent, to Message, text string, deliver bool) Message {
	thread, _ := threads.Get(tx, to.Thread)
	m := Message{Kind: Text, From: agent.Party(), Subject: to.Subject, Text: text, Answers: to.ID, Private: true, Aside: deliver}
	if to.Kind == Question {
		m.To = to.Asker(tx, deliver)
	}
	return r.post(tx, thread, m)
}

// Asker addresses what comes of a question. One who waits for it needs no delivery.
func (m Message) Asker(tx *store.Tx, deliver bool) []Recipient {
	if deliver {
		return []Recipient{{Party: m.From}}
	}
	return []Recipient{{Party: m.From, DeliveredAt: tx.Now()}}
}
