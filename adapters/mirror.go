package adapters

import (
	"slices"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/sessions"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// What the mirror command has set up, both ways round. A chat that has moved
// keeps its first name in mirrorsOf: see mirrorChats.
const (
	mirrorsOf = store.Table[string, []chatKey]("chat-mirrors")    // per namespace, or "*"
	mirrorsIn = store.Table[chatKey, []string]("chat-mirrors-in") // per chat
)

// showing is a relay message to be shown in a chat.
type showing struct {
	Message relay.MessageID `json:"message"`
	// Mirror puts it in the chat thread that mirrors its own.
	Mirror bool `json:"mirror,omitempty"`
	// UnderCard puts it under the card of the request that it is about.
	UnderCard bool  `json:"under_card,omitempty"`
	At        Place `json:"at,omitzero"`
	Private   bool  `json:"private,omitempty"` // the chat is its recipient's own
}

// messageSent queues a new message for each chat that should show it.
func (h *Hub) messageSent(tx *store.Tx, m relay.Message) {
	if len(h.lines) == 0 || m.Kind == relay.Decision {
		return
	}
	if m.From.Kind == relay.PersonParty {
		// If it was typed in chat, its handler seats the person again. If not, the
		// answer must not go to a shared chat in which they spoke before.
		seats.Delete(tx, seatKey(m.Thread, m.From.Owner))
	}
	show := func(chat chatKey, s showing) {
		s.Message = m.ID
		if s.Mirror {
			enqueue(tx, chat, classChatter, string(m.Thread), work{Show: &s})
		} else {
			enqueue(tx, chat, classAnswer, string(m.Thread), work{Show: &s})
		}
	}
	if r, ok := approvals.About(tx, m.Ref); ok && m.Kind == relay.Notice && len(m.To) == 0 {
		set, _ := cardSets.Get(tx, r.ID)
		for _, chat := range set.Chats {
			show(chat, showing{UnderCard: true})
		}
		return
	}
	var mirrors []chatKey
	if !m.Private {
		thread, _ := relay.LoadThread(tx, m.Thread)
		mirrors = h.mirrorChats(tx, thread.Namespaces())
	}
	for _, chat := range mirrors {
		show(chat, showing{Mirror: true})
	}
	if len(m.To) != 1 || m.To[0].Kind != relay.PersonParty || !m.To[0].DeliveredAt.IsZero() {
		return
	}

	person, _ := people.Get(tx, m.To[0].Owner)
	s, seated := seats.Get(tx, seatKey(m.Thread, person.ID))
	// A private message goes to a shared chat only to answer what was asked
	// there, under a card.
	fits := s.Private || !m.Aside && m.Ref != ""
	switch {
	case m.Ref == sessions.JournalRef:
		for _, chat := range h.privateChats(person) {
			show(chat, showing{Mirror: true, Private: true})
		}
	case seated && slices.ContainsFunc(mirrors, func(chat chatKey) bool { return h.lineOf(chat).current(tx, chat) == s.Chat }):
	case seated && fits && h.lineOf(s.Chat) != nil:
		show(s.Chat, showing{At: s.At, Private: s.Private})
	default:
		for _, chat := range h.privateChats(person) {
			show(chat, showing{Private: true})
		}
	}
}

// mirrorChats returns the chats that mirror any of the namespaces. One that has
// moved goes by its old name, whose queue hands everything on in order: under the
// new one, a message would overtake those still queued.
func (h *Hub) mirrorChats(tx *store.Tx, namespaces []string) []chatKey {
	namespaces = append(namespaces, relay.AnyNamespace)
	chats := slices.Concat(mirrorsOf.All(tx, namespaces)...)
	if slices.ContainsFunc(namespaces, func(n string) bool { return slices.Contains(h.Mirror, n) }) {
		for _, l := range h.lines {
			if l.SharedChat != "" {
				chats = append(chats, l.chat(l.SharedChat))
			}
		}
	}
	slices.Sort(chats)
	chats = slices.DeleteFunc(slices.Compact(chats), func(chat chatKey) bool { return h.lineOf(chat) == nil })
	var successors []chatKey
	for _, chat := range chats {
		if now := h.lineOf(chat).current(tx, chat); now != chat {
			successors = append(successors, now)
		}
	}
	return slices.DeleteFunc(chats, func(chat chatKey) bool { return slices.Contains(successors, chat) })
}
