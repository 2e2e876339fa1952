package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/coordigent/coordigent/adapters/slack"
	"github.com/coordigent/coordigent/gateway"
	"github.com/coordigent/coordigent/internal/gate"
)

// setupPlatform is what setting up differs in, from one platform to another.
type setupPlatform struct {
	name     string
	steps    string // how to get the secrets
	manifest string
	secrets  []setupSecret
	// alone keeps, of all settings, those that say whether the secrets are good.
	alone func(gateway.Settings) gateway.Settings
}

// setupSecret is a setting that is asked for.
type setupSecret struct{ setting, label string }

func (s *setup) telegram() setupPlatform {
	return setupPlatform{
		name: "telegram",
		steps: `Make a Telegram bot, if you have none:
  1. Open https://t.me/BotFather and send /newbot.
  2. Give it a name, and a username that ends in "bot".
  3. Copy the token that it answers with.`,
		secrets: []setupSecret{{"COORD_TELEGRAM_TOKEN", "Bot token"}},
		alone: func(all gateway.Settings) gateway.Settings {
			return gateway.Settings{TelegramToken: all.TelegramToken, TelegramAPIURL: all.TelegramAPIURL}
		},
	}
}

func (s *setup) slack() setupPlatform {
	p := setupPlatform{
		name: "slack",
		steps: `Make a Slack app, if you have none:
  1. Open https://api.slack.com/apps, and choose Create New App, then From a
     manifest. Paste the manifest above, as YAML.
  2. Under Install App, install it to your workspace, and copy the Bot User
     OAuth Token.
`,
		secrets: []setupSecret{{"COORD_SLACK_BOT_TOKEN", "Bot token (xoxb-…)"}},
		alone: func(all gateway.Settings) gateway.Settings {
			return gateway.Settings{
				SlackBotToken: all.SlackBotToken, SlackAppToken: all.SlackAppToken,
				SlackSigningSecret: all.SlackSigningSecret, SlackAPIURL: all.SlackAPIURL,
			}
		},
	}
	if values := s.env.Values; s.http || values["COORD_SLACK_SIGNING_SECRET"] != "" && values["COORD_SLACK_APP_TOKEN"] == "" {
		p.manifest = slack.Manifest(values["COORD_PUBLIC_URL"])
		p.steps += "  3. Under Basic Information, copy the Signing Secret."
		p.secrets = append(p.secrets, setupSecret{"COORD_SLACK_SIGNING_SECRET", "Signing secret"})
		return p
	}
	p.manifest = slack.Manifest("")
	p.steps += `  3. Under Basic Information, generate an App-Level Token with the scope
     connections:write, and copy it.`
	p.secrets = append(p.secrets, setupSecret{"COORD_SLACK_APP_TOKEN", "App-level token (xapp-…)"})
	return p
}

// choosePlatform returns the platform named, or else the only one that the
// settings have a bot on, or else asks.
func (s *setup) choosePlatform(ctx context.Context, name string) (_ setupPlatform, err error) {
	hasTelegram, hasSlack := s.env.Values["COORD_TELEGRAM_TOKEN"] != "", s.env.Values["COORD_SLACK_BOT_TOKEN"] != ""
	switch {
	case name != "":
	case hasTelegram && !hasSlack:
		name = "telegram"
	case hasSlack && !hasTelegram:
		name = "slack"
	default:
		name, err = s.prompter.ask(ctx, "Telegram or Slack? ", false)
		if ended := errors.Is(err, io.EOF); ended && s.prompter.onTerminal() {
			return setupPlatform{}, gate.ErrInterrupted
		} else if err != nil && !ended {
			return setupPlatform{}, err
		}
	}
	switch strings.ToLower(name) {
	case "telegram", "t":
		return s.telegram(), nil
	case "slack", "s":
		return s.slack(), nil
	}
	return setupPlatform{}, usagef("say which chat to set up: `coord setup telegram` or `coord setup slack`")
}

// blames reports whether a finding or an error is about the secret.
func (secret setupSecret) blames(text string) bool { return strings.Contains(text, secret.setting) }
