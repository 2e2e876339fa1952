package telegramsim

import (
	"fmt"
	"net/http"
	"time"

	"github.com/coordigent/coordigent/internal/standin"
)

type chat struct {
	chatInfo
	messages  []*message // by id, from 1; nil once deleted
	unstarted bool       // a private chat whose person has never written
	blocked   bool
	movedTo   int64
	rate      chatRate
}

func (c *chat) private() bool { return c.Type == "private" }

// message returns nil for one that was deleted or never sent.
func (c *chat) message(id int64) *message {
	if id < 1 || id > int64(len(c.messages)) {
		return nil
	}
	return c.messages[id-1]
}

// add gives m its id and date, and stores it.
func (c *chat) add(m message) *message {
	m.ID, m.Chat, m.Date = int64(len(c.messages))+1, c.chatInfo, time.Now().Unix()
	c.messages = append(c.messages, &m)
	return &m
}

// place puts m in a topic, or under the message that it answers; either may be
// nil. As in Telegram, a plain post in a topic seems to answer the topic's root,
// and a reply in any supergroup has a thread id.
func (c *chat) place(m *message, root, target *message) {
	if target == nil {
		target = root
	}
	if target == nil {
		return
	}
	parent := *target
	parent.ReplyTo = nil
	m.ReplyTo, m.InTopic, m.Thread = &parent, target.InTopic, target.Thread
	if m.Thread == 0 && c.Type == "supergroup" {
		m.Thread = target.ID
	}
}

// topic returns the root of a topic, or nil.
func (c *chat) topic(id int64) *message {
	if root := c.message(id); root != nil && root.TopicCreated != nil {
		return root
	}
	return nil
}

// NewUser implements [standin.Server].
func (s *Server) NewUser(name string) string { return s.newUser(name, false) }

// NewStranger adds a person who has never started the bot, so that it cannot
// write to them until they have written to it.
func (s *Server) NewStranger(name string) string { return s.newUser(name, true) }

func (s *Server) newUser(name string, unstarted bool) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.serial++
	u := user{ID: 5_000_000_000 + s.serial, FirstName: name}
	id := formatID(u.ID)
	s.users[id] = u
	s.chats[id] = &chat{chatInfo: chatInfo{ID: u.ID, Type: "private", FirstName: name}, unstarted: unstarted}
	return id
}

// NewGroup adds a basic group, which Migrate can turn into a supergroup.
func (s *Server) NewGroup(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return formatID(s.newGroup(chatInfo{Type: "group", Title: name}).ID)
}

// NewForum adds a supergroup with topics, which the bot may create.
func (s *Server) NewForum(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return formatID(s.newGroup(chatInfo{Type: "supergroup", Title: name, IsForum: true}).ID)
}

func (s *Server) newGroup(info chatInfo) *chat {
	s.serial++
	info.ID = -4_000_000_000 - s.serial
	if info.Type == "supergroup" {
		info.ID = -1_002_000_000_000 - s.serial
	}
	c := &chat{chatInfo: info}
	s.chats[formatID(info.ID)] = c
	return c
}

// Topics returns the names of a forum's topics, by id. To delete a topic, Delete
// the message with its id.
func (s *Server) Topics(forum string) map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	topics := map[string]string{}
	for _, m := range s.mustChat(forum).messages {
		if m != nil && m.TopicCreated != nil {
			topics[formatID(m.ID)] = m.TopicCreated.Name
		}
	}
	return topics
}

// Migrate turns a group into a supergroup, with a new id and new message ids,
// and tells the bot in both chats.
func (s *Server) Migrate(group string) (newID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.mustChat(group)
	next := s.newGroup(chatInfo{Type: "supergroup", Title: old.Title})
	old.movedTo = next.ID
	s.enqueue(update{Message: old.add(message{From: &anonymousAdmin, SenderChat: &old.chatInfo, MigrateTo: next.ID})})
	s.enqueue(update{Message: next.add(message{From: &anonymousAdmin, SenderChat: &next.chatInfo, MigrateFrom: old.ID})})
	return formatID(next.ID)
}

// Block implements [standin.Server]. The bot hears of it as my_chat_member.
func (s *Server) Block(chat string, blocked bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.mustChat(chat)
	if c.blocked == blocked {
		return
	}
	change := memberUpdate{Chat: c.chatInfo, From: anonymousAdmin, Date: time.Now().Unix(), Old: s.membership(c)}
	if c.private() {
		change.From = s.users[chat]
	}
	c.blocked = blocked
	change.New = s.membership(c)
	s.enqueue(update{Member: &change})
}

func (s *Server) membership(c *chat) member {
	switch {
	case c.blocked:
		return member{s.bot.user, "kicked"}
	case c.IsForum:
		return member{s.bot.user, "administrator"}
	}
	return member{s.bot.user, "member"}
}

func (s *Server) mustChat(id string) *chat {
	c, ok := s.chats[id]
	if !ok {
		panic(fmt.Sprintf("telegramsim: no chat %q; make one with NewUser, NewGroup or NewForum", id))
	}
	return c
}

// reach finds the chat that a call names, if the bot may act there.
func (s *Server) reach(call *call) (*chat, *refusal) {
	forbidden := func(why string) *refusal {
		return &refusal{Code: http.StatusForbidden, Description: "Forbidden: " + why}
	}
	id := call.params.Get("chat_id")
	switch c := s.chats[id]; {
	case id == "":
		return nil, invalid("chat_id is empty")
	case c == nil:
		return nil, impossible("chat not found")
	case c.movedTo != 0:
		moved := impossible("group chat was upgraded to a supergroup chat")
		moved.Parameters = &responseParameters{MigrateTo: c.movedTo}
		return nil, moved
	case c.blocked && c.private():
		return nil, forbidden("bot was blocked by the user")
	case c.blocked:
		return nil, forbidden("bot was kicked from the " + c.Type + " chat")
	case c.unstarted:
		return nil, forbidden("bot can't initiate conversation with a user")
	default:
		return c, nil
	}
}

// record shows a new message in the transcript.
func (s *Server) record(m *message, file string) standin.Message {
	seen := standin.Message{Chat: formatID(m.Chat.ID), ID: formatID(m.ID), At: time.Now(), File: file}
	if m.From.ID != s.bot.ID {
		seen.User = formatID(m.From.ID)
	}
	if m.InTopic {
		seen.Thread = formatID(m.Thread)
	}
	if m.ReplyTo != nil && m.ReplyTo.TopicCreated == nil {
		seen.ReplyTo = formatID(m.ReplyTo.ID)
	}
	if m.Document != nil {
		seen.FileName = m.Document.Name
	}
	m.show(&seen)
	s.transcript.Add(seen)
	return seen
}

// replace stores an edited message, and shows the change.
func (s *Server) replace(c *chat, m *message) {
	m.EditDate = time.Now().Unix()
	c.messages[m.ID-1] = m
	s.transcript.Update(formatID(c.ID), formatID(m.ID), func(seen *standin.Message) {
		m.show(seen)
		seen.Edits++
	})
}
