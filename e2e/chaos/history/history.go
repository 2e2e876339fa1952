// Package history is the record of a chaos run, and the checker that judges it.
//
// It shares no code with the product, so that one's mistake is not the other's.
//
// It is not for use outside this module.
package history

import "time"

// History is what was done and seen during a run, and what was left at its end.
// Times are measured from the start of the run, on one clock.
type History struct {
	Seed     uint64
	Requests []*Request
	Streams  []*Stream
	Faults   []Fault
	// Repeats counts the chat events that a platform was told to send twice.
	Repeats int
	// Unasked lists the requests in the store that no caller was told of.
	Unasked []string
	// AuditError is what `coord audit verify` said, if it failed.
	AuditError string
	// Trouble is whatever else went wrong: a wait in vain, a process that ended by
	// itself, a platform's rule that was broken.
	Trouble []string
}

// Fault is one injected fault that took effect.
type Fault struct {
	Kind       string
	From, Till time.Duration
}

// The statuses of a request.
const (
	Pending   = "pending"
	Approved  = "approved"
	Denied    = "denied"
	Expired   = "expired"
	Cancelled = "cancelled"
)

// Outcome is where a request stands. By gave the last vote. Via is "api", "slack" or "telegram".
type Outcome struct {
	Status  string
	By, Via string `json:",omitempty"`
}

// Ended reports whether the request is known and no longer pending.
func (o Outcome) Ended() bool { return o.Status != "" && o.Status != Pending }

// shows reports whether o tells the truth, though perhaps without saying who.
func (o Outcome) shows(truth Outcome) bool {
	return o == truth || o == Outcome{Status: truth.Status}
}

// Request is one request for approval whose making was acknowledged.
type Request struct {
	ID        string
	Approvers []string
	Joint     bool          // both of its two approvers must approve
	Chats     []string      // where it should have a card
	Deadline  time.Duration // no later than its expiry; 0 if that is after the run
	Ops       []Op

	// As found at the end.
	Final   Outcome // zero if the request is gone
	Spent   bool
	Cards   []Card
	Notices int       // decision messages about it in its agent's inbox
	Audit   []Outcome // its "request." entries; the making has the status Pending
	// AuditSpends counts its "grant.spent" entries.
	AuditSpends int
}

// Kind is what an Op does.
type Kind string

// The kinds of Op.
const (
	Decide   Kind = "decide"
	Withdraw Kind = "withdraw"
	Spend    Kind = "spend"
	Finish   Kind = "report a run"
	Read     Kind = "read" // by a waiter, or by whoever looks at the chat
)

// The results of an Op, besides the code of a refusal.
const (
	OK = "ok"
	// Unknown has had no answer, so it may take effect at any time, or never.
	Unknown = "unknown"
)

// Op is one thing done to a request, with all its retries.
type Op struct {
	Kind         Kind
	Call, Return time.Duration
	Want         Outcome `json:",omitzero"`  // of a Decide or a Withdraw
	Attempt      string  `json:",omitempty"` // of a Spend
	// Kept says that a platform has taken this answer and promises to deliver it.
	Kept   bool `json:",omitempty"`
	Result string
	Seen   Outcome `json:",omitzero"`
}

// Card is one copy of a request's card.
type Card struct {
	Chat    string
	Request string  // the id that it shows
	Shows   Outcome // once the gateways had nothing left to post
	// Tapped is what it showed after a tap, which only a pending duplicate gets.
	Tapped Outcome `json:",omitzero"`
}

// Stream is a series of messages from one sender to one agent.
type Stream struct {
	Name     string
	Sent     []string // acknowledged by the gateway, or typed in chat
	Received []string // as the agent first saw each in its inbox
	Stored   []string // as its thread has them at the end
}
