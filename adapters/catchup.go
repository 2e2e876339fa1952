package adapters

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// watched is a chat thread in which the bot has posted a conversation.
type watched struct {
	Chat    chatKey   `json:"chat"`
	Root    MessageID `json:"root"`
	Private bool      `json:"private,omitempty"`
	Opened  time.Time `json:"opened"`
	Active  time.Time `json:"active"` // to the minute
}

const (
	watchedThreads = store.Table[string, watched]("chat-watched") // by chatKey.message
	byActivity     = store.Index("chat-watched")                  // per platform: time, then key

	// maxWatched is how many conversations are caught up on, besides all cards.
	// It is what Slack lets an app read in a minute.
	maxWatched = 50

	leftoverWait = 5 * time.Second
)

func (w watched) member() string {
	return fmt.Sprintf("%012x %s", w.Active.Unix(), w.Chat.message(w.Root))
}

func (w watched) index() store.Index { return byActivity.Of(w.Chat.platform()) }

func watchThread(tx *store.Tx, chat chatKey, root MessageID, private bool) {
	if root == "" {
		return
	}
	now := tx.Now().Truncate(time.Minute)
	w, ok := watchedThreads.Get(tx, chat.message(root))
	switch {
	case !ok:
		w = watched{Chat: chat, Root: root, Private: private, Opened: now}
		oldPosts.Note(tx, chat.message(root))
	case w.Active.Equal(now):
		return
	default:
		w.index().Remove(tx, w.member())
	}
	w.Active = now
	watchedThreads.Put(tx, chat.message(root), w)
	w.index().Add(tx, w.member())
}

// OpenThreads implements Sink: the pending cards by deadline, then the chats
// they stand in, then the latest conversations.
func (l *line) OpenThreads(ctx context.Context) ([]OpenThread, error) {
	// A post that was under way when the gateway died is up but not recorded.
	// Trying it again finds it, and only then is its thread known.
	l.hub.leading.Load().dispatcher.AwaitLeftovers(ctx, leftoverWait, l.serves)
	return store.Read(ctx, l.hub.Store, func(tx *store.Tx) ([]OpenThread, error) {
		var (
			cards, conversations []OpenThread
			tops                 = topLevels{}
		)
		for _, r := range pendingByDeadline(tx) {
			set, _ := cardSets.Get(tx, r.ID)
			for _, c := range set.Copies {
				if l.hub.lineOf(c.Chat) == l {
					cards = append(cards, OpenThread{Chat: c.Chat.id(), Root: c.ID})
					tops.include(OpenThread{Chat: c.Chat.id(), After: c.ID})
				}
			}
		}
		for _, member := range byActivity.Of(l.Platform.Name()).Peek(tx, store.Span{Reverse: true, Limit: maxWatched}).Members {
			_, key, _ := strings.Cut(member, " ")
			w, _ := watchedThreads.Get(tx, key)
			// Further back than this, a handled reply can no longer be told from a new one.
			horizon := tx.Now().Add(-approvals.MaxLife)
			if w.Active.Before(horizon) || l.hub.lineOf(w.Chat) != l {
				continue
			}
			thread := OpenThread{Chat: w.Chat.id(), Root: w.Root}
			if w.Opened.Before(horizon) {
				thread.Since = horizon
			} else if w.Private {
				tops.include(OpenThread{Chat: w.Chat.id(), After: w.Root})
			}
			conversations = append(conversations, thread)
		}
		return slices.Concat(cards, tops, conversations), nil
	})
}

// topLevels holds one OpenThread for each chat, from the earliest point of interest.
type topLevels []OpenThread

func (t *topLevels) include(top OpenThread) {
	if i := slices.IndexFunc(*t, func(o OpenThread) bool { return o.Chat == top.Chat }); i < 0 {
		*t = append(*t, top)
	} else if top.After.Before((*t)[i].After) {
		(*t)[i] = top
	}
}

func pendingByDeadline(tx *store.Tx) []approvals.Request {
	var all []approvals.Request
	for page := (relay.Page{Limit: 1000}); ; {
		list := approvals.AllPending(tx, page)
		all, page.Cursor = append(all, list.Items...), list.Next
		if list.Next == "" {
			slices.SortFunc(all, func(a, b approvals.Request) int { return a.ExpiresAt.Compare(b.ExpiresAt) })
			return all
		}
	}
}

// mayHaveUnreadReply reports whether r's card stands on a platform that the
// gateway has not caught up with.
func (h *Hub) mayHaveUnreadReply(tx *store.Tx, r approvals.Request) bool {
	set, _ := cardSets.Get(tx, r.ID)
	// A card from before this term may be up although it was never recorded.
	leading := h.leading.Load()
	inherited := leading == nil || r.CreatedAt.Before(leading.began)
	return slices.ContainsFunc(set.Chats, func(chat chatKey) bool {
		_, posted := set.first(chat)
		l := h.lineOf(chat)
		return l != nil && (!l.ownState().Live || l.owed.Load()) && (posted || inherited)
	})
}
