package telegram

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/coordigent/coordigent/adapters"
)

// Check looks at the token, the webhook and the configured chat. It leaves out
// what the server cannot tell.
func (b *Bot) Check(ctx context.Context) []adapters.Finding {
	me, err := b.getMe(ctx)
	if err != nil {
		return failed("", err)
	}
	findings := found(adapters.LevelOK, "Telegram accepts the token of @"+me.Username, "")
	findings = append(findings, b.checkWebhook(ctx)...)
	if b.config.Chat != "" {
		findings = append(findings, b.checkChat(ctx, me)...)
	}
	return findings
}

// checkWebhook never shows another program's URL, which may hold its secret.
func (b *Bot) checkWebhook(ctx context.Context) []adapters.Finding {
	info, err := b.getWebhookInfo(ctx)
	polling := b.config.WebhookSecret == ""
	switch {
	case err != nil && cannotTell(err):
		return nil
	case err != nil:
		return failed("", err)
	case polling && info.URL == "":
		return found(adapters.LevelOK, "No Telegram webhook is in the way of long polling", "")
	case polling:
		return found(adapters.LevelWarning, "the bot has a Telegram webhook, which stops long polling",
			"the gateway removes it when it runs; if it comes back, "+fixConflict)
	case info.URL != b.config.WebhookURL:
		return found(adapters.LevelProblem, "the bot's Telegram webhook does not point to this gateway",
			"the gateway sets it when it runs; if it is running, look in its log for the cause")
	case info.Pending > 0 && info.Error != "":
		return found(adapters.LevelProblem, undelivered(info), fixWebhook)
	case info.Error != "":
		at := time.Unix(info.ErrorDate, 0).UTC().Format(time.RFC3339)
		return found(adapters.LevelOK, fmt.Sprintf("the Telegram webhook has caught up since its last error, at %s: %s", at, info.Error), "")
	}
	return found(adapters.LevelOK, "the Telegram webhook points to this gateway", "")
}

func (b *Bot) checkChat(ctx context.Context, me user) []adapters.Finding {
	name := "Telegram chat " + b.config.Chat
	chat, err := b.getChat(ctx, b.config.Chat)
	switch {
	case err != nil && cannotTell(err):
		return nil
	case err != nil:
		return failed(name+": ", err)
	case chat.Type == "channel":
		return found(adapters.LevelWarning, name+" is a channel, where buttons work but typed replies cannot",
			"set COORD_TELEGRAM_CHAT to a group")
	case chat.private():
		return found(adapters.LevelOK, "the bot knows "+name, "")
	}

	name += fmt.Sprintf(" (%q)", chat.Title)
	params := struct {
		target
		User string `json:"user_id"`
	}{target{Chat: b.config.Chat}, b.id}
	var self member
	err = b.api.call(ctx, request{method: "getChatMember", params: params}, &self)
	switch {
	case err != nil && !cannotTell(err):
		return failed(name+": ", err)
	case err == nil && !self.mayPost():
		return found(adapters.LevelProblem, "the bot may not post in "+name, "add the bot to the group, and allow it to send messages")
	case !me.ReadsAll && !self.admin():
		return found(adapters.LevelWarning,
			"privacy mode hides a bare \"approved\" in "+name+" from the bot; buttons, commands and replies to it work",
			"make the bot an admin there, or turn privacy off with /setprivacy in @BotFather and add the bot again")
	}
	return found(adapters.LevelOK, "the bot can post and read in "+name, "")
}

func found(level adapters.Level, text, fix string) []adapters.Finding {
	return []adapters.Finding{{Level: level, Text: text, Fix: fix}}
}

func failed(prefix string, err error) []adapters.Finding {
	failure := classify(err)
	if failure.Kind == adapters.ChatMoved {
		failure.Fix = "set COORD_TELEGRAM_CHAT to the group's new id, " + failure.MovedTo
	}
	return found(adapters.LevelProblem, prefix+failure.Cause, cmp.Or(failure.Fix, fixNetwork))
}
