package telegram

import (
	"log/slog"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/adapters/platformtest"
	"github.com/coordigent/coordigent/internal/standin"
	"github.com/coordigent/coordigent/internal/standin/telegramsim"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestConformance(t *testing.T) {
	onBothTransports(t, func(t *testing.T, webhook bool) { platformtest.Run(t, subject(webhook)) })
}

func onBothTransports(t *testing.T, test func(t *testing.T, webhook bool)) {
	t.Parallel()
	for name, webhook := range map[string]bool{"polling": false, "webhook": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, webhook)
		})
	}
}

func subject(webhook bool) platformtest.Subject {
	return platformtest.Subject{
		NewServer: func() (standin.Server, error) { return telegramsim.New(telegramsim.Options{Webhook: webhook}) },
		NewPlatform: func(settings map[string]string, log *slog.Logger) (adapters.Platform, error) {
			return New(Config{
				Token:         settings["COORD_TELEGRAM_TOKEN"],
				APIURL:        settings["COORD_TELEGRAM_API_URL"],
				WebhookURL:    settings["COORD_PUBLIC_URL"] + "/telegram/webhook",
				WebhookSecret: settings["COORD_TELEGRAM_WEBHOOK_SECRET"],
				Log:           log,
			})
		},
	}
}

// newRig returns a rig whose bot is quicker to look again than a real one.
func newRig(t *testing.T, webhook bool) (*platformtest.Rig, *Bot, *telegramsim.Server) {
	t.Helper()
	r := platformtest.NewRig(t, subject(webhook))
	bot := r.Platform.(*Bot)
	hurry(bot)
	return r, bot, r.Server.(*telegramsim.Server)
}

func hurry(bot *Bot) {
	bot.timing.retry, bot.timing.maxRetry = 5*time.Millisecond, 20*time.Millisecond
	bot.timing.conflict, bot.timing.calm = 10*time.Millisecond, 10*time.Millisecond
	bot.timing.webhookLook = 10 * time.Millisecond
}
