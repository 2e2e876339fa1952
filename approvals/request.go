package approvals

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/relay"
)

// ID names a request. It is short enough to type.
type ID string

// Status is where a request stands. It leaves Pending once.
type Status string

// The statuses of a request.
const (
	Pending   Status = "pending"
	Approved  Status = "approved"
	Denied    Status = "denied"
	Expired   Status = "expired"
	Cancelled Status = "cancelled"
)

// Request is an agent's question to its approvers: may I do this?
type Request struct {
	ID       ID             `json:"id"`
	Revision int            `json:"revision"` // grows with each change
	Agent    relay.Party    `json:"agent"`
	OwnAgent bool           `json:"own_agent,omitempty"` // the agent is a job made for this request
	Owner    people.Ref     `json:"owner"`
	Thread   relay.ThreadID `json:"thread"`
	Key      string         `json:"key,omitempty"`

	Title     string    `json:"title"`
	Detail    string    `json:"detail,omitempty"`
	Action    Action    `json:"action,omitzero"`
	Call      Call      `json:"call,omitzero"`
	Approvers Approvers `json:"approvers"` // all who may vote now
	CreatedAt time.Time `json:"created_at"`
	ShowAt    time.Time `json:"show_at,omitzero"` // set while its approvers are not yet to be troubled
	ExpiresAt time.Time `json:"expires_at"`
	OverdueAt time.Time `json:"overdue_at,omitzero"` // when its expiry began to be held
	Warnings  []string  `json:"warnings,omitempty"`
	Restored  bool      `json:"restored,omitempty"` // it was pending in a backup that was restored

	Rule      string    `json:"rule,omitempty"`     // the reason of the gateway's rules, if Detail is the caller's
	Needs     []Need    `json:"needs,omitempty"`    // read them with AllNeeds
	Channels  []string  `json:"channels,omitempty"` // where its cards go, by name; none for the usual place
	Votes     []Vote    `json:"votes,omitempty"`
	Reminders Reminders `json:"reminders,omitzero"`
	// Escalated are those who were let in late, most recently at EscalatedAt.
	Escalated   Approvers `json:"escalated,omitzero"`
	EscalatedAt time.Time `json:"escalated_at,omitzero"`

	Status    Status    `json:"status"`
	Outcome   Outcome   `json:"outcome,omitzero"`
	Grant     Grant     `json:"grant,omitzero"`
	Allowance Allowance `json:"allowance,omitzero"`
	Run       Run       `json:"run,omitzero"`
}

// Action is exactly what an approval covers.
type Action struct {
	Text    string   `json:"text,omitempty"` // a command line, or any description
	Dir     string   `json:"dir,omitempty"`
	Scripts []Script `json:"scripts,omitempty"`
}

// Script is a file whose content is part of an Action.
type Script struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// Digest is the same for two actions only if they are the same.
func (a Action) Digest() string {
	parts := []string{a.Text, a.Dir}
	for _, script := range a.Scripts {
		parts = append(parts, script.Path, script.SHA256)
	}
	return digest(parts...)
}

func digest(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// Outcome is how a request left Pending.
type Outcome struct {
	By   people.Ref `json:"by,omitzero"`   // zero if no person did it
	Via  string     `json:"via,omitempty"` // as in people.Caller
	At   time.Time  `json:"at"`
	Note string     `json:"note,omitempty"`

	Message     relay.MessageID `json:"message"`
	DeliveredAt time.Time       `json:"delivered_at,omitzero"` // when the agent picked it up
	Effect      string          `json:"effect,omitempty"`      // what the gateway did about it, if that was not left to the agent
}

// Grant is the right, given by an approval, to do the action once. A request
// with no action has none.
type Grant struct {
	LapsesAt time.Time `json:"lapses_at"`
	SpentAt  time.Time `json:"spent_at,omitzero"`
	Attempt  string    `json:"attempt,omitempty"` // digest of the spender's secret
	Void     string    `json:"void,omitempty"`    // why it can no longer be spent
}

// Open reports whether the grant can still be spent.
func (g Grant) Open() bool { return !g.LapsesAt.IsZero() && g.SpentAt.IsZero() && g.Void == "" }

// Run is how the action went, as its spender reported.
type Run struct {
	EndedAt  time.Time `json:"ended_at"`
	ExitCode int       `json:"exit_code"`
	Signal   string    `json:"signal,omitempty"`
	Error    string    `json:"error,omitempty"` // why it could not start
	Tool     bool      `json:"tool,omitempty"`  // it was a tool call, which only succeeds or fails
}

// AgentID is the id of the agent that asked.
func (r Request) AgentID() relay.AgentID { return relay.AgentID(r.Agent.ID) }

// finished reports whether the agent has nothing more to do with the request.
func (r Request) finished() bool {
	running := !r.Grant.SpentAt.IsZero() && r.Run.EndedAt.IsZero()
	return r.Status != Pending && !r.Grant.Open() && !running
}

func (r Request) visibleTo(caller people.Caller) bool {
	return r.Agent.OpenTo(caller) || caller.Agent == "" && r.Approvers.Include(caller.Person.ID)
}
