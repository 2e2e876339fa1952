package gateway

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/names"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

// parsed is the settings in the terms of the packages that use them.
type parsed struct {
	roster    []people.Listed
	relay     relay.Config
	approvals approvals.Config
	mirror    []string
	github    githubSettings

	retention, auditRetention time.Duration // 0 is for ever
}

// mistakes collects what is wrong, so that it can all be reported at once.
type mistakes []error

func (m *mistakes) unless(ok bool, format string, args ...any) {
	if !ok {
		*m = append(*m, fmt.Errorf(format, args...))
	}
}

func (m *mistakes) add(setting string, err error) {
	if err != nil {
		for line := range strings.Lines(err.Error()) {
			*m = append(*m, fmt.Errorf("%s: %s", setting, strings.TrimSpace(line)))
		}
	}
}

func (s Settings) parse() (parsed, error) {
	var (
		p     parsed
		wrong mistakes
		err   error
	)
	_, port, _ := net.SplitHostPort(s.Listen)
	_, err = strconv.ParseUint(port, 10, 16)
	wrong.unless(err == nil, "COORD_LISTEN must be a host and a port, such as 127.0.0.1:4242")
	wrong.unless(s.PublicURL == "" || isURL(s.PublicURL, "http", "https") && !strings.ContainsAny(s.PublicURL, "?#"),
		"COORD_PUBLIC_URL must be a URL such as https://coord.example.com, with no ? or #")
	wrong.unless(s.RedisURL == "" || isURL(s.RedisURL, "redis", "rediss"),
		"COORD_REDIS_URL must be a URL such as redis://127.0.0.1:6379, with any special character in its password percent-encoded")
	wrong.unless(!strings.ContainsFunc(s.AdminToken, func(r rune) bool { return r <= ' ' || r > '~' }),
		"COORD_ADMIN_TOKEN must be plain ASCII with no spaces")

	p.roster, err = people.ParseRoster(s.People)
	wrong.add("COORD_PEOPLE", err)
	p.approvals = approvals.Config{DefaultApprovers: items(s.Approvers), DecideFrom: people.DecideFrom(strings.ToLower(s.DecideFrom))}
	p.approvals.AwayAfter = s.AwayAfter
	// A bot whose settings are wrong has no connection, and is not also reported as missing.
	connections, _, wrongBots := s.platforms(slog.New(slog.DiscardHandler))
	s.parseAgreement(&p, connections, &wrong)
	wrong.unless(s.MaxRuns > 0, "COORD_MAX_RUNS must be at least 1")
	wrong.unless(s.RunTimeout > 0, "COORD_RUN_TIMEOUT must be more than 0, such as 1h")
	wrong.unless(s.AwayAfter >= 0, "COORD_AWAY_AFTER cannot be negative; 0s sends a client's prompts to chat at once")
	wrong.unless(len(p.approvals.DefaultApprovers) > 0, "COORD_APPROVERS must be owner, everyone, or people's names")
	wrong.unless(p.approvals.DecideFrom == people.Anywhere || p.approvals.DecideFrom == people.ChatOnly, "COORD_DECIDE_FROM must be anywhere or chat")
	wrong.unless(p.approvals.DecideFrom != people.ChatOnly || len(connections) > 0 || wrongBots != nil,
		"COORD_DECIDE_FROM=chat needs Telegram or Slack, or nobody could decide")

	p.relay = relay.Config{MaxChars: s.MessageMaxChars, MaxHops: s.MaxHops, TTL: s.MessageTTL, InboxDepth: s.InboxDepth}
	p.relay.Org, err = names.Namespace(s.Org)
	wrong.unless(err == nil, "COORD_ORG must be a short name of a-z, 0-9, '-' and '_'")
	p.relay.Rate, err = parseRate(s.MessageRate)
	wrong.add("COORD_MESSAGE_RATE", err)
	wrong.unless(s.MessageMaxChars > 0, "COORD_MESSAGE_MAX_CHARS must be at least 1")
	wrong.unless(s.InboxDepth > 0, "COORD_INBOX_DEPTH must be at least 1")
	wrong.unless(s.MaxWaiters > 0, "COORD_MAX_WAITERS must be at least 1")
	wrong.unless(s.MaxHops > 0, "COORD_MAX_HOPS must be at least 1")
	wrong.unless(s.MessageTTL > 0, "COORD_MESSAGE_TTL must be more than 0, such as 1h")

	p.retention, err = parseRetention(s.Retention)
	wrong.add("COORD_RETENTION", err)
	p.auditRetention, err = parseRetention(s.AuditRetention)
	wrong.add("COORD_AUDIT_RETENTION", err)

	p.mirror = items(s.Mirror)
	for _, namespace := range p.mirror {
		if namespace != relay.AnyNamespace {
			_, err = names.Namespace(namespace)
			wrong.add("COORD_MIRROR", err)
		}
	}
	shared := slices.ContainsFunc(connections, func(c adapters.Connection) bool { return c.SharedChat != "" })
	wrong.unless(len(p.mirror) == 0 || shared || wrongBots != nil,
		"COORD_MIRROR needs COORD_TELEGRAM_CHAT or COORD_SLACK_CHANNEL, to say where the threads go")

	p.github = s.parseGitHub(&wrong)
	return p, errors.Join(append(wrong, wrongBots)...)
}

func isURL(text string, schemes ...string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && slices.Contains(schemes, u.Scheme)
}

// items returns a list's entries in lower case, without the empty ones.
func items(list []string) []string {
	return strings.FieldsFunc(strings.ToLower(strings.Join(list, ",")), func(r rune) bool { return r == ',' || r == ' ' })
}

func parseRate(text string) (relay.Rate, error) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if text == "off" {
		return relay.Rate{}, nil
	}
	count, window, _ := strings.Cut(text, "/")
	if slices.Contains([]string{"s", "m", "h"}, window) {
		window = "1" + window
	}
	n, _ := strconv.Atoi(count)
	d, _ := time.ParseDuration(window)
	if n < 1 || d <= 0 {
		return relay.Rate{}, errors.New("write a count and a length of time, such as 10/10m, or off")
	}
	return relay.Rate{Count: n, Window: d}, nil
}

func parseRetention(text string) (time.Duration, error) {
	if strings.EqualFold(text, "off") {
		return 0, nil
	}
	d, err := timers.ParseDuration(text)
	if err != nil || d < time.Second {
		return 0, errors.New("write how long to keep it, such as 90d, or off to keep it for ever")
	}
	return d, nil
}
