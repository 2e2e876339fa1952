package adapters

import (
	"cmp"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

// binding is what a message in chat is about, and so what a reply to it is.
type binding struct {
	Request approvals.ID   `json:"request,omitempty"`
	Card    bool           `json:"card,omitempty"` // the message is the request's card
	Thread  relay.ThreadID `json:"thread,omitempty"`
}

const (
	bindings = store.Table[string, binding]("chat-binding") // by chatKey.message
	// latestPosts holds the bot's last message in each chat.
	latestPosts = store.Table[chatKey, MessageID]("chat-latest")
	// answersTo holds the bot's question under a person's message at the top of
	// a chat, by chatKey.message.
	answersTo = store.Table[string, MessageID]("chat-answer")
	// spentEvents holds the ids of the events that have had their effect.
	spentEvents = store.Table[string, bool]("chat-event")

	// eventMemory outlasts any request, so that reading its thread again
	// cannot bring back a reply that was already handled.
	eventMemory = approvals.MaxLife + 24*time.Hour
)

// notePost records a message that the bot has posted.
func notePost(tx *store.Tx, chat chatKey, id MessageID, about binding) {
	if id == "" {
		return
	}
	bind(tx, chat.message(id), about)
	if latest, _ := latestPosts.Get(tx, chat); latest.Before(id) {
		latestPosts.Put(tx, chat, id)
	}
}

// noteSaying records an answer that the bot has posted. One that asks about a
// request invites a reply, which may come in the thread that it stands in.
func noteSaying(tx *store.Tx, chat chatKey, id MessageID, s saying) {
	notePost(tx, chat, id, s.About)
	if len(s.Content.Buttons) == 0 || s.Content.Buttons[0][0].Verb != VerbApprove || s.At.Thread != "" {
		return
	}
	watchThread(tx, chat, cmp.Or(s.At.ReplyTo, id), false)
	if s.At.ReplyTo != "" {
		answersTo.Put(tx, chat.message(s.At.ReplyTo), id)
		timers.Forget(tx, answersTo.Key(chat.message(s.At.ReplyTo)), eventMemory)
	}
}

// bind records what a message in chat is about.
func bind(tx *store.Tx, key string, about binding) {
	bindings.Put(tx, key, about)
	oldPosts.Note(tx, key)
}
