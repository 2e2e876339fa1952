package relay

import (
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// MessageID is a message's UUID.
type MessageID string

// MessageKind is what a message is for.
type MessageKind string

// The kinds of message.
const (
	Text     MessageKind = "text"     // what an agent or a person wrote
	Decision MessageKind = "decision" // how a request ended
	Notice   MessageKind = "notice"   // what the gateway reports
	Task     MessageKind = "task"     // a scheduled prompt
	Question MessageKind = "question" // what Ask puts to an agent
)

// Message is one entry in a thread.
type Message struct {
	ID      MessageID   `json:"id"`
	Thread  ThreadID    `json:"thread"`
	Kind    MessageKind `json:"kind"`
	From    Party       `json:"from"`
	To      []Recipient `json:"to,omitempty"`
	Subject string      `json:"subject"`
	Text    string      `json:"text"` // Markdown
	SentAt  time.Time   `json:"sent_at"`

	ReplyTo *Party    `json:"reply_to,omitempty"` // an answer is wanted, at this address
	Answers MessageID `json:"answers,omitempty"`
	Ref     string    `json:"ref,omitempty"` // the thing that its thread is about

	// Private keeps it from all but its sender, its recipients and their owners.
	Private bool `json:"private,omitempty"`
	// Aside says that it is between a person and an agent, and belongs in the
	// person's private chat wherever the rest of the thread is shown.
	Aside bool `json:"aside,omitempty"`
	// Urgent says that it is a notice that wakes a resident.
	Urgent bool `json:"urgent,omitempty"`

	Hop       int       `json:"hop,omitempty"`      // its place in a chain of agents
	LastHop   int       `json:"last_hop,omitempty"` // where a sender has had that chain end early
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	Refusal   string    `json:"refusal,omitempty"` // why it is a dead letter

	MaxRuntime time.Duration `json:"max_runtime,omitempty"` // of the run that a task starts

	full, unwoken []string // for Caveat, and so only in what Send returns
}

// Recipient is a party that a message is for.
type Recipient struct {
	Party
	DeliveredAt time.Time `json:"delivered_at,omitzero"`
	For         *Party    `json:"for,omitempty"` // the resident in whose place a session gets it
	// Quiet says that the sender could not wake it, so the message waits for its next turn.
	Quiet bool `json:"quiet,omitempty"`
}

// Status is how far a message has come.
type Status string

// The statuses of a message.
const (
	Queued    Status = "queued"
	Delivered Status = "delivered"
	Expired   Status = "expired" // still in the inbox, but it wakes nobody
	Dead      Status = "dead"
)

const messages = store.Table[MessageID, Message]("message")

// StatusFor is how far the message has come for one recipient.
func (m Message) StatusFor(to Party, now time.Time) Status {
	switch i := m.recipient(to.ID); {
	case m.Refusal != "":
		return Dead
	case i >= 0 && !m.To[i].DeliveredAt.IsZero():
		return Delivered
	case !m.ExpiresAt.IsZero() && !now.Before(m.ExpiresAt):
		return Expired
	}
	return Queued
}

// Status is Delivered once every recipient has the message, and otherwise the
// status of those who do not.
func (m Message) Status(now time.Time) Status {
	for _, to := range m.To {
		if status := m.StatusFor(to.Party, now); status != Delivered {
			return status
		}
	}
	return Delivered
}

// Recipients names whom the message is for.
func (m Message) Recipients() string {
	list := make([]string, len(m.To))
	for i, to := range m.To {
		list[i] = to.String()
	}
	return strings.Join(list, ", ")
}

func (m Message) parties() []Party {
	parties := []Party{m.From}
	for _, to := range m.To {
		parties = append(parties, to.Party)
	}
	return parties
}

func (m Message) recipient(id string) int {
	return slices.IndexFunc(m.To, func(to Recipient) bool { return to.ID == id })
}

func (m Message) visibleTo(tx *store.Tx, caller people.Caller) bool {
	if m.Refusal != "" {
		return m.From.OpenTo(caller)
	}
	if anyOpenTo(m.parties(), caller) {
		return true
	}
	thread, _ := threads.Get(tx, m.Thread)
	// An agent overhears only those who could have written to it, or a shared
	// thread would carry what the access rules refuse.
	return !m.Private && slices.ContainsFunc(thread.Members, func(member Party) bool {
		return member.OpenTo(caller) && (caller.Agent == "" || MayWrite(tx, m.From, member) == nil)
	})
}

// newestVisible reads a page of a log of messages, less those that the caller may not see.
func newestVisible(tx *store.Tx, caller people.Caller, log store.Log, page Page) List[Message] {
	ids, next := newest(tx, log, page)
	return List[Message]{slices.DeleteFunc(messages.All(tx, ids), func(m Message) bool { return !m.visibleTo(tx, caller) }), next}
}

func anyOpenTo(parties []Party, caller people.Caller) bool {
	return slices.ContainsFunc(parties, func(p Party) bool { return p.OpenTo(caller) })
}

// GetMessage returns a message that the caller may see.
func GetMessage(tx *store.Tx, caller people.Caller, id MessageID) (Message, error) {
	m, ok := messages.Get(tx, MessageID(strings.ToLower(string(id))))
	if !ok || !m.visibleTo(tx, caller) {
		return Message{}, fault.New(fault.NotFound, "message_not_found",
			"you have no message %.64q; `coord message inbox` lists yours", id)
	}
	return m, nil
}

// LoadMessages returns messages with no regard to who asks, for the gateway's
// own use.
func LoadMessages(tx *store.Tx, ids ...string) []Message { return messages.All(tx, ids) }

// newID returns a UUID that sorts by time, which keeps new records together.
func newID() string { return uuid.Must(uuid.NewV7()).String() }
