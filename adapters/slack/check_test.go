package slack

import (
	"net/http"
	"strings"
	"testing"

	slackgo "github.com/slack-go/slack"
	"go.yaml.in/yaml/v3"

	"github.com/coordigent/coordigent/adapters"
)

func TestNewNamesTheBadSettingButNotItsValue(t *testing.T) {
	t.Parallel()
	for want, cfg := range map[string]Config{
		"COORD_SLACK_BOT_TOKEN": {},
		"COORD_SLACK_APP_TOKEN": {BotToken: "xapp-hush"},
		"copy it again":         {BotToken: "xoxb-hush\nhush"},
		"COORD_SLACK_API_URL":   {BotToken: "xoxb-hush", APIURL: "xoxb-hush"},
		"COORD_SLACK_CHANNEL":   {BotToken: "xoxb-hush", Channel: "#hush"},
	} {
		if _, err := New(cfg); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}

func TestCheckNamesTheBot(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket)
	equal(t, "names", r.bot.Check(t.Context())[0].Text, "Slack knows the bot as @coordigent in Stand-in")

	r = newRig(t, overSocket, func(c *Config) { c.BotToken = "xoxb-wrong" })
	equal(t, "fix", r.bot.Check(t.Context())[0].Fix, fixBotToken)
}

// troubles returns the findings that are not fine, one a line.
func (r *rig) troubles() string {
	var lines []string
	for _, f := range r.bot.Check(r.t.Context()) {
		if f.Level != adapters.LevelOK {
			lines = append(lines, string(f.Level)+": "+f.Text+". "+f.Fix)
		}
	}
	return strings.Join(lines, "\n")
}

func TestCheckNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil func(*rig)
		want  string
	}{
		"bot token":    {func(r *rig) { r.replace("auth.test", refusing("invalid_auth")) }, fixBotToken},
		"app token":    {func(r *rig) { r.replace("apps.connections.open", refusing("not_allowed_token_type")) }, fixAppToken},
		"no transport": {func(r *rig) { r.bot.cfg.AppToken = "" }, noTransport.Fix},
		"not invited":  {func(r *rig) { r.sim.Block(r.channel, true) }, fixInvite},
		"scope": {func(r *rig) {
			r.replace("auth.test", func(w http.ResponseWriter, req *http.Request) {
				w.Header().Set("X-OAuth-Scopes", "chat:write, commands")
				answering(`{"ok":true,"user_id":"U0BOT"}`)(w, req)
			})
		}, "problem: The Slack app lacks the scope im:history"},
		"shared app": {func(r *rig) {
			other := newRig(r.t, overSocket, func(c *Config) { *c = r.bot.cfg })
			other.listen()
			r.listen()
		}, "warning: The Slack app had 2 Socket Mode connections"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, overSocket)
			r.bot.cfg.Channel = r.channel
			equal(t, "troubles at first", r.troubles(), "")
			c.spoil(r)
			if got := r.troubles(); !strings.Contains(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestManifest(t *testing.T) {
	t.Parallel()
	parse := func(publicURL string) (m slackgo.Manifest) {
		decoder := yaml.NewDecoder(strings.NewReader(Manifest(publicURL)))
		decoder.KnownFields(true)
		must(t, decoder.Decode(&m))
		return m
	}
	socket := parse("")
	equal(t, "Socket Mode", socket.Settings.SocketModeEnabled, true)
	equal(t, "has a URL", strings.Contains(Manifest(""), "url"), false)
	equal(t, "scopes", len(socket.OAuthConfig.Scopes.Bot), len(scopes))

	web := parse("https://coord.example/")
	equal(t, "Socket Mode with a URL", web.Settings.SocketModeEnabled, false)
	equal(t, "events", web.Settings.EventSubscriptions.RequestUrl, "https://coord.example/slack/events")
	equal(t, "clicks", web.Settings.Interactivity.RequestUrl, "https://coord.example/slack/interactions")
	equal(t, "commands", web.Features.SlashCommands[0].Url, "https://coord.example/slack/commands")
}
