package telegramsim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/standin"
)

// Say implements [standin.Server]. The text is taken literally: Markdown marks
// in it stay characters.
func (s *Server) Say(say standin.Say) standin.Message { return s.say(say, "", false) }

// SayInTopic is Say in a forum's topic. A reply needs no topic: it follows its target.
func (s *Server) SayInTopic(say standin.Say, topic string) standin.Message {
	return s.say(say, topic, false)
}

// SayAnonymously is Say by an admin who writes in the group's name.
func (s *Server) SayAnonymously(say standin.Say) standin.Message { return s.say(say, "", true) }

func (s *Server) say(say standin.Say, topic string, anonymous bool) standin.Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.mustChat(say.Chat)
	c.unstarted = false
	m := message{From: &anonymousAdmin, SenderChat: &c.chatInfo}
	if !anonymous {
		m = message{From: new(s.mustUser(say.User))}
	}
	if say.File != "" {
		m.Document = newDocument(say.File)
	}
	if say.Mention {
		say.Text = strings.TrimSpace("@" + s.bot.Username + " " + say.Text)
	}
	m.write(say.Text, nil)
	elsewhere := origin{Type: "hidden_user", Date: time.Now().Unix(), Name: "Someone"}
	if say.Forwarded {
		m.ForwardOrigin, m.ForwardDate = &elsewhere, elsewhere.Date
	}

	var target *message
	if to := say.ReplyTo; to != nil && to.Chat != say.Chat {
		m.ExternalReply = &externalReply{elsewhere}
	} else if to != nil {
		target = c.message(parseID(to.ID))
		if topic == "" && c.topic(parseID(to.Thread)) != nil {
			topic = to.Thread
		}
	}
	root := c.topic(parseID(topic))
	if topic != "" && root == nil {
		panic(fmt.Sprintf("telegramsim: no topic %q in chat %s", topic, say.Chat))
	}
	c.place(&m, root, target)

	stored := c.add(m)
	seen := s.record(stored, "")
	if !c.blocked {
		s.bot.last = s.enqueue(update{Message: stored})
	}
	return seen
}

// Command implements [standin.Server]. In a group it names the bot, as
// Telegram's menu does.
func (s *Server) Command(user, chat, text string) {
	verb, rest, _ := strings.Cut(text, " ")
	if chat != user {
		s.mu.Lock()
		verb += "@" + s.bot.Username
		s.mu.Unlock()
	}
	s.Say(standin.Say{User: user, Chat: chat, Text: strings.TrimSpace("/" + verb + " " + rest)})
}

// Edit implements [standin.Server].
func (s *Server) Edit(m standin.Message, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.mustChat(m.Chat)
	old := c.message(parseID(m.ID))
	if old == nil {
		panic(fmt.Sprintf("telegramsim: no message %q in chat %s", m.ID, m.Chat))
	}
	edited := *old
	edited.write(text, nil)
	s.replace(c, &edited)
	if !c.blocked {
		s.enqueue(update{Edited: &edited})
	}
}

// Delete implements [standin.Server]. Telegram does not tell the bot.
func (s *Server) Delete(m standin.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, id := s.mustChat(m.Chat), parseID(m.ID)
	for i, stored := range c.messages {
		if stored != nil && (stored.ID == id || stored.InTopic && stored.Thread == id) {
			c.messages[i] = nil
			s.transcript.Update(m.Chat, formatID(stored.ID), func(seen *standin.Message) { seen.Deleted = true })
		}
	}
}

// Tap implements [standin.Server]. A tap on an earlier bot's message goes nowhere.
func (s *Server) Tap(user string, m standin.Message, label string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(m.Buttons, func(b standin.Button) bool { return b.Label == label })
	if i < 0 {
		panic(fmt.Sprintf("telegramsim: no button %q among %v", label, m.Buttons))
	}
	c := s.mustChat(m.Chat)
	tapped := c.message(parseID(m.ID))
	if tapped == nil {
		tapped = &message{ID: parseID(m.ID), Chat: c.chatInfo} // "inaccessible"
	} else if tapped.From.ID != s.bot.ID {
		return
	}
	s.serial++
	query := callbackQuery{
		ID:       formatID(4_000_000_000_000_000_000 + s.serial),
		From:     s.mustUser(user),
		Message:  tapped,
		Instance: m.Chat,
		Data:     m.Buttons[i].Data,
	}
	s.bot.taps[query.ID] = &tap{user: user, chat: m.Chat, at: time.Now()}
	s.bot.last = s.enqueue(update{Callback: &query})
}

func (s *Server) mustUser(id string) user {
	u, ok := s.users[id]
	if !ok {
		panic(fmt.Sprintf("telegramsim: no user %q; make one with NewUser", id))
	}
	return u
}
