package adapters

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/outbox"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/retention"
	"github.com/coordigent/coordigent/internal/store"
)

// cardSet is where a request is shown.
type cardSet struct {
	Chats   []chatKey          `json:"chats"`             // where it should be
	Copies  []cardCopy         `json:"copies,omitempty"`  // where it is; a chat can have two
	Refused map[chatKey]string `json:"refused,omitempty"` // why a chat cannot show all of it
}

// cardCopy is one posted card.
type cardCopy struct {
	Chat  chatKey   `json:"chat"`
	ID    MessageID `json:"id"`
	Shown string    `json:"shown,omitempty"` // fingerprint of its content, if known
}

// lastEnding is the request that most recently stopped being pending in a chat.
type lastEnding struct {
	Request approvals.ID `json:"request"`
	At      time.Time    `json:"at"`
}

const (
	cardSets    = store.Table[approvals.ID, cardSet]("chat-cards")
	pendingIn   = store.Index("chat-pending") // per chat: request ids
	lastEndings = store.Table[chatKey, lastEnding]("chat-last-ended")
)

// first returns the earliest copy of the card in a chat.
func (s cardSet) first(chat chatKey) (first cardCopy, found bool) {
	for _, c := range s.Copies {
		if c.Chat == chat && (!found || c.ID.Before(first.ID)) {
			first, found = c, true
		}
	}
	return first, found
}

func (s cardSet) find(chat chatKey, id MessageID) int {
	return slices.IndexFunc(s.Copies, func(c cardCopy) bool { return c.Chat == chat && c.ID == id })
}

// requestChanged queues the posts and edits that a change calls for.
func (h *Hub) requestChanged(tx *store.Tx, before, after approvals.Request) {
	set, _ := cardSets.Get(tx, after.ID)
	if before.Status != after.Status || !before.ShowAt.Equal(after.ShowAt) {
		trackCardless(tx, after, set)
	}
	if before.ID == "" || !before.ShowAt.IsZero() {
		h.place(tx, after)
		return
	}
	escalated := !after.EscalatedAt.Equal(before.EscalatedAt)
	for _, chat := range set.Chats {
		if escalated || after.Reminders.Sent > before.Reminders.Sent {
			enqueueAnswer(tx, chat, work{Remind: after.ID})
		}
		if before.Status == approvals.Pending && after.Status != approvals.Pending {
			pendingIn.Of(string(chat)).Remove(tx, string(after.ID))
			lastEndings.Put(tx, chat, lastEnding{after.ID, tx.Now()})
		}
		enqueue(tx, chat, classEdit, string(after.ID), work{Card: after.ID})
	}
	if escalated {
		h.place(tx, after)
	}
}

// place gives a pending request a card in each chat that should have one and
// has none, and tells its waiter of those that are not getting through.
func (h *Hub) place(tx *store.Tx, r approvals.Request) {
	if r.Status != approvals.Pending || !r.ShowAt.IsZero() {
		return
	}
	set, _ := cardSets.Get(tx, r.ID)
	approvers := r.Approvers.Present(tx)
	targets := h.cardChats(tx, r, approvers)
	for _, chat := range targets {
		if !slices.Contains(set.Chats, chat) {
			set.Chats = append(set.Chats, chat)
			cardSets.Put(tx, r.ID, set)
			retention.Attach(tx, r.ID.Key(), cardSets.Key(r.ID))
			pendingIn.Of(string(chat)).Add(tx, string(r.ID))
			enqueue(tx, chat, classCard, string(r.ID), work{Card: r.ID})
		}
	}
	approvals.Warn(tx, r.ID, h.warnings(tx, r, approvers, set, targets))
}

// cardChats returns where r's card belongs: on each platform its shared chats, or else
// each approver's private one. Those to whom it has escalated get their own either
// way, since they may not be in the room.
func (h *Hub) cardChats(tx *store.Tx, r approvals.Request, approvers []people.Person) []chatKey {
	var chats []chatKey
	for _, l := range h.lines {
		shared := l.sharedChats(r)
		for _, id := range shared {
			chats = append(chats, l.current(tx, l.chat(id)))
		}
		for _, person := range approvers {
			if len(shared) == 0 || r.Escalated.Include(person.ID) {
				chats = append(chats, l.privateChats(person)...)
			}
		}
	}
	return chats
}

// sharedChats never falls back on the usual chat for a request that has a channel,
// which may be there to keep its cards out of that.
func (l *line) sharedChats(r approvals.Request) (ids []string) {
	if len(r.Channels) == 0 && l.SharedChat != "" {
		return []string{l.SharedChat}
	}
	for _, chat := range l.hub.Approvals.Chats(r) {
		if chat.Platform == l.Platform.Name() {
			ids = append(ids, chat.ID)
		}
	}
	return ids
}

func (h *Hub) warnings(tx *store.Tx, r approvals.Request, approvers []people.Person, set cardSet, targets []chatKey) []string {
	if len(h.lines) == 0 {
		return []string{"No card was sent, since no chat is set up. `coord setup` connects Telegram or Slack"}
	}
	var warnings []string
	if !slices.ContainsFunc(approvers, func(p people.Person) bool { return len(h.privateChats(p)) > 0 }) {
		warnings = append(warnings, fmt.Sprintf("Nobody can answer in chat, since no approver (%s) has paired an account. `coord pair` does that", r.Approvers))
	}
	for _, chat := range targets {
		if _, posted := set.first(chat); posted {
			continue
		}
		if trouble, stuck := outbox.TroubleIn(tx, string(chat)); stuck {
			warnings = append(warnings, fmt.Sprintf("The card has not reached %s: %s", chat, sentences(trouble.Cause, trouble.Fix)))
		}
	}
	for _, chat := range slices.Sorted(maps.Keys(set.Refused)) {
		warnings = append(warnings, fmt.Sprintf("The card could not be shown whole in %s: %s", chat, set.Refused[chat]))
	}
	return warnings
}

// addCopy records a posted card, whether the bot was told its id or learnt it
// from a reply. shown is empty if what it shows is not known.
func (h *Hub) addCopy(tx *store.Tx, id approvals.ID, chat chatKey, message MessageID, shown string) {
	set, _ := cardSets.Get(tx, id)
	r, _ := approvals.Load(tx, id)
	if !slices.Contains(set.Chats, chat) || set.find(chat, message) >= 0 {
		return
	}
	if _, has := set.first(chat); !has && !layOut(r).whole {
		enqueue(tx, chat, classCard, string(id), work{FullText: id})
	}
	set.Copies = append(set.Copies, cardCopy{chat, message, shown})
	cardSets.Put(tx, id, set)
	trackCardless(tx, r, set)
	notePost(tx, chat, message, binding{Request: id, Card: true})
	if shown == "" {
		enqueue(tx, chat, classEdit, string(id), work{Card: id})
	}
	h.place(tx, r)
}
