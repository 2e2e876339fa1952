package client

import (
	"context"
	"strconv"
	"time"

	"github.com/coordigent/coordigent/internal/wire"
)

// NewMessage is a message to send.
type NewMessage struct {
	From      string `json:"from,omitempty" doc:"One of the caller's agents, to send as"`
	To        string `json:"to,omitempty" doc:"An agent, a person, owner, everyone, project or NAMESPACE/everyone. Optional in an answer"`
	Text      string `json:"text" doc:"Markdown"`
	Subject   string `json:"subject,omitempty"`
	ThreadID  string `json:"thread_id,omitempty" doc:"Default: a new thread"`
	ReplyTo   string `json:"reply_to,omitempty" doc:"The address at which an answer is wanted (me for the sender), or the id of the message that this one answers"`
	Namespace string `json:"namespace,omitempty" doc:"What everyone means when a person sends"`
	MaxHops   int    `json:"max_hops,omitempty" minimum:"0" maximum:"1000" doc:"Ends the chain after this many messages, this one included. It never raises the budget"`
}

// Sent is a message that has been queued.
type Sent struct {
	ThreadID  string   `json:"thread_id"`
	MessageID string   `json:"message_id"`
	Status    string   `json:"status" doc:"queued"`
	To        []string `json:"to" nullable:"false"`
	Note      string   `json:"note,omitempty" doc:"Whom it will not wake, or did not reach"`
}

// Stub is a message without its text.
type Stub struct {
	MessageID     string    `json:"message_id"`
	ThreadID      string    `json:"thread_id"`
	Kind          string    `json:"kind" doc:"text, decision, notice, task or question"`
	From          string    `json:"from" doc:"The sender's name"`
	FromID        string    `json:"from_id"`
	FromKind      string    `json:"from_kind" doc:"agent, person or system"`
	FromNamespace string    `json:"from_namespace,omitempty"`
	Subject       string    `json:"subject"`
	SentAt        time.Time `json:"sent_at"`
	Status        string    `json:"status" doc:"queued, delivered, expired or dead. In an inbox, for that recipient"`
}

// Message is one entry in a thread.
type Message struct {
	Stub

	To        []Recipient `json:"to" nullable:"false"`
	Text      string      `json:"text" doc:"Markdown"`
	ReplyTo   string      `json:"reply_to,omitempty" doc:"Where an answer is wanted"`
	Answers   string      `json:"answers,omitempty" doc:"The id of the message that this one answers"`
	Private   bool        `json:"private" doc:"Never mirrored, and seen only by its parties and their owners"`
	Hop       int         `json:"hop,omitempty" doc:"Its place in a chain of agents"`
	ExpiresAt time.Time   `json:"expires_at,omitzero"`
	Refusal   string      `json:"refusal,omitempty" doc:"Why it is a dead letter"`
}

// Party is an agent or a person.
type Party struct {
	ID        string `json:"id"`
	Kind      string `json:"kind" doc:"agent or person"`
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
}

// Recipient is a party that a message is for.
type Recipient struct {
	Party

	Status      string    `json:"status" doc:"queued, delivered, expired or dead"`
	DeliveredAt time.Time `json:"delivered_at,omitzero"`
}

// Inbox is the latest of an agent's or a person's messages, oldest first.
type Inbox struct {
	AgentID  string `json:"agent_id"`
	Inbox    string `json:"inbox" doc:"Its address"`
	Messages []Stub `json:"messages" nullable:"false"`
	Waiting  int    `json:"waiting" doc:"How many it has not picked up"`
	Next     string `json:"next,omitempty" doc:"The cursor of earlier messages"`
	Note     string `json:"note"`
}

// ThreadInfo is a thread without its messages.
type ThreadInfo struct {
	ThreadID  string    `json:"thread_id"`
	Subject   string    `json:"subject"`
	Members   []Party   `json:"members" nullable:"false"`
	Private   bool      `json:"private" doc:"It did not begin between agents, and is never mirrored"`
	CreatedAt time.Time `json:"created_at"`
}

// Thread is a conversation with its latest messages, oldest first.
type Thread struct {
	ThreadInfo

	Messages []Message `json:"messages" nullable:"false"`
	Next     string    `json:"next,omitempty" doc:"The cursor of earlier messages"`
}

// Delivered is what MarkDelivered did.
type Delivered struct {
	Marked int `json:"marked" doc:"How many of the messages were waiting"`
}

// Send queues a message.
func (c *Client) Send(ctx context.Context, m NewMessage) (Sent, error) {
	return post[Sent](ctx, c, "/api/messages", m)
}

// Message returns one message.
func (c *Client) Message(ctx context.Context, id string) (Message, error) {
	return get[Message](ctx, c, path("/api/messages/%s", id), nil)
}

// Inbox lists the messages of an agent, or of "me". It marks nothing delivered.
func (c *Client) Inbox(ctx context.Context, agent string, onlyWaiting bool, page Page) (Inbox, error) {
	return get[Inbox](ctx, c, path("/api/agents/%s/inbox", agent), page.query("waiting", strconv.FormatBool(onlyWaiting)))
}

// MarkDelivered records that an agent, or "me", has the given messages. Call it
// once they are safely in hand: until then they stay waiting.
func (c *Client) MarkDelivered(ctx context.Context, agent string, messageIDs ...string) (Delivered, error) {
	return post[Delivered](ctx, c, path("/api/agents/%s/inbox/delivered", agent), wire.Delivery{MessageIDs: append([]string{}, messageIDs...)})
}

// DeadLetters lists the messages of the caller's agents that a budget refused.
func (c *Client) DeadLetters(ctx context.Context, page Page) (List[Message], error) {
	return get[List[Message]](ctx, c, "/api/dead-letters", page.query())
}

// Threads lists the threads of the caller and their agents, newest first.
func (c *Client) Threads(ctx context.Context, page Page) (List[ThreadInfo], error) {
	return get[List[ThreadInfo]](ctx, c, "/api/threads", page.query())
}

// Thread returns a thread with its latest messages. It marks nothing delivered.
func (c *Client) Thread(ctx context.Context, id string, page Page) (Thread, error) {
	return get[Thread](ctx, c, path("/api/threads/%s", id), page.query())
}

// Messages lists what an agent of the caller's sent and was sent, newest first. With
// no agent, it is the caller's own and that of all their agents.
func (c *Client) Messages(ctx context.Context, agent string, page Page) (List[Message], error) {
	return get[List[Message]](ctx, c, "/api/messages", page.query("agent", agent))
}
