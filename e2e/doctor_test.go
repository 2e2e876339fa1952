package e2e_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/home"
)

type doctorReport struct {
	OK     bool
	Checks []client.Check

	status int
	text   string
}

func doctorRun(shell rig.Shell, args ...string) doctorReport {
	shell.TB.Helper()
	p := shell.Start(append([]string{"doctor", "--json"}, args...)...)
	r := doctorReport{status: p.Wait()}
	r.text = p.Stdout.String() + p.Stderr.String()
	if err := json.Unmarshal([]byte(p.Stdout.String()), &r); err != nil || r.OK != (r.status == 0) {
		shell.TB.Fatalf("doctor exited with %d (%v):\n%s", r.status, err, r.text)
	}
	return r
}

// has reports whether one check of the level has all of words, in its text or its fix.
func (r doctorReport) has(level string, words ...string) bool {
	return slices.ContainsFunc(r.Checks, func(c client.Check) bool {
		return c.Level == level && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(c.Text+c.Fix, word) })
	})
}

func (r doctorReport) want(t *testing.T, status int, level string, words ...string) {
	t.Helper()
	if r.status != status || !r.has(level, words...) {
		t.Errorf("want status %d and a %s with %q; got %d:\n%s", status, level, words, r.status, r.text)
	}
}

func TestDoctorFindsAWorkingGatewayWell(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Transports: []rig.Transport{rig.TelegramPolling, rig.SlackSocket}})
	out := g.Run("doctor")
	for _, want := range []string{"settings are valid", g.URL, "Replies from Telegram", "Replies from Slack"} {
		if !strings.Contains(out, want) || strings.Contains(out, "problem") {
			t.Errorf("want %q and no problem in:\n%s", want, out)
		}
	}
}

func TestDoctorNamesWhatIsWrongOnThisMachine(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	dir := home.Dir(g.Env["COORD_HOME"])

	r := doctorRun(g.With("COORD_MAX_HOPS", "many", "COORD_LISTN", "x", "COORD_SERVICE_HOST", "x", "COORD_TOKEN", "not-the-token"))
	r.want(t, 1, "problem", "COORD_MAX_HOPS", "whole number")
	r.want(t, 1, "problem", "did you mean COORD_LISTEN")
	r.want(t, 1, "warning", "COORD_SERVICE_HOST", "ignored")
	r.want(t, 1, "problem", "does not accept the token in COORD_TOKEN")
	setupNoSecrets(t, r.text, "not-the-token")

	doctorRun(g.With("COORD_TELEGRAM_TOKEN", setupWrongToken, "COORD_TELEGRAM_API_URL", "http://"+rig.FreeAddr(t))).
		want(t, 0, "warning", "Telegram bot", "Restart")

	setupWrite(t, dir, home.ConfigFile, "a line with no name")
	for _, name := range []string{home.TokenFile, home.ConfigFile} {
		if err := os.Chmod(dir.Path(name), 0o644); err != nil {
			t.Fatal(err)
		}
		doctorRun(g.Shell).want(t, 1, "problem", dir.Path(name), "chmod 600")
	}
	doctorRun(g.Shell).want(t, 1, "problem", "line 1", "NAME=value")
}

func TestDoctorChecksTheBotsWithTheGatewayDown(t *testing.T) {
	t.Parallel()
	u := setupNewUser(t, rig.TelegramPolling)
	setupWrite(t, home.Dir(u.Dir), "other.env", "COORD_TELEGRAM_TOKEN="+u.tokens()[0])
	r := doctorRun(u.Shell, "--env-file", "other.env")
	r.want(t, 69, "problem", "unavailable", "coord serve")
	r.want(t, 69, "ok", "Telegram accepts the token")

	r = doctorRun(u.With("COORD_TELEGRAM_TOKEN", setupWrongToken, "COORD_MAX_HOPS", "0"))
	r.want(t, 69, "problem", "401", "@BotFather")
	r.want(t, 69, "problem", "COORD_MAX_HOPS")
	setupNoSecrets(t, r.text, setupWrongToken)
}

func TestDoctorWarnsOfAnotherVersion(t *testing.T) {
	t.Parallel()
	older := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(client.Health{Version: "v0.0.1"}) // a failure shows in the report
	}))
	defer older.Close()
	doctorRun(rig.NewShell(t).With("COORD_URL", older.URL)).want(t, 0, "warning", "v0.0.1", "Upgrade")
}

func TestDoctorShowsABotThatCannotStartWhileTheGatewayServes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		transport            rig.Transport
		setting, value, says string // with no setting, the platform is down
	}{
		"wrong Telegram token":  {rig.TelegramPolling, "COORD_TELEGRAM_TOKEN", setupWrongToken, "COORD_TELEGRAM_TOKEN"},
		"wrong Slack bot token": {rig.SlackSocket, "COORD_SLACK_BOT_TOKEN", "xoxb-wrong", "COORD_SLACK_BOT_TOKEN"},
		"wrong Slack app token": {rig.SlackSocket, "COORD_SLACK_APP_TOKEN", "xapp-wrong", "COORD_SLACK_APP_TOKEN"},
		"Telegram is down":      {transport: rig.TelegramPolling, says: "network"},
		"Slack is down":         {transport: rig.SlackSocket, says: "network"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := rig.Prepare(t, rig.Options{Transports: []rig.Transport{c.transport}, Settings: map[string]string{"COORD_LOG_LEVEL": "debug"}})
			if c.setting != "" {
				g.Settings[c.setting] = c.value
			}
			g.Chats[0].SetDown(c.setting == "")
			g.Serve()
			g.Run("approval", "request", "--title", "Still served")
			r := doctorRun(g.Shell)
			r.want(t, 1, "problem", c.says)
			if c.transport == rig.TelegramPolling {
				g.Process.Says("not receiving updates") // its token is in the URL that failed
			}
			if c.setting == "" {
				g.Chats[0].SetDown(false)
				g.Card("Still served")
			}
			g.Stop()
			setupNoSecrets(t, r.text+g.Process.Stderr.String(), append(setupUser{settings: g.Settings}.tokens(), g.Token())...)
		})
	}
}

func TestDoctorShowsAnotherPoller(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Transports: []rig.Transport{rig.TelegramPolling}})
	rival := rig.Prepare(t, rig.Options{Settings: g.Chats[0].Settings("")})
	rival.Serve()
	g.Process.Says("another program is taking")
	doctorRun(g.Shell).want(t, 1, "problem", "409", "stop the other program")
}

func TestDoctorShowsABlockedChat(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Transports: []rig.Transport{rig.TelegramPolling}})
	chat := g.Chats[0]
	chat.Block(chat.Alice, true)
	g.Start("gate", "--", "true").Says("has not reached")
	doctorRun(g.Shell).want(t, 1, "problem", chat.Alice, "unblock")
}

func TestDoctorShowsARedisThatHasGone(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Store: rig.Redis})
	doctorRun(g.Shell).want(t, 0, "ok", "Redis")
	g.Redis.Kill()
	doctorRun(g.Shell).want(t, 69, "problem", "answers, but", "store")
}
