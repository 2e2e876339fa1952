package slack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	slackgo "github.com/slack-go/slack"

	"github.com/coordigent/coordigent/adapters"
)

// errEmptyAnswer stands for `{}` and a bare `{"ok":false}`, which slack-go
// takes for success.
var errEmptyAnswer = errors.New("empty answer")

// unstatedWait is the pause after a rate limit that names none.
const unstatedWait = 5 * time.Second

const (
	fixBotToken = "Copy the Bot User OAuth Token (xoxb-…) from the app's OAuth & Permissions page into COORD_SLACK_BOT_TOKEN."
	fixAppToken = "Under the app's Basic Information, make an app-level token (xapp-…) with connections:write, put it in COORD_SLACK_APP_TOKEN, and turn on Socket Mode."
	fixScopes   = "Give the app the manifest that `coord setup slack` prints, then reinstall it to the workspace."
	fixInvite   = "Check the channel's id, and type `/invite @coordigent` in that channel."
	fixPolicy   = "Ask a workspace admin to let the app post there, or use another channel."
	fixPerson   = "Check that the person's Slack account is active, and correct their id in COORD_PEOPLE or with `coord pair`."
	fixNetwork  = "Check the network and COORD_SLACK_API_URL."
)

// remedy says how to treat one of Slack's error codes.
func remedy(code string) (kind adapters.FailureKind, fix string) {
	switch code {
	case "ratelimited", "rate_limited":
		return adapters.RateLimited, ""
	case "fatal_error", "internal_error", "service_unavailable", "request_timeout", "team_added_to_org":
		return adapters.Transient, ""
	case "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "not_allowed_token_type":
		return adapters.Blocked, fixBotToken
	case "missing_scope", "messages_tab_disabled":
		return adapters.Blocked, fixScopes
	case "channel_not_found", "not_in_channel":
		return adapters.Blocked, fixInvite
	case "is_archived":
		return adapters.Blocked, "Unarchive the channel, or use another."
	case "user_not_found", "user_disabled", "cannot_dm_bot":
		return adapters.Blocked, fixPerson
	case "no_permission", "access_denied", "ekm_access_denied", "team_access_not_granted":
		return adapters.Blocked, fixPolicy
	case "message_not_found", "cant_update_message", "edit_window_closed", "thread_not_found", "cannot_reply_to_message":
		return adapters.Gone, ""
	}
	if strings.HasPrefix(code, "restricted_action") {
		return adapters.Blocked, fixPolicy
	}
	return adapters.Rejected, ""
}

// failure classifies the error of a call to method.
func (b *Bot) failure(method string, err error) *adapters.Failure {
	f := &adapters.Failure{Kind: adapters.Transient}
	if refusal, ok := errors.AsType[slackgo.SlackErrorResponse](err); ok {
		f.Kind, f.Fix = remedy(refusal.Err)
		f.Cause = fmt.Sprintf("Slack refused %s: %s", method, refusal.Err)
		if refusal.Needed != "" {
			f.Cause += " (it needs " + refusal.Needed + ")"
		}
	} else if limit, ok := errors.AsType[*slackgo.RateLimitedError](err); ok {
		f.Kind, f.RetryAfter = adapters.RateLimited, limit.RetryAfter
		f.Cause = "Slack is rate-limiting " + method
	} else if status, ok := errors.AsType[slackgo.StatusCodeError](err); ok {
		f.Kind, f.Fix = statusRemedy(status.Code)
		f.Cause = fmt.Sprintf("Slack answered %s with HTTP %d", method, status.Code)
	} else if isNetwork(err) {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err // the URLs of sockets and uploads are secrets
		}
		f.Cause = fmt.Sprintf("Slack did not answer %s: %v", method, err)
	} else {
		f.Cause = "Slack's answer to " + method + " could not be used"
	}
	if f.Kind == adapters.RateLimited && f.RetryAfter <= 0 {
		f.RetryAfter = unstatedWait
	}
	f.Cause = b.withoutSecrets(f.Cause)
	return f
}

// extraFailure classifies a call that a chat can do without. Trouble with that
// method alone is Rejected, so that it does not stop the chat.
func (b *Bot) extraFailure(method string, err error) *adapters.Failure {
	f := b.failure(method, err)
	switch f.Fix {
	case fixScopes, fixPolicy, fixNetwork:
		f.Kind = adapters.Rejected
	}
	return f
}

func statusRemedy(code int) (kind adapters.FailureKind, fix string) {
	switch {
	case code == http.StatusTooManyRequests:
		return adapters.RateLimited, ""
	case code == http.StatusNotImplemented, code == http.StatusBadRequest, code == http.StatusRequestEntityTooLarge:
		return adapters.Rejected, ""
	case code >= 500, code == http.StatusRequestTimeout:
		return adapters.Transient, ""
	case code == http.StatusUnauthorized:
		return adapters.Blocked, fixBotToken
	}
	return adapters.Blocked, fixNetwork
}

func isNetwork(err error) bool {
	_, ok := errors.AsType[net.Error](err)
	return ok || errors.Is(err, context.Canceled) || errors.Is(err, io.ErrUnexpectedEOF)
}

// mayPass reports whether the same call may work later with nothing changed.
func mayPass(f *adapters.Failure) bool {
	return f.Kind == adapters.Transient || f.Kind == adapters.RateLimited
}

// refusedAs reports whether Slack answered with the given error code.
func refusedAs(err error, code string) bool {
	refusal, ok := errors.AsType[slackgo.SlackErrorResponse](err)
	return ok && refusal.Err == code
}

// withoutSecrets guards against a server or proxy that echoes the request.
func (b *Bot) withoutSecrets(text string) string {
	for _, secret := range []string{b.cfg.BotToken, b.cfg.AppToken, b.cfg.SigningSecret} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return text
}

func problem(f *adapters.Failure) adapters.Finding {
	finding := adapters.Finding{Level: adapters.LevelProblem, Text: f.Cause, Fix: f.Fix}
	if finding.Fix == "" {
		finding.Fix = fixNetwork
	}
	return finding
}
