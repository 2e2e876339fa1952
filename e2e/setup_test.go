package e2e_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/home"
)

const (
	setupCard       = "Finish setting up"
	setupWrongToken = "123456:not-the-right-one"
)

// setupUser has a bot on a stand-in platform, and no gateway yet.
type setupUser struct {
	rig.Shell // it knows the platform's address, and no token

	bare     rig.Shell // it knows neither
	chat     *rig.Chat
	settings map[string]string
	home     home.Dir
}

func setupNewUser(t *testing.T, transport rig.Transport) setupUser {
	addr := rig.FreeAddr(t)
	u := setupUser{bare: rig.NewShell(t).With("COORD_LISTEN", addr), chat: rig.NewChat(t, transport)}
	u.settings, u.home = u.chat.Settings("http://"+addr), home.Dir(u.bare.Env["COORD_HOME"])
	api := "COORD_" + strings.ToUpper(u.chat.Platform()) + "_API_URL"
	u.Shell = u.bare.With(api, u.settings[api])
	return u
}

// tokens returns the secrets in the order in which they are asked for.
func (u setupUser) tokens() []string {
	s := u.settings
	return strings.Fields(s["COORD_TELEGRAM_TOKEN"] + s["COORD_SLACK_BOT_TOKEN"] + " " + s["COORD_SLACK_APP_TOKEN"] + s["COORD_SLACK_SIGNING_SECRET"])
}

func (u setupUser) config() string { return rig.Must(u.home.Read(home.ConfigFile))(u.TB) }

func setupWrite(tb testing.TB, dir home.Dir, name, text string) {
	tb.Helper()
	if err := dir.Write(name, text); err != nil {
		tb.Fatal(err)
	}
}

func setupNoSecrets(tb testing.TB, text string, secrets ...string) {
	tb.Helper()
	for _, secret := range secrets {
		// The part of a Telegram token before its colon is the bot's public id.
		if strings.Contains(text, secret[strings.IndexByte(secret, ':')+1:]) {
			tb.Errorf("the secret %q is in:\n%s", secret, text)
		}
	}
}

// setupLinkCommand waits for a pairing code, and returns the command that uses it.
func setupLinkCommand(t *testing.T, p *rig.Process) string {
	t.Helper()
	p.Says("waiting for the code")
	link := regexp.MustCompile(`link \w+`)
	rig.Until(t, "it prints the code", func() bool { return link.MatchString(p.Stdout.String()) })
	return link.FindString(p.Stdout.String())
}

func TestSetupGoesFromATokenToAGatewayThatWorks(t *testing.T) {
	t.Parallel()
	for _, transport := range rig.Transports {
		t.Run(string(transport), func(t *testing.T) {
			t.Parallel()
			u := setupNewUser(t, transport)
			chat, shell, args := u.chat, u.Shell, []string{"setup", u.chat.Platform()}
			switch transport {
			case rig.TelegramWebhook:
				shell = shell.With("COORD_PUBLIC_URL", u.settings["COORD_PUBLIC_URL"], "COORD_TELEGRAM_WEBHOOK_SECRET", u.settings["COORD_TELEGRAM_WEBHOOK_SECRET"])
			case rig.SlackHTTP:
				shell, args = shell.With("COORD_PUBLIC_URL", "http://"+shell.Env["COORD_LISTEN"]), append(args, "--http")
			}
			const mine = "# my own lines\nCOORD_PEOPLE=alice="
			setupWrite(t, u.home, home.ConfigFile, mine)

			p := shell.Input(strings.Join(u.tokens(), "\r\n")).Start(args...)
			chat.Command(chat.Alice, chat.Alice, setupLinkCommand(t, p))
			card := chat.Card(setupCard)
			chat.Reply(chat.Alice, card, "approved")
			p.Expect(0, "Make a")
			chat.Becomes(card, "Approved by alice")

			out := p.Stdout.String()
			if !strings.Contains(out, "coord serve") || strings.Contains(out, "oauth_config") != (chat.Platform() == "slack") {
				t.Errorf("stdout lacks the next step or the manifest:\n%s", out)
			}
			setupNoSecrets(t, out+p.Stderr.String(), u.tokens()...)
			if mode := rig.Must(os.Stat(u.home.Path(home.ConfigFile)))(t).Mode().Perm(); mode != 0o600 || !strings.HasPrefix(u.config(), mine) {
				t.Errorf("config.env has mode %o, and holds:\n%s", mode, u.config())
			}

			u.bare.Start("serve").Says(`"msg":"connected"`)
			gate := u.bare.Start("gate", "--title", "Say hello", "--", "echo", "hello")
			chat.Tap(chat.Alice, chat.Card("Say hello"), "Approve")
			if got := gate.Expect(0).Stdout.String(); got != "hello\n" {
				t.Errorf("the gate printed %q", got)
			}
		})
	}
}

func TestSetupSavesNothingThatThePlatformRefuses(t *testing.T) {
	t.Parallel()
	telegram, slack, down := setupNewUser(t, rig.TelegramPolling), setupNewUser(t, rig.SlackSocket), setupNewUser(t, rig.TelegramPolling)
	down.chat.SetDown(true)
	for _, c := range []struct {
		user        setupUser
		input, says string
	}{
		{telegram, setupWrongToken, "401"},
		{telegram, "my-password", "is not a bot token"},
		{telegram, "", "no token was given"},
		{down, down.tokens()[0], "check the network"},
		{slack, "xoxb-wrong\n" + slack.tokens()[1], "COORD_SLACK_BOT_TOKEN"},
		{slack, slack.tokens()[0] + "\nxapp-wrong", "COORD_SLACK_APP_TOKEN"},
		{slack, slack.tokens()[1] + "\n" + slack.tokens()[0], "holds an app-level token"},
		{slack, slack.tokens()[0], "no token was given for COORD_SLACK_APP_TOKEN"},
	} {
		p := c.user.Input(c.input).Start("setup", c.user.chat.Platform()).Expect(1, c.says, "nothing was saved")
		setupNoSecrets(t, p.Stdout.String()+p.Stderr.String(), strings.Fields(c.input)...)
		if _, err := os.Stat(string(c.user.home)); err == nil {
			t.Errorf("%q: the home folder was made, and config.env holds %q", c.says, c.user.config())
		}
	}
}

func TestSetupRefusesBeforeItAsks(t *testing.T) {
	t.Parallel()
	u := setupNewUser(t, rig.TelegramPolling)
	token := u.tokens()[0]
	u.With("CLAUDECODE", "1").Input(token).Fail(1, []string{"setup", "telegram"}, "only a person", "Claude Code")
	u.With("COORD_AGENT", "api").Input(token).Fail(1, []string{"setup", "telegram"}, "only a person")
	u.Fail(2, []string{"setup"}, "say which chat")
	u.Fail(2, []string{"setup", "telegram", "--manifest"}, "Slack only")
	u.Fail(2, []string{"setup", "slack", "--http"}, "COORD_PUBLIC_URL")
	setupNoSecrets(t, u.Start("setup", "telegram", token).Expect(2, "asked for").Stderr.String(), token[:20])
	if config := u.config(); config != "" {
		t.Errorf("config.env = %q", config)
	}
}

func TestSetupPrintsOnlyTheManifest(t *testing.T) {
	t.Parallel()
	shell := rig.NewShell(t).With("COORD_PUBLIC_URL", "https://coord.example.com")
	if got := shell.Run("setup", "slack", "--manifest"); !strings.HasPrefix(got, "display_information:") || !strings.HasSuffix(got, "socket_mode_enabled: true\n") {
		t.Errorf("manifest:\n%s", got)
	}
	if got := rig.JSON[struct{ Manifest string }](shell, "setup", "--manifest", "--http"); !strings.Contains(got.Manifest, "https://coord.example.com/slack/events") {
		t.Errorf("manifest for HTTP:\n%s", got.Manifest)
	}
}

func TestSetupUsesTheRunningGatewayAndPairsNobodyTwice(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Transports: []rig.Transport{rig.TelegramPolling}})
	chat := g.Chats[0]
	p := g.With("COORD_TELEGRAM_API_URL", g.Settings["COORD_TELEGRAM_API_URL"]).Start("setup", "telegram", "--json")
	chat.Tap(chat.Alice, chat.Card(setupCard), "Approve")
	var result struct {
		Account  string
		Approval client.Approval
		Next     []string
	}
	if err := json.Unmarshal([]byte(p.Expect(0, "paired already").Stdout.String()), &result); err != nil {
		t.Fatal(err)
	}
	if result.Account != "telegram:"+chat.Alice || result.Approval.DecidedBy != "alice" || len(result.Next) != 1 {
		t.Errorf("result = %+v", result)
	}
}

func TestSetupWaitsForARunningGatewayToGetTheNewToken(t *testing.T) {
	t.Parallel()
	for _, old := range []string{"", setupWrongToken} {
		t.Run("old token "+old, func(t *testing.T) {
			t.Parallel()
			u := setupNewUser(t, rig.TelegramPolling)
			setupWrite(t, u.home, home.ConfigFile, "COORD_PEOPLE=alice=telegram:"+u.chat.Alice+"\nCOORD_TELEGRAM_TOKEN="+old)
			serve := u.Start("serve")
			serve.Says(`"msg":"listening"`)

			p := u.Input(u.tokens()[0]).Start("setup", "telegram")
			p.Says("restart it")
			serve.Signal(syscall.SIGTERM)
			serve.Expect(0)
			u.bare.Start("serve")
			u.chat.Tap(u.chat.Alice, u.chat.Card(setupCard), "Approve")
			p.Expect(0, "Approved by alice")
			if config := u.config(); strings.Count(config, "COORD_TELEGRAM_TOKEN") != 1 {
				t.Errorf("config.env:\n%s", config)
			}
		})
	}
}

func TestSetupTakesATokenFromTheEnvironment(t *testing.T) {
	t.Parallel()
	u := setupNewUser(t, rig.TelegramPolling)
	shell := u.With("COORD_PEOPLE", "alice=telegram:"+u.chat.Alice)
	shell.With("COORD_TELEGRAM_TOKEN", setupWrongToken).Input(u.tokens()[0]).Fail(1, []string{"setup"}, "from the environment", "nothing was saved")

	p := shell.With("COORD_TELEGRAM_TOKEN", u.tokens()[0]).Start("setup")
	u.chat.Tap(u.chat.Alice, u.chat.Card(setupCard), "Deny")
	p.Expect(77, filepath.Join(string(u.home), "config.env"))
	if !strings.Contains(u.config(), u.tokens()[0]) {
		t.Errorf("config.env lacks the token:\n%s", u.config())
	}
}
