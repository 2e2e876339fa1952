package telegramsim

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/coordigent/coordigent/internal/lazyre"
	"github.com/coordigent/coordigent/internal/standin"
)

const (
	answerTime   = 15 * time.Second
	maxToast     = 200
	maxTopicName = 128
	topicColor   = 0x6FB9F0
)

var (
	commandShape = lazyre.New(`^[a-z0-9_]{1,32}$`)
	// reactions is what a bot may react with, less the few that join several emoji.
	reactions = strings.Split("❤👍👎🔥🥰👏😁🤔🤯😱🤬😢🎉🤩🤮💩🙏👌🕊🤡🥱🥴😍🐳🌚🌭💯🤣⚡🍌🏆💔🤨😐🍓🍾💋🖕😈😴😭🤓👻👀🎃🙈😇😨🤝✍🤗🫡🎅🎄☃💅🤪🗿🆒💘🙉🦄😘💊🙊😎👾🤷😡", "")
)

// tap is a callback query that awaits its answer.
type tap struct {
	user, chat string
	at         time.Time
}

func (s *Server) getMe(*call) (any, *refusal) {
	return struct {
		user
		JoinsGroups bool `json:"can_join_groups"`
		ReadsAll    bool `json:"can_read_all_group_messages"`
	}{s.bot.user, true, true}, nil
}

func (s *Server) getChat(call *call) (any, *refusal) {
	c, refused := s.reach(call)
	if refused != nil {
		return nil, refused
	}
	return c.chatInfo, nil
}

func (s *Server) getChatMember(call *call) (any, *refusal) {
	c, refused := s.reach(call)
	if refused != nil {
		return nil, refused
	}
	if call.number("user_id") == s.bot.ID {
		return s.membership(c), nil
	}
	if u, ok := s.users[call.params.Get("user_id")]; ok {
		return member{u, "member"}, nil
	}
	return nil, impossible("user not found")
}

// answerCallbackQuery shows its text as a message for the person who tapped.
func (s *Server) answerCallbackQuery(call *call) (any, *refusal) {
	id, text := call.params.Get("callback_query_id"), call.params.Get("text")
	if utf8.RuneCountInString(text) > maxToast {
		return nil, invalid("MESSAGE_TOO_LONG")
	}
	t := s.bot.taps[id]
	delete(s.bot.taps, id)
	if t == nil || time.Since(t.at) > answerTime {
		return nil, impossible("query is too old and response timeout expired or query ID is invalid")
	}
	if text != "" {
		s.transcript.Add(standin.Message{Chat: t.chat, ID: id, OnlyFor: t.user, At: time.Now(), Text: text})
	}
	return true, nil
}

func (s *Server) setMessageReaction(call *call) (any, *refusal) {
	var chosen []struct {
		Type  string `json:"type"`
		Emoji string `json:"emoji"`
	}
	if !call.decode("reaction", &chosen) {
		return nil, invalid("can't parse reaction types JSON object")
	}
	if len(chosen) > 1 {
		return nil, invalid("REACTIONS_TOO_MANY")
	}
	var emoji []string
	for _, r := range chosen {
		if r.Type != "emoji" || !slices.Contains(reactions, r.Emoji) {
			return nil, invalid("REACTION_INVALID")
		}
		emoji = append(emoji, r.Emoji)
	}
	c, refused := s.reach(call)
	if refused != nil {
		return nil, refused
	}
	m := c.message(call.number("message_id"))
	if m == nil {
		return nil, impossible("message to react not found")
	}
	s.transcript.Update(formatID(c.ID), formatID(m.ID), func(seen *standin.Message) { seen.Reactions = emoji })
	return true, nil
}

// createForumTopic adds the topic's root to the chat, but not to the transcript.
func (s *Server) createForumTopic(call *call) (any, *refusal) {
	name := strings.TrimSpace(call.params.Get("name"))
	if name == "" || utf8.RuneCountInString(name) > maxTopicName {
		return nil, invalid("topic name must be 1 to 128 characters")
	}
	c, refused := s.reach(call)
	if refused != nil {
		return nil, refused
	}
	if !c.IsForum {
		return nil, impossible("the chat is not a forum")
	}
	root := c.add(message{From: &s.bot.user, InTopic: true, TopicCreated: &topic{Name: name, Color: topicColor}})
	root.Thread = root.ID
	return topic{Thread: root.ID, Name: name, Color: topicColor}, nil
}

// setMyCommands checks the menu, which nobody in a simulation can open.
func (s *Server) setMyCommands(call *call) (any, *refusal) {
	var commands []struct {
		Command     string `json:"command"`
		Description string `json:"description"`
	}
	if !call.decode("commands", &commands) || len(commands) > 100 {
		return nil, invalid("can't parse commands JSON object")
	}
	for _, c := range commands {
		if !commandShape().MatchString(c.Command) {
			return nil, invalid("BOT_COMMAND_INVALID")
		}
		if c.Description == "" || utf8.RuneCountInString(c.Description) > 256 {
			return nil, invalid("BOT_COMMAND_DESCRIPTION_INVALID")
		}
	}
	return true, nil
}
