package gateway

import (
	"log/slog"
	"slices"
	"time"
)

// Settings configure a gateway. Start from [LoadSettings], which fills in the
// defaults. docs/settings.md says what each means.
type Settings struct {
	Home       string     `env:"COORD_HOME"`
	Listen     string     `env:"COORD_LISTEN, default=127.0.0.1:4242"`
	PublicURL  string     `env:"COORD_PUBLIC_URL"`
	RedisURL   string     `env:"COORD_REDIS_URL"`
	AdminToken string     `env:"COORD_ADMIN_TOKEN"`
	LogLevel   slog.Level `env:"COORD_LOG_LEVEL, default=info"`
	MaxWaiters int        `env:"COORD_MAX_WAITERS, default=2000"`

	Retention      string `env:"COORD_RETENTION, default=90d"`
	AuditRetention string `env:"COORD_AUDIT_RETENTION, default=400d"`

	People     string        `env:"COORD_PEOPLE"`
	Approvers  []string      `env:"COORD_APPROVERS, default=owner"`
	DecideFrom string        `env:"COORD_DECIDE_FROM, default=anywhere"`
	AwayAfter  time.Duration `env:"COORD_AWAY_AFTER, default=60s"`
	Org        string        `env:"COORD_ORG, default=local"`

	Groups        string   `env:"COORD_GROUPS"`
	Channels      string   `env:"COORD_CHANNELS"`
	RemindEvery   string   `env:"COORD_REMIND_EVERY, default=4h"`
	EscalateTo    []string `env:"COORD_ESCALATE_TO"`
	EscalateAfter string   `env:"COORD_ESCALATE_AFTER"`
	MaxPending    int      `env:"COORD_MAX_PENDING, default=1000"`

	TelegramToken         string `env:"COORD_TELEGRAM_TOKEN"`
	TelegramChat          string `env:"COORD_TELEGRAM_CHAT"`
	TelegramWebhookSecret string `env:"COORD_TELEGRAM_WEBHOOK_SECRET"`
	TelegramAPIURL        string `env:"COORD_TELEGRAM_API_URL, default=https://api.telegram.org"`

	SlackBotToken      string `env:"COORD_SLACK_BOT_TOKEN"`
	SlackChannel       string `env:"COORD_SLACK_CHANNEL"`
	SlackAppToken      string `env:"COORD_SLACK_APP_TOKEN"`
	SlackSigningSecret string `env:"COORD_SLACK_SIGNING_SECRET"`
	SlackAPIURL        string `env:"COORD_SLACK_API_URL, default=https://slack.com/api/"`

	GitHubWebhookSecret string        `env:"COORD_GITHUB_WEBHOOK_SECRET"`
	GitHubToken         string        `env:"COORD_GITHUB_TOKEN"`
	GitHubAPIURL        string        `env:"COORD_GITHUB_API_URL, default=https://api.github.com"`
	GitHubPollEvery     time.Duration `env:"COORD_GITHUB_POLL_EVERY, default=1m"`
	GitHubCommentsFrom  []string      `env:"COORD_GITHUB_COMMENTS_FROM, default=collaborators"`
	GitHubRepos         []string      `env:"COORD_GITHUB_REPOS"`
	GitHubWakes         string        `env:"COORD_GITHUB_WAKES, default=5/12h"`

	Mirror          []string      `env:"COORD_MIRROR"`
	MessageRate     string        `env:"COORD_MESSAGE_RATE, default=10/10m"`
	MessageMaxChars int           `env:"COORD_MESSAGE_MAX_CHARS, default=2048"`
	MaxHops         int           `env:"COORD_MAX_HOPS, default=5"`
	MessageTTL      time.Duration `env:"COORD_MESSAGE_TTL, default=1h"`
	InboxDepth      int           `env:"COORD_INBOX_DEPTH, default=10000"`

	// ScanFolders are those of `coord serve --dir`: all that discovery over the API can reach.
	ScanFolders []string

	// These are for the runner that `coord serve` starts beside the gateway.
	MaxRuns    int           `env:"COORD_MAX_RUNS, default=4"`
	RunTimeout time.Duration `env:"COORD_RUN_TIMEOUT, default=1h"`

	ignored []string // a warning for each name that may have been meant as a setting
}

// Ignored has a warning for each name or file that [LoadSettings] passed over.
func (s Settings) Ignored() []string { return slices.Clone(s.ignored) }
