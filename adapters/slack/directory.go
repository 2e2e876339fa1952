package slack

import (
	"cmp"
	"context"
	"strings"

	slackgo "github.com/slack-go/slack"

	"github.com/coordigent/coordigent/adapters"
)

// identity is who the bot token belongs to.
type identity struct {
	userID, botID   string
	name, workspace string
	scopes          string // comma-separated; "" if Slack did not say
}

// wrote reports whether the bot posted m.
func (id *identity) wrote(m message) bool {
	return m.User == id.userID || (m.BotID != "" && m.BotID == id.botID)
}

// authenticate asks Slack who the bot is, and remembers the answer.
func (b *Bot) authenticate(ctx context.Context) (*identity, *adapters.Failure) {
	who, err := b.api.AuthTestContext(ctx)
	if err == nil && who.UserID == "" {
		err = errEmptyAnswer
	}
	if err != nil {
		return nil, b.failure("auth.test", err)
	}
	self := &identity{userID: who.UserID, botID: who.BotID, name: who.User, workspace: who.Team, scopes: who.Header.Get("X-OAuth-Scopes")}
	b.self.Store(self)
	return self, nil
}

// identify uses the network only until it has once succeeded.
func (b *Bot) identify(ctx context.Context) (*identity, *adapters.Failure) {
	if self := b.self.Load(); self != nil {
		return self, nil
	}
	return b.authenticate(ctx)
}

func isUser(id string) bool   { return strings.HasPrefix(id, "U") || strings.HasPrefix(id, "W") }
func isDirect(id string) bool { return strings.HasPrefix(id, "D") }

// chatOf names a channel as the core does. user must be someone who acted in it.
func chatOf(channel, user string) (chat string, private bool) {
	if isDirect(channel) {
		return user, true
	}
	return channel, false
}

// rememberDirect must be given only a channel that the bot is in: a command can
// be typed in a direct chat between two people.
func (b *Bot) rememberDirect(user, channel string) {
	if isUser(user) && isDirect(channel) {
		b.directs.Store(user, channel)
	}
}

// channelOf returns Slack's id for a chat. Where a direct chat cannot be opened
// it returns the user's id, which is good for posting and nothing else, along
// with any failure that may pass.
func (b *Bot) channelOf(ctx context.Context, chat string) (string, *adapters.Failure) {
	if !isUser(chat) {
		return chat, nil
	}
	if known, ok := b.directs.Load(chat); ok {
		return known.(string), nil
	}
	opened, _, _, err := b.api.OpenConversationContext(ctx, &slackgo.OpenConversationParameters{Users: []string{chat}})
	if err != nil {
		if f := b.failure("conversations.open", err); mayPass(f) {
			return chat, f
		}
		return chat, nil
	}
	if opened == nil || opened.ID == "" {
		return chat, nil
	}
	b.rememberDirect(chat, opened.ID)
	return opened.ID, nil
}

// nameOf returns a person's display name, or their id if Slack does not say.
func (b *Bot) nameOf(ctx context.Context, id string) string {
	if known, ok := b.names.Load(id); ok {
		return known.(string)
	}
	user, err := b.api.GetUserInfoContext(ctx, id)
	if err != nil {
		return id
	}
	name := cmp.Or(user.Profile.DisplayName, user.RealName, user.Name, id)
	b.names.Store(id, name)
	return name
}
