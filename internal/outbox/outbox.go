// Package outbox is the durable queue of what is to be shown in chat.
//
// A job is queued in the same commit as the change it reports, and removed in
// the same commit as the record of its delivery. Each chat has its own queue
// and its own pace, so a dead chat holds up no other. Within a chat, a more
// urgent class goes first, and the jobs of one class and lane keep their order.
package outbox

import (
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/coordigent/coordigent/internal/store"
)

// Class is how urgent a job is. Lower goes first.
type Class int

// classCount bounds the classes, which start at 0.
const classCount Class = 4

// Job is one thing to show. T says what; the outbox does not look inside.
type Job[T any] struct {
	ID       string    `json:"id"`
	Lane     string    `json:"lane"`
	QueuedAt time.Time `json:"queued_at"`
	Work     T         `json:"work"`

	entry     store.Entry
	class     Class
	inherited bool // an earlier term may have tried it
}

// Trouble is why a chat's jobs are not getting through.
type Trouble struct {
	Chat  string    `json:"chat"`
	Cause string    `json:"cause"`
	Fix   string    `json:"fix,omitempty"`
	Since time.Time `json:"since"`
}

const (
	busyChats = store.Index("outbox-chats") // those with jobs
	queues    = store.Log("outbox")         // per chat and class: job ids
	troubles  = store.Table[string, Trouble]("outbox-trouble")
)

func jobs[T any]() store.Table[string, Job[T]] { return "outbox-job" }

func queue(chat string, class Class) store.Log { return queues.Of(chat).Of(strconv.Itoa(int(class))) }

// Enqueue adds a job. It reads nothing, so it never causes a conflict.
func Enqueue[T any](tx *store.Tx, chat string, class Class, lane string, work T) {
	id := uuid.Must(uuid.NewV7()).String()
	jobs[T]().Put(tx, id, Job[T]{ID: id, Lane: lane, QueuedAt: tx.Now(), Work: work})
	queue(chat, class).Append(tx, id)
	busyChats.Add(tx, chat)
}

// Queued counts a chat's jobs of the given classes, or of all if none is given.
func Queued(tx *store.Tx, chat string, classes ...Class) (n int) {
	for class := range classCount {
		if len(classes) == 0 || slices.Contains(classes, class) {
			n += queue(chat, class).Len(tx)
		}
	}
	return n
}

// Chats lists the chats that have jobs.
func Chats(tx *store.Tx) []string { return busyChats.Peek(tx, store.Span{}).Members }

// Wake has a stuck chat tried again now, by whichever gateway leads, since there
// is a sign that it works.
func Wake(tx *store.Tx, chat string) {
	if troubles.Has(tx, chat) {
		tx.Hint(wakeHint(chat))
	}
}

func wakeHint(chat string) string { return "outbox-wake/" + chat }

// TroubleIn says why a chat is stuck, if it is.
func TroubleIn(tx *store.Tx, chat string) (Trouble, bool) { return troubles.Get(tx, chat) }
