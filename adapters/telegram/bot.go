// Package telegram is Telegram's Bot API as an [adapters.Platform]: its wire
// format, its limits and its errors, over long polling or a webhook.
//
// It is not for use outside this module.
package telegram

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

	"golang.org/x/time/rate"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/lazyre"
)

const defaultAPIURL = "https://api.telegram.org"

var (
	tokenShape  = lazyre.New(`^([0-9]+):[A-Za-z0-9._~-]+$`)
	secretShape = lazyre.New(`^[A-Za-z0-9_-]{1,256}$`)
	startShape  = lazyre.New(`^[A-Za-z0-9_-]{1,64}$`)
)

// Config is what a Bot needs. Only Token is required.
type Config struct {
	Token  string
	APIURL string // "/bot<token>/<method>" is appended; Telegram's own if empty
	// WebhookURL is the public address of [Bot.ServeHTTP]. It is used only with
	// WebhookSecret, without which the bot polls.
	WebhookURL    string
	WebhookSecret string
	// Chat is the chat configured for cards, if any. Only Check uses it.
	Chat string
	Log  *slog.Logger
}

// Bot is one Telegram bot. Run at most one Listen at a time.
type Bot struct {
	config  Config
	id      string
	api     *api
	log     *slog.Logger
	timing  timing
	overall *rate.Limiter
	me      atomic.Pointer[user] // getMe's latest answer

	mu       sync.Mutex
	listener *listener // Receive's, while it lasts
}

var _ adapters.Platform = (*Bot)(nil)

// New checks the shape of the settings, without using the network.
func New(config Config) (*Bot, error) {
	token := tokenShape().FindStringSubmatch(config.Token)
	if token == nil {
		return nil, errors.New("COORD_TELEGRAM_TOKEN is not a bot token: copy it whole from @BotFather " +
			"(digits, a colon, then letters and digits), with no space or line break")
	}
	config.APIURL = strings.TrimRight(cmp.Or(config.APIURL, defaultAPIURL), "/")
	if !isHTTP(config.APIURL) || strings.ContainsAny(config.APIURL, "?#") {
		return nil, errors.New("COORD_TELEGRAM_API_URL is not a base URL: write it like " + defaultAPIURL)
	}
	if config.WebhookSecret != "" {
		if !secretShape().MatchString(config.WebhookSecret) {
			return nil, errors.New("COORD_TELEGRAM_WEBHOOK_SECRET has a form that Telegram refuses: " +
				"use 1 to 256 letters, digits, _ and -")
		}
		if !isHTTP(config.WebhookURL) {
			return nil, errors.New("a Telegram webhook needs the gateway's outside address: " +
				"set COORD_PUBLIC_URL to an https URL, or unset COORD_TELEGRAM_WEBHOOK_SECRET to poll")
		}
	}
	return &Bot{
		config: config,
		id:     token[1],
		api:    newAPI(config),
		log:    cmp.Or(config.Log, slog.New(slog.DiscardHandler)).With("platform", "telegram"),
		timing: defaultTiming,
		// Rate and burst together stay under Telegram's 30 in any one second.
		overall: rate.NewLimiter(25, 4),
	}, nil
}

func isHTTP(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// Name implements [adapters.Platform].
func (b *Bot) Name() string { return "telegram" }

// Account is the bot's id, the part of its token that is not secret.
func (b *Bot) Account() string { return b.id }

// Pace keeps under one message a second in any chat, and 20 a minute in a group.
func (b *Bot) Pace(chat string) time.Duration {
	if isGroup(chat) {
		return 3050 * time.Millisecond
	}
	return 1050 * time.Millisecond
}

// isGroup tells a shared chat from a private one, whose id is a positive number.
func isGroup(chat string) bool {
	return strings.HasPrefix(chat, "-") || strings.HasPrefix(chat, "@")
}

// Command implements [adapters.Platform].
func (b *Bot) Command(text string) string { return "/" + text }

// PairingLink is "" only if the bot's name cannot be found out, or a link cannot
// carry the code.
func (b *Bot) PairingLink(ctx context.Context, code string) string {
	me, err := b.identity(ctx)
	if err != nil || me.Username == "" || !startShape().MatchString(code) {
		return ""
	}
	return "https://t.me/" + url.PathEscape(me.Username) + "?start=" + code
}

// identity is getMe, asked only until it has answered once.
func (b *Bot) identity(ctx context.Context) (user, error) {
	if me := b.me.Load(); me != nil {
		return *me, nil
	}
	return b.getMe(ctx)
}

func (b *Bot) getMe(ctx context.Context) (user, error) {
	var me user
	if err := b.api.call(ctx, request{method: "getMe"}, &me); err != nil {
		return user{}, err
	}
	b.me.Store(&me)
	return me, nil
}
