package gateway_test

import (
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/gateway"
	"github.com/coordigent/coordigent/internal/home"
)

func settingsFrom(t *testing.T, lines ...string) (gateway.Settings, error) {
	t.Helper()
	dir := home.Dir(t.TempDir())
	if err := dir.Write(home.ConfigFile, strings.Join(lines, "\n")); err != nil {
		t.Fatal(err)
	}
	return gateway.LoadSettings(t.Context(), []string{"COORD_HOME=" + string(dir)}, "")
}

func TestSettingsAreReadAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	s, err := settingsFrom(t, "COORD_MAX_HOPS=010", "COORD_MESSAGE_TTL=2H", "COORD_DECIDE_FROM=Anywhere", "COORD_MESSAGE_RATE=5 / m", "COORD_ORG= # none yet")
	if err != nil || s.MaxHops != 10 || s.MessageTTL != 2*time.Hour || s.Org != "local" || s.MessageMaxChars != 2048 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestEachMistakeNamesItsSettingOnce(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"COORD_LISTEN=4242":                   "COORD_LISTEN must be a host and a port",
		"COORD_PUBLIC_URL=coord.example.com":  "COORD_PUBLIC_URL must be",
		"COORD_PUBLIC_URL=https://a.test/?b":  "COORD_PUBLIC_URL must be",
		"COORD_REDIS_URL=unix:///redis.sock":  "COORD_REDIS_URL must be",
		"COORD_ADMIN_TOKEN=two words":         "COORD_ADMIN_TOKEN must be",
		"COORD_LOG_LEVEL=loud":                "debug, info, warn or error",
		"COORD_DECIDE_FROM=chat":              "needs Telegram or Slack",
		"COORD_MESSAGE_TTL=60":                "a length of time",
		"COORD_MESSAGE_RATE=0/1m":             "COORD_MESSAGE_RATE: write a count",
		"COORD_MESSAGE_MAX_CHARS=2,048":       "a whole number",
		"COORD_MAX_HOPS=0":                    "at least 1",
		"COORD_MIRROR=*":                      "COORD_MIRROR needs",
		"COORD_TELEGRAM_CHAT=-100":            "COORD_TELEGRAM_TOKEN is missing",
		"COORD_SLACK_APP_TOKEN=xapp-1":        "COORD_SLACK_BOT_TOKEN is missing",
		"COORD_DECIDEFROM=chat":               "did you mean COORD_DECIDE_FROM?",
		"COORD_TELEGRAM_BOT_TOKEN=123:secret": "did you mean COORD_TELEGRAM_TOKEN?",
	} {
		if _, err := settingsFrom(t, line); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want only %q", line, err, want)
		}
	}
}

func TestNamesThatMayBeAnotherProgramsOnlyWarn(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"COORD_SERVICE_HOST=10.0.0.1": "COORD_SERVICE_HOST is not a setting",
		"DECIDE_FROM=chat":            "did you mean COORD_DECIDE_FROM?",
		"CORD_DECIDE_FROM=chat":       "did you mean COORD_DECIDE_FROM?",
		"TZ=UTC":                      "",
	} {
		s, err := settingsFrom(t, line)
		if got := strings.Join(s.Ignored(), "\n"); err != nil || !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
}
