package slacksim

import (
	"cmp"
	"fmt"
	"mime"
	"path"
	"slices"

	"github.com/coordigent/coordigent/internal/standin"
)

// NewUser implements [standin.Server].
func (s *Server) NewUser(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := s.newID("U")
	direct := &channel{id: s.newID("D"), chat: id}
	s.users[id], s.channels[id], s.channels[direct.id] = name, direct, direct
	return id
}

// NewGroup implements [standin.Server].
func (s *Server) NewGroup(string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := s.newID("C")
	s.channels[id] = &channel{id: id, chat: id}
	return id
}

// Say implements [standin.Server].
func (s *Server) Say(say standin.Say) standin.Message { return s.say(say, func(*channel, *message) {}) }

// SayAlsoToChannel posts a reply with "Also send to channel" ticked.
func (s *Server) SayAlsoToChannel(say standin.Say) standin.Message {
	return s.say(say, func(c *channel, m *message) {
		m.Subtype, m.ParentUserID = "thread_broadcast", ""
		if root := c.find(m.ThreadTS); root != nil {
			m.Root = new(*root)
		}
	})
}

// SayThroughApp posts as another app does with the person's user token.
func (s *Server) SayThroughApp(say standin.Say) standin.Message {
	return s.say(say, func(_ *channel, m *message) { m.AppID, m.BotID = "A0OTHER", "B0OTHER" })
}

// say takes s.mu itself.
func (s *Server) say(say standin.Say, adjust func(*channel, *message)) standin.Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.chat(say.Chat)
	m := &message{User: say.User, Text: wireText(say.Text)}
	if say.Forwarded {
		m.Text, m.Attachments = "", []attachment{{IsShare: true, IsMsgUnfurl: true, Text: m.Text}}
	}
	if say.Mention {
		m.Text = "<@" + BotUser + "> " + m.Text
	}
	if say.File != "" {
		m.Subtype = "file_share"
		m.Files = []file{{ID: s.newID("F"), Name: say.File, Mimetype: mime.TypeByExtension(path.Ext(say.File))}}
	}
	if say.ReplyTo != nil {
		m.ThreadTS = cmp.Or(say.ReplyTo.Thread, say.ReplyTo.ID)
		if root := c.find(m.ThreadTS); root != nil {
			m.joinThread(root)
		}
	}
	adjust(c, m)
	seen := s.publish(c, m, standin.Message{User: say.User, Text: say.Text, FileName: say.File})
	s.last = s.emit(c, *m)
	if say.Mention && !c.direct() {
		again := *m
		again.Type = "app_mention"
		s.emit(c, again)
	}
	return seen
}

// Edit implements [standin.Server].
func (s *Server) Edit(seen standin.Message, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.chat(seen.Chat)
	if m := c.find(seen.ID); m != nil {
		s.transcript.Update(c.chat, m.TS, func(seen *standin.Message) { seen.Text, seen.Edits = text, seen.Edits+1 })
		s.rewrite(c, m, m.User, func() { m.Text = wireText(text) })
	}
}

// Delete implements [standin.Server].
func (s *Server) Delete(seen standin.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.chat(seen.Chat)
	if m := c.find(seen.ID); m != nil {
		s.remove(c, m)
	}
}

// Block implements [standin.Server]. A blocked person is one whose account was
// deactivated.
func (s *Server) Block(chat string, blocked bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.chat(chat)
	rejoined := c.blocked && !blocked && !c.direct()
	c.blocked = blocked
	if rejoined {
		s.emit(c, message{Type: "message", Subtype: "channel_join", User: BotUser, TS: s.newTS(), Text: "<@" + BotUser + "> has joined the channel"})
	}
}

type click struct {
	Type      string    `json:"type"`
	User      reference `json:"user"`
	Team      reference `json:"team"`
	Channel   reference `json:"channel"`
	AppID     string    `json:"api_app_id"`
	TriggerID string    `json:"trigger_id"`
	Container container `json:"container"`
	Actions   []action  `json:"actions"`
}

type reference struct {
	ID string `json:"id"`
}

type container struct {
	Type        string `json:"type"`
	ChannelID   string `json:"channel_id"`
	MessageTS   string `json:"message_ts"`
	ThreadTS    string `json:"thread_ts,omitempty"`
	IsEphemeral bool   `json:"is_ephemeral"`
}

type action struct {
	Type     string `json:"type"`
	BlockID  string `json:"block_id"`
	ActionID string `json:"action_id"`
	Value    string `json:"value,omitempty"`
	ActionTS string `json:"action_ts"`
}

// Tap implements [standin.Server]. It panics if m has no such button.
func (s *Server) Tap(user string, m standin.Message, label string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(m.Buttons, func(b standin.Button) bool { return b.Label == label })
	if i < 0 {
		panic(fmt.Sprintf("slacksim: no button %q among %v", label, m.Buttons))
	}
	c := s.chat(m.Chat)
	on := container{Type: "message", ChannelID: c.id, MessageTS: m.ID, ThreadTS: m.Thread, IsEphemeral: m.OnlyFor != ""}
	if stored := c.find(m.ID); stored != nil {
		on.ThreadTS = stored.ThreadTS
	}
	s.last = &envelope{kind: kindClick, payload: encode(click{
		Type: "block_actions", User: reference{user}, Team: reference{teamID}, Channel: reference{c.id},
		AppID: appID, TriggerID: s.newID("trigger."), Container: on,
		Actions: []action{{Type: "button", BlockID: s.newID("b"), ActionID: m.Buttons[i].Action, Value: m.Buttons[i].Data, ActionTS: s.newTS()}},
	})}
	s.enqueue(*s.last)
}

// Command implements [standin.Server], as "/coordigent " and then text.
func (s *Server) Command(user, chat, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = &envelope{kind: kindCommand, user: user, channel: s.chat(chat)}
	s.last.fields = map[string]string{
		"command": "/coordigent", "text": escapedText(text), "user_id": user, "channel_id": s.last.channel.id,
		"team_id": teamID, "api_app_id": appID, "trigger_id": s.newID("trigger."), "is_enterprise_install": "false",
	}
	s.last.payload = encode(s.last.fields)
	s.enqueue(*s.last)
}

// chat panics on an unknown id, which is a mistake in the calling test.
func (s *Server) chat(id string) *channel {
	c := s.channels[id]
	if c == nil {
		panic(fmt.Sprintf("slacksim: no chat %q; use an id from NewUser or NewGroup", id))
	}
	return c
}
