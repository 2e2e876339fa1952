package telegram

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/adapters/platformtest"
	"github.com/coordigent/coordigent/internal/standin"
)

func say(r *platformtest.Rig, text string) {
	r.Server.Say(standin.Say{User: r.User, Chat: r.User, Text: text})
}

func texts(sink *platformtest.Sink) (texts []string) {
	for _, event := range sink.Events() {
		texts = append(texts, event.Text)
	}
	return texts
}

func TestAnOutageLosesOnlyOldTaps(t *testing.T) {
	onBothTransports(t, func(t *testing.T, webhook bool) {
		r, _, server := newRig(t, webhook)
		r.GoLive()
		card := r.Post(adapters.Place{Chat: r.User}, platformtest.Card())
		server.SetDown(true)
		r.Until("it is down", func() bool { return !r.Sink.IsLive() })
		server.Tap(r.User, card, "Approve")
		say(r, "denied")
		server.Age(10 * time.Minute)
		server.SetDown(false)
		r.Until("it is live", r.Sink.IsLive)
		equal(t, texts(r.Sink), []string{"denied"})
		equal(t, len(r.Sink.Downs()), 1)
	})
}

func TestAFailingSinkHoldsTheChatInOrder(t *testing.T) {
	onBothTransports(t, func(t *testing.T, webhook bool) {
		r, _, _ := newRig(t, webhook)
		var mended atomic.Bool
		r.Sink.OnEvent = func(e adapters.Event) (adapters.Content, error) {
			if e.Text == "2" && !mended.Load() {
				return adapters.Content{}, errors.New("the store is away")
			}
			return adapters.Content{}, nil
		}
		var want []string
		for i := range 120 { // more than one batch
			want = append(want, fmt.Sprint(i))
			say(r, want[i])
		}
		r.Listen()
		r.Until("it is down", func() bool { return len(r.Sink.Downs()) > 0 })
		mended.Store(true)
		r.Until("it is live", r.Sink.IsLive)
		equal(t, texts(r.Sink), want)
	})
}

func TestUpdateIDsMayRestartLower(t *testing.T) {
	onBothTransports(t, func(t *testing.T, webhook bool) {
		r, _, server := newRig(t, webhook)
		r.GoLive()
		for i := range 3 {
			say(r, "approved")
			r.Event(i + 1)
			r.Acknowledged()
			server.RestartUpdateIDs()
		}
		equal(t, len(r.Sink.Events()), 3)
	})
}

func TestUnblockingMakesAChatReachable(t *testing.T) {
	onBothTransports(t, func(t *testing.T, webhook bool) {
		r, _, server := newRig(t, webhook)
		r.GoLive()
		server.Block(r.User, true)
		server.Block(r.User, false)
		r.Acknowledged()
		equal(t, len(r.Sink.Events()), 1)
		equal(t, r.Event(1).Kind, adapters.Reachable)
		equal(t, r.Event(1).Chat, r.User)
	})
}

func TestARevokedTokenIsReported(t *testing.T) {
	onBothTransports(t, func(t *testing.T, webhook bool) {
		r, _, server := newRig(t, webhook)
		r.GoLive()
		server.SwapBot()
		r.Until("it is down", func() bool { return !r.Sink.IsLive() })
		equal(t, r.Sink.Downs()[0].Fix, fixToken)
	})
}

// rival runs a second, polling program with the same token.
func rival(t *testing.T, bot *Bot) (stop func()) {
	other, err := New(Config{Token: bot.config.Token, APIURL: bot.config.APIURL})
	if err != nil {
		t.Fatal(err)
	}
	hurry(other)
	return listen(t, other, &platformtest.Sink{})
}

func TestARivalIsReportedUntilItLeaves(t *testing.T) {
	onBothTransports(t, func(t *testing.T, webhook bool) {
		r, bot, _ := newRig(t, webhook)
		r.GoLive()
		stop := rival(t, bot)
		r.Until("it is down", func() bool { return len(r.Sink.Downs()) > 0 })
		equal(t, r.Sink.Downs()[0].Fix, fixConflict)
		stop()
		say(r, "approved")
		equal(t, r.Event(1).Text, "approved")
		r.Until("it is live", r.Sink.IsLive)
	})
}

func TestOneGoodPollDoesNotEndAConflict(t *testing.T) {
	t.Parallel()
	bot, server := scripted(t, Config{}, map[string][]answer{
		"getMe":      {gateBot},
		"getUpdates": {refuse(409, "Conflict: terminated by other getUpdates request"), success("[]")},
	})
	bot.timing.calm, bot.timing.idle = time.Hour, time.Millisecond
	sink := &platformtest.Sink{}
	listen(t, bot, sink)
	until(t, func() bool { return len(server.sent("getUpdates", "timeout")) >= 3 })
	equal(t, server.sent("getUpdates", "timeout")[:3], []string{"0", "50", "50"})
	equal(t, sink.IsLive(), false)
}

func TestAStaleWebhookIsRemovedAndItsUpdatesKept(t *testing.T) {
	t.Parallel()
	r, bot, server := newRig(t, true)
	r.GoLive()()
	say(r, "approved")
	poller, err := New(Config{Token: bot.config.Token, APIURL: server.URL()})
	equal(t, err, nil)
	r.Platform = poller
	r.Listen()
	equal(t, r.Event(1).Text, "approved")
	equal(t, r.Sink.Downs(), nil)
}

func TestABareServerIsPolledPastUnreadableUpdates(t *testing.T) {
	t.Parallel()
	batch := `[{"update_id":5,"message":{"message_id":"x"}},17,` + strings.Replace(posted(`"text":"ok"`), ":1,", ":6,", 1) +
		`,{"update_id":7,"callback_query":[]}]`
	bot, server := scripted(t, Config{}, map[string][]answer{"getMe": {gateBot}, "getUpdates": {success(batch), success("[]")}})
	bot.timing.idle = time.Hour
	sink := &platformtest.Sink{}
	stop := listen(t, bot, sink)
	until(t, func() bool {
		return len(server.sent("getUpdates", "offset")) >= 3 && server.sent("setMyCommands", "") != nil
	})
	stop()
	equal(t, texts(sink), []string{"ok"})
	equal(t, sink.IsLive(), true)
	equal(t, server.sent("getUpdates", "offset"), []string{"", "8", ""}) // and then it idles
	equal(t, server.sent("getUpdates", "allowed_updates")[2], `["message","edited_message","callback_query","my_chat_member"]`)
}

var hooked = Config{WebhookURL: "https://gateway.example/telegram/webhook", WebhookSecret: "not-a-real-secret"}

func push(bot *Bot, method, secret, body string) int {
	req, w := httptest.NewRequest(method, "/", strings.NewReader(body)), httptest.NewRecorder()
	req.Header.Set(secretHeader, secret)
	bot.ServeHTTP(w, req)
	return w.Code
}

func TestTheWebhookRefusesBadRequests(t *testing.T) {
	t.Parallel()
	bot, _ := scripted(t, hooked, map[string][]answer{"getMe": {gateBot}, "setWebhook": {success("true")}})
	good, secret := posted(`"text":"approved"`), hooked.WebhookSecret
	equal(t, push(bot, http.MethodPost, secret, good), http.StatusServiceUnavailable)
	sink := &platformtest.Sink{}
	stop := listen(t, bot, sink)
	until(t, sink.IsLive) // although this server has no getWebhookInfo

	for _, c := range []struct {
		method, secret, body string
		want                 int
	}{
		{http.MethodPost, "", good, http.StatusUnauthorized},
		{http.MethodPost, secret + "x", good, http.StatusUnauthorized},
		{http.MethodGet, secret, good, http.StatusMethodNotAllowed},
		{http.MethodPost, secret, good + strings.Repeat(" ", maxUpdate), http.StatusRequestEntityTooLarge},
		{http.MethodPost, secret, good[1:], http.StatusBadRequest},
		{http.MethodPost, secret, "null", http.StatusBadRequest},
		{http.MethodPost, secret, `{"update_id":1,"poll":{}}`, http.StatusOK},
		{http.MethodPost, secret, posted(`"text":"approved","forward_date":"x"`), http.StatusOK},
	} {
		equal(t, push(bot, c.method, c.secret, c.body), c.want)
	}
	equal(t, sink.Events(), nil)
	equal(t, push(bot, http.MethodPost, secret, good), http.StatusOK)
	equal(t, texts(sink), []string{"approved"})
	stop()
	equal(t, push(bot, http.MethodPost, secret, good), http.StatusServiceUnavailable)

	poller, _ := scripted(t, Config{}, nil)
	equal(t, push(poller, http.MethodPost, "", good), http.StatusNotFound)
}

func TestATapIsConfirmedBeforeItsShortAnswer(t *testing.T) {
	t.Parallel()
	bot, server := scripted(t, hooked, map[string][]answer{"getMe": {gateBot}, "setWebhook": {success("true")}})
	sink := &platformtest.Sink{OnEvent: func(adapters.Event) (adapters.Content, error) {
		return platformtest.Words(strings.Repeat("a", 201)), nil
	}}
	listen(t, bot, sink)
	until(t, sink.IsLive)

	server.mu.Lock() // Telegram hangs
	status := push(bot, http.MethodPost, hooked.WebhookSecret, `{"update_id":1,"callback_query":{"id":"77",`+fromAda+`}}`)
	server.mu.Unlock()
	equal(t, status, http.StatusOK)
	until(t, func() bool { return server.sent("answerCallbackQuery", "text") != nil })
	equal(t, server.sent("answerCallbackQuery", "text"), []string{strings.Repeat("a", 199) + "…"})
}

func TestARefusedWebhookNamesTheFix(t *testing.T) {
	t.Parallel()
	bot, _ := scripted(t, hooked, map[string][]answer{
		"getMe": {gateBot}, "setWebhook": {refuse(400, "Bad Request: bad webhook: Failed to resolve host"), success("true")},
	})
	bot.timing.refused = time.Millisecond
	sink := &platformtest.Sink{}
	listen(t, bot, sink)
	until(t, sink.IsLive)
	equal(t, sink.Downs()[0].Fix, fixWebhook)
}
