package telegram

import (
	"strings"
	"testing"

	"github.com/coordigent/coordigent/adapters"
)

func TestBadSettingsAreNamedButNotShown(t *testing.T) {
	t.Parallel()
	const api = "http://127.0.0.1:1"
	for config, setting := range map[Config]string{
		{APIURL: api}:                                                               "COORD_TELEGRAM_TOKEN",
		{APIURL: api, Token: "42:hunter2\n"}:                                        "COORD_TELEGRAM_TOKEN",
		{APIURL: api, Token: "bot42:hunter2"}:                                       "COORD_TELEGRAM_TOKEN",
		{APIURL: api, Token: "42:hunter2/../"}:                                      "COORD_TELEGRAM_TOKEN",
		{APIURL: "hunter2", Token: testToken}:                                       "COORD_TELEGRAM_API_URL",
		{APIURL: api, Token: testToken, WebhookSecret: "hunter2"}:                   "COORD_PUBLIC_URL",
		{APIURL: api, Token: testToken, WebhookSecret: "hunter2!", WebhookURL: api}: "COORD_TELEGRAM_WEBHOOK_SECRET",
	} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), setting) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v gives %v, want an error about %s", config, err, setting)
		}
	}
}

func TestTheBotKnowsItself(t *testing.T) {
	t.Parallel()
	bot, _ := scripted(t, Config{}, map[string][]answer{"getMe": {refuse(401, "Unauthorized"), refuse(502, "Bad Gateway"), gateBot}})
	equal(t, bot.Account(), "42")
	equal(t, bot.Check(t.Context())[0].Fix, fixToken)
	equal(t, bot.PairingLink(t.Context(), "K7"), "")
	equal(t, bot.PairingLink(t.Context(), "K7"), "https://t.me/gate_bot?start=K7")
	equal(t, bot.Command("link K7"), "/link K7")
}

func TestCheck(t *testing.T) {
	t.Parallel()
	type answers = map[string][]answer
	webhook := func(fields string) answers { return answers{"getWebhookInfo": {success(`{` + fields + `}`)}} }
	chat := func(kind, status string) answers {
		return answers{"getChat": {success(`{"type":"` + kind + `"}`)}, "getChatMember": {success(`{"status":"` + status + `"}`)}}
	}
	ours, group := `"url":"`+hooked.WebhookURL+`"`, Config{Chat: "-7"}
	for name, c := range map[string]struct {
		config  Config
		answers answers
		level   adapters.Level
		says    string
	}{
		"a bare server":    {group, answers{}, adapters.LevelOK, "@gate_bot"},
		"a stale webhook":  {Config{}, webhook(`"url":"https://old.example/hunter2"`), adapters.LevelWarning, "stops long polling"},
		"a foreign one":    {hooked, webhook(`"url":"https://old.example/hunter2"`), adapters.LevelProblem, "does not point"},
		"a failing one":    {hooked, webhook(ours + `,"pending_update_count":2,"last_error_message":"SSL error"`), adapters.LevelProblem, "SSL error"},
		"a mended one":     {hooked, webhook(ours + `,"last_error_message":"SSL error"`), adapters.LevelOK, "SSL error"},
		"privacy":          {group, chat("group", "member"), adapters.LevelWarning, "/setprivacy"},
		"privacy, admin":   {group, chat("group", "administrator"), adapters.LevelOK, "post and read"},
		"privacy, private": {Config{Chat: "7"}, chat("private", "member"), adapters.LevelOK, "chat 7"},
		"left the group":   {group, chat("supergroup", "left"), adapters.LevelProblem, "add the bot"},
		"a channel":        {group, chat("channel", "administrator"), adapters.LevelWarning, "channel"},
		"no such chat":     {group, answers{"getChat": {refuse(400, "Bad Request: chat not found")}}, adapters.LevelProblem, "chat's id"},
		"a moved group": {
			group, answers{"getChat": {{400, `{"ok":false,"error_code":400,"parameters":{"migrate_to_chat_id":-1002}}`}}},
			adapters.LevelProblem, "new id, -1002",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.answers["getMe"] = []answer{gateBot}
			bot, _ := scripted(t, c.config, c.answers)
			findings := bot.Check(t.Context())
			last := findings[len(findings)-1]
			if told := last.Text + last.Fix; last.Level != c.level || !strings.Contains(told, c.says) || strings.Contains(told, "hunter2") {
				t.Errorf("got %+v, want %s saying %q", findings, c.level, c.says)
			}
		})
	}
}
