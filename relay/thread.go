package relay

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// ThreadID is a thread's UUID.
type ThreadID string

// Thread is a conversation. Its record changes only when someone joins, so
// that senders on one thread do not conflict.
type Thread struct {
	ID      ThreadID `json:"id"`
	Subject string   `json:"subject"`
	Members []Party  `json:"members"`
	// Private says that it did not begin between agents. Every message on it is.
	Private   bool      `json:"private,omitempty"`
	Ref       string    `json:"ref,omitempty"` // what it is about; opaque to the relay
	CreatedAt time.Time `json:"created_at"`
}

const (
	threads   = store.Table[ThreadID, Thread]("thread")
	threadLog = store.Log("thread-messages") // per thread
	threadsOf = store.Log("threads-of")      // per agent, and per person with their agents'
)

func newThread(tx *store.Tx, subject string) Thread {
	return Thread{ID: ThreadID(newID()), Subject: subject, CreatedAt: tx.Now()}
}

// OpenThread starts a private thread of one agent, about ref.
func OpenThread(tx *store.Tx, agent Agent, subject, ref string) ThreadID {
	thread := newThread(tx, subject)
	thread.Private, thread.Ref = true, ref
	join(tx, thread, []Party{agent.Party()})
	return thread.ID
}

func join(tx *store.Tx, thread Thread, parties []Party) {
	before := len(thread.Members)
	listed := map[string]bool{}
	for _, member := range thread.Members {
		listed[member.ID], listed[string(member.Owner)] = true, true
	}
	for _, p := range parties {
		if p.Kind == SystemParty || slices.ContainsFunc(thread.Members, func(m Party) bool { return m.ID == p.ID }) {
			continue
		}
		thread.Members = append(thread.Members, p)
		for _, viewer := range []string{p.ID, string(p.Owner)} {
			if !listed[viewer] {
				listed[viewer] = true
				threadsOf.Of(viewer).Append(tx, string(thread.ID))
			}
		}
	}
	if len(thread.Members) > before {
		threads.Put(tx, thread.ID, thread)
	}
}

// Namespaces returns the namespaces of the thread's agents.
func (t Thread) Namespaces() []string {
	var list []string
	for _, member := range t.Members {
		if member.Kind == AgentParty && !slices.Contains(list, member.Namespace) {
			list = append(list, member.Namespace)
		}
	}
	return list
}

// LoadThread returns a thread with no regard to who asks, for the gateway's own
// use.
func LoadThread(tx *store.Tx, id ThreadID) (Thread, bool) { return threads.Get(tx, id) }

// GetThread returns a thread that the caller, or an agent of theirs, is in. A
// caller in chat names a thread only by replying where it is shown, which is
// proof enough.
func GetThread(tx *store.Tx, caller people.Caller, id ThreadID) (Thread, error) {
	thread, ok := threads.Get(tx, ThreadID(strings.ToLower(string(id))))
	if !ok || !anyOpenTo(thread.Members, caller) && !caller.InChat() {
		return Thread{}, fault.New(fault.NotFound, "thread_not_found", "you have no thread %.64q; `coord thread list` shows yours", id)
	}
	return thread, nil
}

// Threads lists the caller's threads, the last joined first.
func Threads(tx *store.Tx, caller people.Caller, page Page) List[Thread] {
	ids, next := newest(tx, threadsOf.Of(cmp.Or(caller.Agent, string(caller.Person.ID))), page)
	return List[Thread]{threads.All(tx, ids), next}
}

// ThreadMessages returns the latest of a thread's messages that the caller may
// see, oldest first. Next leads to earlier ones.
func ThreadMessages(tx *store.Tx, caller people.Caller, thread Thread, page Page) List[Message] {
	list := List[Message]{Next: page.Cursor}
	for more := true; more; more = list.Next != "" && len(list.Items) < page.Limit {
		var ids []string
		ids, list.Next = newest(tx, threadLog.Of(string(thread.ID)), Page{list.Next, page.Limit - len(list.Items)})
		for _, m := range messages.All(tx, ids) {
			if m.visibleTo(tx, caller) {
				list.Items = append(list.Items, m)
			}
		}
	}
	slices.Reverse(list.Items)
	return list
}
