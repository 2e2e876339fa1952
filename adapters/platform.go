package adapters

import (
	"context"
	"time"

	"github.com/coordigent/coordigent/internal/richtext"
)

// A Platform is one chat service. It translates to and from the wire and
// classifies failures; it holds no rule, and never retries a post. Its methods
// are safe for concurrent use, and their errors never hold a secret.
//
// A chat is named by the platform's own id, except that a person's private
// chat is always named by their user id.
type Platform interface {
	// Name is one lower-case word, such as "slack", as in the ids of people.
	Name() string
	// Account tells bots apart where each has its own message ids, and is
	// otherwise "". It needs no network.
	Account() string
	// Pace is the least time between two calls that show something in chat.
	Pace(chat string) time.Duration
	// Command writes a command, given as "verb rest", as people type it here.
	Command(text string) string

	// Receive has the platform's webhook feed sink from now until ctx ends, and
	// wait returns once sink is no longer called. Every gateway receives. Here
	// and in Listen, an event is acknowledged only after Sink.Handle succeeds.
	Receive(ctx context.Context, sink Sink) (wait func())
	// Listen does what one gateway at a time may, until ctx ends: it polls, holds
	// a socket, or keeps the webhook set, and it catches up. It rides out every
	// failure, and it alone calls sink's methods other than Handle.
	Listen(ctx context.Context, sink Sink)

	// Post sends a message. This and the next four methods fail with *Failure.
	Post(ctx context.Context, post Post) (MessageID, error)
	// Edit replaces all of a message, its buttons included.
	Edit(ctx context.Context, chat string, id MessageID, content Content) error
	// Attach sends a text file. The id is "" if the platform gives none.
	Attach(ctx context.Context, at Place, name string, data []byte) (MessageID, error)
	// React marks a person's message with what became of it.
	React(ctx context.Context, chat string, id MessageID, receipt Receipt) error
	// OpenTopic starts a named topic, and returns its id for Place.Thread. It
	// returns "" where the chat has no topics or the bot may not make one.
	OpenTopic(ctx context.Context, chat, name string) (MessageID, error)

	// Check asks the platform whether the bot is set up well, posting nothing.
	Check(ctx context.Context) []Finding
	// PairingLink opens the bot's chat and sends it a pairing code. It is "" where
	// no link can.
	PairingLink(ctx context.Context, code string) string
}

// A Sink is where a Platform brings what it hears.
type Sink interface {
	// Handle gives an event its effect, durably and at most once. If it fails,
	// the event must not be acknowledged. For a Tap or a Command, the answer is
	// to be shown to the sender alone; it may be empty.
	Handle(ctx context.Context, event Event) (answer Content, err error)
	// OpenThreads lists, most urgent first, where to look for missed messages
	// on a platform that does not promise to redeliver them.
	OpenThreads(ctx context.Context) ([]OpenThread, error)
	// Live says that the platform is connected, and that everything typed
	// before it connected has been handled.
	Live()
	// Down says that events are not arriving, and why.
	Down(why Finding)
}

// MessageID names a message within its chat. Ids are decimal numbers, with any
// fraction of a fixed width, and grow with time.
type MessageID string

// Before reports whether id was posted before other in the same chat.
func (id MessageID) Before(other MessageID) bool {
	if len(id) != len(other) {
		return len(id) < len(other)
	}
	return id < other
}

// Place is where a message goes.
type Place struct {
	Chat    string    `json:"chat"`
	Thread  MessageID `json:"thread,omitempty"`   // a Slack thread's root, or a Telegram topic
	ReplyTo MessageID `json:"reply_to,omitempty"` // on Slack, the root if Thread is empty
}

// Content is what a message shows. The text is within richtext's limits.
type Content struct {
	Text    richtext.Doc `json:"text"`
	Buttons [][]Button   `json:"buttons,omitempty"` // at most 8 rows of 2
}

// Button is a choice under a message.
type Button struct {
	Label string `json:"label"` // at most 60 characters
	Verb  Verb   `json:"verb"`
	Ref   string `json:"ref"` // what the verb acts on: at most 50 bytes of ASCII
}

// Verb is what a button does. It is at most 10 lower-case letters.
type Verb string

// The verbs of a card. A platform may colour their buttons.
const (
	VerbApprove Verb = "approve"
	VerbDeny    Verb = "deny"
)

// Post is a new message.
type Post struct {
	Place
	Content
	// Marker is unique to this post within its chat. A platform that can store
	// it with the message does so.
	Marker string
	// MayExist says that an earlier try may have got through. A platform that
	// can find the Marker returns that message and posts nothing.
	MayExist bool
}

// Receipt is what became of a person's message.
type Receipt string

// The receipts, in the order they happen.
const (
	Queued    Receipt = "queued"
	Delivered Receipt = "delivered"
)

// OpenThread is a place where a reply is awaited.
type OpenThread struct {
	Chat  string
	Root  MessageID // "" for the chat's top level
	After MessageID // if set, earlier messages are of no interest
	Since time.Time // likewise
}

// Finding is one result of a check. Text names the cause, and Fix the next step.
type Finding struct {
	Level Level  `json:"level"`
	Text  string `json:"text"`
	Fix   string `json:"fix,omitempty"`
}

// Level is how much a Finding matters.
type Level string

// The levels of a Finding.
const (
	LevelOK      Level = "ok"
	LevelWarning Level = "warning"
	LevelProblem Level = "problem"
)
