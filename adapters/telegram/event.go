package telegram

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/adapters"
)

// sharedSenders stand in the "from" of every anonymous admin, channel and
// linked channel, so none of them is a person.
var sharedSenders = []id{1087968824, 136817688, 777000}

// event translates an update for the bot with the given id and username, and
// reports whether it is one to pass on.
func (u *update) event(botID, username string) (event adapters.Event, ok bool) {
	var subject string
	switch m := u.message(); {
	case m != nil:
		event, ok = m.event(botID, username, u.Edited != nil)
		subject = fmt.Sprintf("%d:%d", m.Chat.ID, m.ID)
	case u.Callback != nil:
		event, ok = u.Callback.event()
		subject = u.Callback.ID
	case u.Member != nil:
		event, ok = u.Member.event()
		subject = fmt.Sprintf("%d@%d", u.Member.Chat.ID, u.Member.Date)
	}
	// Update ids alone would not do: they start afresh after an idle week.
	event.ID = fmt.Sprintf("%s:%d:%s", botID, u.ID, subject)
	return event, ok
}

func (u *update) message() *message { return cmp.Or(u.Edited, u.Message) }

// needsUsername reports whether the update may name the bot.
func (u *update) needsUsername() bool {
	m := u.message()
	return m != nil && strings.Contains(m.Text+m.Caption, "@")
}

func (m *message) event(botID, username string, edited bool) (adapters.Event, bool) {
	// Both the old and the new group announce a move; either may be missed.
	switch {
	case m.Chat.ID == 0:
		return adapters.Event{}, false
	case m.MigrateTo != 0:
		return adapters.Event{Kind: adapters.Moved, Chat: m.Chat.ID.String(), MovedTo: m.MigrateTo.String()}, true
	case m.MigrateFrom != 0:
		return adapters.Event{Kind: adapters.Moved, Chat: m.MigrateFrom.String(), MovedTo: m.Chat.ID.String()}, true
	}

	event := adapters.Event{
		Kind:    adapters.Message,
		Chat:    m.Chat.ID.String(),
		Private: m.Chat.private(),
		Message: m.ID.message(),
		Thread:  m.topic(),
		Parent:  m.parent(botID),
		At:      endOfSecond(m.Date),
		Origin:  m.origin(edited),
		Media:   m.media(),
	}
	if event.Origin != adapters.Anonymous {
		if m.From.IsBot {
			return adapters.Event{}, false
		}
		event.User = m.From.ID.String()
	}
	text, entities := m.Text, m.Entities
	if text == "" {
		text, entities = m.Caption, m.CaptionEntities
	}
	if text == "" && event.Media == "" { // a service message: someone joined, say
		return adapters.Event{}, false
	}
	event.Text, event.Mention = toMarkdown(text, entities, username)
	if command := addressedCommand().FindStringSubmatch(event.Text); command != nil {
		if !strings.EqualFold(command[2], username) {
			return adapters.Event{}, false
		}
		event.Text, event.Mention = command[1]+command[3], true
	}
	return event, true
}

func (m *message) origin(edited bool) adapters.Origin {
	switch {
	case bool(m.SenderChat), m.From == nil, m.From.ID == 0, slices.Contains(sharedSenders, m.From.ID):
		return adapters.Anonymous
	// An away message or a scheduled one was written before what it seems to answer.
	case bool(m.ForwardOrigin || m.ViaBot || m.BusinessBot), m.ForwardDate != 0, m.FromOffline:
		return adapters.Forwarded
	case edited, m.EditDate != 0:
		return adapters.Edited
	}
	return adapters.Typed
}

// topic ignores the thread id that an ordinary reply in a supergroup carries.
func (m *message) topic() adapters.MessageID {
	if !m.InTopic {
		return ""
	}
	return m.Thread.message()
}

func (m *message) parent(botID string) *adapters.Parent {
	target := m.ReplyTo
	if target != nil && (bool(target.TopicCreated) || m.InTopic && !m.Chat.private() && target.ID == m.Thread) {
		target = nil // every post in a forum's topic seems to answer its root
	}
	// A reply whose target is elsewhere or deleted must not pass for a bare word.
	lost := target == nil && (bool(m.Quote) || m.Thread != 0 && !m.InTopic)
	if lost || bool(m.ExternalReply || m.StoryReply) {
		return &adapters.Parent{}
	}
	if target == nil {
		return nil
	}
	parent := &adapters.Parent{ID: target.ID.message()}
	if target.From != nil && target.From.ID.String() == botID {
		parent.Ours = true
		parent.Buttons = func(context.Context) ([]adapters.Button, error) { return target.Keyboard.buttons(), nil }
	}
	return parent
}

func (m *message) media() string {
	for _, kind := range []struct {
		is   present
		name string
	}{
		{m.Voice, "a voice note"},
		{m.VideoNote, "a video note"},
		{m.Photo || m.LivePhoto, "a photo"},
		{m.Video, "a video"},
		{m.Animation, "an animation"}, // before Document, which it also sets
		{m.Audio, "an audio file"},
		{m.Document, "a file"},
		{m.Sticker, "a sticker"},
		{m.Location, "a location"},
		{m.Contact, "a contact"},
		{m.Poll, "a poll"},
		{m.Checklist, "a checklist"},
		{m.Dice, "a dice roll"},
		{m.Story, "a story"},
		{m.Rich, "a rich message"},
	} {
		if kind.is {
			return kind.name
		}
	}
	return ""
}

// event passes on whatever data came: a client can send any, so the button
// proves nothing, and only the sender's id does.
func (q *callbackQuery) event() (adapters.Event, bool) {
	event := adapters.Event{Kind: adapters.Tap, User: q.From.ID.String(), Origin: adapters.Typed}
	event.Verb, event.Ref = splitData(q.Data)
	if m := q.Message; m != nil {
		event.Chat, event.Private = m.Chat.ID.String(), m.Chat.private()
		event.Message, event.Thread = m.ID.message(), m.topic()
	}
	return event, q.From.ID != 0 && !q.From.IsBot && !slices.Contains(sharedSenders, q.From.ID)
}

func (u *memberUpdate) event() (adapters.Event, bool) {
	return adapters.Event{
		Kind:    adapters.Reachable,
		Chat:    u.Chat.ID.String(),
		Private: u.Chat.private(),
		At:      endOfSecond(u.Date),
	}, u.New.mayPost()
}

// endOfSecond is the latest moment that Telegram would give this date.
func endOfSecond(date int64) time.Time {
	if date == 0 {
		return time.Time{}
	}
	return time.Unix(date, 0).Add(999 * time.Millisecond)
}
