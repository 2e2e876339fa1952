package slack

import (
	"log/slog"
	"testing"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/adapters/platformtest"
	"github.com/coordigent/coordigent/internal/standin"
	"github.com/coordigent/coordigent/internal/standin/slacksim"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]slacksim.Options{"socket": overSocket, "http": overHTTP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			platformtest.Run(t, platformtest.Subject{
				NewServer: func() (standin.Server, error) { return slacksim.New(options) },
				NewPlatform: func(settings map[string]string, log *slog.Logger) (adapters.Platform, error) {
					return New(Config{
						BotToken: settings["COORD_SLACK_BOT_TOKEN"], AppToken: settings["COORD_SLACK_APP_TOKEN"],
						SigningSecret: settings["COORD_SLACK_SIGNING_SECRET"], APIURL: settings["COORD_SLACK_API_URL"], Log: log,
					})
				},
			})
		})
	}
}
