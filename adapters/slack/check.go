package slack

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/adapters"
)

// Check implements [adapters.Platform]. It opens no socket, which would take
// events from the gateway's, so it knows of other connections only while listening.
func (b *Bot) Check(ctx context.Context) []adapters.Finding {
	self, failure := b.authenticate(ctx)
	if failure != nil {
		return []adapters.Finding{problem(failure)}
	}
	findings := []adapters.Finding{fine(fmt.Sprintf("Slack knows the bot as @%s in %s", self.name, self.workspace))}
	findings = append(findings, missingScopes(self.scopes)...)
	if b.cfg.Channel != "" {
		findings = append(findings, b.checkChannel(ctx))
	}
	findings = append(findings, b.checkTransport(ctx))
	if n := b.connections.Load(); n > 1 {
		findings = append(findings, sharedApp(int(n)))
	}
	return findings
}

func missingScopes(granted string) []adapters.Finding {
	if granted == "" {
		return nil
	}
	have := strings.Split(strings.ReplaceAll(granted, " ", ""), ",")
	var findings []adapters.Finding
	for _, s := range scopes {
		if !slices.Contains(have, s.name) {
			text := fmt.Sprintf("The Slack app lacks the scope %s, so it cannot %s", s.name, s.use)
			findings = append(findings, adapters.Finding{Level: s.ifMissing, Text: text, Fix: fixScopes})
		}
	}
	return findings
}

func (b *Bot) checkChannel(ctx context.Context) adapters.Finding {
	channel, failure := b.channelOf(ctx, b.cfg.Channel)
	if failure == nil {
		q := query{channel: channel, limit: 1}
		_, err := b.web.fetch(ctx, q)
		if err == nil {
			return fine("The bot can read the Slack channel " + b.cfg.Channel)
		}
		failure = b.failure(q.method(), err)
	}
	finding := problem(failure)
	finding.Text = fmt.Sprintf("The bot cannot read the channel %s: %s", b.cfg.Channel, failure.Cause)
	return finding
}

func (b *Bot) checkTransport(ctx context.Context) adapters.Finding {
	switch {
	case b.cfg.AppToken != "":
		_, socketURL, err := b.api.StartSocketModeContext(ctx)
		if err == nil && socketURL == "" {
			err = errEmptyAnswer
		}
		if err != nil {
			return problem(b.appTokenFailure(err))
		}
		return fine("Slack accepts the app token for Socket Mode")
	case b.cfg.SigningSecret != "":
		return fine("Slack's signed requests are taken at " + pathEvents)
	}
	return noTransport
}

func sharedApp(connections int) adapters.Finding {
	return adapters.Finding{
		Level: adapters.LevelWarning,
		Text:  fmt.Sprintf("The Slack app had %d Socket Mode connections when this gateway connected, and each event goes to only one", connections),
		Fix:   "Stop any other deployment that uses this app, or give it an app of its own. A gateway that died or stalled can also leave one open for a while.",
	}
}

func fine(text string) adapters.Finding { return adapters.Finding{Level: adapters.LevelOK, Text: text} }
