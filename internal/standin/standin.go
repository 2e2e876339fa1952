// Package standin is what the stand-in chat servers have in common.
//
// The packages below it imitate Telegram's and Slack's servers on loopback, for
// the demo and the tests. They are as strict as the real ones are documented to
// be: they enforce limits and markup, answer 429, and redeliver. Tests drive
// both through [Server], so that one story runs on every transport.
package standin

import "time"

// Server is a chat platform with people in it. A person's private chat with
// the bot is named by their user id.
type Server interface {
	// Settings are the COORD_* variables that point a gateway at this server,
	// over the transport it was made with. gatewayURL is where that gateway
	// listens; the server sends its webhooks there.
	Settings(gatewayURL string) map[string]string
	// Platform is "telegram" or "slack".
	Platform() string
	// NewUser adds a person who can be written to privately.
	NewUser(name string) (id string)
	// NewGroup adds a shared chat in which the bot hears every message.
	NewGroup(name string) (id string)

	// Say posts a person's message, and queues its event for the bot.
	Say(say Say) Message
	// Edit changes the text of a person's message.
	Edit(m Message, text string)
	// Delete removes a message.
	Delete(m Message)
	// Tap presses the button of m with the given label, as m showed it then.
	Tap(user string, m Message, label string)
	// Command runs a bot command, such as "msg api hello", as people type it
	// on this platform.
	Command(user, chat, text string)
	// Redeliver sends the last Say, Tap or Command again, as a retry would.
	Redeliver()
	// Age lets d pass for the events not yet acknowledged: those that the
	// platform would have given up on by then are dropped.
	Age(d time.Duration)
	// Unacknowledged counts the events that are still to be delivered.
	Unacknowledged() int

	// Inject makes calls from the bot fail.
	Inject(f Fault)
	// Unmet counts the calls that injected faults are still waiting for.
	Unmet() int
	// Block shuts the bot out of a chat, or lets it back in.
	Block(chat string, blocked bool)
	// SetDown makes the whole platform unreachable for the bot, or reachable.
	// People can still write.
	SetDown(down bool)

	// Transcript is what people see.
	Transcript() *Transcript
	// Violations lists the calls refused for breaking a documented rule or
	// limit. Injected faults and blocked chats are not among them.
	Violations() []string
	Close()
}

// Say is a person's message.
type Say struct {
	User, Chat string
	Text       string   // as typed; the server escapes it as the platform would
	ReplyTo    *Message // a Telegram reply, or a post in that message's Slack thread
	Mention    bool     // start with a mention of the bot
	Forwarded  bool     // pass Text on as someone else's words
	File       string   // the name of a file sent with it
}

// Call is a class of call from the bot.
type Call int

// The classes of call.
const (
	CallPost Call = iota + 1
	CallEdit
	CallAttach
)

// Fault is trouble for the next Times calls of one class. Set one of the last
// four fields.
type Fault struct {
	Call  Call
	Chat  string // "" for any
	Times int

	ServerError bool            // answer 502, and do nothing
	RetryAfter  time.Duration   // answer 429; a call that comes sooner is a violation
	LoseAnswer  bool            // do it, then drop the connection
	HoldAnswer  <-chan struct{} // do it, and answer once this is closed
}
