package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"strings"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/adapters/slack"
	"github.com/coordigent/coordigent/adapters/telegram"
	"github.com/coordigent/coordigent/client"
)

const telegramWebhook = "/telegram/webhook"

// CheckBots asks each chat platform about its bot, and GitHub about the token, as a
// running gateway's health check does, and posts nothing. It passes over settings
// that are malformed, which [LoadSettings] reports.
func (s Settings) CheckBots(ctx context.Context) []client.Check {
	var checks []client.Check
	connections, _, _ := s.platforms(slog.New(slog.DiscardHandler))
	for _, connection := range connections {
		for _, f := range connection.Platform.Check(ctx) {
			checks = append(checks, client.Check{Level: string(f.Level), Text: f.Text, Fix: f.Fix})
		}
	}
	return append(checks, s.parseGitHub(new(mistakes)).checkToken(ctx)...)
}

// platforms makes the chat platforms that the settings ask for, and the routes
// that they receive on. It uses no network, so one that is down stops nothing.
func (s Settings) platforms(log *slog.Logger) ([]adapters.Connection, map[string]http.Handler, error) {
	var (
		connections []adapters.Connection
		webhooks    = map[string]http.Handler{}
		wrong       mistakes
	)
	if bot := s.telegram(log, &wrong); bot != nil {
		connections = append(connections, adapters.Connection{Platform: bot, SharedChat: s.TelegramChat})
		if s.TelegramWebhookSecret != "" {
			webhooks[telegramWebhook] = bot
		}
	}
	if bot := s.slack(log, &wrong); bot != nil {
		connections = append(connections, adapters.Connection{Platform: bot, SharedChat: s.SlackChannel})
		if s.SlackSigningSecret != "" {
			webhooks["/slack/events"], webhooks["/slack/commands"], webhooks["/slack/interactions"] = bot, bot, bot
		}
	}
	return connections, webhooks, errors.Join(wrong...)
}

func (s Settings) telegram(log *slog.Logger, wrong *mistakes) *telegram.Bot {
	if s.TelegramToken == "" {
		wrong.unless(s.TelegramChat+s.TelegramWebhookSecret == "", "COORD_TELEGRAM_TOKEN is missing, although other Telegram settings are given")
		return nil
	}
	_, err := strconv.ParseInt(s.TelegramChat, 10, 64)
	wrong.unless(s.TelegramChat == "" || err == nil, "COORD_TELEGRAM_CHAT must be a chat's numeric id, such as -1001234567890, and not its name")
	config := telegram.Config{Token: s.TelegramToken, APIURL: s.TelegramAPIURL, Chat: s.TelegramChat, Log: log}
	if s.TelegramWebhookSecret != "" && s.PublicURL != "" {
		config.WebhookSecret, config.WebhookURL = s.TelegramWebhookSecret, strings.TrimRight(s.PublicURL, "/")+telegramWebhook
	}
	wrong.unless(config.WebhookSecret == s.TelegramWebhookSecret, "COORD_TELEGRAM_WEBHOOK_SECRET needs COORD_PUBLIC_URL, the address that Telegram should call")
	bot, err := telegram.New(config)
	wrong.unless(err == nil, "%w", err)
	return bot
}

func (s Settings) slack(log *slog.Logger, wrong *mistakes) *slack.Bot {
	if s.SlackBotToken == "" {
		wrong.unless(s.SlackChannel+s.SlackAppToken+s.SlackSigningSecret == "", "COORD_SLACK_BOT_TOKEN is missing, although other Slack settings are given")
		return nil
	}
	bot, err := slack.New(slack.Config{
		BotToken: s.SlackBotToken, AppToken: s.SlackAppToken, SigningSecret: s.SlackSigningSecret,
		APIURL: s.SlackAPIURL, Channel: s.SlackChannel, Log: log,
	})
	wrong.unless(err == nil, "%w", err)
	return bot
}
