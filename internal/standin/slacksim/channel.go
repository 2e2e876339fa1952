package slacksim

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/standin"
)

// channel is a public channel, or a person's direct chat with the bot.
type channel struct {
	id       string
	chat     string // its name in the Transcript
	blocked  bool
	messages []*message // oldest first; no ephemeral ones
}

func (c *channel) direct() bool { return c.id != c.chat }

func (c *channel) find(ts string) *message {
	if i := slices.IndexFunc(c.messages, func(m *message) bool { return m.TS == ts }); i >= 0 {
		return c.messages[i]
	}
	return nil
}

// rootOf returns the root of the thread that ts starts or is in, or nil if
// either was deleted.
func (c *channel) rootOf(ts string) *message {
	m := c.find(ts)
	if m != nil && m.isReply() {
		return c.find(m.ThreadTS)
	}
	return m
}

// message is a message as Slack's JSON has it.
type message struct {
	Type         string `json:"type"`
	Subtype      string `json:"subtype,omitempty"`
	User         string `json:"user,omitempty"`
	BotID        string `json:"bot_id,omitempty"`
	AppID        string `json:"app_id,omitempty"`
	TS           string `json:"ts"`
	ThreadTS     string `json:"thread_ts,omitempty"`
	ParentUserID string `json:"parent_user_id,omitempty"`

	Text        string          `json:"text"`
	Blocks      json.RawMessage `json:"blocks,omitempty"`
	Metadata    json.RawMessage `json:"metadata,omitempty"`
	Attachments []attachment    `json:"attachments,omitempty"`
	Files       []file          `json:"files,omitempty"`
	Edited      *edited         `json:"edited,omitempty"`
	Root        *message        `json:"root,omitempty"`

	// Only in events.
	Channel     string   `json:"channel,omitempty"`
	ChannelType string   `json:"channel_type,omitempty"`
	Hidden      bool     `json:"hidden,omitempty"`
	DeletedTS   string   `json:"deleted_ts,omitempty"`
	Current     *message `json:"message,omitempty"`
	Previous    *message `json:"previous_message,omitempty"`
}

type attachment struct {
	IsShare     bool   `json:"is_share"`
	IsMsgUnfurl bool   `json:"is_msg_unfurl"`
	Text        string `json:"text"`
}

type file struct {
	ID       string `json:"id"`
	Name     string `json:"name,omitempty"`
	Mimetype string `json:"mimetype,omitempty"`
}

type edited struct {
	User string `json:"user"`
	TS   string `json:"ts"`
}

func (m *message) isReply() bool { return m.ThreadTS != "" && m.ThreadTS != m.TS }

// joinThread makes m a reply to root, which then names itself as a thread.
func (m *message) joinThread(root *message) {
	root.ThreadTS = root.TS
	m.ThreadTS, m.ParentUserID = root.TS, root.User
}

func botMessage() *message { return &message{User: BotUser, BotID: botID, AppID: appID} }

// publish gives m its ts, and shows it to people as seen. It sends no event.
func (s *Server) publish(c *channel, m *message, seen standin.Message) standin.Message {
	m.Type, m.TS = "message", s.newTS()
	seen.Chat, seen.ID, seen.At = c.chat, m.TS, time.UnixMicro(s.lastTS)
	seen.Thread, seen.ReplyTo = m.ThreadTS, m.ThreadTS
	if seen.OnlyFor == "" {
		c.messages = append(c.messages, m)
	}
	s.transcript.Add(seen)
	return seen
}

// rewrite changes m, and sends the event for that.
func (s *Server) rewrite(c *channel, m *message, editor string, change func()) {
	previous := *m
	change()
	ts := s.newTS()
	m.Edited = &edited{User: editor, TS: ts}
	s.emit(c, message{Type: "message", Subtype: "message_changed", Hidden: true, TS: ts, Current: m, Previous: &previous})
}

func (s *Server) remove(c *channel, m *message) {
	c.messages = slices.DeleteFunc(c.messages, func(other *message) bool { return other == m })
	s.transcript.Update(c.chat, m.TS, func(seen *standin.Message) { seen.Deleted = true })
	s.emit(c, message{Type: "message", Subtype: "message_deleted", Hidden: true, TS: s.newTS(), DeletedTS: m.TS, Previous: m})
}
