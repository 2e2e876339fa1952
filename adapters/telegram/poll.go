package telegram

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/coordigent/coordigent/internal/timers"
)

const fixConflict = "stop the other program that uses this bot's token, or give this gateway a bot of its own"

// poller is the long-polling loop.
type poller struct {
	*listener
	// offset confirms what the last batch brought. It is sent only until
	// Telegram has taken it, since later ids may be lower. 0 is none.
	offset    int64
	connected bool      // the token works, and no webhook is known to be in the way
	calmAt    time.Time // when the last conflict will count as over
}

func (l *listener) poll(ctx context.Context) {
	p := poller{listener: l}
	for ctx.Err() == nil {
		err := p.once(ctx)
		switch r := refusalOf(err); {
		case err == nil:
			p.delay = 0
		case r.code == http.StatusConflict:
			p.setDown("another program is taking this bot's updates. "+err.Error(), fixConflict)
			p.connected = !r.says(http.StatusConflict, "webhook")
			timers.Sleep(ctx, p.timing.conflict)
			p.calmAt = time.Now().Add(p.timing.calm)
		default:
			p.rideOut(ctx, err)
		}
	}
}

func (p *poller) connect(ctx context.Context) error {
	if _, err := p.identity(ctx); err != nil {
		return err
	}
	// Pending updates are kept by default. If this fails and there is a webhook,
	// the next poll says so.
	if err := p.api.call(ctx, request{method: "deleteWebhook"}, nil); err != nil {
		p.log.Debug("no webhook was removed", "cause", err)
	}
	p.connected = true
	return nil
}

// once fetches one batch and handles it.
func (p *poller) once(ctx context.Context) error {
	if !p.connected {
		if err := p.connect(ctx); err != nil {
			return err
		}
	}
	began, wait := time.Now(), p.wait()
	params := struct {
		Offset  int64    `json:"offset,omitempty"`
		Timeout int      `json:"timeout"`
		Allowed []string `json:"allowed_updates"`
	}{p.offset, int(wait / time.Second), allowedUpdates}
	var batch []json.RawMessage
	if err := p.api.call(ctx, request{method: "getUpdates", params: params, wait: wait}, &batch); err != nil {
		return err
	}

	p.offset = 0
	for _, raw := range batch {
		if err := p.deliver(ctx, raw); err != nil {
			return err
		}
		if id, ok := updateID(raw); ok {
			p.offset = id + 1
		}
	}
	if p.offset != 0 && p.offset != params.Offset {
		return nil // there may be more
	}
	if !time.Now().Before(p.calmAt) {
		p.setLive()
	}
	if wait > 0 { // a server that does not hold a poll must not be hammered
		timers.Sleep(ctx, p.timing.idle-time.Since(began))
	}
	return nil
}

// wait is how long Telegram may hold the next poll.
func (p *poller) wait() time.Duration {
	if p.live {
		return p.timing.poll
	}
	// The newer of two polls always wins, so a quick one proves nothing about
	// a rival. Only one that is left alone does.
	if rest := time.Until(p.calmAt); rest > 0 {
		return min(rest.Truncate(time.Second)+time.Second, p.timing.poll)
	}
	return 0 // the end of the backlog must show at once
}
