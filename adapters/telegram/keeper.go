package telegram

import (
	"context"
	"fmt"
	"net/http"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/timers"
)

const fixWebhook = "make COORD_PUBLIC_URL an https address on port 443, 80, 88 or 8443 that reaches the gateway " +
	"with no redirect, or unset COORD_TELEGRAM_WEBHOOK_SECRET to poll"

// keeper is the loop that sets the webhook and watches it. Silence on a webhook
// says nothing, so only Telegram's own report tells live from down.
type keeper struct {
	*listener
	set       bool
	reported  bool  // the server has shown this webhook, so its reports can be trusted
	errorDate int64 // of the last delivery error that is over, or from before this run
}

func (l *listener) keepWebhook(ctx context.Context) {
	k := keeper{listener: l}
	for ctx.Err() == nil {
		if err := k.once(ctx); err != nil {
			k.rideOut(ctx, err)
		}
	}
}

// once takes one look at the webhook, and waits until the next is due.
func (k *keeper) once(ctx context.Context) error {
	if !k.set {
		if err := k.setWebhook(ctx); err != nil {
			return err
		}
	}
	info, err := k.getWebhookInfo(ctx)
	if err != nil && (k.reported || !cannotTell(err)) {
		return err
	}
	ours := info.URL == k.config.WebhookURL
	if ours && !k.reported {
		k.reported, k.errorDate = true, info.ErrorDate
	}

	switch {
	case k.reported && !ours:
		k.setDown("another program removed or replaced this bot's Telegram webhook", fixConflict)
		k.set = false
		timers.Sleep(ctx, k.timing.conflict)
		return nil
	case !k.reported, info.Pending == 0:
		k.errorDate, k.delay = info.ErrorDate, 0
		k.setLive()
	case info.ErrorDate != k.errorDate:
		k.setDown(undelivered(info), fixWebhook)
	}
	if k.live {
		timers.Sleep(ctx, k.timing.webhookLook)
	} else {
		timers.Sleep(ctx, k.backOff())
	}
	return nil
}

func (k *keeper) setWebhook(ctx context.Context) error {
	if _, err := k.identity(ctx); err != nil {
		return err
	}
	params := struct {
		URL     string   `json:"url"`
		Secret  string   `json:"secret_token"`
		Allowed []string `json:"allowed_updates"`
	}{k.config.WebhookURL, k.config.WebhookSecret, allowedUpdates}
	err := k.api.call(ctx, request{method: "setWebhook", params: params}, nil)
	k.set = err == nil
	return err
}

func (b *Bot) getWebhookInfo(ctx context.Context) (webhookInfo, error) {
	var info webhookInfo
	err := b.api.call(ctx, request{method: "getWebhookInfo"}, &info)
	info.Error = b.api.secrets.Replace(info.Error)
	return info, err
}

// cannotTell reports whether the server is up, but has no answer to a question.
func cannotTell(err error) bool {
	return classify(err).Kind == adapters.Rejected || refusalOf(err).code == http.StatusOK
}

func undelivered(info webhookInfo) string {
	return fmt.Sprintf("Telegram cannot deliver to the webhook (%d waiting): %s", info.Pending, info.Error)
}
