package e2e_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

var badInputPadding = strings.Repeat(" ", 1<<20)

func TestABadCallIsRefusedAndChangesNothing(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{})
	w := g.park()
	before, decision := g.request(w.id), "/api/approvals/"+w.id+"/decision"
	const approve = `{"decision":"approve"}`
	for name, c := range map[string]struct {
		token, path, body string
		status            int
		code              string
	}{
		"no token":         {"", decision, approve, 401, "invalid_token"},
		"wrong token":      {g.Token() + "x", decision, approve, 401, "invalid_token"},
		"no body":          {g.Token(), decision, "", 400, "malformed_request"},
		"cut short":        {g.Token(), decision, approve[:len(approve)-1], 400, "malformed_request"},
		"two bodies":       {g.Token(), decision, approve + `{"decision":"deny"}`, 400, "malformed_request"},
		"no decision":      {g.Token(), decision, `{"note":"yes"}`, 422, "invalid_request"},
		"unknown decision": {g.Token(), decision, `{"decision":"maybe"}`, 422, "invalid_request"},
		"over 1 MiB":       {g.Token(), decision, approve + badInputPadding, 413, "body_too_large"},
		"misspelt field":   {g.Token(), "/api/approvals", `{"title":"T","aprovers":["bob"]}`, 422, "invalid_request"},
		"bad deadline":     {g.Token(), "/api/approvals", `{"title":"T","expires_in":"soon"}`, 422, "invalid_duration"},
		"unknown request":  {g.Token(), "/api/approvals/00000000/decision", approve, 404, "approval_not_found"},
		"unknown route":    {g.Token(), "/api/approval", approve, 404, "route_not_found"},
	} {
		if status, answer := g.curl(c.token, "POST", c.path, c.body); status != c.status || !strings.Contains(answer, `"code":"`+c.code+`"`) {
			t.Errorf("%s: got %d %.300s, want %d %s", name, status, answer, c.status, c.code)
		}
	}
	if all := rig.JSON[[]client.Approval](g.Shell, "approval", "list"); len(all) != 1 || all[0].Revision != before.Revision {
		t.Errorf("the requests are now %+v", all)
	}

	status, _ := g.curl(g.Token(), "POST", decision, (approve + badInputPadding)[:1<<20])
	relayEqual(t, "the status of a body of just 1 MiB", status, http.StatusOK)
	w.Expect(0)
}

func TestOnlyTheProbesAndTheSchemaNeedNoToken(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{})
	g.Run("deny", g.park().id)
	for path, c := range map[string]struct {
		open bool
		says string
	}{
		"/healthz":       {true, "ok"},
		"/readyz":        {true, "ok"},
		"/openapi.json":  {true, "/api/approvals/{id}/decision"},
		"/metrics":       {false, `coord_approvals_total{status="denied"} 1`},
		"/api/approvals": {false, `"status":"denied"`},
		"/api/health":    {false, "embedded"},
	} {
		if status, _ := g.curl("", "GET", path, ""); c.open != (status == http.StatusOK) {
			t.Errorf("%s with no token: %d", path, status)
		}
		_, answer := g.curl(g.Token(), "GET", path, "")
		relayHas(t, answer, c.says)
	}
}

// Each body would approve, as the last call of each platform shows.
func TestABadWebhookIsRefusedAndDecidesNothing(t *testing.T) {
	t.Parallel()
	options := gateOn(rig.TelegramWebhook, rig.SlackHTTP)
	options.Settings = map[string]string{"COORD_LOG_LEVEL": "debug"}
	g := gateStart(t, options)
	post := func(want int, path, body string, headers ...string) {
		t.Helper()
		if status, answer := g.curl("", "POST", path, body, headers...); status != want {
			t.Errorf("%s with %q: got %d %.200s, want %d", path, headers, status, answer, want)
		}
	}

	w, secret := g.park(), g.Settings["COORD_TELEGRAM_WEBHOOK_SECRET"]
	const header = "X-Telegram-Bot-Api-Secret-Token"
	body := fmt.Sprintf(`{"update_id":7,"message":{"message_id":900,"date":%d,"from":{"id":%s},"chat":{"id":%[2]s,"type":"private"},"text":"/approve %s"}}`,
		time.Now().Unix(), g.Chats[0].Alice, w.id)
	post(401, "/telegram/webhook", body)
	post(401, "/telegram/webhook", body, header, secret+"x")
	post(400, "/telegram/webhook", body[:len(body)-1], header, secret)
	post(413, "/telegram/webhook", body+badInputPadding, header, secret)
	g.is(w.id, client.Pending)
	post(200, "/telegram/webhook", body, header, secret)
	w.Expect(0, "on Telegram")

	w, secret = g.park(), g.Settings["COORD_SLACK_SIGNING_SECRET"]
	body = fmt.Sprintf("command=/coordigent&trigger_id=7&user_id=%s&channel_id=%s&text=approve+%s", g.Chats[1].Alice, g.Chats[1].Group, w.id)
	signed := func(body, secret string, age time.Duration) []string {
		at, mac := fmt.Sprint(time.Now().Add(-age).Unix()), hmac.New(sha256.New, []byte(secret))
		fmt.Fprintf(mac, "v0:%s:%s", at, body)
		return []string{"X-Slack-Request-Timestamp", at, "X-Slack-Signature", fmt.Sprintf("v0=%x", mac.Sum(nil))}
	}
	post(401, "/slack/commands", body)
	post(401, "/slack/commands", body, signed(body, secret+"x", 0)...)
	post(401, "/slack/commands", body, signed(body+"&", secret, 0)...)
	post(401, "/slack/commands", body, signed(body, secret, 10*time.Minute)...)
	post(401, "/slack/commands", body, signed(body, secret, -10*time.Minute)...)
	post(413, "/slack/commands", body+badInputPadding, signed(body+badInputPadding, secret, 0)...)
	g.is(w.id, client.Pending)
	post(200, "/slack/commands", body, signed(body, secret, 0)...)
	w.Expect(0, "on Slack")

	g.Stop()
	setupNoSecrets(t, g.Process.Stderr.String(), g.Token(), secret,
		g.Settings["COORD_TELEGRAM_WEBHOOK_SECRET"], g.Settings["COORD_TELEGRAM_TOKEN"], g.Settings["COORD_SLACK_BOT_TOKEN"])
}
