package adapters

import (
	"strings"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/retention"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// oldPosts are messages in chat of which something is stored, by chatKey.message.
const oldPosts = retention.Kind("post")

// Removers forget what old messages in chat were about. A reply to one is then
// told that it leads nowhere.
func Removers() map[retention.Kind]retention.Remover {
	return map[retention.Kind]retention.Remover{oldPosts: removePost}
}

func removePost(tx *store.Tx, key string, cutOff time.Time) (needed bool) {
	about, _ := bindings.Get(tx, key)
	w, isWatched := watchedThreads.Get(tx, key)
	if _, found := approvals.Load(tx, about.Request); found || isWatched && w.Active.After(cutOff) {
		return true
	}
	chat := chatKey(key[:strings.LastIndexByte(key, '/')])
	if _, found := relay.LoadThread(tx, about.Thread); found {
		if a, _ := anchors.Get(tx, anchorKey(chat, about.Thread)); key == chat.message(a.Root) || key == chat.message(a.Topic) {
			return true
		}
	}
	bindings.Delete(tx, key)
	addressees.Delete(tx, key)
	if isWatched {
		watchedThreads.Delete(tx, key)
		w.index().Remove(tx, w.member())
	}
	return false
}
