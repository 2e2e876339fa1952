// Package events is the log of what changed, behind the event stream.
//
// An event names a thing and holds nothing of it. A reader fetches the thing
// with its own rights, so the log needs no rule about who may see what.
package events

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/store"
)

// Retention is how far back a stream can be resumed.
const Retention = 24 * time.Hour

// Type is what happened.
type Type string

// The types of event.
const (
	AgentChanged     Type = "agent.changed"
	MessageSent      Type = "message.sent"
	MessageDelivered Type = "message.delivered"
	ApprovalChanged  Type = "approval.changed"
	TasksChanged     Type = "tasks.changed" // names their owner
	MeshChanged      Type = "mesh.changed"  // the access rules, the candidates, or a pause of many agents
)

// Event is one change.
type Event struct {
	Cursor string
	At     time.Time
	Type   Type
	ID     string
}

const (
	eventLog = store.Log("events")
	trimmed  = store.Table[string, string]("events-trimmed") // the last position removed
)

// Publish records a change, in the commit that makes it.
func Publish(tx *store.Tx, t Type, id string) {
	eventLog.Append(tx, fmt.Sprintf("%d %s %s", tx.Now().UnixMilli(), t, id))
}

// Watch signals when there may be new events, or a change to any of also.
func Watch(st *store.Store, also ...string) *store.Watcher {
	return st.Watch(append([]string{string(eventLog)}, also...)...)
}

// Latest returns the cursor from which only future events follow.
func Latest(tx *store.Tx) string {
	if last := eventLog.Peek(tx, store.Span{Reverse: true, Limit: 1}); len(last) > 0 {
		return last[0].Position
	}
	position, _ := trimmed.Get(tx, "last")
	return max(position, store.Position(0, 0))
}

// Resumable reports whether every event after cursor is still in the log.
func Resumable(tx *store.Tx, cursor string) bool {
	position, _ := trimmed.Get(tx, "last")
	return len(cursor) == store.PositionLen && position <= cursor && cursor <= Latest(tx)
}

// After returns up to limit events that follow cursor, in commit order.
func After(tx *store.Tx, cursor string, limit int) []Event {
	entries := eventLog.Peek(tx, store.Span{After: cursor, Limit: limit})
	list := make([]Event, len(entries))
	for i, entry := range entries {
		list[i] = parse(entry)
	}
	return list
}

func parse(entry store.Entry) Event {
	stamp, rest, _ := strings.Cut(entry.Value, " ")
	t, id, _ := strings.Cut(rest, " ")
	millis, _ := strconv.ParseInt(stamp, 10, 64) // a damaged stamp is old
	return Event{Cursor: entry.Position, At: time.UnixMilli(millis).UTC(), Type: Type(t), ID: id}
}

// Trim removes some of the events from before a time, and reports whether there may
// be more.
func Trim(tx *store.Tx, before time.Time) (more bool) {
	const batch = 1000
	oldest := eventLog.Peek(tx, store.Span{Limit: batch})
	for _, entry := range oldest {
		if !parse(entry).At.Before(before) {
			return false
		}
		eventLog.Remove(tx, entry)
		trimmed.Put(tx, "last", entry.Position)
	}
	return len(oldest) == batch
}
