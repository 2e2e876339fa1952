package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/coordigent/coordigent/adapters/github"
	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/pulls"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

const (
	githubWebhook = "/github/webhook"
	// slowPoll is how much less often GitHub is polled when a webhook brings the news.
	slowPoll = 10
	// githubPatience is how long a health check waits for GitHub.
	githubPatience = 5 * time.Second
)

// githubSettings is what the settings say of GitHub.
type githubSettings struct {
	rules  pulls.Config
	api    *github.Client // nil without a token
	secret string
	every  time.Duration
}

func (s Settings) parseGitHub(wrong *mistakes) githubSettings {
	g := githubSettings{secret: s.GitHubWebhookSecret, every: s.GitHubPollEvery}
	var err error
	g.rules.Commenters, err = pulls.ParseCommenters(items(s.GitHubCommentsFrom))
	wrong.add("COORD_GITHUB_COMMENTS_FROM", err)
	g.rules.Scope, err = pulls.ParseScope(items(s.GitHubRepos))
	wrong.add("COORD_GITHUB_REPOS", err)
	g.rules.Wakes, err = parseRate(s.GitHubWakes)
	wrong.add("COORD_GITHUB_WAKES", err)
	wrong.unless(g.every > 0, "COORD_GITHUB_POLL_EVERY must be more than 0, such as 1m")
	if g.secret != "" {
		g.every *= slowPoll
	}
	if s.GitHubToken != "" {
		g.api, err = github.NewClient(s.GitHubAPIURL, s.GitHubToken)
		wrong.unless(err == nil, "%w", err)
	}
	return g
}

// pullRequests is the gateway's link to GitHub. With neither a secret nor a token
// it does nothing.
type pullRequests struct {
	githubSettings

	store   *store.Store
	feed    *pulls.Feed
	webhook *github.Webhook
}

// connect adds the webhook, if there is to be one, to routes.
func (g githubSettings) connect(st *store.Store, mail *relay.Relay, routes map[string]http.Handler, log *slog.Logger) pullRequests {
	p := pullRequests{githubSettings: g, store: st, feed: pulls.New(g.rules, mail).Feed(st, g.api, log)}
	if g.secret != "" {
		p.webhook = &github.Webhook{Secret: g.secret, Receive: p.feed.Receive, Log: log}
		routes[githubWebhook] = p.webhook
	}
	return p
}

func (p pullRequests) poll(ctx context.Context) {
	if p.api != nil {
		p.feed.Poll(ctx, p.every)
	}
}

// check says whether news of a person's pull requests can arrive.
func (p pullRequests) check(ctx context.Context, person people.Person) []client.Check {
	checks := p.checkToken(ctx)
	if len(checks) > 0 && checks[0].Level == "ok" {
		// A store that fails has a check of its own.
		troubles, _ := store.Read(ctx, p.store, func(tx *store.Tx) ([]github.Trouble, error) { return p.feed.Troubles(tx, person), nil })
		for _, trouble := range troubles {
			checks = append(checks, client.Check{Level: "warning", Text: trouble.Cause, Fix: trouble.Fix})
		}
	}
	if p.webhook != nil {
		checks = append(checks, checkDeliveries(p.webhook.Deliveries()))
	}
	return checks
}

func (g githubSettings) checkToken(ctx context.Context) []client.Check {
	if g.api == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, githubPatience)
	defer cancel()
	trouble, failed := errors.AsType[*github.Trouble](g.api.Verify(ctx))
	switch {
	case !failed:
		return []client.Check{{Level: "ok", Text: fmt.Sprintf("GitHub accepts the token, and agents' branches on %s are polled every %s", g.api.Host(), g.every)}}
	case !trouble.Until.IsZero():
		return []client.Check{{Level: "warning", Text: trouble.Cause, Fix: trouble.Fix}}
	}
	return []client.Check{{Level: "problem", Text: trouble.Cause, Fix: trouble.Fix}}
}

// checkDeliveries only warns of a refusal, which anybody can bring about.
func checkDeliveries(seen github.Deliveries) client.Check {
	const when = "Mon 2 Jan 15:04 UTC"
	switch {
	case seen.Refused.After(seen.Accepted):
		return client.Check{
			Level: "warning", Text: fmt.Sprintf("The last delivery to %s, on %s, was refused: %s", githubWebhook, seen.Refused.UTC().Format(when), seen.Why),
			Fix: "If it is among the webhook's Recent Deliveries on GitHub, mend that and redeliver it",
		}
	case seen.Accepted.IsZero():
		return client.Check{Level: "ok", Text: "GitHub's webhook is at " + githubWebhook + ", and nothing has come since this gateway started"}
	}
	return client.Check{Level: "ok", Text: "GitHub's webhook last delivered on " + seen.Accepted.UTC().Format(when)}
}
