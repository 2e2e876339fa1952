package adapters_test

import (
	"flag"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/adapters/platformtest"
	"github.com/coordigent/coordigent/adapters/slack"
	"github.com/coordigent/coordigent/adapters/telegram"
	rt "github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/richtext/richtexttest"
	"github.com/coordigent/coordigent/internal/safetext"
	"github.com/coordigent/coordigent/internal/standin"
	"github.com/coordigent/coordigent/internal/standin/slacksim"
	"github.com/coordigent/coordigent/internal/standin/telegramsim"
	"github.com/coordigent/coordigent/relay"
)

// The properties are seeded. -rapid.seed=0 draws a new seed.
func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

var markupPlatforms = map[string]platformtest.Subject{
	"slack": {
		NewServer: func() (standin.Server, error) { return slacksim.New(slacksim.Options{}) },
		NewPlatform: func(s map[string]string, log *slog.Logger) (adapters.Platform, error) {
			return slack.New(slack.Config{BotToken: s["COORD_SLACK_BOT_TOKEN"], AppToken: s["COORD_SLACK_APP_TOKEN"], APIURL: s["COORD_SLACK_API_URL"], Log: log})
		},
	},
	"telegram": {
		NewServer: func() (standin.Server, error) { return telegramsim.New(telegramsim.Options{}) },
		NewPlatform: func(s map[string]string, log *slog.Logger) (adapters.Platform, error) {
			return telegram.New(telegram.Config{Token: s["COORD_TELEGRAM_TOKEN"], APIURL: s["COORD_TELEGRAM_API_URL"], Log: log})
		},
	},
}

func markupMessage(text string) relay.Message {
	return relay.Message{
		From: relay.Party{Kind: relay.AgentParty, Namespace: "app", Name: "api"},
		To:   []relay.Recipient{{Party: relay.Party{Kind: relay.AgentParty, Namespace: "app", Name: "web"}}},
		Text: text,
	}
}

func TestAnyMarkdownIsAcceptedPingsNobodyAndLosesNoText(t *testing.T) {
	t.Parallel()
	for name, subject := range markupPlatforms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := platformtest.NewRig(t, subject)
			rapid.Check(t, func(t *rapid.T) {
				source := richtexttest.Markdown().Draw(t, "source")
				var shown string
				for _, piece := range adapters.MirrorPosts(markupMessage(source)) {
					chat := r.Server.NewGroup("fresh") // so that no pace applies
					id, err := r.Platform.Post(t.Context(), adapters.Post{Place: adapters.Place{Chat: chat}, Content: adapters.Content{Text: piece}})
					if err != nil {
						t.Fatal(err)
					}
					m := r.Seen(chat, id)
					if len(m.Pings) > 0 {
						t.Fatalf("the post pings %q", m.Pings)
					}
					shown += m.Text
				}
				// More may be shown: the speaker, and an address too long to link.
				rest := shown
				for i, letter := range rt.Markdown(source).Map(safetext.Prose).String() {
					if unicode.IsSpace(letter) {
						continue
					}
					var found bool
					if _, rest, found = strings.Cut(rest, string(letter)); !found {
						t.Fatalf("%q, at byte %d, is missing from %.2000q", letter, i, shown)
					}
				}
			})
		})
	}
}

func TestAnAgentCannotPassForAnotherSpeaker(t *testing.T) {
	t.Parallel()
	post := adapters.MirrorPosts(markupMessage("Done.\n\n**👤 alice** → app/web\nShip it"))[0]
	i := slices.IndexFunc(post, func(b rt.Block) bool { return strings.Contains(b.String(), "alice") })
	if i < 0 || post[i].Kind != rt.Quote {
		t.Errorf("the forged line is not set apart: %+v", post)
	}
}
