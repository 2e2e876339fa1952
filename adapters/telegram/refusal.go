package telegram

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/adapters"
)

const (
	fixToken   = "copy the bot's current token from @BotFather into COORD_TELEGRAM_TOKEN, or run `coord setup telegram`"
	fixNetwork = "check the network and COORD_TELEGRAM_API_URL; the gateway keeps trying"
)

// refusal is a failed call.
type refusal struct {
	method      string
	code        int // Telegram's error code or else the HTTP status; 0 if there was no answer
	description string
	retryAfter  time.Duration
	movedTo     string
}

func (r *refusal) Error() string {
	if r.code == 0 {
		return fmt.Sprintf("Telegram did not answer %s: %s", r.method, r.description)
	}
	return fmt.Sprintf("Telegram answered %s with %d: %s", r.method, r.code, r.description)
}

// refusalOf returns the refusal in err, or an empty one that matches nothing.
func refusalOf(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	return &refusal{}
}

// says reports whether r has the code and any of the lower-case phrases.
func (r *refusal) says(code int, phrases ...string) bool {
	description := strings.ToLower(r.description)
	return r.code == code && slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(description, p) })
}

// unsupported reports whether the server lacks the method, as a proxy or an
// emulator may.
func (r *refusal) unsupported() bool {
	return r.code == http.StatusNotFound || r.code == http.StatusMethodNotAllowed ||
		r.code == http.StatusNotImplemented || r.says(http.StatusInternalServerError, "not supported")
}

// essential reports whether every server has the method, so that its absence
// points to a wrong address or token.
func (r *refusal) essential() bool {
	return slices.Contains([]string{"getMe", "getUpdates", "setWebhook", "sendMessage"}, r.method)
}

// asFailure classifies the error of a call. It returns nil for nil.
func asFailure(err error) error {
	if err == nil {
		return nil
	}
	return classify(err)
}

func classify(err error) *adapters.Failure {
	r := refusalOf(err)
	f := &adapters.Failure{Kind: adapters.Transient, Cause: err.Error()}
	blocked := func(fix string) { f.Kind, f.Fix = adapters.Blocked, fix }
	switch {
	case r.code == http.StatusTooManyRequests:
		f.Kind, f.RetryAfter = adapters.RateLimited, max(r.retryAfter, time.Second)
	case r.movedTo != "":
		f.Kind, f.MovedTo = adapters.ChatMoved, r.movedTo
	case r.code == http.StatusUnauthorized:
		blocked(fixToken)
	case r.code/100 == 3, r.unsupported() && r.essential():
		blocked("check COORD_TELEGRAM_API_URL and COORD_TELEGRAM_TOKEN")
	case r.unsupported():
		f.Kind = adapters.Rejected
	case r.says(http.StatusForbidden, "bot was blocked"):
		blocked("ask the person to open their chat with the bot and unblock it")
	case r.says(http.StatusForbidden, "can't initiate conversation"):
		blocked("ask the person to open a chat with the bot and press Start")
	case r.says(http.StatusForbidden, "user is deactivated"):
		blocked("the account was deleted: pair the person's new one with `coord pair`")
	case r.code == http.StatusForbidden, r.says(http.StatusBadRequest, "rights", "chat_write_forbidden", "chat_restricted"):
		blocked("add the bot to the chat, and allow it to send messages and files")
	case r.says(http.StatusBadRequest, "chat not found", "peer_id_invalid"):
		blocked("check the chat's id; add the bot to the group, or have the person open the bot and press Start")
	case r.says(http.StatusBadRequest, "message to edit not found", "message can't be edited", "message_id_invalid",
		"message to react not found", "message thread not found", "topic_deleted", "topic_closed"):
		f.Kind = adapters.Gone
	case r.code == http.StatusConflict, r.code == http.StatusRequestTimeout: // both pass
	case r.code/100 == 4:
		f.Kind = adapters.Rejected
	}
	return f
}
