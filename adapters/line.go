package adapters

import (
	"sync"
	"sync/atomic"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// line is the hub's end of one platform. It is that platform's Sink.
type line struct {
	Connection

	hub *Hub
	// owed says that the last event failed, so the platform has yet to repeat it.
	owed atomic.Bool

	mu      sync.Mutex
	state   lineState
	changed chan struct{} // signalled when state is set
}

// moves holds the new id of each chat that has one.
const moves = store.Table[chatKey, string]("chat-moved")

func (l *line) chat(id string) chatKey {
	return chatKey(l.Platform.Name() + "/" + l.Platform.Account() + "/" + id)
}

func (l *line) serves(chat string) bool { return l.hub.lineOf(chatKey(chat)) == l }

func (l *line) privateChats(person people.Person) []chatKey {
	var chats []chatKey
	for _, account := range person.Accounts {
		if account.Platform == l.Platform.Name() {
			chats = append(chats, l.chat(account.User))
		}
	}
	return chats
}

// current follows a chat to where it is now.
func (l *line) current(tx *store.Tx, chat chatKey) chatKey {
	if id, moved := moves.Get(tx, chat); moved {
		return l.chat(id)
	}
	return chat
}

// move records that a chat goes on under a new id, and has the cards follow.
func (l *line) move(tx *store.Tx, chat chatKey, to string) {
	if to != "" && to != chat.id() && !moves.Has(tx, chat) {
		moves.Put(tx, chat, to)
		moveMirrors(tx, chat, l.chat(to))
		askForReview(tx)
	}
}
