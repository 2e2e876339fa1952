package adapters

import (
	"context"
	"time"
)

// EventKind is what happened in a chat.
type EventKind int

// The kinds of Event.
const (
	// Message is text from a person. A command typed as a message comes as
	// "/verb rest", without the bot's name.
	Message EventKind = iota + 1
	// Tap is a press of the button Verb, Ref on message Message.
	Tap
	// Command comes apart from any message, as a Slack slash command does. Text is
	// "verb rest".
	Command
	// Moved says that Chat goes on as MovedTo, with new message ids.
	Moved
	// Reachable says that the bot was unblocked in Chat, or added to it.
	Reachable
)

// Origin is how far a message's text is its sender's own word.
type Origin int

// The origins of a message. Only Typed can decide anything.
const (
	Typed     Origin = iota + 1
	Edited           // changed after it was sent
	Forwarded        // written by someone else, or through another app
	Anonymous        // sent in the name of a group or a channel
)

// Event is something that happened in a chat. A platform drops, and does not
// pass on, the posts of bots and apps and the commands meant for other bots.
type Event struct {
	// ID is the same each time the platform delivers this event, by whatever
	// route, and is shared with no other event.
	ID   string
	Kind EventKind

	Chat    string
	Private bool   // Chat is User's private chat with the bot
	User    string // the platform's id of the sender; "" if Anonymous

	Message MessageID // this message, or the one whose button was tapped
	Thread  MessageID // as in Place
	Parent  *Parent   // what this message replies to, if anything

	// At is the latest moment at which the message can have been sent, by the
	// platform's clock. It is zero where the platform does not say.
	At     time.Time
	Origin Origin
	// Text is Markdown that reads as the person typed it: the platform's
	// escapes, links and mentions are undone; quoted lines start with "> ";
	// struck text and code keep their marks; and a mention of the bot is gone.
	Text string
	// Mention says that the text mentioned the bot.
	Mention bool
	// Media names anything else that came with it, such as "a voice note".
	Media string

	Verb Verb
	Ref  string

	MovedTo string
}

// Parent is the message that another replies to: on Slack, the thread's root.
type Parent struct {
	// ID is "" if the parent is in another chat.
	ID MessageID
	// Ours says that the bot posted it.
	Ours bool
	// Buttons finds the buttons that the parent shows, which identify a card
	// whose id was never stored. It may use the network, and is nil unless Ours.
	Buttons func(ctx context.Context) ([]Button, error)
}
