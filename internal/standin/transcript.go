package standin

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// Message is a message as people see it.
type Message struct {
	Chat    string
	ID      string
	Thread  string // the Slack thread's root, or the Telegram topic
	ReplyTo string // the Slack thread's root, or the Telegram message replied to
	User    string // the sender; "" for the bot
	OnlyFor string // the one person who sees it: an ephemeral message or a toast
	At      time.Time

	Text      string   // the visible text, with all markup gone
	Links     []string // the targets of its links
	Pings     []string // the people and groups that it notifies
	Buttons   []Button
	FileName  string
	File      string
	Reactions []string // the bot's
	Edits     int
	Deleted   bool
}

// Button is a button under a message.
type Button struct {
	Label  string
	Action string // Slack's action_id
	Data   string // Slack's value, or Telegram's callback_data
}

// FromBot reports whether the bot sent m.
func (m Message) FromBot() bool { return m.User == "" }

// Transcript holds every message of a stand-in, in order. The zero value is
// empty and ready.
type Transcript struct {
	mu       sync.Mutex
	messages []Message
	changed  chan struct{}
	observe  func(Message)
}

// Observe has fn told of each message as it is added and after each change. fn
// must be quick, and must not call the transcript or its server.
func (t *Transcript) Observe(fn func(Message)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.observe = fn
}

// Add appends a message.
func (t *Transcript) Add(m Message) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.messages = append(t.messages, m)
	t.signal(m)
}

// Update changes a message, and reports whether it exists. change must replace
// the message's slices, not write into them.
func (t *Transcript) Update(chat, id string, change func(*Message)) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := t.index(chat, id)
	if i >= 0 {
		change(&t.messages[i])
		t.signal(t.messages[i])
	}
	return i >= 0
}

// Get returns a message that has not been deleted.
func (t *Transcript) Get(chat, id string) (Message, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := t.index(chat, id); i >= 0 {
		return t.messages[i], true
	}
	return Message{}, false
}

// Snapshot returns all messages, and a channel that closes at the next change.
func (t *Transcript) Snapshot() ([]Message, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	return slices.Clone(t.messages), t.changed
}

// Find returns the messages that match and have not been deleted.
func (t *Transcript) Find(match func(Message) bool) []Message {
	all, _ := t.Snapshot()
	return slices.DeleteFunc(all, func(m Message) bool { return m.Deleted || !match(m) })
}

// Await returns the first message that matches, waiting for one if need be.
func (t *Transcript) Await(ctx context.Context, match func(Message) bool) (Message, error) {
	for {
		_, changed := t.Snapshot()
		if found := t.Find(match); len(found) > 0 {
			return found[0], nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return Message{}, fmt.Errorf("no such message came: %w\n%s", ctx.Err(), t)
		}
	}
}

// String lists the messages, for a failing test to print.
func (t *Transcript) String() string {
	all, _ := t.Snapshot()
	var s strings.Builder
	for _, m := range all {
		fmt.Fprintf(&s, "[%s %s re:%s from:%s only:%s] %.400q %v %v %s\n",
			m.Chat, m.ID, m.ReplyTo, m.User, m.OnlyFor, m.Text, m.Buttons, m.Reactions, m.FileName)
	}
	return s.String()
}

func (t *Transcript) index(chat, id string) int {
	for i, m := range slices.Backward(t.messages) {
		if m.Chat == chat && m.ID == id && !m.Deleted {
			return i
		}
	}
	return -1
}

func (t *Transcript) signal(m Message) {
	if t.observe != nil {
		t.observe(m)
	}
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}
