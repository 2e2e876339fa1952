package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/coordigent/coordigent/adapters"
)

// lookupTimeout bounds a Web API call made on the way to an acknowledgement.
// An event makes at most two, which leaves the sink a second of Slack's three.
const lookupTimeout = time.Second

// callback is the outer object of the Events API.
type callback struct {
	Type           string          `json:"type"`
	Challenge      string          `json:"challenge"`
	Event          json.RawMessage `json:"event"`
	Authorizations []struct {
		UserID string `json:"user_id"`
		IsBot  bool   `json:"is_bot"`
	} `json:"authorizations"`
}

// message returns the callback's event if it is a message, and otherwise nil.
// Other events use the same field names for other things.
func (c callback) message() (*message, error) {
	if c.Type != "event_callback" {
		return nil, nil
	}
	var head struct {
		Type string `json:"type"`
	}
	if err := json.Unmarshal(c.Event, &head); err != nil || (head.Type != "message" && head.Type != "app_mention") {
		return nil, err
	}
	var m message
	if err := json.Unmarshal(c.Event, &m); err != nil {
		return nil, err
	}
	return &m, nil
}

// botUser returns the bot's user id, or "" if nobody has said yet.
func (b *Bot) botUser(ctx context.Context, c callback) string {
	if len(c.Authorizations) > 0 && c.Authorizations[0].IsBot {
		return c.Authorizations[0].UserID
	}
	if self, failure := b.identify(ctx); failure == nil {
		return self.userID
	}
	return ""
}

// liveEvent translates a message event, and reports false for one to drop.
func (b *Bot) liveEvent(ctx context.Context, c callback, m message) (adapters.Event, bool) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	self := b.botUser(ctx, c)
	switch m.Subtype {
	case "message_changed":
		return b.editEvent(ctx, self, m)
	case "channel_join", "group_join":
		event := adapters.Event{ID: m.Channel + ":" + m.TS, Kind: adapters.Reachable, Chat: m.Channel, At: timeOf(m.TS)}
		return event, self != "" && m.User == self
	}
	return b.messageEvent(ctx, self, m)
}

// editEvent passes on a change that a person made to their words. Unfurls and
// new replies also fire message_changed, but leave the text as it was.
func (b *Bot) editEvent(ctx context.Context, self string, change message) (adapters.Event, bool) {
	if change.Current == nil || change.Previous == nil || change.Current.Edited == nil || change.Current.Text == change.Previous.Text {
		return adapters.Event{}, false
	}
	m := *change.Current
	m.Channel, m.TS = change.Channel, cmp.Or(m.TS, change.Previous.TS)
	event, ok := b.messageEvent(ctx, self, m)
	event.ID += ":edit:" + change.TS
	event.At = timeOf(change.TS)
	return event, ok
}

// messageEvent translates a message in the same way, whatever route it came by.
func (b *Bot) messageEvent(ctx context.Context, self string, m message) (adapters.Event, bool) {
	if !m.fromPerson() || m.User == self || m.Channel == "" || m.TS == "" {
		return adapters.Event{}, false
	}
	b.rememberDirect(m.User, m.Channel)
	event := adapters.Event{
		ID: m.Channel + ":" + m.TS, Kind: adapters.Message,
		User: m.User, Message: adapters.MessageID(m.TS), At: timeOf(m.TS),
		Origin: adapters.Typed, Media: m.media(),
	}
	event.Chat, event.Private = chatOf(m.Channel, m.User)
	if m.ThreadTS != "" && m.ThreadTS != m.TS {
		event.Thread = adapters.MessageID(m.ThreadTS)
		event.Parent = b.parentOf(self, m)
	}

	var wire string
	wire, event.Mention = withoutMention(m.Text, self)
	if shared, ok := m.shared(); ok && wire == "" {
		wire, event.Origin = shared, adapters.Forwarded
	} else if ok {
		event.Media = cmp.Or(event.Media, "a forwarded message")
	}
	if m.Edited != nil {
		event.Origin = adapters.Edited
	}
	event.Text = b.decode(ctx, wire)
	return event, true
}

func (b *Bot) parentOf(self string, m message) *adapters.Parent {
	author := m.ParentUserID
	if author == "" && m.Root != nil {
		author = m.Root.User
	}
	// In doubt the root counts as ours: Buttons checks for itself.
	parent := &adapters.Parent{ID: adapters.MessageID(m.ThreadTS), Ours: author == self || author == "" || self == ""}
	if parent.Ours {
		parent.Buttons = func(ctx context.Context) ([]adapters.Button, error) {
			return b.rootButtons(ctx, m.Channel, m.ThreadTS)
		}
	}
	return parent
}

func (b *Bot) decode(ctx context.Context, wire string) string {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	return typedText(wire, func(user string) string { return b.nameOf(ctx, user) })
}
