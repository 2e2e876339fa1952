package rig

import (
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/internal/standin"
	"github.com/coordigent/coordigent/internal/standin/slacksim"
	"github.com/coordigent/coordigent/internal/standin/telegramsim"
)

// Transport is a way in which a platform's events reach the gateway.
type Transport string

// The transports.
const (
	TelegramPolling Transport = "telegram-polling"
	TelegramWebhook Transport = "telegram-webhook"
	SlackSocket     Transport = "slack-socket"
	SlackHTTP       Transport = "slack-http"
)

// Transports lists them all.
var Transports = []Transport{TelegramPolling, TelegramWebhook, SlackSocket, SlackHTTP}

// Chat is a stand-in platform with a few people in it. Mallory is not paired.
type Chat struct {
	standin.Server

	Alice, Bob, Mallory string
	Group               string
	Cards               string // the chat in which alice's cards appear

	tb testing.TB
}

// NewChat starts a stand-in. The test fails if the bot breaks one of its rules,
// other than the pace, which a restarted gateway cannot know.
func NewChat(tb testing.TB, transport Transport) *Chat {
	tb.Helper()
	c := &Chat{tb: tb}
	if strings.HasPrefix(string(transport), "telegram") {
		c.Server = Must(telegramsim.New(telegramsim.Options{Webhook: transport == TelegramWebhook}))(tb)
	} else {
		c.Server = Must(slacksim.New(slacksim.Options{HTTP: transport == SlackHTTP}))(tb)
	}
	c.Alice, c.Bob, c.Mallory, c.Group = c.NewUser("alice"), c.NewUser("bob"), c.NewUser("mallory"), c.NewGroup("team")
	c.Cards = c.Alice
	tb.Cleanup(func() {
		c.Close()
		if broken := slices.DeleteFunc(c.Violations(), IsPace); len(broken) > 0 {
			tb.Errorf("the bot broke %s's rules: %q", c.Platform(), broken)
		}
		if tb.Failed() {
			tb.Logf("%s:\n%s", c.Platform(), c.Transcript())
		}
	})
	return c
}

// IsPace reports whether a violation is only that a call came too soon.
func IsPace(violation string) bool {
	return strings.Contains(violation, "Too Many Requests") || strings.Contains(violation, "ratelimited")
}

func (c *Chat) sharedSetting() string {
	if c.Platform() == "slack" {
		return "COORD_SLACK_CHANNEL"
	}
	return "COORD_TELEGRAM_CHAT"
}

// Await waits for a message that matches.
func (c *Chat) Await(match func(standin.Message) bool) standin.Message {
	c.tb.Helper()
	return Must(c.Transcript().Await(Context(c.tb), match))(c.tb)
}

// Shows waits for the bot to show a message with all of words, in any chat.
func (c *Chat) Shows(words ...string) standin.Message {
	c.tb.Helper()
	return c.Await(FromBot(words...))
}

// FromBot matches the bot's messages that have all of words.
func FromBot(words ...string) func(standin.Message) bool {
	return func(m standin.Message) bool {
		return m.FromBot() && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(m.Text, word) })
	}
}

// Card waits for the pending card with the given title.
func (c *Chat) Card(title string) standin.Message {
	c.tb.Helper()
	return c.Shows("Approval needed: " + title)
}

// Becomes waits for a message of the bot's to have all of words.
func (c *Chat) Becomes(m standin.Message, words ...string) standin.Message {
	c.tb.Helper()
	return c.Await(func(now standin.Message) bool { return now.Chat == m.Chat && now.ID == m.ID && FromBot(words...)(now) })
}

// Reply has a person reply to a message.
func (c *Chat) Reply(user string, to standin.Message, text string) standin.Message {
	return c.Say(standin.Say{User: user, Chat: to.Chat, Text: text, ReplyTo: &to})
}

// Settle waits until the gateway has acknowledged every event.
func (c *Chat) Settle() {
	c.tb.Helper()
	Until(c.tb, "every event is acknowledged", func() bool { return c.Unacknowledged() == 0 })
}
