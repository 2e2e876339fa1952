// Package slack is the Slack side of [adapters.Platform]: its wire format,
// limits and errors, over Socket Mode or signed HTTP. It holds no rule about
// what a message means, and is not for use outside this module.
package slack

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	slackgo "github.com/slack-go/slack"

	"github.com/coordigent/coordigent/adapters"
)

// Config is how to reach one Slack app in one workspace.
type Config struct {
	BotToken      string
	AppToken      string // if set, events come by Socket Mode
	SigningSecret string // if set, events come to ServeHTTP
	APIURL        string // Slack's own if empty
	Channel       string // the id of the channel for cards, which Check looks into; may be empty
	Log           *slog.Logger
}

// Bot is a Slack app.
type Bot struct {
	cfg Config
	log *slog.Logger
	web *webClient
	api *slackgo.Client

	catchUpEvery time.Duration

	listener    atomic.Pointer[listener] // Receive's, while it lasts
	self        atomic.Pointer[identity]
	connections atomic.Int64 // the app's open sockets, as of the latest hello
	directs     sync.Map     // user id to the id of their direct chat with the bot
	names       sync.Map     // user id to display name
}

var _ adapters.Platform = (*Bot)(nil)

// New checks the form of cfg, without using the network. A bot token alone is
// enough for everything but Listen.
func New(cfg Config) (*Bot, error) {
	cfg.BotToken = strings.TrimSpace(cfg.BotToken)
	cfg.AppToken = strings.TrimSpace(cfg.AppToken)
	cfg.SigningSecret = strings.TrimSpace(cfg.SigningSecret)
	cfg.APIURL = strings.TrimRight(cmp.Or(cfg.APIURL, slackgo.APIURL), "/") + "/"
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	web := newWebClient(cfg)
	return &Bot{
		cfg: cfg,
		log: cmp.Or(cfg.Log, slog.New(slog.DiscardHandler)),
		web: web,
		api: slackgo.New(cfg.BotToken,
			slackgo.OptionAPIURL(cfg.APIURL),
			slackgo.OptionAppLevelToken(cfg.AppToken),
			slackgo.OptionHTTPClient(web)),
		catchUpEvery: time.Minute,
	}, nil
}

// validate quotes no value, since a secret may have been put in the wrong setting.
func (c Config) validate() error {
	api, err := url.Parse(c.APIURL)
	switch {
	case c.BotToken == "":
		return errors.New("there is no Slack bot token: set COORD_SLACK_BOT_TOKEN, or run `coord setup slack`")
	case strings.HasPrefix(c.BotToken, "xapp-"):
		return errors.New("COORD_SLACK_BOT_TOKEN holds an app-level token: move it to COORD_SLACK_APP_TOKEN, and use the Bot User OAuth Token (xoxb-…) here")
	case strings.ContainsFunc(c.BotToken+c.AppToken, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("a Slack token holds a space or an unusual character: copy it again from the app's settings")
	case err != nil || api.Host == "" || (api.Scheme != "http" && api.Scheme != "https"):
		return errors.New("COORD_SLACK_API_URL is not an http or https URL: leave it unset to use Slack's own")
	case c.Channel != "" && !unicode.IsUpper(rune(c.Channel[0])):
		return errors.New("COORD_SLACK_CHANNEL must be an id such as C0123456789, not a name: find it at the foot of the channel's details")
	}
	return nil
}

// Name implements [adapters.Platform].
func (*Bot) Name() string { return "slack" }

// Account is "": every bot in a workspace sees the same message ids.
func (*Bot) Account() string { return "" }

// Pace keeps a margin on Slack's one post a second.
func (*Bot) Pace(string) time.Duration { return 1100 * time.Millisecond }

// Command puts text after the app's one slash command.
func (*Bot) Command(text string) string { return slashCommand + " " + text }

// PairingLink is "": no Slack link can send a message.
func (*Bot) PairingLink(context.Context, string) string { return "" }
