package slacksim

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/standin"
)

var eventType = regexp.MustCompile(`^[a-z_]+$`)

// draft is a bot's message that passed every check but the rate limit.
type draft struct {
	channel *channel
	message *message
	seen    standin.Message
}

func (s *Server) draft(args url.Values) (draft, *refusal) {
	c, no := s.reach(args.Get("channel"), true)
	if no != nil {
		return draft{}, no
	}
	m := botMessage()
	m.Text, m.Blocks, m.Metadata = args.Get("text"), json.RawMessage(args.Get("blocks")), usableMetadata(args)
	if length(m.Text) > 40_000 {
		return draft{}, violation("msg_too_long", "text is over 40,000 characters")
	}
	seen, no := readContent(m.Text, m.Blocks)
	if no != nil {
		return draft{}, no
	}
	return draft{c, m, seen}, threadUnder(c, m, args.Get("thread_ts"))
}

// threadUnder puts m in the thread of ts, unless ts is "".
func threadUnder(c *channel, m *message, ts string) *refusal {
	if ts == "" {
		return nil
	}
	root := c.rootOf(ts)
	switch {
	case root == nil:
		return refused("thread_not_found")
	case root.TS != ts:
		return violation("cannot_reply_to_message", "thread_ts names a reply, not the root")
	}
	m.joinThread(root)
	return nil
}

// usableMetadata drops bad metadata without a word, as Slack does.
func usableMetadata(args url.Values) json.RawMessage {
	raw := json.RawMessage(args.Get("metadata"))
	var meta struct {
		Type    string    `json:"event_type"`
		Payload *struct{} `json:"event_payload"`
	}
	if json.Unmarshal(raw, &meta) != nil || !eventType.MatchString(meta.Type) || meta.Payload == nil {
		return nil
	}
	return raw
}

func (s *Server) postMessage(args url.Values) (answer, *refusal) {
	d, no := s.draft(args)
	if no == nil {
		no = s.spend("post "+d.channel.id, time.Second, 1, "more than one post a second in "+d.channel.chat)
	}
	if no != nil {
		return answer{}, no
	}
	s.publish(d.channel, d.message, d.seen)
	s.emit(d.channel, *d.message)
	return answer{Channel: d.channel.id, TS: d.message.TS, Message: d.message}, nil
}

func (s *Server) postEphemeral(args url.Values) (answer, *refusal) {
	d, no := s.draft(args)
	if no != nil {
		return answer{}, no
	}
	d.seen.OnlyFor = args.Get("user")
	if _, known := s.users[d.seen.OnlyFor]; !known || (d.channel.direct() && d.channel.chat != d.seen.OnlyFor) {
		return answer{}, violation("user_not_in_channel", "the user is not in that channel")
	}
	return answer{MessageTS: s.publish(d.channel, d.message, d.seen).ID}, nil
}

// target finds the message that a call is about.
func (s *Server) target(channelID, ts string) (*channel, *message, *refusal) {
	c, no := s.reach(channelID, false)
	if no != nil {
		return nil, nil, no
	}
	m := c.find(ts)
	if m == nil {
		return nil, nil, refused("message_not_found")
	}
	return c, m, nil
}

func (s *Server) update(args url.Values) (answer, *refusal) {
	c, m, no := s.target(args.Get("channel"), args.Get("ts"))
	if no != nil {
		return answer{}, no
	}
	text, blocks := args.Get("text"), m.Blocks
	if args.Has("blocks") {
		blocks = json.RawMessage(args.Get("blocks"))
	}
	if m.User != BotUser {
		return answer{}, refused("cant_update_message")
	}
	if len(text) > 4000 {
		return answer{}, violation("msg_too_long", "text is over 4000 bytes")
	}
	now, no := readContent(text, blocks)
	if no != nil {
		return answer{}, no
	}
	s.transcript.Update(c.chat, m.TS, func(seen *standin.Message) {
		seen.Text, seen.Links, seen.Pings, seen.Buttons = now.Text, now.Links, now.Pings, now.Buttons
		seen.Edits++
	})
	s.rewrite(c, m, botID, func() {
		m.Text, m.Blocks = text, blocks
		if args.Has("metadata") {
			m.Metadata = usableMetadata(args)
		}
	})
	return answer{Channel: c.id, TS: m.TS, Message: m}, nil
}

func (s *Server) deleteMessage(args url.Values) (answer, *refusal) {
	c, m, no := s.target(args.Get("channel"), args.Get("ts"))
	if no != nil {
		return answer{}, no
	}
	if m.User != BotUser {
		return answer{}, violation("cant_delete_message", "the message is not the bot's")
	}
	s.remove(c, m)
	return answer{Channel: c.id, TS: m.TS}, nil
}

func (s *Server) addReaction(args url.Values) (answer, *refusal) {
	c, m, no := s.target(args.Get("channel"), args.Get("timestamp"))
	if no != nil {
		return answer{}, no
	}
	name := args.Get("name")
	if name == "" {
		return answer{}, violation("invalid_name", "no emoji is named")
	}
	if seen, _ := s.transcript.Get(c.chat, m.TS); slices.Contains(seen.Reactions, name) {
		return answer{}, refused("already_reacted")
	}
	s.transcript.Update(c.chat, m.TS, func(seen *standin.Message) { seen.Reactions = append(slices.Clone(seen.Reactions), name) })
	return answer{}, nil
}
